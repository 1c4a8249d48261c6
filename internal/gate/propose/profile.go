package propose

import (
	"io/fs"
	"slices"
	"strconv"

	"proctor/internal/lang/survey"
)

const (
	profileStrict   = "strict"
	profileLean     = "lean"
	profileGateOnly = "gate-only"
)

// Profiles lists the profiles that [Options] may name.
func Profiles() []string { return []string{profileStrict, profileLean, profileGateOnly} }

// A Document is a file that a phase asks for, with an outline to start from. No outline
// is long enough to pass its phase's check.
type Document struct {
	Path string `json:"path"`
	Text string `json:"-"`
}

type phase struct {
	id, name string
	// message is shown when the gate is closed.
	message string
	checks  []fields
	// asksPerson is true if the gate waits for an approval, which no retry can bring.
	asksPerson bool
}

func (p *Plan) phased() bool { return p.Profile == profileStrict || p.Profile == profileLean }

// applyProfile adds the requirement verifier and the documents. With phases, it also
// drops the verifiers that no phase checks, and sets the profile's thresholds.
func applyProfile(s *survey.Survey, plan *Plan) {
	if plan.Profile == "" {
		return
	}
	requirements := s.Package("generic", ".").Add(survey.RoleRequirements, "spec-coverage",
		"${PROCTOR}", "internal", "spec-coverage", "--spec", "docs/SPEC.md", "--tasks", "docs/sprints")
	requirements.Reports = []survey.Report{{Kind: "json", Pointer: "/coverage_pct"}}
	requirements.Limits = []survey.Limit{survey.AtLeast("value", 100)}
	if !plan.phased() {
		requirements.Ungated = "it needs requirements in docs/SPEC.md and tasks in docs/sprints"
		return
	}
	threshold := 85.0
	if plan.Profile == profileLean {
		threshold = 70
		plan.Verifiers = slices.DeleteFunc(plan.Verifiers, func(v *survey.Verifier) bool {
			dropped := v.Role == survey.RoleLint || v.Role == survey.RoleTypes
			if dropped {
				s.Package(v.Stack, v.Dir).Omit(v.Name, "the lean profile does not check it", "use --profile strict")
			}
			return dropped
		})
	}
	for _, v := range plan.Verifiers {
		v.Ungated = ""
		v.Needs = slices.DeleteFunc(v.Needs, func(need *survey.Verifier) bool {
			return !slices.Contains(plan.Verifiers, need)
		})
		minimum := threshold
		v.Limits = slices.DeleteFunc(v.Limits, func(l survey.Limit) bool {
			if l.Metric == survey.LineCoverage {
				minimum = max(minimum, l.Value)
			}
			return l.Metric == survey.LineCoverage || l.Metric == "high" && plan.Profile == profileLean
		})
		if measuresCoverage(v) {
			v.RequireCoverage(minimum)
		}
	}
	for _, document := range documents(plan.Profile) {
		if _, err := fs.Lstat(s.FS, document.Path); err != nil {
			plan.Documents = append(plan.Documents, document)
		}
	}
}

func documents(profile string) []Document {
	all := []Document{
		{"docs/brief.md",
			"# Brief\n\n<!-- In five lines or more: the problem, who has it, and what done looks like. -->\n"},
		{"docs/SPEC.md", "# Specification\n\n<!-- One requirement a line, each opening with an id: capitals, a " +
			"hyphen and a number. -->\n"},
		{"docs/sprints/README.md", "# Sprints\n\n<!-- One Markdown file a sprint. " +
			"Each task names the ids of the requirements that it meets. -->\n"},
	}
	if profile == profileStrict {
		all = append(all,
			Document{"docs/AGENTS.md",
				"# Working on this project\n\n<!-- In fifty lines or more: commands, conventions and limits. -->\n"},
			Document{"docs/ARCH.md",
				"# Architecture\n\n<!-- In twenty lines or more: the parts, and why they are apart. -->\n"},
			Document{"docs/PRD.md", "# Product requirements\n\n<!-- Users, goals, and what is out of scope. -->\n"},
			Document{"docs/PRODUCT.md", "# Product design\n\n<!-- Flows, screens and states. -->\n"},
		)
	}
	return all
}

// phases returns psh's phases for the profile, under psh's ids.
func (p *Plan) phases() []phase {
	presence := func(file, measure string, minimum int) fields {
		return fields{{"kind", "presence"}, {"file", scalar(file)}, {measure, strconv.Itoa(minimum)}}
	}
	review := func(name, target string, minimum int) fields {
		return fields{{"kind", "review-score"}, {"file", "docs/reviews/" + name + ".review.json"},
			{"target", target}, {"min", strconv.Itoa(minimum)}}
	}
	approval := func(subject string) fields { return fields{{"kind", "user-approval"}, {"subject", subject}} }

	briefing := phase{"phase.0.briefing", "Briefing", "Write docs/brief.md, then run proctor approve docs/brief.md.",
		[]fields{presence("docs/brief.md", "min_lines", 5), approval("docs/brief.md")}, true}
	planning := phase{id: "phase.4.planejamento", name: "Planning",
		message: "Give each requirement of docs/SPEC.md a task in docs/sprints."}
	build := phase{id: "phase.5.build", name: "Build", message: "Fix what failed, then run proctor verify."}
	for _, v := range p.Verifiers {
		if v.Role == survey.RoleRequirements {
			planning.checks = append(planning.checks, checksOf(v)[1:]...)
		} else {
			build.checks = append(build.checks, checksOf(v)...)
		}
	}
	if p.Profile == profileLean {
		planning.checks = append(planning.checks, presence("docs/SPEC.md", "min_lines", 15))
		return []phase{briefing, planning, build}
	}
	return []phase{
		briefing,
		{"phase.1.documentacao", "Documentation",
			"Write docs/AGENTS.md, docs/ARCH.md and docs/RAG/index.json.", []fields{
				presence("docs/AGENTS.md", "min_lines", 50), presence("docs/ARCH.md", "min_lines", 20),
				presence("docs/RAG/index.json", "min_bytes", 2),
			}, false},
		{"phase.2.requisitos", "Requirements", "Have docs/PRD.md and docs/SPEC.md reviewed.",
			[]fields{review("prd", "docs/PRD.md", 80), review("spec", "docs/SPEC.md", 85)}, false},
		{"phase.3.design", "Design", "Have docs/PRODUCT.md reviewed.",
			[]fields{review("design", "docs/PRODUCT.md", 70)}, false},
		planning,
		build,
		{"phase.6.ux-gate", "UX gate", "Try the product, then run proctor approve milestone-ux.",
			[]fields{approval("milestone-ux")}, true},
	}
}
