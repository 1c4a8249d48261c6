package lang

import (
	"strings"

	"proctor/internal/lang/kit"
)

// Runners lists every test runner.
func Runners() []*kit.Runner {
	var runners []*kit.Runner
	for _, language := range All {
		for i := range language.Runners {
			runners = append(runners, &language.Runners[i])
		}
	}
	return runners
}

// RunnerNamed returns a test runner and its language, or two nils.
func RunnerNamed(name string) (*kit.Runner, *kit.Language) {
	for _, language := range All {
		for i, runner := range language.Runners {
			if runner.Name == name {
				return &language.Runners[i], language
			}
		}
	}
	return nil, nil
}

// Launchers lists each language's ways of starting a runner.
func Launchers() []kit.Launcher {
	var launchers []kit.Launcher
	for _, language := range All {
		launchers = append(launchers, language.Launcher)
	}
	return launchers
}

// RunnerIn returns the first test runner that a command names anywhere, even inside a shell's script; or nil.
func RunnerIn(argv []string) *kit.Runner {
	words := strings.Fields(strings.Join(argv, " "))
	for i, word := range words {
		if word == "tap" && i > 0 && strings.HasPrefix(words[i-1], "-") && words[i-1] != "--" {
			continue // it names a format, as in `bats --formatter tap`
		}
		for _, runner := range Runners() {
			if runner.Starts(words[i:]) {
				return runner
			}
		}
	}
	return nil
}
