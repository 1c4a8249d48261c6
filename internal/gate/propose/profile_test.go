package propose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"proctor/internal/harness/contract"
)

func profiled(t *testing.T, profile string, more files) (*Plan, *contract.Contract) {
	t.Helper()
	return plan(t, files{
		"package.json":      `{"scripts": {"test": "jest", "lint": "sh l.sh", "typecheck": "sh t.sh"}, "devDependencies": {"jest": "29"}}`,
		"package-lock.json": "{}",
		"a.test.js":         `require("./a")`,
	}.with(more), tools("npm"), Options{Profile: profile})
}

func describeChecks(checks []contract.Check) string {
	var words []string
	for _, c := range checks {
		word := strings.TrimSpace(c.Verifier + c.File + c.Subject + " " + c.Metric)
		if c.Min != nil {
			word += fmt.Sprint(">=", *c.Min)
		}
		if c.Max != nil {
			word += fmt.Sprint("<=", *c.Max)
		}
		if size := c.MinLines + c.MinBytes; size > 0 {
			word += fmt.Sprint(":", size)
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}

func TestPhases(t *testing.T) {
	const briefing = "phase.0.briefing block user-action: docs/brief.md:5, docs/brief.md"
	const tests = "phase.5.build rework quality: tests, "
	for profile, want := range map[string][]string{
		"lean": {
			briefing,
			"phase.4.planejamento rework quality: spec-coverage value>=100, docs/SPEC.md:15",
			tests + "tests lines.pct>=70, audit, audit critical<=0",
		},
		"strict": {
			briefing,
			"phase.1.documentacao rework quality: docs/AGENTS.md:50, docs/ARCH.md:20, docs/RAG/index.json:2",
			"phase.2.requisitos rework quality: docs/reviews/prd.review.json>=80, docs/reviews/spec.review.json>=85",
			"phase.3.design rework quality: docs/reviews/design.review.json>=70",
			"phase.4.planejamento rework quality: spec-coverage value>=100",
			tests + "tests lines.pct>=85, lint, types, audit, audit critical<=0, audit high<=0",
			"phase.6.ux-gate block user-action: milestone-ux",
		},
	} {
		p, c := profiled(t, profile, nil)
		var got []string
		for _, ph := range c.Phases {
			got = append(got, fmt.Sprintf("%s %s %s: %s", ph.ID, ph.Gate.OnFail.Action, ph.OnFailure.Class, describeChecks(ph.Gate.Checks)))
			for _, check := range ph.Gate.Checks {
				for _, document := range p.Documents {
					lines := strings.FieldsFunc(document.Text, func(r rune) bool { return r == '\n' })
					if check.Kind == contract.CheckPresence && check.File == document.Path && int64(len(lines)) >= check.MinLines {
						t.Errorf("the outline of %s passes its own check", document.Path)
					}
				}
			}
		}
		if !slices.Equal(got, want) || c.Gate != nil || c.Profile != profile {
			t.Errorf("%s has the standing gate %v and these phases:\n%s", profile, c.Gate, strings.Join(got, "\n"))
		}
		if dropped := c.Verifier("lint") == nil; dropped != (profile == "lean") {
			t.Errorf("%s has the verifiers %v", profile, c.VerifierIDs())
		}
	}
}

func TestGateOnlyKeepsEveryVerifier(t *testing.T) {
	p, c := profiled(t, "gate-only", nil)
	if got := strings.Join(c.VerifierIDs(), " "); got != "tests lint types audit spec-coverage" {
		t.Errorf("verifiers are %s", got)
	}
	if got := describeChecks(c.Gate.Checks); got != "tests, lint, types" {
		t.Errorf("the gate has %s", got)
	}
	if len(c.Phases)+len(p.Documents) > 0 {
		t.Errorf("phases %v, documents %v", c.Phases, p.Documents)
	}
}

func TestProfileKeepsWhatTheProjectHas(t *testing.T) {
	p, c := profiled(t, "lean", files{
		"!docs/brief.md": "mine",
		"package.json":   `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "29"}, "jest": {"coverageThreshold": {"global": {"lines": 95}}}}`,
	})
	if len(p.Documents) != 2 || p.Documents[0].Path != "docs/SPEC.md" {
		t.Errorf("documents are %v", p.Documents)
	}
	if got := describeChecks(c.Phase("phase.5.build").Gate.Checks); !strings.Contains(got, "lines.pct>=95") || strings.Contains(got, "70") {
		t.Errorf("the build phase has %s", got)
	}
}
