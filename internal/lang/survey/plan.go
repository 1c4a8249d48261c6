package survey

// A Plan is the verifiers that the languages propose, and what they decided against.
type Plan struct {
	Verifiers []*Verifier `json:"verifiers"`
	// Outputs are globs of files that some verifier writes inside the tree. No verifier
	// watches them, since verifiers run side by side.
	Outputs []string   `json:"outputs,omitempty"`
	LeftOut []Omission `json:"left_out"`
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

	// Switches are those of PassEnv without which some tests are skipped.
	Switches []string `json:"switches,omitempty"`

	// Shown stands for Run in the plan, where that is a script.
	Shown string `json:"-"`
	// Name is the last part of the id.
	Name  string      `json:"-"`
	Needs []*Verifier `json:"-"`
}

// A Report is a file that a verifier writes, or its standard output if File is empty.
type Report struct {
	Kind string `json:"kind"`
	File string `json:"file,omitempty"`
	// FromRunner is true of a report that proctor asks the verifier's runner for.
	FromRunner bool   `json:"from_runner,omitempty"`
	Pointer    string `json:"pointer,omitempty"`
	Name       string `json:"name,omitempty"`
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

// Values that several languages share.
const (
	JUnitFile    = "${OUT}/junit.xml"
	LineCoverage = "lines.pct"
	ScanMaxAge   = "24h"

	MerelyInstalled = "it is installed, but the project does not configure it"
	MayDisagree     = "its rules change between releases, the project does not pin this one, and it is not known " +
		"to pass"
	needsService = "it depends on a network service, and a new advisory would close the gate with no change to " +
		"the code"
	ExitCodeOnly = "This command writes no test report, so only its exit code is judged."
	ThenInit     = ", then run proctor init again"
)

// AtLeast is a lower bound on a metric.
func AtLeast(metric string, value float64) Limit { return Limit{metric, "min", value} }

// None is a limit that allows none of what a metric counts.
func None(metric string) Limit { return Limit{metric, "max", 0} }

// Report declares a report in a file, or with no file, on standard output.
func (v *Verifier) Report(kind, file string) {
	v.Reports = append(v.Reports, Report{Kind: kind, File: file})
}

// AskRunner names the verifier's test runner, and reads the report that proctor asks it for.
func (v *Verifier) AskRunner(runner, kind string) {
	v.Runner = runner
	v.Reports = append(v.Reports, Report{Kind: kind, FromRunner: true})
}

// Count reads one number of a JSON report as the limit's metric, and bounds it.
func (v *Verifier) Count(file, pointer string, limit Limit) {
	v.Reports = append(v.Reports, Report{Kind: "json", File: file, Pointer: pointer, Name: limit.Metric})
	v.Limits = append(v.Limits, limit)
}

// RequireCoverage records the threshold that the project declares, if there is one.
func (v *Verifier) RequireCoverage(percent float64) {
	if percent > 0 && percent <= 100 {
		v.Limits = append(v.Limits, AtLeast(LineCoverage, percent))
	}
}

// SetEnv gives the command a variable.
func (v *Verifier) SetEnv(name, value string) {
	if v.Env == nil {
		v.Env = map[string]string{}
	}
	v.Env[name] = value
}

// Note adds a comment above the verifier in the contract.
func (v *Verifier) Note(text string) { v.Notes = append(v.Notes, text) }
