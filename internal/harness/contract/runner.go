package contract

import (
	"path"

	"proctor/internal/lang"
	"proctor/internal/lang/kit"
)

// TestRunner is the one that the runner key names, or else the one that the command or its reports give away, or nil.
func (v *Verifier) TestRunner() *kit.Runner {
	if v.Runner != "" {
		runner, _ := lang.RunnerNamed(v.Runner)
		return runner
	}
	if runner := lang.RunnerIn(v.Run); runner != nil {
		return runner
	}
	for _, report := range v.AllReports() {
		for _, runner := range lang.Runners() {
			if runner.OwnReport == report.Kind {
				return runner
			}
		}
	}
	return nil
}

// TestLanguage is that of the runner's test files, as lang.NameOf names it, or "".
func (v *Verifier) TestLanguage() string {
	runner := v.TestRunner()
	if runner == nil {
		return ""
	}
	_, language := lang.RunnerNamed(runner.Name)
	return language.Name
}

// TakesTripwire reports whether proctor can plant a test for the verifier, and see how it ends.
func (v *Verifier) TakesTripwire() bool {
	runner := v.TestRunner()
	return v.NamesTests() && runner != nil && runner.Plant != nil
}

// JudgesEachTest reports whether a report of the verifier's gives each test a verdict of its own.
func (v *Verifier) JudgesEachTest() bool {
	runner := v.TestRunner()
	return v.NamesTests() && (runner == nil || !runner.OneVerdict)
}

// Command is what the verifier runs, for its runner to steer.
func (v *Verifier) Command() kit.Command {
	return kit.Command{Dir: path.Clean(v.Cwd), Argv: v.Run, Env: v.Env, RunnerArgs: v.RunnerArgs}
}

// WithCommand returns a copy of the verifier that runs a steered command, and keeps its runner.
func (v *Verifier) WithCommand(c kit.Command) Verifier {
	steered := *v
	if runner := v.TestRunner(); runner != nil {
		steered.Runner = runner.Name
	}
	steered.Run, steered.Env, steered.RunnerArgs = c.Argv, c.Env, c.RunnerArgs
	return steered
}
