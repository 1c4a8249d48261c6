package rust

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"proctor/internal/lang/kit"
)

var runners = []kit.Runner{nextest, cargo}

var cargo = kit.Runner{
	Name: "cargo",
	Starts: func(words []string) bool {
		return slices.Contains([]string{"test", "t", "llvm-cov"}, subcommand(words))
	},
	OwnReport: "cargo-test",
	Arguments: forTestPrograms,
	// A project's settings could make the test programs print dots in place of names.
	Prepare: func(c kit.Command, _ kit.Folders) kit.Command {
		if c.Env["CARGO_TERM_QUIET"] != "" {
			return c
		}
		return c.WithEnv("CARGO_TERM_QUIET", "false")
	},
	Plant: plantInModules,
}

var nextest = kit.Runner{
	Name:   "nextest",
	Starts: func(words []string) bool { return subcommand(words) != "" && slices.Contains(words, "nextest") },
	Arguments: func(words, args []string) []string {
		at := slices.Index(words, "--")
		if at < 0 {
			at = len(words)
		}
		return slices.Concat(words[:at], args, words[at:])
	},
	// nextest has no flag for a report, but takes settings from other tools. The project's own would win.
	Reporter: kit.Reporter{Kind: "junit", Ask: func(c kit.Command, in kit.Folders) kit.Command {
		const helper = "nextest.toml"
		c = c.WithHelper(helper, "[profile.default.junit]\npath = "+strconv.Quote(path.Join(in.Reports, "junit.xml")))
		return c.WithRunnerArgs("--tool-config-file=proctor:" + path.Join(in.Helpers, helper))
	}},
	Plant: plantInModules,
}

// subcommand returns the word after cargo and its own flags, or "" if the program is another.
func subcommand(words []string) string {
	if kit.Program(words) != "cargo" {
		return ""
	}
	for _, word := range words[1:] {
		if !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "+") {
			return word
		}
	}
	return ""
}

// forTestPrograms puts arguments after "--", where any number of filters may stand.
func forTestPrograms(words, args []string) []string {
	if slices.Contains(words, "--") {
		return slices.Concat(words, args)
	}
	return slices.Concat(words, []string{"--"}, args)
}

// plantInModules adds a test at the end of files whose own tests passed, where it
// sees the same macros as they do. It takes the changed ones, or else the nearest to a change.
func plantInModules(c kit.Command, s kit.Site, word string) kit.Tripwire {
	const most = 8
	passed := map[string]bool{}
	for _, test := range s.Passed() {
		names := strings.Split(test.Title(), "::") // nextest keeps the modules in the title
		passed[names[len(names)-1]] = true
	}
	candidates := slices.DeleteFunc(slices.Clone(s.Sources), func(file string) bool {
		_, inside := kit.Below(c.Dir, file)
		return !inside || kit.InFolder(file, "ui", "fixtures", "testdata", "examples", "benches")
	})
	slices.SortStableFunc(candidates, func(a, b string) int { return nearness(b, s.Changed) - nearness(a, s.Changed) })

	files := map[string]string{}
	for _, file := range candidates {
		if len(files) == most || len(files) > 0 && !slices.Contains(s.Changed, file) {
			break
		}
		if text := s.Read(file); declaresOneOf(text, passed) {
			files[file] = text + "\n#[test]\nfn " + word + "() {\n    assert_eq!(1, 2);\n}\n"
		}
	}
	// A file may be left out by a cfg, though a test of the same name elsewhere passed.
	return kit.Tripwire{Command: c.WithRunnerArgs(word), Files: files, IsGuess: true}
}

// nearness counts the names with which a file's path begins like that of a changed source.
func nearness(file string, changed []string) int {
	const isChanged = 1 << 10
	names, best := strings.Split(file, "/"), 0
	for _, other := range changed {
		if other == file {
			return isChanged
		}
		others, shared := strings.Split(path.Dir(other), "/"), 0
		for shared < min(len(names), len(others)) && names[shared] == others[shared] {
			shared++
		}
		best = max(best, shared)
	}
	return best
}

// declaresOneOf reports whether a file has tests, and one of the names. It does not parse, since a macro
// may write the tests, and a wrong guess only misplaces the tripwire.
func declaresOneOf(text string, names map[string]bool) bool {
	if !strings.Contains(text, "test]") && !strings.Contains(text, "::test(") {
		return false
	}
	isBreak := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	identifiers := strings.FieldsFunc(text, isBreak)
	return slices.ContainsFunc(identifiers, func(name string) bool { return names[name] })
}
