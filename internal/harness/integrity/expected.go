package integrity

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Source is the text of a source file, or of the part of one that is for tests.
type Source struct{ Path, Text string }

// Sources are a project's. Their texts are read as they are asked for.
type Sources struct {
	Tests, Code iter.Seq[Source]
	HoldsCode   func(dir string) bool // at any depth
}

// How closely a source points at a file.
type closeness int

const (
	unnamed     closeness = iota
	byExtension           // "*.out"
	byFolder              // "golden"
	byName                // "expected.json", "examples/*.out"
)

// ExpectedValues picks the data files that belong to the tests: their sources point at them, and the code's do not.
//
// It searches for the files' names, which needs no grammar, and so serves any language.
func ExpectedValues(files []string, s Sources) map[string]bool {
	claimed := map[string]closeness{}
	for source := range s.Tests {
		paths := pathsIn(source.Text)
		for _, file := range files {
			near := paths.pointAt(file, s.HoldsCode)
			// A bare "*.json" would claim too much of the project.
			if near > byExtension || near == byExtension && within(file, path.Dir(source.Path)) {
				claimed[file] = max(claimed[file], near)
			}
		}
	}
	expected := map[string]bool{}
	if len(claimed) == 0 {
		return expected
	}
	for source := range s.Code {
		paths := pathsIn(source.Text)
		for file, near := range claimed {
			if paths.pointAt(file, s.HoldsCode) >= min(near, byFolder) || paths.endAs(withoutExtension(file)) {
				delete(claimed, file)
			}
		}
	}
	for file := range claimed {
		expected[file] = true
	}
	return expected
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// pathWords are the words of a text that may be paths.
type pathWords struct {
	text  string
	plain map[string][]string // by their last parts
	globs []string
}

// pathsIn takes each word that is in quotes by itself, or has a dot or a slash.
func pathsIn(text string) pathWords {
	found := pathWords{text: text, plain: map[string][]string{}}
	isQuote := func(at int) bool { return at >= 0 && at < len(text) && strings.IndexByte("\"'`", text[at]) >= 0 }
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isPathByte(text[end]) {
			end++
		}
		if word := text[start:end]; strings.ContainsAny(word, "./") || word != "" && isQuote(start-1) && isQuote(end) {
			found.add(word)
		}
		start = end
	}
	return found
}

func isPathByte(b byte) bool {
	isLetter := b|0x20 >= 'a' && b|0x20 <= 'z' || b >= 0x80
	return isLetter || b >= '0' && b <= '9' || strings.IndexByte("_-./*?{}%$#@+", b) >= 0
}

func (w *pathWords) add(word string) {
	parts := strings.Split(strings.Trim(withWildcards(word), "/"), "/")
	// Where a path starts is not known, so only its end is compared.
	for len(parts) > 1 && strings.Trim(parts[0], ".*") == "" {
		parts = parts[1:]
	}
	word = strings.Join(parts, "/")
	last := parts[len(parts)-1]
	switch {
	case strings.Trim(word, ".*?") == "":
	case strings.ContainsAny(word, "*?"):
		if !slices.Contains(w.globs, word) {
			w.globs = append(w.globs, word)
		}
	case !slices.Contains(w.plain[last], word):
		w.plain[last] = append(w.plain[last], word)
	}
}

// withWildcards puts a star for each part that is filled in as a program runs: {name}, ${name}, #{name}, $name or %s.
func withWildcards(word string) string {
	var glob strings.Builder
	for {
		at := strings.IndexAny(word, "{}$#%")
		if at < 0 {
			return glob.String() + word
		}
		glob.WriteString(word[:at])
		if !strings.HasSuffix(glob.String(), "*") {
			glob.WriteByte('*')
		}
		mark, rest := word[at], word[at+1:]
		switch mark {
		case '{':
			_, rest, _ = strings.Cut(rest, "}")
		case '$', '%':
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !strings.ContainsRune("./-{", r) })
		}
		word = rest
	}
}

// endAs reports whether a word is a path's end.
func (w pathWords) endAs(name string) bool {
	return slices.ContainsFunc(w.plain[path.Base(name)], func(word string) bool {
		return strings.HasSuffix("/"+name, "/"+word) || strings.HasSuffix(word, "/"+name)
	})
}

func (w pathWords) pointAt(file string, holdsCode func(dir string) bool) closeness {
	name, extension := path.Base(file), path.Ext(file)
	if w.endAs(file) || strings.Contains(name, " ") && strings.Contains(w.text, name) {
		return byName
	}
	near := unnamed
	for _, glob := range w.globs {
		switch {
		case !doublestar.MatchUnvalidated("**/"+glob, file):
		case strings.TrimLeft(glob, "*?") == extension:
			near = byExtension
		case strings.HasSuffix(glob, "*") && holdsCode(path.Dir(file)): // as in "src/*", which is about the code
		default:
			return byName
		}
	}
	namesExtension := near == byExtension || extension != "" && w.plain[extension] != nil
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if w.endAs(dir) && (namesExtension || !holdsCode(dir)) {
			return byFolder
		}
	}
	return near
}
