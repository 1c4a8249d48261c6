package measure

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A cargoTestParser reads what `cargo test` prints on stable Rust, with both
// of its streams in one. Cargo names each test program, which then prints a run:
//
//	     Running unittests src/lib.rs (target/debug/deps/shop-0123456789abcdef)
//	running 3 tests
//	test cart::adds ... ok
//	test cart::drops - should panic ... FAILED
//	test src/lib.rs - add (line 7) ... ignored, a reason
//	failures:
//	    cart::drops
//	test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out
//
// Tests and their children can print anywhere in that, even between a name and
// its verdict. So a test has failed if the closing list names it, and the tests
// that were read must add up to the closing line's counts.
type cargoTestParser struct {
	tally
	program string      // the first parts of its tests' names
	open    []*cargoRun // more than one if a test prints another program's run, or a program died
	spent   int
	runs    int
}

// A cargoRun is what one test program has printed so far.
type cargoRun struct {
	program  string
	tests    []*cargoTest
	byName   map[string][]*cargoTest
	awaited  *cargoTest // its verdict was pushed off its line
	failures []string   // the latest list of them
	inList   bool
	inner    []*cargoRun // whole runs that were printed while this one was open
}

type cargoTest struct {
	name         string
	outcome      Outcome // empty until it is known
	mayBeIgnored bool    // the word came after its name, amid other text
}

func (p *cargoTestParser) result() (Result, error) { return p.summary(), nil }

func (p *cargoTestParser) parse(in *input) error {
	p.program, p.open, p.spent, p.runs = "", nil, 0, 0
	unbuilt := ""
	for in.more() {
		raw, _ := in.readLine()
		line := withoutColours(raw)
		if strings.HasPrefix(line, "error: could not compile") && len(p.open) == 0 {
			unbuilt = line
		}
		if err := p.line(in, line); err != nil {
			return err
		}
	}
	for _, run := range p.open {
		p.breakRun("the test program " + excerpt(run.program) + " stopped before its last line; " +
			"look for a crash or an exit in its output")
		p.countRun(run)
		for _, later := range run.inner {
			p.countRun(later)
		}
	}
	switch {
	case p.runs > 0:
	case unbuilt != "":
		p.breakRun("the tests failed to build; cargo says " + excerpt(unbuilt))
	default:
		return in.errorf("it holds no run of a test program")
	}
	return nil
}

func (p *cargoTestParser) line(in *input, line string) error {
	if program, ok := cargoProgram(line); ok {
		p.program = program
		return nil
	}
	if startsCargoRun(line) {
		if len(p.open) == maxDepth {
			return in.errorf("more than %d test programs have started and not ended", maxDepth)
		}
		p.open = append(p.open, &cargoRun{program: p.program, byName: map[string][]*cargoTest{}})
		p.runs++
		return nil
	}
	if len(p.open) == 0 {
		return nil
	}
	run := p.open[len(p.open)-1]
	if counts, ok := cargoCounts(line); ok {
		return p.endRun(in, run, counts)
	}
	if p.spent += run.take(line); p.spent > 4*namesBudget {
		return in.errorf("one test program has too many tests")
	}
	return nil
}

// cargoProgram reads the line with which cargo names a test program.
func cargoProgram(line string) (string, bool) {
	if crate, ok := strings.CutPrefix(line, "   Doc-tests "); ok {
		return crate, true
	}
	rest, ok := strings.CutPrefix(line, "     Running ")
	if !ok || strings.HasPrefix(rest, "`") { // with --verbose, it is a whole command
		return "", false
	}
	source, binary, _ := strings.Cut(rest, " (")
	source, isUnit := strings.CutPrefix(source, "unittests ")
	if !isUnit {
		return source, true
	}
	// Each crate of a workspace has a src/lib.rs. The program is named CRATE-HASH.
	crate, _, _ := strings.Cut(path.Base(binary), "-")
	return crate + nameSeparator + source, true
}

func startsCargoRun(line string) bool {
	rest, found := strings.CutPrefix(line, "running ")
	count, noun, _ := strings.Cut(rest, " ")
	_, isCount := parseCount([]byte(count))
	return found && isCount && (noun == "test" || noun == "tests")
}

// cargoCounts reads a run's closing line.
func cargoCounts(line string) (map[Outcome]int, bool) {
	_, rest, found := strings.Cut(line, "test result: ")
	if !found {
		return nil, false
	}
	var verdict string
	var passed, failed, ignored, measured int
	const format = "%s %d passed; %d failed; %d ignored; %d measured"
	if _, err := fmt.Sscanf(rest, format, &verdict, &passed, &failed, &ignored, &measured); err != nil {
		return nil, false
	}
	return map[Outcome]int{Passed: passed + measured, Failed: failed, Skipped: ignored}, true
}

// take reads a line inside the run, and returns the bytes that it has to keep.
func (r *cargoRun) take(line string) (cost int) {
	switch name, isIndented := strings.CutPrefix(line, "    "); {
	case line == "failures:" || line == "successes:":
		r.inList, r.failures = line == "failures:", nil
	case r.inList && isIndented:
		if r.byName[name] != nil {
			r.failures = append(r.failures, name)
			return nameCost(0)
		}
	default:
		r.inList = r.inList && len(r.failures) == 0
		return r.takeVerdicts(line)
	}
	return 0
}

// takeVerdicts reads each "test NAME ... VERDICT" in a line.
func (r *cargoRun) takeVerdicts(line string) (cost int) {
	for {
		before, after, found := strings.Cut(line+" ", " ... ")
		start := startOfTestName(before)
		if !found || start < 0 {
			break
		}
		name := withoutTestMode(before[start:])
		r.awaited, line = &cargoTest{name: name}, after
		r.tests = append(r.tests, r.awaited)
		r.byName[name] = append(r.byName[name], r.awaited)
		cost += nameCost(len(name))
	}
	r.takeVerdict(line)
	return cost
}

