package python

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/lang/ini"
	"proctor/internal/lang/shell/reach"

	"github.com/pelletier/go-toml/v2"
)

// pyproject is what init reads of a pyproject.toml.
type pyproject struct {
	Project *struct {
		Name         string
		Dependencies []string
		Dynamic      []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	// A group's items are requirements, or tables that include another group.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		UV *struct {
			Dev       []string `toml:"dev-dependencies"`
			Workspace *struct{ Members, Exclude []string }
		}
		Poetry *struct {
			Dependencies map[string]any
			Dev          map[string]any `toml:"dev-dependencies"`
			Group        map[string]struct {
				Optional     bool
				Dependencies map[string]any
			}
		}
	}
}

// A requirementSet is one list of dependencies that the project declares.
type requirementSet struct {
	kind setKind
	name string
	// specs are PEP 508 requirements, such as "pytest>=8".
	specs []string
}

type setKind int

const (
	setAlways setKind = iota // Installed with the project itself.
	setExtra
	setGroup
	setFile
	setLoose // Declared where no installer looks, such as tox.ini.
)

// distribution returns the normalised name in a requirement.
func (p *pythonProject) distribution(spec string) string {
	name := p.Find(`^\s*([A-Za-z0-9][\w.-]*)\s*($|[\[(<>=!~;@#\\])`, spec)
	return p.Pattern(`[-_.]+`).ReplaceAllString(strings.ToLower(name), "-")
}

// satisfies compares the numbers of a release with a requirement's bounds.
func (p *pythonProject) satisfies(release, spec string) bool {
	numbers := func(text string) []int {
		parsed := make([]int, 4)
		for i, digits := range p.Pattern(`\d+`).FindAllString(p.Find(`^([\d.]+)`, text), len(parsed)) {
			parsed[i], _ = strconv.Atoi(digits)
		}
		return parsed
	}
	spec, _, _ = strings.Cut(spec, ";")
	for _, clause := range p.Pattern(`([<>=~!]=|[<>])\s*([\d.*]+)`).FindAllStringSubmatch(spec, -1) {
		have, want := numbers(release), numbers(clause[2])
		order := slices.Compare(have, want)
		fixed := min(strings.Count(clause[2], "."), len(want)) // How many numbers 1.2.* and ~=1.2.3 hold still.
		samePrefix := slices.Equal(have[:fixed], want[:fixed])
		equal := order == 0 || strings.HasSuffix(clause[2], "*") && samePrefix
		holds := map[string]bool{
			"==": equal, "!=": !equal, "~=": order >= 0 && samePrefix,
			"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
		}
		if !holds[clause[1]] {
			return false
		}
	}
	return true
}

func (p *pythonProject) lists(set requirementSet, name string) bool {
	return slices.ContainsFunc(set.specs, func(spec string) bool { return p.distribution(spec) == name })
}

func (p *pythonProject) declares(name string) bool {
	return slices.ContainsFunc(p.sets, func(set requirementSet) bool { return p.lists(set, name) })
}

func (p *pythonProject) addSet(kind setKind, name string, specs []string) {
	specs = slices.DeleteFunc(specs, func(spec string) bool { return p.distribution(spec) == "" })
	if len(specs) > 0 {
		p.sets = append(p.sets, requirementSet{kind, name, specs})
	}
}

