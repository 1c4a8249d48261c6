package evidence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/harness/measure"
	"proctor/internal/ledger"
)

// Seen is the detail of a run's reports. It is not part of the entry.
type Seen struct {
	Tests []measure.Test
	Lines map[string][]measure.Span // by the path that the report gives; nil where they were not wanted
}

// PutTests stores a line `OUTCOME "NAME"` for each test. They are sorted, so that like runs share a blob.
func PutTests(l *ledger.Ledger, tests []measure.Test) (ledger.Hash, error) {
	lines := make([]string, len(tests))
	for i, t := range tests {
		lines[i] = fmt.Sprintf("%s %q\n", t.Outcome, t.Name)
	}
	slices.Sort(lines)
	return l.Put(l.Redactor.Names().Clean([]byte(strings.Join(lines, ""))))
}

// ReadTests returns the tests that a sealed run reported.
func (e *Evidence) ReadTests(l *ledger.Ledger) (tests []measure.Test, err error) {
	if e.Tests == "" {
		return nil, nil
	}
	text, err := l.Blob(e.Tests)
	for line := range strings.Lines(string(text)) {
		outcome, quoted, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		name, _ := strconv.Unquote(quoted)
		name = l.Redactor.Titles().String(name) // as a run would now have it, although more may be secret since
		tests = append(tests, measure.Test{Name: name, Outcome: measure.Outcome(outcome)})
	}
	return tests, err
}