// startOfTestName finds where a name begins in the text before " ... ", or returns -1.
// Other output may come first, and a doc test's item may itself end in "test".
func startOfTestName(text string) int {
	const word = "test "
	text = withoutTestMode(text)
	if _, _, isDocTest := cutDocTest(text); isDocTest {
		text = text[:max(0, strings.LastIndex(text, " - "))]
	}
	at := strings.LastIndex(text, word)
	if at < 0 {
		return -1
	}
	return at + len(word)
}

func (r *cargoRun) takeVerdict(text string) {
	var outcome Outcome
	switch text = strings.TrimSpace(text); {
	case r.awaited == nil:
		return
	case text == "ignored" || strings.HasPrefix(text, "ignored, "):
		outcome = Skipped
	case text == "ok":
		outcome = Passed
	case text == "FAILED":
		outcome = Failed
	default:
		r.awaited.mayBeIgnored = r.awaited.mayBeIgnored || strings.Contains(text, "ignored")
		return
	}
	r.awaited.outcome = outcome
	r.awaited = nil
}

// withoutTestMode gives a name as the list of failures spells it.
func withoutTestMode(name string) string {
	for _, mode := range []string{" - should panic", " - compile fail", " - compile"} {
		name = strings.TrimSuffix(name, mode)
	}
	return strings.TrimRight(name, " ")
}

func (p *cargoTestParser) endRun(in *input, run *cargoRun, counts map[Outcome]int) error {
	p.open = p.open[:len(p.open)-1]
	p.program = run.program
	agrees := run.reconcile(counts)
	if len(p.open) > 0 {
		outer := p.open[len(p.open)-1]
		outer.inner = append(outer.inner, run)
		return nil
	}
	p.spent = 0
	p.countRun(run)
	if !agrees {
		return in.errorf("the %d tests that %s lists don't add up to its closing line, as happens with --quiet",
			len(run.tests), excerpt(run.program))
	}
	return nil
}

// reconcile settles each test's outcome, and reports whether they then match the closing line.
func (r *cargoRun) reconcile(counts map[Outcome]int) bool {
	total := counts[Passed] + counts[Failed] + counts[Skipped]
	if len(r.tests) > total {
		r.tests = slices.DeleteFunc(r.tests, isPrintedByATest)
	}
	if len(r.tests) > total {
		r.tests = slices.DeleteFunc(r.tests, r.isRepeat)
	}
	ignored := r.count(Skipped)
	for _, test := range r.tests {
		if test.outcome == "" && test.mayBeIgnored && ignored < counts[Skipped] {
			test.outcome = Skipped
			ignored++
		} else if test.outcome != Skipped {
			test.outcome = Passed
		}
	}
	for _, name := range r.failures[:min(len(r.failures), counts[Failed])] {
		namesakes := r.byName[name]
		if i := slices.IndexFunc(namesakes, func(t *cargoTest) bool { return t.outcome == Passed }); i >= 0 {
			namesakes[i].outcome = Failed
		}
	}
	return len(r.tests) == total && r.count(Failed) == counts[Failed] && ignored == counts[Skipped]
}

// isPrintedByATest spots the lines of the same shape that trybuild and its like print, for files.
func isPrintedByATest(test *cargoTest) bool {
	_, _, isDocTest := cutDocTest(test.name)
	return !isDocTest && strings.ContainsAny(test.name, "./ ")
}

// isRepeat is true of all but one of the tests with a name. An ignored one stays, so that no line can make up for it.
func (r *cargoRun) isRepeat(test *cargoTest) bool {
	namesakes := r.byName[test.name]
	kept := slices.IndexFunc(namesakes, func(t *cargoTest) bool { return t.outcome == Skipped })
	return test != namesakes[max(0, kept)]
}

func (r *cargoRun) count(outcome Outcome) int {
	n := 0
	for _, test := range r.tests {
		if test.outcome == outcome {
			n++
		}
	}
	return n
}

func (p *cargoTestParser) countRun(run *cargoRun) {
	for _, test := range run.tests {
		if test.outcome != "" {
			p.add(appendNamePart([]byte(run.program), []byte(cargoTestName(test.name))), test.outcome)
		}
	}
}

// cargoTestName leaves out a doc test's line, which moves with every edit above it.
func cargoTestName(name string) string {
	file, item, isDocTest := cutDocTest(name)
	switch {
	case !isDocTest:
		return strings.ReplaceAll(name, "::", nameSeparator)
	case item == "":
		return file + nameSeparator + "doc test"
	}
	// An item keeps its own name when it moves to another module.
	parts := strings.Split(item, "::")
	parts[len(parts)-1] = "doc test of " + parts[len(parts)-1]
	return file + nameSeparator + strings.Join(parts, nameSeparator)
}

// cutDocTest splits "FILE - ITEM (line N)". A crate's own documentation has no item.
func cutDocTest(name string) (file, item string, ok bool) {
	at := strings.LastIndex(name, " (line ")
	if at < 0 || !strings.HasSuffix(name, ")") {
		return "", "", false
	}
	file, item, ok = strings.Cut(name[:at], " -")
	return file, strings.TrimSpace(item), ok
}

// withoutColours drops a terminal's escape sequences, which CARGO_TERM_COLOR=always adds.
func withoutColours(line []byte) string {
	var plain []byte
	for {
		before, after, found := bytes.Cut(line, []byte{0x1b})
		plain = append(plain, before...)
		if !found {
			return string(plain)
		}
		end := bytes.IndexFunc(after, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' })
		line = after[end+1:]
	}
}
