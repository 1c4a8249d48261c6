package lang

import (
	"crypto/sha256"
	"errors"
	"strings"
	"sync"

	"proctor/internal/lang/kit"
)

// ErrNoParser means that proctor can't read a file's language. Treat the file as a whole, and say so.
var ErrNoParser = errors.New("proctor has no parser for this kind of file")

// SyntaxOf returns what reads a file. Its functions are nil if nothing does.
func SyntaxOf(file string) kit.Syntax {
	if language := Of(file); language != nil {
		return language.Syntax
	}
	return kit.Syntax{}
}

// parsed spares a second parse, which for Python is a second process.
var parsed struct {
	sync.Mutex
	trees map[[sha256.Size]byte]*kit.Node
}

// Parse reads a source file. After an error, treat the file as a whole, and say so.
func Parse(file, text string) (*kit.Node, error) {
	const mostKept = 512
	parse := SyntaxOf(file).Parse
	if parse == nil {
		return nil, ErrNoParser
	}
	key := sha256.Sum256([]byte(file + "\x00" + text))
	parsed.Lock()
	known := parsed.trees[key]
	parsed.Unlock()
	if known != nil {
		return known, nil
	}
	plain := strings.TrimPrefix(text, "\ufeff")
	root, err := parse(file, plain)
	if err != nil {
		return nil, err
	}
	mark := len(text) - len(plain)
	for n := range root.All() {
		n.End = min(max(n.End, 0), len(plain)) + mark
		n.Start = min(max(n.Start, 0)+mark, n.End)
	}
	parsed.Lock()
	defer parsed.Unlock()
	if parsed.trees == nil || len(parsed.trees) >= mostKept {
		parsed.trees = map[[sha256.Size]byte]*kit.Node{}
	}
	parsed.trees[key] = root
	return root, nil
}

// Tests lists the tests that a source file declares.
func Tests(file, text string) ([]kit.SourceTest, error) {
	root, err := Parse(file, text)
	if err != nil {
		return nil, err
	}
	return SyntaxOf(file).Tests(root), nil
}

// FindTest picks the test that a report's name stands for, such as "pkg > TestTax/zero",
// "tests.test_tax.TestRates > test_zero[1]", "tax.test.js > rates is zero" or "tax::tests::zero".
func FindTest(tests []kit.SourceTest, reported string) (found kit.SourceTest, ok bool) {
	best := 0
	for _, test := range tests {
		if !endsWithTitle(reported, test.Title) {
			continue
		}
		// Of namesakes, take the one whose groups the name has too.
		fit := len(test.Title)
		for _, group := range test.Groups {
			if strings.Contains(reported, group) {
				fit += len(group)
			} else {
				fit--
			}
		}
		if !ok || fit > best {
			found, ok, best = test, true, fit
		}
	}
	return found, ok
}

// A TestIndex does what [FindTest] does, for many names. It holds tests by the last word of their titles.
type TestIndex map[string][]kit.SourceTest

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" .:/[", r) })
}

// Add takes the tests of one file.
func (index TestIndex) Add(tests []kit.SourceTest) {
	for _, test := range tests {
		if words := wordsOf(test.Title); len(words) > 0 {
			last := words[len(words)-1]
			index[last] = append(index[last], test)
		}
	}
}

// Find picks the test that a report's name stands for.
func (index TestIndex) Find(reported string) (kit.SourceTest, bool) {
	var candidates []kit.SourceTest
	for _, word := range wordsOf(reported) {
		candidates = append(candidates, index[word]...)
	}
	return FindTest(candidates, reported)
}

// endsWithTitle allows a case to follow the title, as a subtest or in brackets.
func endsWithTitle(reported, title string) bool {
	if title == "" {
		return false
	}
	for at := range len(reported) {
		rest, found := strings.CutPrefix(reported[at:], title)
		if !found || at > 0 && !strings.ContainsRune(" .:", rune(reported[at-1])) {
			continue
		}
		isCase := rest != "" && strings.ContainsRune("/[", rune(rest[0])) && !strings.Contains(rest, " > ")
		if rest == "" || isCase {
			return true
		}
	}
	return false
}

// TestSource returns the text of the test that a report's name stands for, and its first line.
// ok is false if the file can't be parsed, or does not declare that test.
func TestSource(file, text, reported string) (source string, line int, ok bool) {
	tests, err := Tests(file, text)
	if err != nil {
		return "", 0, false
	}
	test, ok := FindTest(tests, reported)
	if !ok {
		return "", 0, false
	}
	return test.Node.Source(text), test.Node.Line, true
}
