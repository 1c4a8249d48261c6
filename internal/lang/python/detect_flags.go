package python

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

const (
	keptPytestFlags = "-m -k -W -p -o -c --override-ini --config-file --ignore --ignore-glob --deselect " +
		"--import-mode --doctest-modules --doctest-glob --strict --strict-markers --strict-config --runxfail " +
		"--pythonwarnings --assert --noconftest --rootdir"
	// reportingPytestFlags change what is printed or measured, or how soon a red run ends.
	reportingPytestFlags = "-v -vv -vvv --verbose -q -qq --quiet -s --capture -r -l --showlocals --tb --color " +
		"--durations --junitxml --junit-xml --basetemp -x --exitfirst --maxfail --log-level --log-cli-level " +
		"--disable-warnings --no-header --ff --failed-first -n --numprocesses --dist --"
	valuedPytestFlags = "-m -k -W -p -o -c -r -n --override-ini --config-file --ignore --ignore-glob --deselect " +
		"--import-mode --doctest-glob --pythonwarnings --assert --rootdir --capture --tb --color --durations " +
		"--junitxml --junit-xml --basetemp --maxfail --log-level --log-cli-level --numprocesses --dist " +
		"--cov --cov-report --cov-config --cov-fail-under --timeout"
)

// pluginFlags are kept where their plug-in is installed.
var pluginFlags = map[string]string{
	"--timeout": "pytest-timeout", "--asyncio-mode": "pytest-asyncio", "--ds": "pytest-django",
	"--benchmark-disable": "pytest-benchmark", "--benchmark-skip": "pytest-benchmark", "--forked": "pytest-forked",
}

// ownWays returns how the project itself runs pytest.
func (p *pythonProject) ownWays() []survey.Way {
	return p.Ways(survey.WayReader{
		Read: func(c reach.Command, _ bool) (survey.Way, bool) { return p.readPytest(c) },
		Variables: []string{
			"DJANGO_SETTINGS_MODULE", "PYTHONWARNINGS", "PYTHONDEVMODE", "PYTHONUTF8", "PYTHONHASHSEED",
		},
		Sources: p.sources,
		Entries: []survey.Entry{
			{Commands: p.Survey.Project().Follow(p.Dir, "tox").Commands},
			{Commands: p.noxCommands("test", "tests", "unit", "pytest")},
		},
	})
}

func namesPytest(word string) bool { return path.Base(word) == "pytest" || word == "py.test" }

func (p *pythonProject) readPytest(c reach.Command) (survey.Way, bool) {
	var way survey.Way
	start := slices.IndexFunc(c.Words, namesPytest)
	if start < 0 || start > 0 && c.Words[start-1] != "-m" && c.Words[start-1] != "run" || c.Dir != p.Dir {
		return way, false
	}
	conftests := p.Filter(p.sources, `(^|/)conftest\.py$`)
	// A flag that init does not know may have the next word as its value.
	var takesOperand func(survey.Flag)
	for _, flag := range survey.ParseFlags(c.Words[start+1:], valuedPytestFlags) {
		previous := takesOperand
		takesOperand = nil
		name, inside := p.Local(c, flag.Value)
		switch {
		case flag.In("--collect-only --co --version --help --benchmark-only --codspeed --snapshot-update"):
			return way, false
		case flag.Name == "" && inside && (name == "." || p.Watches(name)):
			way.Paths = append(way.Paths, name)
		case flag.Name == "" && previous != nil:
			previous(flag)
		case flag.In(reportingPytestFlags) || strings.HasPrefix(flag.Name, "--cov") || flag.Name == "--no-cov":
		case flag.In(keptPytestFlags) || p.env.installed[pluginFlags[flag.Name]]:
			way.Keep(flag)
		case flag.Name != "" && p.Mention(conftests, flag.Name):
			way.Keep(flag)
			takesOperand = way.Keep
			way.Breadth++
		default:
			way.Drop(flag)
			takesOperand = way.Drop
		}
	}
	if slices.Contains(way.Paths, ".") {
		way.Paths = nil
	}
	// A job that picks some tests by marker or name runs less than one that leaves some out.
	for i, flag := range way.Flags {
		if (flag == "-m" || flag == "-k") && i+1 < len(way.Flags) && !strings.HasPrefix(way.Flags[i+1], "not ") {
			way.Breadth -= 10
		}
	}
	return way, true
}

// inOwnWays has a pytest verifier run as the project's own commands do.
func (p *pythonProject) inOwnWays(v *survey.Verifier) {
	ways := p.ownWays()
	for i, way := range ways {
		if len(way.Paths) > 0 {
			ways[i].Flags, ways[i].Paths = survey.Join(way.Flags, p.testPaths(way)), nil
		}
	}
	p.RunIn(ways, v)
}

func (p *pythonProject) testPaths(way survey.Way) string {
	// As a setting, the paths give way to those that a run of some tests names.
	quoted := slices.Clone(way.Paths)
	for i, name := range quoted {
		if strings.Contains(name, " ") {
			quoted[i] = `"` + name + `"`
		}
	}
	missed := slices.DeleteFunc(slices.Clone(p.tests), func(test string) bool {
		return slices.ContainsFunc(way.Paths, func(dir string) bool { return survey.Within(test, dir) })
	})
	if len(missed) > 0 {
		p.Omit("the tests in "+survey.Some(missed), "the project's own test command does not name them",
			"add them to testpaths in the verifier's command")
	}
	return "--override-ini=testpaths=" + strings.Join(quoted, " ")
}

// noxCommands returns what the named sessions of noxfile.py run, or with no name, all of them.
func (p *pythonProject) noxCommands(sessions ...string) []reach.Command {
	var commands []reach.Command
	for function := range p.parse("noxfile.py").All() {
		if function.Kind != kit.Function || len(sessions) > 0 && !slices.Contains(sessions, function.Text) {
			continue
		}
		for call := range function.All() {
			if call.Kind != kit.Call || call.Dotted() != "session.run" {
				continue
			}
			c := reach.Command{Dir: p.Dir, File: path.Join(p.Dir, "noxfile.py"), Env: map[string]string{}}
			for _, argument := range call.Children[1:] {
				switch {
				case argument.Kind == kit.String:
					c.Words = append(c.Words, argument.Text)
				case argument.Kind == kit.Pair && argument.Text == "env":
					for _, variable := range argument.Parts(kit.Record) {
						if value := variable.Child(kit.String); variable.Kind == kit.Pair && value != nil {
							c.Env[variable.Text] = value.Text
						}
					}
				case argument.Kind == kit.Pair || argument.Has(func(n *kit.Node) bool { return n.Text == "posargs" }):
				default:
					c.Words = append(c.Words, reach.Unknown)
				}
			}
			if len(c.Words) > 0 {
				commands = append(commands, c)
			}
		}
	}
	return commands
}

// parse returns nil for a file that is missing or that Python can't read.
func (p *pythonProject) parse(name string) *kit.Node {
	text := p.Text(name)
	if text == "" {
		return nil
	}
	root, err := parseSource(name, text)
	if err != nil {
		p.Omit("what "+name+" declares", "it can't be read: "+err.Error(), "check the contract against it")
	}
	return root
}
