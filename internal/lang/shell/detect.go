package shell

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/survey"
)

var detection = kit.Detection{Stacks: []string{"generic"}, Detect: detectGeneric}

// detectGeneric falls back on the project's own entry point for tests, unless the stacks
// that were found already cover it.
func detectGeneric(s *survey.Survey) {
	u := s.Package("generic", ".")
	run := TestCommand(u)
	if run == nil {
		return
	}
	var tested []string
	for _, v := range s.Plan.Verifiers {
		if v.Role == survey.RoleTests {
			tested = append(tested, v.Dir)
		}
	}
	switch {
	case slices.Contains(tested, "."):
	case len(tested) > 0 && !slices.ContainsFunc(u.Own(``, tested), survey.InTestDir):
		u.Omit(strings.Join(run, " "), "each package has a verifier of its own", "use --stack generic to run it instead")
	case !strings.Contains(run[0], "/") && !s.Machine.Has(run[0]):
		u.LacksToolchain(run[0])
	default:
		v := u.Add(survey.RoleTests, "tests", run...)
		v.Note(survey.ExitCodeOnly)
		if run[0] == "make" {
			prepareMake(u, v)
		}
	}
}

func makefile(u *survey.Unit) string { return u.Text(u.First("GNUmakefile", "makefile", "Makefile")) }

// makeTargets lists the targets that the Makefile's rules name outright.
func makeTargets(u *survey.Unit) []string {
	return strings.Fields(strings.Join(u.FindAll(`(?m)^([\w./-][\w./ \t-]*)::?(?:$|[^=:])`, makefile(u)), " "))
}

// TestCommand returns the project's own entry point for tests, or nil.
func TestCommand(u *survey.Unit) []string {
	for _, target := range []string{"test", "check", "tests"} {
		if slices.Contains(makeTargets(u), target) {
			return []string{"make", target}
		}
	}
	if u.Matches(`(?m)^@?test( +\*\w+| +\w+=\S+)*:($|[^=])`, u.Text("justfile", "Justfile", ".justfile")) {
		return []string{"just", "test"}
	}
	for _, dir := range []string{"./", "script/", "scripts/", "bin/", "test/", "tests/"} {
		names := []string{"test", "test.sh", "run-tests", "run-tests.sh", "run_tests.sh", "runtests.sh"}
		if strings.HasPrefix(dir, "test") {
			names = append(names, "run", "run.sh")
		}
		for _, name := range names {
			script := dir + name
			switch text := u.Text(script); {
			case !u.Watches(script) || text == "":
			case u.Executable(script) && strings.HasPrefix(text, "#!"):
				return []string{script}
			case u.Matches(`^#!.*\bbash\b`, text):
				return []string{"bash", script}
			case strings.HasSuffix(name, ".sh"):
				return []string{"sh", script}
			}
		}
	}
	return nil
}

// prepareMake declares what the Makefile builds, and has it built afresh. Make trusts
// file times, and takes a test directory for a test target that is up to date.
func prepareMake(u *survey.Unit, v *survey.Verifier) {
	phony := strings.Fields(strings.Join(u.FindAll(`(?m)^\.PHONY\s*:(.*)`, makefile(u)), " "))
	goal := v.Run[1]
	// Making everything again would rewrite a generated file that is kept with the source.
	generates := u.Has("Makefile.in")
	for _, target := range makeTargets(u) {
		switch text := u.Text(target); {
		case strings.HasPrefix(target, ".") || slices.Contains(phony, target):
		case strings.Contains(text, "\x00"):
			u.WritesGlob(survey.GlobQuote(target))
		case text != "" && u.Watches(target):
			generates = true
		case !slices.Contains([]string{goal, "all", "clean", "install"}, target):
			u.Writes(target)
		}
	}
	if len(u.Named(`\.(c|cc|cpp)$`)) > 0 {
		u.WritesGlob("**/*.o")
	}
	if !generates || u.Has(goal) && !slices.Contains(phony, goal) {
		v.Run = []string{"make", "--always-make", goal}
	}
}
