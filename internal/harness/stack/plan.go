package stack

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/harness/measure"
)

// A Plan is all that init would write, and what it decided against.
type Plan struct {
	Profile   string      `json:"profile,omitempty"`
	Verifiers []*Verifier `json:"verifiers"`
	// Outputs are globs of files that some verifier writes inside the tree. No verifier
	// watches them, since verifiers run side by side.
	Outputs []string   `json:"outputs,omitempty"`
	LeftOut []Omission `json:"left_out"`
	// Integrity has each check's mode, and Unchecked the verifiers that one can't serve.
	Integrity map[string]string `json:"integrity"`
	Unchecked []string          `json:"unchecked,omitempty"`
	// Documents are the phase documents that the project does not have yet.
	Documents []Document `json:"documents"`
}

// A Role says what a verifier is for. Profiles choose verifiers by role.
type Role string

// The roles of verifiers.
const (
	RoleTests        Role = "tests"
	RoleBuild        Role = "build"
	RoleCoverage     Role = "coverage"
	RoleLint         Role = "lint"
	RoleTypes        Role = "types"
	RoleSecurity     Role = "security"
	RoleRequirements Role = "requirements"
)

// A Verifier is one entry of the contract's verifiers, with the reasons behind it.
type Verifier struct {
	ID    string `json:"id"`
	Stack string `json:"stack"`
	Role  Role   `json:"role"`
	// Dir and SetupDir are relative to the root, which is ".".
	Dir          string            `json:"dir"`
	Run          []string          `json:"run"`
	Runner       string            `json:"runner,omitempty"`
	Setup        [][]string        `json:"setup,omitempty"`
	SetupDir     string            `json:"setup_dir,omitempty"`
	Env          map[string]string `json:"env,omitempty"`
	PassEnv      []string          `json:"pass_env,omitempty"`
	SuccessCodes []int             `json:"success_exit_codes,omitempty"`
	Network      bool              `json:"network,omitempty"`
	MaxAge       string            `json:"max_age,omitempty"`
	Reports      []Report          `json:"reports,omitempty"`
	// Limits are checked by every gate that checks the verifier.
	Limits []Limit `json:"limits,omitempty"`
	// Ungated says why no gate checks the verifier. Empty means that one does.
	Ungated string `json:"ungated,omitempty"`
	// Problem is set on a stand-in that always fails, and says what to do about it.
	Problem string `json:"problem,omitempty"`
	// Notes explain what a reader of the contract would otherwise wonder about.
	Notes []string `json:"notes,omitempty"`

	name  string // The last part of the id.
	needs []*Verifier
}

// A Report is a file that a verifier writes, or its standard output if File is empty.
type Report struct {
	Kind    string `json:"kind"`
	File    string `json:"file,omitempty"`
	Pointer string `json:"pointer,omitempty"`
	Name    string `json:"name,omitempty"`
	// Paths are globs that choose the files whose coverage counts.
	Paths []string `json:"paths,omitempty"`
}

// A Limit bounds one metric. Bound is "min" or "max".
type Limit struct {
	Metric string  `json:"metric"`
	Bound  string  `json:"bound"`
	Value  float64 `json:"value"`
}

// An Omission is something that the plan lacks, the reason, and the way to get it.
type Omission struct {
	Dir  string `json:"dir"`
	What string `json:"what"`
	Why  string `json:"why"`
	Fix  string `json:"fix"`
}

const (
	lineCoverage = "lines.pct"
	scanMaxAge   = "24h"

	merelyInstalled = "it is installed, but the project does not configure it"
	needsService    = "it depends on a network service, and a new advisory would close the gate with no change to the code"
	exitCodeOnly    = "This command writes no test report, so only its exit code is judged."
	thenInit        = ", then run proctor init again"
)

func atLeast(metric string, value float64) Limit { return Limit{metric, "min", value} }
func none(metric string) Limit                   { return Limit{metric, "max", 0} }

func (v *Verifier) report(kind, file string) {
	v.Reports = append(v.Reports, Report{Kind: kind, File: file})
}

// count reads one number of a JSON report as the limit's metric, and bounds it.
func (v *Verifier) count(file, pointer string, limit Limit) {
	v.Reports = append(v.Reports, Report{Kind: "json", File: file, Pointer: pointer, Name: limit.Metric})
	v.Limits = append(v.Limits, limit)
}

// requireCoverage records the threshold that the project declares, if there is one.
func (v *Verifier) requireCoverage(percent float64) {
	if percent > 0 && percent <= 100 {
		v.Limits = append(v.Limits, atLeast(lineCoverage, percent))
	}
}

func (v *Verifier) setEnv(name, value string) {
	if v.Env == nil {
		v.Env = map[string]string{}
	}
	v.Env[name] = value
}

func (v *Verifier) note(text string) { v.Notes = append(v.Notes, text) }

func (v *Verifier) measuresCoverage() bool {
	return slices.ContainsFunc(v.Reports, func(r Report) bool { return measure.IsCoverage(r.Kind) })
}

// assignIDs names each verifier by directory and purpose. The stack is added where two
// share a directory, and a number where that is still not enough.
func (p *Plan) assignIDs() {
	claims := map[[2]string]int{}
	for _, v := range p.Verifiers {
		claims[[2]string{v.Dir, v.name}]++
	}
	taken := map[string]bool{}
	for _, v := range p.Verifiers {
		name := v.name
		if claims[[2]string{v.Dir, v.name}] > 1 {
			name = v.Stack + " " + name
		}
		base := slug(v.Dir + " " + name)
		v.ID = base
		for n := 2; taken[v.ID]; n++ {
			v.ID = fmt.Sprintf("%s-%d", base, n)
		}
		taken[v.ID] = true
	}
}

func slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}
