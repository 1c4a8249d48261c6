package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

var detection = kit.Detection{Stacks: []string{"generic"}, Detect: detectGeneric}

// detectGeneric falls back on the project's own entry point for tests, unless the stacks
// that were found already cover it.
func detectGeneric(s *survey.Survey) {
	u := s.Package("generic", ".")
	entry, ok := TestEntry(u)
	if !ok {
		return
	}
	var tested []string
	for _, v := range s.Plan.Verifiers {
		if v.Role == survey.RoleTests {
			tested = append(tested, v.Dir)
		}
	}
	switch program := entry.Argv[0]; {
	case slices.Contains(tested, "."):
		omitUnclaimed(u, entry)
	case len(tested) > 0 && !slices.ContainsFunc(u.Own(``, tested), survey.InTestDir):
		u.Omit(entry.String(), "each package has a verifier of its own", "use --stack generic to run it instead")
	case !strings.Contains(program, "/") && !s.Machine.Has(program):
		u.LacksToolchain(program)
	default:
		addEntry(u, entry)
	}
}

// TestEntry returns the task or script that runs the project's suite.
func TestEntry(u *survey.Unit) (survey.Entry, bool) {
	entries := slices.Concat(u.Entries(), entriesInTestDirs(u))
	entries = slices.DeleteFunc(entries, func(e survey.Entry) bool { return rank(e) == onlyPrints })
	if len(entries) == 0 {
		return survey.Entry{}, false
	}
	return slices.MaxFunc(entries, func(a, b survey.Entry) int { return cmp.Compare(rank(a), rank(b)) }), true
}

