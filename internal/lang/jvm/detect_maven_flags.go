package jvm

import (
	"slices"
	"strings"

	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

// ownWay returns how the project itself runs Maven's tests.
func (r *reactor) ownWay() survey.Way {
	tests := r.Named(`(^|/)src/test/.*\.(java|kt|scala|groovy)$`)
	return r.Ways(survey.WayReader{
		Read:    func(c reach.Command, inCI bool) (survey.Way, bool) { return r.readMaven(c, inCI, tests) },
		Sources: tests,
	})[0]
}

func (r *reactor) readMaven(c reach.Command, inCI bool, tests []string) (survey.Way, bool) {
	var way survey.Way
	if c.Program() != "mvn" && c.Program() != "mvnw" || c.Dir != r.Dir {
		return way, false
	}
	runsTests := false
	for _, flag := range survey.ParseFlags(c.Words[1:], "-P -D --activate-profiles -f --file -s --settings -pl -T") {
		property, value, _ := strings.Cut(flag.Value, "=")
		switch {
		case flag.Name == "" && (flag.Value == "deploy" || strings.HasPrefix(flag.Value, "release:")):
			return way, false
		case flag.Name == "":
			runsTests = runsTests || slices.Contains([]string{"test", "package", "verify", "install"}, flag.Value)
		case flag.Name == "-D" && (property == "skipTests" || property == "maven.test.skip") && value != "false":
			return way, false
		case flag.In("-f --file") && strings.TrimPrefix(flag.Value, "./") != "pom.xml":
			return way, false
		case flag.In("-P --activate-profiles"):
			way.Keep(survey.Flag{Name: "-P" + flag.Value})
		case flag.Name == "-D":
			keepProperty(r.Unit, &way, flag, inCI, tests)
		}
	}
	return way, runsTests
}

// activate adds the plug-ins of the profiles that the flags switch on.
func (r *reactor) activate(flags []string) {
	for _, flag := range flags {
		ids, ok := strings.CutPrefix(flag, "-P")
		for _, profile := range r.profiles {
			if ok && slices.Contains(strings.Split(ids, ","), strings.TrimSpace(profile.ID)) {
				mergePlugins(r.plugins, profile.Plugins)
			}
		}
	}
}
