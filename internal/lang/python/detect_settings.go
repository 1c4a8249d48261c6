package python

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"proctor/internal/lang/ini"
)

// settings has the sections of all the files where Python's tools keep theirs. A table of
// a TOML file is a section with a dotted name, and an array is a value of several lines.
type settings ini.File

func (p *pythonProject) readSettings() settings {
	all := settings{}
	for _, name := range []string{"setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "mypy.ini", ".mypy.ini"} {
		maps.Copy(all, ini.Parse(p.Text(name)))
	}
	for name, section := range ini.Parse(p.Text(".coveragerc")) {
		all["coverage:"+strings.TrimPrefix(name, "coverage:")] = section
	}
	for _, file := range [][2]string{
		{"pyproject.toml", ""}, {"pytest.toml", ""}, {"ruff.toml", "tool.ruff"}, {".ruff.toml", "tool.ruff"},
	} {
		var table map[string]any
		_ = toml.Unmarshal([]byte(p.Text(file[0])), &table) // The file's own tool explains a fault.
		if len(table) > 0 {
			all.addTable(file[1], table)
		}
	}
	maps.Copy(all, ini.Parse(all.value("legacy_tox_ini", "tool.tox")))
	return all
}

func (s settings) addTable(name string, table map[string]any) {
	if s[name] == nil {
		s[name] = map[string]string{}
	}
	for key, value := range table {
		switch value := value.(type) {
		case map[string]any:
			s.addTable(strings.TrimPrefix(name+"."+key, "."), value)
		case []any:
			s[name][key] = ""
			for _, item := range value {
				s[name][key] += fmt.Sprintln(item)
			}
		default:
			s[name][key] = fmt.Sprint(value)
		}
	}
}

// value returns a key of the first of the sections that has it.
func (s settings) value(key string, sections ...string) string {
	for _, section := range sections {
		if value, ok := s[section][key]; ok {
			return value
		}
	}
	return ""
}

func (s settings) sets(key string, sections ...string) bool {
	return slices.ContainsFunc(sections, func(section string) bool {
		_, ok := s[section][key]
		return ok
	})
}

func (s settings) hasSection(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s[name] != nil })
}

// hasName reports whether any section or key has one of the names. Dashes and underscores are alike.
func (s settings) hasName(names ...string) bool {
	wanted := func(name string) bool { return slices.Contains(names, strings.ReplaceAll(name, "-", "_")) }
	for title, section := range s {
		if slices.ContainsFunc(strings.Split(title, "."), wanted) ||
			slices.ContainsFunc(slices.Collect(maps.Keys(section)), wanted) {
			return true
		}
	}
	return false
}

var pytestSections = []string{"pytest", "tool.pytest.ini_options", "tool.pytest", "tool:pytest"}

// pytestAdds reports whether one of the options in pytest's addopts starts with one of the prefixes.
func (s settings) pytestAdds(prefixes ...string) bool {
	return slices.ContainsFunc(strings.Fields(s.value("addopts", pytestSections...)), func(option string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(option, prefix) })
	})
}

func (s settings) coverage(section, key string) string {
	return s.value(key, "coverage:"+section, "tool.coverage."+section)
}

// coverageThreshold is 0 if the project declares none.
func (s settings) coverageThreshold() float64 {
	text := s.coverage("report", "fail_under")
	if _, rest, ok := strings.Cut(s.value("addopts", pytestSections...), "--cov-fail-under"); ok {
		text = strings.TrimPrefix(rest, "=")
	}
	var percent float64
	if words := strings.Fields(text); len(words) > 0 {
		percent, _ = strconv.ParseFloat(words[0], 64) // What is no number is no threshold.
	}
	return percent
}

// packageDir returns the folder that setuptools is told to find the packages in, if any.
func (s settings) packageDir() string {
	declared := s.value("where", "options.packages.find", "tool.setuptools.packages.find") + "\n" +
		s.value("", "tool.setuptools.package-dir")
	for _, line := range ini.Lines(s.value("package_dir", "options")) {
		if dir, ok := strings.CutPrefix(line, "="); ok {
			declared += "\n" + dir
		}
	}
	if dirs := ini.Lines(declared); len(dirs) > 0 {
		return dirs[0]
	}
	return ""
}
