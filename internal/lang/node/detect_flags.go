package node

import (
	"slices"
	"strings"

	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

// inOwnWay gives the test verifier the variables with which the project itself runs its
// script, and has the plan name the other test scripts that the project runs.
func (p *nodePackage) inOwnWay(v *survey.Verifier, script string) {
	reached := p.Project().Follow(p.Dir, "npm", "run", script).Commands
	read := func(c reach.Command, _ bool) (survey.Way, bool) {
		name := p.scriptOf(c)
		starts := func(wanted string) func(reach.Command) bool {
			return func(other reach.Command) bool { return p.scriptOf(other) == wanted }
		}
		switch {
		case name == "":
			return survey.Way{}, false
		case name == script:
			return survey.Way{}, true
		case !strings.HasPrefix(name, "test") || slices.ContainsFunc(reached, starts(name)),
			slices.ContainsFunc(p.Project().Follow(p.Dir, "npm", "run", name).Commands, starts(script)):
			return survey.Way{}, false
		}
		return survey.Way{Flags: []string{name}, Needs: "a verifier of its own"}, true
	}
	p.Ways(survey.WayReader{Read: read, Variables: []string{"NODE_ENV"}, Sources: p.testFiles})[0].Apply(v, 0)

	if slices.ContainsFunc(reached, installsPackages) {
		v.Network = true
		v.Note("The test script installs packages.")
	}
	if outputs := p.builtEntries(); len(outputs) > 0 && p.buildsBeforeTesting(script, reached) {
		v.Needs = append(slices.Clone(v.Needs), p.addBuild(outputs))
	}
}

func installsPackages(c reach.Command) bool {
	return isManager(c.Program()) && len(c.Words) > 1 && slices.Contains([]string{"install", "i", "ci"}, c.Words[1])
}

// buildsBeforeTesting reports whether CI runs the build script first, where the test script does not.
func (p *nodePackage) buildsBeforeTesting(script string, reached []reach.Command) bool {
	builds := func(c reach.Command) bool { return p.scriptOf(c) == "build" }
	commands := p.CI()
	for i, c := range commands {
		builtHere := func(earlier reach.Command) bool { return earlier.File == c.File && builds(earlier) }
		if p.scriptOf(c) == script && slices.ContainsFunc(commands[:i], builtHere) {
			return !slices.ContainsFunc(reached, builds)
		}
	}
	return false
}

// scriptOf names the package's script that a command starts, if any.
func (p *nodePackage) scriptOf(c reach.Command) string {
	if c.Dir != p.Dir {
		return ""
	}
	return command{words: c.Words}.calls(p.Scripts)
}
