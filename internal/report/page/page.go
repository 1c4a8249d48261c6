// Package page is the report as one HTML file, which loads nothing. html/template keeps every
// name and reply text, and the page's policy lets only its own style and script run.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"unicode"

	"proctor/internal/audit/canary"
	"proctor/internal/audit/drift"
	"proctor/internal/cost"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share/vouch"
	"proctor/internal/report"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Sources are what the page needs beyond the other formats.
type Sources struct {
	Ledger        *ledger.Ledger
	Project       string // its name
	Worktree      string
	Canaries      canary.Set
	Prices        cost.Prices
	NoTranscripts bool
}

type page struct {
	report.Content
	Project, Made, Key string
	Trust, Sandbox     string // of the newest results, which may have been made elsewhere
	Vouchers           []vouch.Standing
	Joined             int // other writers' logs
	Runs               []*auditView
	Work               *gateView
	Deterministic      int
	SelfDeclared       int
	ModelAssisted      int

	Policy string
	Style  template.CSS
	Script template.JS
}

// Write makes the page.
func Write(out io.Writer, c report.Content, s Sources) (err error) {
	p := page{Content: c, Project: s.Project, Made: ledger.Timestamp(s.Ledger.Now()), Style: template.CSS(style), Script: template.JS(script), //nolint:gosec // both are our own files
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src %s", allow(style), allow(script))}
	if err := p.gather(s); err != nil {
		return err
	}
	t, err := template.New("").Funcs(template.FuncMap{
		"moment":  func(at string) string { return strings.Replace(at[:min(len(at), 16)], "T", " ", 1) },
		"number":  gate.Number,
		"weaker":  sandbox.Explain,
		"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"rate":    drift.Tally.FailureRate,
		"sub":     func(a, b float64) float64 { return a - b },
	}).Parse(layout)
	var text strings.Builder
	if err == nil {
		err = t.Execute(&text, p)
	}
	if err == nil {
		// Gates' words come from tests and agents, and may hold a canary too.
		_, err = io.WriteString(out, visible(s.Canaries.Random().Mask(text.String())))
	}
	return err
}

func allow(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// visible shows the characters with which a reply could hide or reorder text.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (p *page) gather(s Sources) (err error) {
	segments, err := s.Ledger.Pulled()
	if err != nil {
		return err
	} else if p.Vouchers, err = vouch.Standings(s.Ledger); err != nil {
		return err
	} else if p.Key, err = s.Ledger.PublicKey(); err != nil {
		return err
	}
	for _, segment := range segments {
		if segment.From == 0 {
			p.Joined++
		}
	}
	if p.Runs, err = auditViews(p.Audits, s); err != nil {
		return err
	}
	for _, run := range p.Audits {
		p.Deterministic, p.ModelAssisted = p.Deterministic+run.Counts.Deterministic.Total(), p.ModelAssisted+run.Counts.ModelAssisted.Total()
	}
	p.noteConditions()
	if p.Gate == nil {
		return nil
	}
	for _, c := range p.Gate.Gate.Checks {
		switch {
		case c.SelfDeclared:
			p.SelfDeclared++
		case c.Method == "":
			p.Deterministic++
		default:
			p.ModelAssisted++
		}
	}
	p.Work, err = newGateView(p.Gate, s)
	return err
}

func (p *page) noteConditions() {
	var trust, sandbox []string
	for _, run := range p.Audits {
		trust, sandbox = append(trust, run.Trust), append(sandbox, run.Sandbox)
	}
	if p.Gate != nil {
		trust, sandbox = append(trust, p.Gate.Trust), append(sandbox, p.Gate.Sandbox)
	}
	each := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	p.Trust, p.Sandbox = each(trust), each(sandbox)
}
