// Package survey is the toolkit with which a language proposes verifiers for `proctor init`.
//
// A [Survey] reads the project's files and asks the machine which tools it has. A [Unit]
// is one package in it, and adds verifiers to the [Plan]. Nothing here writes a file or
// runs the project's code. All languages follow the same rules:
//
//   - A command is named only if the project has it, or its own setup installs it.
//   - Tests that exist but cannot be run give a verifier that fails and says why.
//     Leaving them out would open the gate on the rest.
//   - A linter gates by default only if the project configured it. One that is merely
//     installed, or that depends on a network service, is written but does not gate.
//   - A coverage threshold is set only where the project declares one.
package survey

import (
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"proctor/internal/lang/ini"
	"proctor/internal/text"
)

// A Survey is one look at a project, and the plan that grows from it.
type Survey struct {
	FS      fs.FS
	Files   []string // Sorted.
	Machine Machine
	// OnlyStack is the stack that the user chose, or empty for all.
	OnlyStack string
	Plan      *Plan

	patterns  map[string]*regexp.Regexp
	automated *automation
	entries   map[string][]Entry
	claimed   map[string]bool
	wasRead   map[string]bool
}

// maxRead bounds what is read of any one file.
const maxRead = 8 << 20

// New starts a survey of the watched files, which are slash-separated and relative to the root.
func New(fsys fs.FS, files []string, machine Machine, onlyStack string) *Survey {
	return &Survey{
		FS: fsys, Files: slices.Sorted(slices.Values(files)), Machine: machine, OnlyStack: onlyStack,
		Plan:     &Plan{LeftOut: []Omission{}},
		patterns: map[string]*regexp.Regexp{},
		entries:  map[string][]Entry{},
		claimed:  map[string]bool{},
		wasRead:  map[string]bool{},
	}
}

// Read returns a file's text, or nothing if it is missing or not a regular file.
func (s *Survey) Read(name string) string {
	if info, err := fs.Stat(s.FS, name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := s.FS.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	content, _ := io.ReadAll(io.LimitReader(f, maxRead))
	if len(content) < maxRead {
		s.wasRead[name] = true
	}
	return text.Decode(content)
}

// Pattern compiles a regular expression once.
func (s *Survey) Pattern(expr string) *regexp.Regexp {
	if s.patterns[expr] == nil {
		s.patterns[expr] = regexp.MustCompile(expr)
	}
	return s.patterns[expr]
}

// Matches reports whether text has a match.
func (s *Survey) Matches(expr, text string) bool { return s.Pattern(expr).MatchString(text) }

// Find returns the first group of the first match.
func (s *Survey) Find(expr, text string) string {
	if m := s.Pattern(expr).FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// FindAll returns the first group of every match.
func (s *Survey) FindAll(expr, text string) []string {
	var found []string
	for _, m := range s.Pattern(expr).FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

// FindNumber is [Survey.Find] for a number. It is 0 if there is none.
func (s *Survey) FindNumber(expr, text string) float64 {
	n, _ := strconv.ParseFloat(s.Find(expr, text), 64)
	return n
}

// Under lists the watched files below dir, relative to it.
func (s *Survey) Under(dir string) []string {
	if dir == "." {
		return s.Files
	}
	var names []string
	start, _ := slices.BinarySearch(s.Files, dir+"/")
	for _, file := range s.Files[start:] {
		name, ok := strings.CutPrefix(file, dir+"/")
		if !ok {
			break
		}
		names = append(names, name)
	}
	return names
}

// Packages lists the directories that hold one of the manifests, parents first.
func (s *Survey) Packages(manifests ...string) []string {
	var dirs []string
	var submodules []string
	for _, section := range ini.Parse(s.Read(".gitmodules")) {
		submodules = append(submodules, strings.Trim(section["path"], `"`))
	}
	for _, file := range s.Files {
		dir := path.Dir(file)
		if !slices.Contains(manifests, path.Base(file)) || slices.Contains(dirs, dir) {
			continue
		}
		inSubmodule := slices.ContainsFunc(submodules, func(submodule string) bool { return Within(dir, submodule) })
		// Below a directory of tests, a manifest is the input of a test.
		if inSubmodule || Foreign(dir) || InTestDir(dir) {
			continue
		}
		// A contract is UTF-8, and expands ${NAME} in most places where a path may stand.
		if !utf8.ValidString(dir) || strings.Contains(dir, "${") {
			s.Package("generic", dir).cannotName()
			continue
		}
		dirs = append(dirs, dir)
	}
	slices.SortFunc(dirs, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	return dirs
}

func sortKey(dir string) string {
	if dir == "." {
		return ""
	}
	return dir
}

// Foreign reports whether dir holds code that is not the project's own to test.
func Foreign(dir string) bool {
	if dir == "." {
		return false
	}
	return slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		switch strings.ToLower(strings.Trim(part, "_")) {
		case "fixture", "fixtures", "test-fixtures", "testdata", "test-data", "test_data", "vendor", "vendored",
			"third_party", "third-party", "thirdparty", "example", "examples", "sample", "samples", "templates",
			"node_modules", "bower_components", "site-packages", "venv":
			return true
		}
		return strings.HasPrefix(part, ".") || strings.Contains(part, "{{")
	})
}

// IsTestDir reports whether a directory of that name usually holds tests.
func IsTestDir(name string) bool {
	return slices.Contains([]string{"test", "tests", "spec", "__tests__", "testing"}, name)
}

// InTestDir reports whether a file lies below such a directory.
func InTestDir(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), IsTestDir)
}

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Relative returns name as seen from dir, which it lies below.
func Relative(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimPrefix(name, dir+"/")
}

// GlobQuote makes a path match only itself when it is read as a glob.
func GlobQuote(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}",
		`\}`).Replace(name)
}

// HasTests reports whether the plan has a verifier for tests yet.
func (s *Survey) HasTests() bool {
	return slices.ContainsFunc(s.Plan.Verifiers, func(v *Verifier) bool { return v.Role == RoleTests })
}

// Some lists the first few of the names, and counts the rest.
func Some(names []string) string {
	const shown = 4
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:shown], ", ") + " and " + strconv.Itoa(len(names)-shown) + " more"
}