// entriesInTestDirs lists the goals of a Makefile that lies among the tests. Its default
// goal counts only if it runs something.
func entriesInTestDirs(u *survey.Unit) []survey.Entry {
	var entries []survey.Entry
	for _, dir := range []string{"test", "tests"} {
		targets := u.Project().Makefile(dir).Targets
		for _, goal := range []string{"test", "tests", "check", "run", ""} {
			if len(targets) == 0 || goal != "" && !slices.Contains(targets, goal) {
				continue
			}
			argv := strings.Fields("make -C " + dir + " " + goal)
			entry := survey.Entry{Dir: u.Dir, Argv: argv, Commands: u.Project().Follow(u.Dir, argv...).Commands}
			if rank(entry) == runsSomething {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// What an entry does, from the least like a suite to the most.
const (
	onlyPrints = iota
	onlyLints
	onlyBuilds
	runsSomething
)

func rank(entry survey.Entry) int {
	work := workOf(entry)
	switch {
	case len(work) == 0:
		return onlyBuilds // Make has rules of its own.
	case !slices.ContainsFunc(work, func(c reach.Command) bool { return !prints(c) }):
		return onlyPrints
	case slices.ContainsFunc(work, func(c reach.Command) bool { return !survey.IsChore(c) && !lints(c) }):
		return runsSomething
	case slices.ContainsFunc(work, lints):
		return onlyLints
	}
	return onlyBuilds
}

// workOf returns the commands of an entry that do something themselves.
func workOf(entry survey.Entry) []reach.Command {
	return slices.DeleteFunc(slices.Clone(entry.Commands), func(c reach.Command) bool {
		return c.Followed || c.File == "" && c.Program() == "make"
	})
}

func prints(c reach.Command) bool { return c.Words[0] == "echo" || c.Words[0] == "printf" }

func lints(c reach.Command) bool {
	const linters = "shellcheck shfmt cppcheck clang-format clang-tidy codespell pre-commit gofmt " +
		"black isort flake8 ruff"
	return strings.Contains(c.Program(), "lint") || slices.Contains(strings.Fields(linters), c.Program())
}

// omitUnclaimed names what the project's test task runs beside the suite that a verifier stands for.
func omitUnclaimed(u *survey.Unit, entry survey.Entry) {
	var unclaimed []string
	for _, c := range workOf(entry) {
		start := c.Words[:min(2, len(c.Words))]
		planned := slices.ContainsFunc(u.Plan.Verifiers, func(v *survey.Verifier) bool {
			return strings.Contains(strings.Join(v.Run, " "), strings.Join(start, " "))
		})
		spelled := "`" + strings.ReplaceAll(strings.Join(start, " "), reach.Root, ".") + "`"
		if !planned && !u.Claimed(c) && !survey.IsChore(c) && path.Base(c.File) != "package.json" &&
			!slices.Contains(unclaimed, spelled) {
			unclaimed = append(unclaimed, spelled)
		}
	}
	if len(unclaimed) > 0 {
		u.Omit("what `"+entry.String()+"` also runs ("+survey.Some(unclaimed)+")",
			"the verifiers start the test runner themselves", "add it to the contract")
	}
}

// TestPrograms returns the commands of an entry that neither build nor lint.
func TestPrograms(entry survey.Entry) []reach.Command {
	return slices.DeleteFunc(workOf(entry), func(c reach.Command) bool { return survey.IsChore(c) || lints(c) })
}

func addEntry(u *survey.Unit, entry survey.Entry) {
	v := u.Add(survey.RoleTests, "tests", entry.Argv...)
	programs := TestPrograms(entry)
	switch {
	case len(programs) == 1 && programs[0].Program() == "prove":
		// Perl's harness keeps a copy of what each test file printed.
		v.SetEnv("PERL_TEST_HARNESS_DUMP_TAP", "${OUT}/tap")
		v.Report("tap", "${OUT}/tap/**/*")
	case len(programs) == 1 && printsTAP(u, entry, programs[0]):
		v.Report("tap", "")
	case buildsPlainC(u, entry):
		v.AskRunner("c", "tap")
		v.Note("gcov tells which of the tests' functions ran. The exit code tells whether they passed.")
	default:
		v.Note(survey.ExitCodeOnly)
	}
	if entry.Argv[0] == "make" {
		prepareMake(u, v, entry)
	}
}

// printsTAP is true of Bats, whose output is no terminal here, and of a program that is compiled with libtap.
func printsTAP(u *survey.Unit, entry survey.Entry, c reach.Command) bool {
	if c.Program() == "bats" {
		return !slices.ContainsFunc(c.Words, choosesBatsFormat)
	}
	isLibtap := func(word string) bool {
		return slices.Contains([]string{"-ltap", "libtap.a", "tap.c", "tap.o"}, path.Base(word))
	}
	program := reach.Resolve(c.Dir, c.Words[0])
	linksLibtap := slices.ContainsFunc(entry.Commands, func(build reach.Command) bool {
		output := outputOf(build)
		return output != "" && reach.Resolve(build.Dir, output) == program && slices.ContainsFunc(build.Words, isLibtap)
	})
	// A tap.c may also be for a network device.
	return linksLibtap && u.AnyContains(u.Named(`\.(c|cc|cpp)$`), `\b(done_testing|exit_status)\s*\(\)`)
}

func choosesBatsFormat(word string) bool {
	return word == "-p" || word == "--pretty" || word == "-F" || strings.HasPrefix(word, "--formatter")
}

// prepareMake declares what the Makefile builds, and has it built afresh. Make trusts
// file times, and takes a test directory for a test target that is up to date.
func prepareMake(u *survey.Unit, v *survey.Verifier, entry survey.Entry) {
	goal := entry.Argv[len(entry.Argv)-1]
	if entry.Argv[1] == "-C" {
		u = u.Package(u.Stack, entry.Argv[2])
	}
	makefile := u.Project().Makefile(u.Dir)
	isPhony := slices.Contains(makefile.Phony, goal)
	built := builtPrograms(u, entry)
	// Making everything again would rewrite a generated file that is kept with the source.
	generates := u.Has("Makefile.in")
	for _, target := range slices.Concat(makefile.Targets, built) {
		isTask := slices.Contains([]string{goal, "all", "clean", "install"}, target) ||
			slices.Contains(makefile.Phony, target)
		switch text := u.Text(target); {
		case isTask && !slices.Contains(built, target):
		case strings.Contains(text, "\x00"):
			u.WritesGlob(survey.GlobQuote(target))
		case text != "" && u.Watches(target):
			generates = true
		default:
			u.Writes(target)
		}
	}
	if len(u.Named(`\.(c|cc|cpp)$`)) > 0 {
		u.WritesGlob("**/*.o")
	}
	if !generates || u.Has(goal) && !isPhony {
		v.Run = slices.Insert(v.Run, 1, "--always-make")
	}
	// `test: test.c` builds a program, and does not run it.
	implicit := len(workOf(entry)) == 0 && !isPhony && u.Has(goal+".c", goal+".cc", goal+".cpp")
	if rank(entry) == onlyBuilds && (implicit || slices.Contains(built, goal)) {
		u.Writes(goal)
		v.Run = []string{"sh", "-c", strings.Join(v.Run, " ") + " && ./" + goal}
	}
}

// builtPrograms lists what the entry's compilers write, as seen from the Makefile.
func builtPrograms(u *survey.Unit, entry survey.Entry) []string {
	var built []string
	for _, c := range entry.Commands {
		output := outputOf(c)
		if name, inside := u.Local(c, output); output != "" && inside && path.Ext(name) != ".o" {
			built = append(built, name)
		}
	}
	return built
}

// outputOf returns the file that a compiler is told to write, or "".
func outputOf(c reach.Command) string {
	at := slices.Index(c.Words, "-o")
	if at < 1 || at+1 == len(c.Words) || !survey.IsChore(c) || survey.IsIdle(c) {
		return ""
	}
	return c.Words[at+1]
}
