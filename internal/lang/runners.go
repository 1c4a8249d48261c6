package lang

import "proctor/internal/lang/kit"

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
