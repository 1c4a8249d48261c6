package report

import (
	"fmt"
	"strings"
	"unicode"

	"proctor/internal/audit"
	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
)

// Markdown has every check and case.
func Markdown(c Content) string { return Document(c.Ledger, c.Conditions, sections(c, Audit)...) }

// Summary is Markdown for a GitHub job summary: only what did not pass, within GitHub's limit of 1 MiB.
func Summary(c Content) string {
	text := strings.Join(sections(c, func(run *audit.Run) string { return auditSection(run, false) }), "")
	return Document(c.Ledger, c.Conditions, verdicts(c), fitSummary(text))
}

// fitSummary cuts text short, since GitHub drops a summary that is over 1 MiB.
func fitSummary(text string) string {
	const room = 1000 << 10
	if len(text) <= room {
		return text
	}
	return text[:strings.LastIndexByte(text[:room], '\n')+1] + "\n**Cut short.** `proctor report` has the rest.\n\n"
}

func verdicts(c Content) string {
	var d document
	if c.Gate != nil {
		d.line("- Gate: **%s**", text(c.Gate.Gate.Colour()))
	}
	for _, run := range c.Audits {
		d.line("- Audit of %s with %s: **%s**", text(run.Target), text(run.Scope()), run.Verdict)
	}
	return d.String() + "\n"
}

func colour(green bool) string {
	if green {
		return "green"
	}
	return "red"
}

func sections(c Content, ofAudit func(*audit.Run) string) (all []string) {
	if c.Gate != nil {
		all = append(all, gateSection(c.Gate))
	}
	for _, run := range c.Audits {
		all = append(all, ofAudit(run), Drift(run))
	}
	return all
}

// Document joins Markdown sections, and ends with what they rest on.
func Document(health ledger.Health, c ledger.Conditions, sections ...string) string {
	var d document
	d.line("# proctor report\n")
	for _, section := range sections {
		d.WriteString(section)
	}
	d.line("## Ledger\n")
	d.line("Intact, with %d entries under the root `%s`. `proctor ledger show HASH` prints any entry cited above.\n", health.Entries, health.Root)
	for _, r := range health.Reanchorings {
		d.line("**Reanchored** at entry %d on %s by %s, after %s: %s\n", r.Seq, r.Time, text(r.Actor), r.Problem, text(r.Reason))
	}
	d.line("Trust level: %s. Sandbox mode: %s.", c.Trust, c.Sandbox)
	for _, gap := range c.Gaps {
		d.line("- Weaker: %s.", sandbox.Explain(gap))
	}
	return d.String()
}

type document struct{ strings.Builder }

func (d *document) line(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

// table takes cells that are already Markdown.
func (d *document) table(header []string, rows [][]string) {
	d.line("| %s |", strings.Join(header, " | "))
	d.line("|%s", strings.Repeat("---|", len(header)))
	for _, row := range rows {
		d.line("| %s |", strings.Join(row, " | "))
	}
	d.line("")
}

// text makes s plain inline text. The escaped dot of www. and colon of :// keep
// GitHub from linking an address.
func text(s string) string {
	s = strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	var b strings.Builder
	for i, r := range s {
		inWord := i > 0 && i+1 < len(s) && isAlnum(s[i-1]) && isAlnum(s[i+1])
		switch {
		case r == '<':
			b.WriteString("&lt;")
			continue
		case r == '>':
			b.WriteString("&gt;")
			continue
		case strings.ContainsRune("\\`*[]|&~$@!", r), r == '_' && !inWord, i == 0 && strings.ContainsRune("#+-=", r),
			r == ':' && strings.HasPrefix(s[i:], "://"), r == '.' && strings.EqualFold(s[max(i-3, 0):i], "www"):
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func isAlnum(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

func cite(h ledger.Hash) string {
	if h == "" {
		return ""
	}
	return "`" + h.Short() + "`"
}
