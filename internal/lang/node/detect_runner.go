package node

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/launch"
	"proctor/internal/lang/survey"
)

// launched follows a verifier's command as a run would. With a runner given, it looks only for that one.
func (p *nodePackage) launched(v *survey.Verifier, runner *kit.Runner) launch.Result {
	request := launch.Request{
		Command:   kit.Command{Dir: p.Dir, Argv: v.Run},
		Runner:    runner,
		Launchers: []kit.Launcher{launcher},
		Read:      func(file string) string { return p.Text(file) },
		Offline:   true,
	}
	for i := range runners {
		request.Candidates = append(request.Candidates, &runners[i])
	}
	return launch.Adjust(request)
}

// askRunner declares a report that proctor asks the runner for when it runs the
// command, wherever in the scripts the runner is.
func (p *nodePackage) askRunner(v *survey.Verifier) {
	starts := p.launched(v, nil).Starts
	if library := p.testLibrary(); len(starts) == 0 && library != nil {
		starts = p.launched(v, library).Starts
	}
	if len(starts) > 0 && p.canReport(starts[0].Name) {
		v.AskRunner(starts[0].Name, starts[0].Reporter.Kind)
	}
}

// addOtherRunners adds a verifier for each further runner that the script starts, since
// a census, a replay and a tripwire serve one runner.
func (p *nodePackage) addOtherRunners(first *survey.Verifier) {
	covered := []string{first.Runner}
	last := first
	for _, runner := range p.launched(first, nil).Starts {
		if slices.Contains(covered, runner.Name) || !p.canReport(runner.Name) {
			continue
		}
		covered = append(covered, runner.Name)
		last = p.Repeat(last)
		last.Name, last.Reports = "tests-"+runner.Name, nil
		last.Notes = []string{"The script starts " + runner.Name + " too. This run is for its report."}
		last.AskRunner(runner.Name, runner.Reporter.Kind)
	}
}

// planAudit says what becomes of an audit in the test script, which needs the registry.
func (p *nodePackage) planAudit(v *survey.Verifier, script string) {
	commands := slices.Concat(p.expand("pre"+script), p.expand(script), p.expand("post"+script))
	switch {
	case script == "" || !slices.ContainsFunc(commands, func(c command) bool { return audits(c.words) }):
	case len(v.Reports) > 0 && p.launched(v, nil).LeftOutAudit:
		v.Note("The script's audit is left out, so that the tests need no network. With network: true it runs.")
		p.Omit("the test script's audit", "it would give the tests the network", "set network: true on the verifier")
	default:
		v.Network = true
		v.Note("The test script asks the registry for an audit, so it needs the network.")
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
	return slices.Contains(simple, c.runner()) && !ownReport && !ownOptions &&
		len(p.launched(v, nil).Starts) <= 1
}