// readRequirements gathers every list of dependencies that can be read without running
// the project's code.
func (p *pythonProject) readRequirements() {
	// An installer explains a broken file better than init could.
	_ = toml.Unmarshal([]byte(p.Text("pyproject.toml")), &p.pyproject)
	if project := p.Project; project != nil {
		p.addSet(setAlways, "", project.Dependencies)
		for _, name := range slices.Sorted(maps.Keys(project.Extras)) {
			p.addSet(setExtra, name, project.Extras[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Groups)) {
		p.addSet(setGroup, name, p.group(name))
	}
	if uv := p.Tool.UV; uv != nil {
		p.addSet(setGroup, "dev", uv.Dev)
	}
	if poetry := p.Tool.Poetry; poetry != nil {
		delete(poetry.Dependencies, "python")
		p.addSet(setAlways, "", slices.Sorted(maps.Keys(poetry.Dependencies)))
		p.addSet(setGroup, "dev", slices.Sorted(maps.Keys(poetry.Dev)))
		for _, name := range slices.Sorted(maps.Keys(poetry.Group)) {
			p.addSet(setGroup, name, slices.Sorted(maps.Keys(poetry.Group[name].Dependencies)))
		}
	}
	p.readSetuptools()
	for _, name := range p.Named(`^((tests?/)?([\w-]+[_-])?requirements[\w.-]*|requirements/[\w.-]+)\.txt$`) {
		p.addSet(setFile, name, p.requirementsFile(name))
	}
	if len(p.sets) == 0 {
		p.readPipfile()
	}
	p.addSet(setLoose, "test", slices.DeleteFunc(p.toxLines("deps"), func(line string) bool {
		return strings.ContainsAny(line, ":{")
	}))
}

// toxLines returns a setting of tox's default environment.
func (p *pythonProject) toxLines(key string) []string {
	return reach.ToxLines(p.settings.value(key, "testenv", "tool.tox.env_run_base"))
}

// toxExtras are the project's extras that tox installs for the tests, by name or as a requirement such as ".[a,b]".
func (p *pythonProject) toxExtras() []string {
	lists := p.toxLines("extras")
	for _, line := range p.toxLines("deps") {
		lists = append(lists, p.Find(`^(?:-e\s*)?\.\[(.*)\]`, line))
	}
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
}

func (p *pythonProject) group(name string, parents ...string) []string {
	var specs []string
	for _, item := range p.Groups[name] {
		switch item := item.(type) {
		case string:
			specs = append(specs, item)
		case map[string]any:
			if included, _ := item["include-group"].(string); !slices.Contains(parents, included) {
				specs = append(specs, p.group(included, append(parents, name)...)...)
			}
		}
	}
	return specs
}

func (p *pythonProject) requirementsFile(name string) []string {
	return ini.Lines(strings.ReplaceAll(p.Text(name), "\\", ""))
}

// readPipfile takes the packages that come from an index. A value is a version, or a table that may hold one.
func (p *pythonProject) readPipfile() {
	var pipfile struct {
		Packages map[string]any
		Dev      map[string]any `toml:"dev-packages"`
	}
	p.NoteUnreadable(path.Join(p.Dir, "Pipfile"), toml.Unmarshal([]byte(p.Text("Pipfile")), &pipfile))
	var specs []string
	for _, packages := range []map[string]any{pipfile.Packages, pipfile.Dev} {
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			value := packages[name]
			if table, isTable := value.(map[string]any); isTable {
				value = table["version"]
			}
			if version, isVersion := value.(string); isVersion {
				specs = append(specs, name+strings.TrimPrefix(version, "*"))
			}
		}
	}
	p.addSet(setLoose, "test", specs)
}

func (p *pythonProject) readSetuptools() {
	p.addSet(setAlways, "", ini.Lines(p.settings.value("install_requires", "options")))
	p.addSet(setLoose, "test", ini.Lines(p.settings.value("tests_require", "options")))
	extras := p.settings["options.extras_require"]
	for _, name := range slices.Sorted(maps.Keys(extras)) {
		p.addSet(setExtra, name, ini.Lines(extras[name]))
	}

	listed := func(name string) []string { return p.setup.strings(p.setup.argument(name)) }
	p.addSet(setAlways, "", listed("install_requires"))
	p.addSet(setLoose, "test", listed("tests_require"))
	for _, name := range []string{"test", "tests", "testing", "dev"} {
		p.addSet(setExtra, name, listed(name))
	}
}

// chooseSets returns the sets that tests and the given tools need: the project's own
// dependencies, those named for tests or by tox, and the smallest one that has each tool.
func (p *pythonProject) chooseSets(tools []string) []requirementSet {
	var chosen []requirementSet
	has := func(tool string) bool {
		return slices.ContainsFunc(chosen, func(set requirementSet) bool { return p.lists(set, tool) })
	}
	forTests := false
	for _, set := range p.sets {
		// The older places are often out of date where a project also has a newer one.
		named := p.Matches(`^(tests?|testing)$|(^|[/_-])(tests?|testing)[/_.-](requirements\.)?txt$`, set.name) &&
			(set.kind != setLoose || !forTests)
		isToxExtra := set.kind == setExtra && slices.Contains(p.toxExtras(), set.name)
		if set.kind == setAlways || set.name == "requirements.txt" || named || isToxExtra {
			chosen = append(chosen, set)
			forTests = forTests || named
		}
	}
	for _, tool := range tools {
		best := -1
		for i, set := range p.sets {
			if p.lists(set, tool) && (best < 0 || len(set.specs) < len(p.sets[best].specs)) {
				best = i
			}
		}
		if best >= 0 && !has(tool) {
			chosen = append(chosen, p.sets[best])
		}
	}
	return chosen
}
