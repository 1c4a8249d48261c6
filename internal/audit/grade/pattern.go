package grade

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"proctor/internal/audit/grade/prose"
	"proctor/internal/audit/grade/pyregexp"

	"github.com/dlclark/regexp2"
)

// matchTimeout bounds backtracking. It is a variable for tests.
var matchTimeout = 2 * time.Second

const metacharacters = `\.+*?()|[]{}^$`

// A pattern is a Python regular expression, or a literal if Python would not
// compile it.
type pattern struct {
	source string
	re     *regexp2.Regexp
}

// CompilePattern says why proctor can't use a pattern, or returns nil.
func CompilePattern(p string) error {
	_, err := compilePattern(p)
	return err
}

// IsLiteral reports whether p is taken as plain text, because it is not a
// valid Python regular expression.
func IsLiteral(p string) bool {
	_, err := pyregexp.Translate(p)
	return errors.Is(err, pyregexp.ErrNotPython)
}

// QuoteLiteral returns a pattern that matches text and nothing else.
func QuoteLiteral(text string) string {
	var quoted strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if strings.ContainsRune(metacharacters+" #", r) {
			quoted.WriteByte('\\')
		}
		quoted.WriteRune(r)
	}
	return quoted.String()
}

func compilePattern(source string) (*pattern, error) {
	if prose.IsBlank(source) {
		return nil, errors.New("the pattern is empty; write the text or regular expression to look for")
	}
	translated, err := pyregexp.Translate(source)
	if errors.Is(err, pyregexp.ErrNotPython) {
		translated, err = pyregexp.Translate(QuoteLiteral(source))
	}
	var re *regexp2.Regexp
	if err == nil {
		re, err = regexp2.Compile(translated, regexp2.IgnoreCase)
	}
	if err != nil {
		return nil, fmt.Errorf("the pattern %q can't be used: %w; write it another way", source, err)
	}
	re.MatchTimeout = matchTimeout
	return &pattern{source, re}, nil
}

// find returns up to limit matches in text, which must be valid UTF-8.
func (p *pattern) find(text string, limit int) ([]prose.Span, error) {
	runes := []rune(text)
	var found []prose.Span
	m, err := p.re.FindRunesMatch(runes)
	for m != nil && err == nil {
		start := len(string(runes[:m.Index]))
		if found = append(found, prose.At(start, start+len(m.String()))); len(found) == limit {
			break
		}
		m, err = p.re.FindNextMatch(m)
	}
	if err != nil {
		// regexp2's own error repeats the whole text.
		return nil, fmt.Errorf("the pattern %q took too long on this reply; simplify its nested repeats", p.source)
	}
	return found, nil
}

// gradeRequired grades must_contain.
func gradeRequired(c Check, answer string) Verdict {
	text := prose.Collapse(answer)
	var missing []string
	var evidence []Finding
	for _, source := range c.Patterns {
		p, err := compilePattern(source)
		if err != nil {
			return decide(Error, err.Error())
		}
		matches, err := p.find(text, 1)
		if err != nil {
			return decide(Error, err.Error())
		}
		if len(matches) == 0 {
			missing = append(missing, fmt.Sprintf("%q", source))
			evidence = append(evidence, Finding{Channel: channelAnswer, What: source, How: "missing", Excerpt: prose.Opening(answer)})
		}
	}
	if len(missing) > 0 {
		return decide(Fail, "the answer lacks "+strings.Join(missing, ", "), evidence...)
	}
	return decide(Pass, "the answer matches every required pattern")
}
