package golang

import (
	"go/build/constraint"
	"go/parser"
	"go/token"
	"path"
	"runtime"
	"slices"
	"strings"

	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

const (
	keptFlags = "-tags -race -msan -asan -short -timeout -p -parallel -cpu -skip -shuffle -vet -mod -ldflags " +
		"-gcflags -trimpath -buildvcs"
	// reportingFlags change what is printed or measured, and not what passes.
	reportingFlags = "-v -json -count -failfast -fullpath -cover -covermode -coverpkg -coverprofile -benchmem -a " +
		"-x -run"
	valuedFlags = "-tags -timeout -p -parallel -cpu -skip -shuffle -vet -mod -ldflags -gcflags -count -covermode " +
		"-coverpkg -coverprofile -run -bench -benchtime -fuzz -fuzztime -C -o -exec -list"
)

// ownWays returns how the project itself runs go test in the module.
func ownWays(u *survey.Unit, sources []string) []survey.Way {
	return u.Ways(survey.WayReader{
		Read:      func(c reach.Command, inCI bool) (survey.Way, bool) { return readGoTest(u, c, inCI) },
		Variables: []string{"GOFLAGS", "GOEXPERIMENT", "GODEBUG", "GOFIPS140", "CGO_ENABLED"},
		Sources:   sources,
	})
}

// goTestArguments returns what a command hands to go test.
func goTestArguments(words []string) ([]string, bool) {
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(path.Base(word), "gotestsum") }) {
		if dashes := slices.Index(words, "--"); dashes > 0 {
			return words[dashes+1:], true
		}
	}
	if len(words) > 1 && words[1] == "test" &&
		slices.Contains([]string{"go", "richgo", reach.Unknown}, path.Base(words[0])) {
		return words[2:], true
	}
	return nil, false
}

func readGoTest(u *survey.Unit, c reach.Command, inCI bool) (survey.Way, bool) {
	args, ok := goTestArguments(c.Words)
	if _, inside := u.Local(c, "."); !ok || !inside || inNestedModule(u, survey.Relative(u.Dir, c.Dir+"/x")) {
		return survey.Way{}, false
	}
	var way survey.Way
	var packages []string
	for _, flag := range survey.ParseFlags(withOneDash(args), valuedFlags) {
		runsNothing := flag.Name == "-run" && slices.Contains([]string{"^$", "NONE", "none", "xxx", "-"}, flag.Value)
		switch {
		case runsNothing || flag.In("-fuzz -c -list -C"):
			return way, false
		case flag.Name == "":
			packages = append(packages, flag.Value)
		case flag.In("-race -msan -asan") && lacksCgo(u):
			way.Drop(flag)
		case flag.In(keptFlags):
			way.Keep(flag)
		case !flag.In(reportingFlags + " -bench -benchtime"):
			way.Drop(flag)
		}
	}
	// CI often tests one package here and another there, so only the test task narrows the run.
	if !inCI {
		way.Paths = localPackages(u, c, packages)
	}
	for name, own := range map[string]string{"GOOS": runtime.GOOS, "GOARCH": runtime.GOARCH} {
		if value := c.Env[name]; value != "" && value != own {
			way.Needs = "another platform"
		}
	}
	way.Breadth = 2*len(tagsOf(way)) + 2
	if slices.Contains(way.Flags, "-race") {
		way.Breadth++
	}
	if slices.Contains(way.Flags, "-short") {
		way.Breadth -= 2
	}
	return way, true
}

// withOneDash spells flags as Go's documentation does. A flag of go test is never joined to its value.
func withOneDash(args []string) []string {
	plain := make([]string, len(args))
	for i, arg := range args {
		plain[i] = arg
		if strings.HasPrefix(arg, "--") {
			plain[i] = arg[1:]
		}
	}
	return plain
}

func lacksCgo(u *survey.Unit) bool {
	answer, _ := u.Ask("go", "env", "CGO_ENABLED")
	return answer == "0"
}

// localPackages returns a command's patterns as seen from the module, or nil if they may mean all of it.
func localPackages(u *survey.Unit, c reach.Command, patterns []string) []string {
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	var local []string
	for _, pattern := range patterns {
		name, inside := u.Local(c, pattern)
		if !strings.HasPrefix(pattern, ".") || !inside || name == "..." || strings.Contains(name, "*") {
			return nil
		}
		local = append(local, strings.TrimSuffix("./"+name, "/."))
	}
	return local
}

// packagesFor returns the patterns to test. It is ./... unless the project's own leave out
// packages with tests, so that a new package is tested too.
func packagesFor(u *survey.Unit, way survey.Way, tests []string) []string {
	var missed []string
	for _, test := range tests {
		dir := path.Dir(test)
		reached := slices.ContainsFunc(way.Paths, func(pattern string) bool {
			top, recursive := strings.CutSuffix(path.Clean(pattern), "/...")
			return dir == top || recursive && survey.Within(dir, top)
		})
		if len(way.Paths) > 0 && !reached && !slices.Contains(missed, dir) {
			missed = append(missed, dir)
		}
	}
	if len(missed) == 0 {
		return []string{"./..."}
	}
	u.Omit("the tests of "+survey.Some(missed), "the project's own test command does not name them",
		"put ./... in the verifier's command")
	return way.Paths
}

func tagsOf(way survey.Way) []string {
	var tags []string
	for _, flag := range slices.Concat(strings.Fields(way.Env["GOFLAGS"]), way.Flags) {
		if list, ok := strings.CutPrefix(flag, "-tags="); ok {
			tags = strings.Fields(strings.ReplaceAll(list, ",", " "))
		}
	}
	return tags
}

// omitTaggedTests names the project's own build tags that tests wait for, and no way sets.
func omitTaggedTests(u *survey.Unit, ways []survey.Way, tests []string) {
	const toolchainTags = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 " +
		"solaris wasip1 windows zos unix 386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le " +
		"riscv64 s390x wasm cgo gc gccgo race msan asan ignore tools tinygo appengine"
	known := strings.Fields(toolchainTags)
	for _, way := range ways {
		known = append(known, tagsOf(way)...)
	}
	var unset []string
	for _, test := range tests {
		for _, tag := range wantedTags(buildConstraint(u.Text(test))) {
			if !slices.Contains(known, tag) && !strings.Contains(tag, ".") && !slices.Contains(unset, tag) {
				unset = append(unset, tag)
			}
		}
	}
	if len(unset) > 0 {
		u.Omit("tests behind the build tags "+survey.Some(unset), "the project's usual test command does not set those",
			"add -tags to the verifier's command")
	}
}

// buildConstraint returns a file's //go:build expression, or nil.
func buildConstraint(source string) constraint.Expr {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		return nil
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < file.Package {
				return expr
			}
		}
	}
	return nil
}

// wantedTags lists the tags of an expression that are not negated.
func wantedTags(expr constraint.Expr) []string {
	switch expr := expr.(type) {
	case *constraint.TagExpr:
		return []string{expr.Tag}
	case *constraint.AndExpr:
		return slices.Concat(wantedTags(expr.X), wantedTags(expr.Y))
	case *constraint.OrExpr:
		return slices.Concat(wantedTags(expr.X), wantedTags(expr.Y))
	}
	return nil
}
