package kit

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Guard says which files decide how a language's tests, linters and coverage run, and which parts of them.
type Guard struct {
	// Files are tried in order, and the first that matches a file reads it.
	Files []GuardedFile

	// Package reads all of the language's test files in one folder, for hooks that may move between them.
	Package func(tests []Source) Parts

	// Loaders are globs of the last names of settings that name other files for a runner to load or run.
	Loaders []string
	// Loads returns those files, from the root and perhaps without an extension, and any shell scripts' text.
	Loads func(Source) (files, scripts []string)

	// Checkers are linters and type checkers whose settings lie in files or parts that have their name.
	// A change to those is only reported while no verifier of a gate can run the checker.
	Checkers []string

	// SnapshotOpening starts each recording in a file that holds several.
	SnapshotOpening string
}

// A GuardedFile is a kind of file, all or part of which is guarded.
type GuardedFile struct {
	Globs []string // matched from any folder
	// Where narrows the globs. It may be nil.
	Where func(file string) bool
	// Read may be nil for a file that is guarded as a whole, but for its layout and comments.
	Read Reader
	// IsHook marks code that a runner loads unasked. It counts even if its whole folder is new.
	IsHook bool
}

// A Reader finds the guarded parts of a file. After an error, the whole file is guarded.
type Reader func(Source) (Parts, error)

// Parts are what is guarded in a file, by name, each in a form that layout and comments do not change.
type Parts map[string]string

// Whole names the one part of a file that is guarded as a whole.
const Whole = "(all)"

const addable = "+"

// Add appends to a part.
func (p Parts) Add(name, text string) { p[name] += text + "\n" }

// AddNew appends to a part that anyone may add, such as a test's entry, but not change or remove.
func (p Parts) AddNew(name, text string) { p.Add(addable+name, text) }

// Changed lists, in order, the parts that differ in a way that needs a person.
func (p Parts) Changed(after Parts) (names []string) {
	for name, text := range p {
		if after[name] != text {
			names = append(names, name)
		}
	}
	for name, text := range after {
		if _, known := p[name]; !known && text != "" && !strings.HasPrefix(name, addable) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// PartTitle is a part's name for people.
func PartTitle(name string) string { return strings.TrimPrefix(name, addable) }

// A Source is one version of a file, with what its reader must know of the project.
type Source struct {
	Path, Text string
	// Parse reads the text with its language's parser.
	Parse func() (*Node, error)

	// Words are those of the verifiers' commands, and of each call of a task runner that they reach.
	Words []string
	// RunsDefault is true if one of those calls names no task.
	RunsDefault bool
	// Replayed is true if the baseline's tests are run on the new code, with their own fixtures.
	Replayed bool

	// Role says what a word of the text names. Lists of sources and tests may then grow.
	Role func(word string) Role
}

// Dir is the file's folder.
func (s Source) Dir() string { return path.Dir(s.Path) }

// A Role says whether a word names a source or test file, or something built from one.
type Role int

// The roles.
const (
	NoFile     Role = iota
	OldSource       // both versions of the tree have it
	OldTest         // likewise
	OnlySource      // the other version of the tree lacks it
	NewTest         // it was added
)

// IsNew reports whether a list may gain or lose the word.
func (r Role) IsNew() bool { return r == OnlySource || r == NewTest }

// IsOld reports whether the word names a file that stays.
func (r Role) IsOld() bool { return r == OldSource || r == OldTest }

// Spell writes a tree without its positions, docstrings and pragmas, so that equal code gives equal text.
func (n *Node) Spell() string {
	var text strings.Builder
	n.spell(&text)
	return text.String()
}

func (n *Node) spell(text *strings.Builder) {
	if n == nil || n.Kind == Doc || n.Kind == Pragma {
		return
	}
	text.WriteString(string(n.Kind) + strconv.Quote(n.Text) + "(")
	for _, child := range n.Children {
		child.spell(text)
	}
	text.WriteString(")")
}

// Needed returns the declarations that some code names, directly or through each other.
func Needed(code *Node, declarations map[string][]*Node) (needed []*Node) {
	for queue := []*Node{code}; len(queue) > 0; queue = queue[1:] {
		for n := range queue[0].All() {
			if n.Kind != Name {
				continue
			}
			for _, declaration := range declarations[n.Text] {
				if declaration != code && !slices.Contains(needed, declaration) {
					needed = append(needed, declaration)
					queue = append(queue, declaration)
				}
			}
		}
	}
	return needed
}
