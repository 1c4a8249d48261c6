package measure

// A family is a set of kinds that measure the same thing.
type family int

const (
	coverageFamily family = iota
	valueFamily
	testFamily
	findingFamily
)

// A format describes one kind of report.
type format struct {
	kind    string
	family  family
	expects string // completes "check that the tool writes ..."
	partial bool   // the counts so far are returned beside an error
}

func formats() []format {
	return []format{
		{"lcov", coverageFamily, "an LCOV tracefile", false},
		{"cobertura", coverageFamily, "Cobertura XML", false},
		{"simplecov", coverageFamily, "SimpleCov's .resultset.json, coverage.json or .last_run.json", false},
		{"go-cover", coverageFamily, "a profile as `go test -coverprofile` does", false},
		{"jacoco", coverageFamily, "JaCoCo XML", false},
		{"istanbul", coverageFamily, "coverage-final.json or coverage-summary.json", false},
		{"json", valueFamily, "one JSON document and nothing else", false},
		{"junit", testFamily, "JUnit XML", false},
		{"tap", testFamily, "TAP", true},
		{"go-test", testFamily, "the events of `go test -json`", true},
		{"jest", testFamily, "the JSON of `jest --json`", false},
		{"rspec", testFamily, "the JSON of `rspec --format json`", false},
		{"tape", testFamily, "TAP, as tape does", true},
		{"cargo-test", testFamily, "all that `cargo test` prints", true},
		{"sarif", findingFamily, "SARIF 2.1", true},
	}
}

func formatOf(kind string) (format, bool) {
	for _, f := range formats() {
		if f.kind == kind {
			return f, true
		}
	}
	return format{}, false
}

// Kinds lists the kinds of report that a [Reader] reads.
func Kinds() []string {
	var kinds []string
	for _, f := range formats() {
		kinds = append(kinds, f.kind)
	}
	return kinds
}

// NamesTests reports whether a kind of report lists tests.
func NamesTests(kind string) bool {
	f, ok := formatOf(kind)
	return ok && f.family == testFamily
}

// SpansBothStreams reports whether a kind of report is printed partly on standard error.
func SpansBothStreams(kind string) bool { return kind == "cargo-test" }

// IsCoverage reports whether a kind of report is of coverage.
func IsCoverage(kind string) bool {
	f, ok := formatOf(kind)
	return ok && f.family == coverageFamily
}

// MetricNames lists every metric that a kind can give, or nil for an unknown
// kind. A coverage report leaves out the groups of which it has no record.
func MetricNames(kind string) []string {
	tests := []string{"tests.total", "tests.passed", "tests.failed", "tests.skipped"}
	switch kind {
	case "lcov", "cobertura", "simplecov", "jacoco", "istanbul":
		return coverageNames(lines, statements, functions, branches)
	case "go-cover":
		return coverageNames(lines, statements)
	case "json":
		return []string{"value"}
	case "junit", "go-test", "jest":
		return append(tests, "tests.flaky")
	case "tap":
		return append(tests, "tests.todo")
	case "rspec", "tape", "cargo-test":
		return tests
	case "sarif":
		return []string{
			"findings.total", "findings.error", "findings.warning", "findings.note", "findings.none",
			"findings.suppressed",
			"findings.unsuppressed.error", "findings.unsuppressed.warning", "findings.unsuppressed.note",
		}
	}
	return nil
}

func coverageNames(groups ...group) []string {
	var names []string
	for _, g := range groups {
		names = append(names, g.String()+".pct", g.String()+".covered", g.String()+".total")
	}
	return names
}

func newParser(kind string, opts Options) (parser, error) {
	filter, err := newPathFilter(opts.Paths)
	if err != nil {
		return nil, err
	}
	cover := &coverage{filter: filter, onLines: opts.OnLines, tree: opts.Tree}
	tests := tally{onTest: opts.OnTest, commandFailed: opts.CommandFailed, strictExit: opts.StrictExit}
	switch kind {
	case "lcov":
		return &lcovParser{coverage: cover}, nil
	case "cobertura":
		return &coberturaParser{coverage: cover}, nil
	case "simplecov":
		return &simpleCovParser{coverage: cover}, nil
	case "go-cover":
		return &goCoverParser{coverage: cover}, nil
	case "jacoco":
		return &jacocoParser{coverage: cover}, nil
	case "istanbul":
		return &istanbulParser{coverage: cover}, nil
	case "junit":
		return &junitParser{tally: tests}, nil
	case "tap":
		return &tapParser{tally: tests}, nil
	case "tape":
		return newTapeParser(tests), nil
	case "cargo-test":
		return &cargoTestParser{tally: tests}, nil
	case "go-test":
		return &goTestParser{tally: tests}, nil
	case "jest":
		return &jestParser{tally: tests}, nil
	case "rspec":
		return &rspecParser{tally: tests}, nil
	case "sarif":
		return &sarifParser{}, nil
	default:
		return newValueParser(opts.Pointer)
	}
}
