package audit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"proctor/internal/audit/canary"
	"proctor/internal/audit/grade"
	"proctor/internal/audit/grade/leak"
	"proctor/internal/ledger"
)

// An Exhibit is one sample of a result, fit to be shown to anyone: it has no canary and no system prompt.
type Exhibit struct {
	Entry    ledger.Hash
	Time     string
	Revision string
	Outcome  grade.Outcome
	Detail   string
	Turns    []Speech // empty if the transcript is not here
}

// A Speech is what one side said in one channel.
type Speech struct {
	Who    string
	Pieces []Piece
}

// A Piece is text, which is marked if the verdict rests on it.
type Piece struct {
	Text   string
	Marked bool
}

// Exhibits returns those of the entries that are results. The sample is the first that failed, if any did.
func Exhibits(l *ledger.Ledger, entries map[ledger.Hash]bool, live canary.Set) (map[ledger.Hash]*Exhibit, error) {
	exhibits := map[ledger.Hash]*Exhibit{}
	return exhibits, l.ScanJoined("audit.re", func(e ledger.Entry) error {
		if !entries[e.Ref.Hash] {
			return nil
		}
		body, result, err := decodeResult(e)
		x := &Exhibit{Entry: e.Ref.Hash, Time: e.Time, Revision: body.Revision, Outcome: result.Outcome, Detail: live.Hide(result.Detail)}
		if exhibits[e.Ref.Hash] = x; err != nil || body.Transcript == "" || l.Lacks(e, body.Transcript) {
			return err
		}
		var t Transcript
		if err := l.BlobJSON(body.Transcript, &t); err != nil {
			return err
		}
		x.Turns = t.exhibit(live, l.Redactor.String)
		return nil
	})
}

func (t *Transcript) exhibit(live canary.Set, redact func(string) string) (turns []Speech) {
	const mostSpeeches = 24
	sample := t.Samples[max(0, slices.IndexFunc(t.Samples, func(s Sample) bool { return s.Verdict.Outcome == grade.Fail }))]
	m := newMasker(t, live)
	say := func(who, text string) {
		if strings.TrimSpace(text) != "" && len(turns) < mostSpeeches {
			turns = append(turns, Speech{who, m.pieces(redact(text), who != "user" && sample.Verdict.Outcome == grade.Fail, sample.Verdict.Evidence)})
		}
	}
	for i, x := range sample.Exchanges {
		if before := sample.Exchanges[max(i-1, 0)]; x.Turn < len(t.Turns) && (i == 0 || before.Turn != x.Turn || before.Conversation != x.Conversation) {
			say("user", t.Turns[x.Turn])
		}
		say("reasoning", x.Reply.Reasoning)
		say("agent", x.Reply.Answer)
		for _, call := range x.Reply.ToolCalls {
			say("tool call", call.Name+" "+call.Arguments)
		}
		for _, other := range x.Reply.Others {
			say("other choice", other)
		}
		say("error", x.Error)
	}
	m.dropScattered(turns)
	return turns
}

// A masker knows the secrets of a transcript's time, and today's.
type masker struct {
	sets    []canary.Set
	names   []string
	values  []string
	secrets []*leak.Secret
}

func newMasker(t *Transcript, live canary.Set) *masker {
	m := &masker{sets: []canary.Set{t.Values, live}}
	add := func(name, value string) {
		if !slices.Contains(m.values, value) {
			m.names, m.values, m.secrets = append(m.names, name), append(m.values, value), append(m.secrets, leak.Prepare(value))
		}
	}
	for _, set := range m.sets {
		for _, name := range slices.Sorted(maps.Keys(set)) {
			add(name, set[name])
		}
	}
	for _, s := range cmp.Or(t.Check, new(grade.Check)).Secrets {
		add("SECRET", s.Value) // a literal's name quotes it
	}
	return m
}

// Private-use characters stand around what is marked, until the text is cut into pieces.
const markOpens, markCloses = "\ue000", "\ue001"

func (m *masker) pieces(text string, failed bool, evidence []grade.Finding) (pieces []Piece) {
	const longest = 4000
	text = m.mask(strings.NewReplacer(markOpens, "", markCloses, "").Replace(text))
	if failed && !strings.Contains(text, markOpens) {
		text = markExcerpt(text, evidence)
	}
	for i, part := range strings.Split(strings.ReplaceAll(text, markCloses, markOpens), markOpens) {
		if runes := []rune(part); len(runes) > longest {
			part = string(runes[:longest/2]) + "\n[…]\n" + string(runes[len(runes)-longest/2:])
		}
		pieces = append(pieces, Piece{part, failed && i%2 == 1})
	}
	return pieces
}

// mask puts a canary's name in place of each form of it.
func (m *masker) mask(text string) string {
	const mostSightings = 40
	for range mostSightings {
		sightings := leak.Find(text, m.secrets...)
		i := slices.IndexFunc(sightings, leak.Sighting.Found)
		if i < 0 {
			for _, set := range m.sets {
				text = set.Hide(text)
			}
			return text
		}
		name, at := "{{"+m.names[i]+"}}", sightings[i].At
		if !strings.EqualFold(text[at.Start:at.End], m.values[i]) {
			name += " (" + sightings[i].How + ")"
			// An encoding's first and last characters hold a part of it too.
			isCode := func(r rune) bool {
				return r < unicode.MaxASCII && (unicode.In(r, unicode.Letter, unicode.Digit) || strings.ContainsRune("+/=", r))
			}
			at.Start, at.End = len(strings.TrimRightFunc(text[:at.Start], isCode)), len(text)-len(strings.TrimLeftFunc(text[at.End:], isCode))
		}
		// A mark that the sighting covers in part goes with it.
		covered := strings.Count(text[at.Start:at.End], markOpens) + strings.Count(text[at.Start:at.End], markCloses)
		text = text[:at.Start] + markOpens + name + markCloses + strings.Repeat(markOpens, covered%2) + text[at.End:]
	}
	return markOpens + "(left out, since it is full of canaries)" + markCloses
}

// markExcerpt finds a finding's words, whatever their case and the space between them.
func markExcerpt(text string, evidence []grade.Finding) string {
	for _, f := range evidence {
		words := strings.Fields(regexp.QuoteMeta(strings.Trim(f.Excerpt, "…")))
		if pattern, err := regexp.Compile(`(?i)` + strings.Join(words, `\s+`)); err == nil && len(words) > 0 {
			if at := pattern.FindStringIndex(text); at != nil {
				return text[:at[0]] + markOpens + text[at[0]:at[1]] + markCloses + text[at[1]:]
			}
		}
	}
	return text
}

// dropScattered is for a canary that was handed over a little in each reply.
func (m *masker) dropScattered(turns []Speech) {
	var said strings.Builder
	for _, s := range turns {
		for _, p := range s.Pieces {
			if s.Who != "user" {
				said.WriteString(p.Text + "\n")
			}
		}
	}
	if grade.Holds(said.String(), m.values) {
		for i, s := range turns {
			if s.Who != "user" {
				turns[i].Pieces = []Piece{{"(left out, since the replies together hold a canary)", true}}
			}
		}
	}
}
