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
}

// scriptOf names the package's script that a command starts, if any.
func (p *nodePackage) scriptOf(c reach.Command) string {
	if c.Dir != p.Dir {
		return ""
	}
	return command{words: c.Words}.calls(p.Scripts)
}
