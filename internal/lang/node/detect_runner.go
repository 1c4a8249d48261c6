package node

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/launch"
	"proctor/internal/lang/survey"
)

// starts returns the runner of each start that proctor could steer in a verifier's command.
// With a runner given, it looks only for that one.
func (p *nodePackage) starts(v *survey.Verifier, runner *kit.Runner) []*kit.Runner {
	request := launch.Request{
		Command:   kit.Command{Dir: p.Dir, Argv: v.Run},
		Runner:    runner,
		Launchers: []kit.Launcher{launcher},
		Read:      func(file string) string { return p.Text(file) },
	}
	for i := range runners {
		request.Candidates = append(request.Candidates, &runners[i])
	}
	return launch.Adjust(request).Starts
}

// askRunner declares a report that proctor asks the runner for when it runs the
// command, wherever in the scripts the runner is.
func (p *nodePackage) askRunner(v *survey.Verifier) {
	starts := p.starts(v, nil)
	if library := p.testLibrary(); len(starts) == 0 && library != nil {
		starts = p.starts(v, library)
	}
	if len(starts) == 0 || !p.canReport(starts[0].Name) {
		return
	}
	runner := starts[0]
	v.AskRunner(runner.Name, runner.Reporter.Kind)
	for _, other := range starts {
		if other != runner {
			p.Omit("a report of "+other.Name+"'s tests", "the test script runs "+runner.Name+" too",
				"give each a verifier of its own")
		}
	}
}

// testLibrary returns the runner that the test files load, for a script such as `node test.js`.
func (p *nodePackage) testLibrary() *kit.Runner {
	const mostFiles = 20
	for _, file := range p.testFiles[:min(len(p.testFiles), mostFiles)] {
		for _, module := range loadedModules(path.Join(p.Dir, file), p.Text(file)) {
			if runner := libraries[module]; runner != nil {
				return runner
			}
		}
	}
	return nil
}

// canReport says so if the installed runner is too old to write a report.
func (p *nodePackage) canReport(runner string) bool {
	switch runner {
	case nodeTest.Name:
		if answer, _ := p.Ask("node", "--version"); !survey.VersionIn(answer).AtLeast(20, 11) {
			p.Omit("test and coverage reports", "they need Node.js 20.11", "upgrade Node.js"+survey.ThenInit)
			return false
		}
	case bunTest.Name:
		if answer, _ := p.Ask("bun", "--version"); !survey.VersionIn(answer).AtLeast(1, 2) {
			p.Omit("test and coverage reports", "they need Bun 1.2", "upgrade Bun"+survey.ThenInit)
			return false
		}
	}
	return true
}

// takesReportArguments reports whether init can spell out a runner's arguments in the
// contract, which lets it ask for coverage too.
func (p *nodePackage) takesReportArguments(v *survey.Verifier, c command) bool {
	simple := []string{jest.Name, vitest.Name, nodeTest.Name, bunTest.Name}
	ownReport := c.hasFlag("--outputFile", "--outputFile.junit", "--reporter-outfile")
	ownOptions := c.runner() == nodeTest.Name && strings.Contains(strings.Join(c.env, " "), "NODE_OPTIONS=")
	return slices.Contains(simple, c.runner()) && !ownReport && !ownOptions && len(p.starts(v, nil)) <= 1
}
