package assistant

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"proctor/internal/ledger"
)

const narrating = `Retell this log of a coding session as short, plain prose, for whoever takes up the work. Say nothing that the log does not.
End every sentence with the citations of the lines that it rests on, copied exactly, as in: The tests failed [entry 0123456789ab].
Write no heading, list or opening remark.`

// Narrate rewrites a log whose lines cite entries. It fails unless each sentence cites one of those, which the ledger must have.
func (m Model) Narrate(ctx context.Context, log string) (prose string, transcript ledger.Hash, err error) {
	citable := map[string]bool{}
	for _, found := range regexp.MustCompile(`(?m)\[entry ([0-9a-f]+)\]$`).FindAllStringSubmatch(log, -1) {
		citable[found[1]] = false
	}
	err = m.Ledger.Scan("", func(e ledger.Entry) error {
		if _, onPage := citable[e.Ref.Hash.Short()]; onPage {
			citable[e.Ref.Hash.Short()] = true
		}
		return nil
	})
	if err != nil {
		return "", "", err
	} else if prose, transcript, err = m.ask(ctx, narrating, log); err != nil {
		return "", transcript, err
	}
	prose = strings.TrimSpace(prose)
	return prose, transcript, checkCitations(prose, citable)
}

func checkCitations(prose string, citable map[string]bool) error {
	citation := regexp.MustCompile(`\[entry ([^\]]*)\]`)
	for _, found := range citation.FindAllStringSubmatch(prose, -1) {
		ids := strings.Fields(strings.NewReplacer(",", " ", "entry", " ").Replace(found[1]))
		if len(ids) == 0 {
			ids = []string{"none"}
		}
		for _, id := range ids {
			if !citable[id] {
				return fmt.Errorf("it cites %.20q, which is no entry of this page", id)
			}
		}
	}
	// A citation may stand on either side of its full stop.
	const mark = "\x00"
	marked := citation.ReplaceAllString(strings.ReplaceAll(prose, mark, ""), mark)
	marked = regexp.MustCompile(`([.!?]["')]*)[ \t]*\x00[ \t\x00]*`).ReplaceAllString(marked, mark+"$1 ")
	for _, sentence := range regexp.MustCompile(`[.!?]["')*]*\s+|[。！？]|\n\s*\n|\n\s*[-*#]`).Split(marked, -1) {
		if strings.ContainsFunc(sentence, unicode.IsLetter) && !strings.Contains(sentence, mark) {
			return fmt.Errorf("a sentence cites nothing: %.80q", sentence)
		}
	}
	if !strings.ContainsFunc(marked, unicode.IsLetter) {
		return errors.New("it says nothing")
	}
	return nil
}
