package native

import (
	"maps"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/survey"
)

// A cmakeProject is what a top CMakeLists.txt declares, with all that it adds and includes.
type cmakeProject struct {
	*survey.Unit
	name string
	// files are those that were read, relative to the package.
	files []string
	// options has each option, and whether it is on unless someone switches it off.
	options map[string]bool
	// testGuards has, for each place that adds a test, the variables that must be true to get there.
	testGuards [][]string
	// testers are the functions and macros that add a test.
	testers       []string
	customTargets []string
	// excludesFromAll is true if some programs are built only on request.
	excludesFromAll bool
	downloads       bool
}

func readCMakeProject(u *survey.Unit) *cmakeProject {
	p := &cmakeProject{Unit: u, options: map[string]bool{}}
	p.read("CMakeLists.txt", ".", nil)
	return p
}

// read follows a file whose commands run in dir, under the conditions in outer.
func (p *cmakeProject) read(file, dir string, outer []string) {
	if slices.Contains(p.files, file) || !p.Watches(file) {
		return
	}
	p.files = append(p.files, file)
	var blocks [][]string
	function := ""
	for _, c := range parseCMake(p.Text(file)) {
		guards := slices.Concat(outer, slices.Concat(blocks...))
		last := max(len(blocks)-1, 0)
		switch c.name {
		case "if":
			blocks = append(blocks, p.required(c.args))
		case "elseif", "else":
			blocks = append(blocks[:last], p.required(c.args))
		case "endif":
			blocks = blocks[:last]
		case "function", "macro":
			function = strings.ToLower(c.arg(0))
		case "endfunction", "endmacro":
			function = ""
		case "add_subdirectory":
			if below := p.locate(dir, c.arg(0)); !survey.Foreign(below) {
				p.read(path.Join(below, "CMakeLists.txt"), below, guards)
			}
		case "include":
			p.read(p.included(dir, c.arg(0)), dir, guards)
		}
		p.declare(c)
		addsTest := c.name == "add_test" || strings.HasSuffix(c.name, "_discover_tests") ||
			c.name == "gtest_add_tests" || c.name == "ecm_add_tests" || slices.Contains(p.testers, c.name)
		if addsTest && function != "" {
			p.testers = append(p.testers, function)
		} else if addsTest {
			p.testGuards = append(p.testGuards, guards)
		}
	}
}

func (p *cmakeProject) declare(c cmakeCommand) {
	switch c.name {
	case "project":
		if p.name == "" {
			p.name = c.arg(0)
		}
	case "option", "cmake_dependent_option":
		// A default that is a variable usually says whether this is the top project, which it is.
		p.options[p.expand(c.arg(0))] = !isFalse(c.arg(2))
	case "set":
		if c.arg(2) == "CACHE" && c.arg(3) == "BOOL" {
			p.options[p.expand(c.arg(0))] = !isFalse(c.arg(1))
		}
	case "add_custom_target":
		p.customTargets = append(p.customTargets, c.arg(0))
	case "add_executable", "add_subdirectory":
		p.excludesFromAll = p.excludesFromAll || slices.Contains(c.args, "EXCLUDE_FROM_ALL")
	case "fetchcontent_declare", "externalproject_add", "cpmaddpackage", "cpmfindpackage", "download_project":
		p.downloads = true
	case "file":
		p.downloads = p.downloads || c.arg(0) == "DOWNLOAD"
	case "configure_file":
		// The older way to fetch GoogleTest: a second project, written from a template.
		for _, inner := range parseCMake(p.Text(p.locate(".", c.arg(0)))) {
			p.downloads = p.downloads || inner.name == "externalproject_add"
		}
	}
}

func isFalse(value string) bool {
	return slices.Contains([]string{"", "0", "OFF", "NO", "FALSE", "N"}, strings.ToUpper(value))
}

func (p *cmakeProject) expand(word string) string {
	return strings.ReplaceAll(word, "${PROJECT_NAME}", p.name)
}

// required lists the variables that a condition needs true. Of alternatives it takes the first.
func (p *cmakeProject) required(condition []string) []string {
	if or := slices.Index(condition, "OR"); or >= 0 {
		condition = condition[:or]
	}
	var names []string
	for term := range strings.SplitSeq(strings.Join(condition, " "), " AND ") {
		term = p.expand(term)
		if name, ok := strings.CutPrefix(term, "${"); ok {
			term = strings.TrimSuffix(name, "}")
		}
		if term != "" && !strings.ContainsAny(term, " ${}") {
			names = append(names, term)
		}
	}
	return names
}

// locate returns the path from the package of a path that a command in dir names.
func (p *cmakeProject) locate(dir, word string) string {
	variable, rest, found := strings.Cut(word, "}/")
	switch {
	case !found:
		return path.Join(dir, word)
	case strings.Contains(variable, "CURRENT"):
		return path.Join(dir, rest)
	}
	return path.Clean(rest)
}

// included finds a file by its path, or a module by its name.
func (p *cmakeProject) included(dir, word string) string {
	if file := p.locate(dir, word); p.Watches(file) {
		return file
	}
	for _, file := range p.Named(`\.cmake$`) {
		if path.Base(file) == word+".cmake" && !survey.Foreign(path.Dir(file)) {
			return file
		}
	}
	return ""
}

// isOff reports whether a variable is one that the person must set, and is off until then.
func (p *cmakeProject) isOff(name string) bool {
	on, declared := p.options[name]
	return !on && (declared || mentionsTests(name))
}

func mentionsTests(name string) bool { return strings.Contains(strings.ToUpper(name), "TEST") }

// isMainSwitch reports whether a name says no more than "this project's tests".
func (p *cmakeProject) isMainSwitch(name string) bool {
	squeeze := strings.NewReplacer("_", "", "-", "", "BUILD", "", "ENABLE", "", "WITH", "", "UNIT", "")
	rest := squeeze.Replace(strings.ToUpper(name))
	rest = strings.TrimPrefix(rest, squeeze.Replace(strings.ToUpper(p.name)))
	return rest == "TEST" || rest == "TESTS" || rest == "TESTING"
}

// switches returns the variables to switch on so that the usual tests are built, and those
// that would add yet more tests.
func (p *cmakeProject) switches() (on, more []string) {
	var needs [][]string
	for _, guards := range p.testGuards {
		needs = append(needs, slices.DeleteFunc(slices.Clone(guards), func(name string) bool { return !p.isOff(name) }))
	}
	chosen := map[string]bool{}
	for _, name := range slices.MinFunc(needs, func(a, b []string) int { return len(a) - len(b) }) {
		chosen[name] = true
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(needs...))))
	for _, name := range all {
		if p.isMainSwitch(name) {
			chosen[name] = true
		} else if !chosen[name] {
			more = append(more, name)
		}
	}
	return slices.Sorted(maps.Keys(chosen)), more
}
