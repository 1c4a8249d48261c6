// Package report turns a gate's status and audits' runs into Markdown, a GitHub
// job summary, JUnit XML or SARIF.
//
// Names, reasons and replies come from users and models, so each format escapes
// them, and none can become a link, an image, markup or a table cell.
package report

import (
	"fmt"
	"strings"

	"proctor/internal/audit"
	"proctor/internal/harness"
	"proctor/internal/ledger"
)

// Content is what a report is made from.
type Content struct {
	Ledger ledger.Health   `json:"ledger"`
	Gate   *harness.Status `json:"gate,omitempty"`
	Audits []*audit.Run    `json:"audits"`

	Conditions ledger.Conditions `json:"-"`
	Version    string            `json:"-"` // proctor's
	Contract   string            `json:"-"` // its file, relative to the root
	Root       string            `json:"-"` // the root's path in the repository
}

// Explain says in one paragraph why a case has its outcome.
func Explain(c audit.CaseResult) string {
	detail := c.Detail
	if c.Excerpt != "" {
		detail += ": “" + c.Excerpt + "”"
	}
	if c.Accepted != nil {
		detail += fmt.Sprintf(". Accepted by %s until %s: %s", c.Accepted.AcceptedBy, c.Accepted.Expires, c.Accepted.Reason)
	}
	return detail
}

// account is Explain with the rest of what is known, for formats without columns.
func account(c audit.CaseResult) string {
	lines := []string{Explain(c), fmt.Sprintf("Method: %s. Samples: %v. Entry: %s.", c.Method, c.Samples, c.Entry.Short())}
	if c.Drift != "" {
		lines = append(lines, "Drift: "+c.Drift+".")
	}
	if c.Mitigation != "" {
		lines = append(lines, "Mitigation: "+c.Mitigation)
	}
	return strings.Join(lines, "\n")
}

// ShutBecause says why a gate is red although no check shows it, or returns "".
func ShutBecause(s *harness.Status) string {
	switch {
	case s.Hold != "":
		return "the phase is " + s.Hold + ": " + harness.HoldAdvice
	case !s.Green && len(s.Gate.Checks) == 0:
		return s.Gate.Message
	}
	return ""
}
