package contract

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"proctor/internal/confine/hosts"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/measure"
	"proctor/internal/harness/tree"
)

const defaultTimeout = 30 * time.Minute

// A Verifier is a command, an audit or a review that produces evidence. Its JSON is its
// definition, which evidence is bound to, so every field omits its zero value.
type Verifier struct {
	ID                string            `json:"id"`
	Run               []string          `json:"run,omitempty"`
	Runner            string            `json:"runner,omitempty"`
	Cwd               string            `json:"cwd,omitempty"`
	Setup             Commands          `json:"setup,omitempty"`
	SetupCwd          string            `json:"setup_cwd,omitempty"`
	Needs             []string          `json:"needs,omitempty"`
	Env               map[string]string `json:"env,omitempty"`
	PassEnv           []string          `json:"pass_env,omitempty"`
	Reports           []Report          `json:"reports,omitempty"`
	Extract           *Extract          `json:"extract,omitempty"`
	Watch             []string          `json:"watch,omitempty"`
	WatchExclude      []string          `json:"watch_exclude,omitempty"`
	TimeoutS          int               `json:"timeout_s,omitempty"`
	SuccessExitCodes  []int             `json:"success_exit_codes,omitempty"`
	Network           hosts.Network     `json:"network,omitzero"`
	Outside           boundary.Outside  `json:"outside,omitzero"`
	Confine           *bool             `json:"confine,omitempty"`
	MaxAge            string            `json:"max_age,omitempty"`
	Stacks            []string          `json:"stacks,omitempty"`
	AppliesWhenExists []string          `json:"applies_when_exists,omitempty"`
	Audit             string            `json:"audit,omitempty"`
	Battery           string            `json:"battery,omitempty"`
	FailOn            string            `json:"fail_on,omitempty"`
	Review            *Review           `json:"review,omitempty"`

	// RunnerArgs are what a trial adds for the test runner. No contract has them.
	RunnerArgs []string `json:"-"`
}

// IsCommand reports whether the verifier is neither an audit nor a review.
func (v *Verifier) IsCommand() bool { return v.Audit == "" && v.Review == nil }

// Commands is written as one argv, or as a list of them.
type Commands [][]string

// UnmarshalJSON leaves c empty for any other shape, which the rules report.
func (c *Commands) UnmarshalJSON(data []byte) error {
	var one []string
	var many [][]string
	if json.Unmarshal(data, &one) == nil {
		*c = Commands{one}
	} else if json.Unmarshal(data, &many) == nil {
		*c = many
	}
	return nil
}

// A Report is something to read after a run.
type Report struct {
	Kind    string   `json:"kind"`
	From    string   `json:"from,omitempty"`
	File    string   `json:"file,omitempty"`
	Name    string   `json:"name,omitempty"`
	Pointer string   `json:"pointer,omitempty"`
	Paths   []string `json:"paths,omitempty"`
}

// Extract is psh's single report, whose Metric is the verifier's value.
type Extract struct {
	Report
	Metric string `json:"metric,omitempty"`
}

const (
	exitCodeKind = "exit-code"
	jsonKind     = "json"
	jsonMetric   = "value"
)

// FromStdout reports whether the report is the command's output, not a file.
func (r Report) FromStdout() bool { return r.From == "stdout" }

// FromRunner reports whether proctor asks the test runner for the report.
func (r Report) FromRunner() bool { return r.From == "runner" }

// MetricName gives one of the reader's metrics the name that checks use.
func (r Report) MetricName(metric string) string {
	switch {
	case r.Name == "":
		return metric
	case r.Kind == jsonKind:
		return r.Name
	}
	return r.Name + "." + metric
}

// Joins reports whether two reports are files of one, to be merged.
func (r Report) Joins(other Report) bool {
	return r.Kind == other.Kind && r.Kind != jsonKind && r.Name == other.Name && slices.Equal(r.Paths, other.Paths)
}

func (r Report) metricNames() []string {
	var names []string
	for _, metric := range measure.MetricNames(r.Kind) {
		names = append(names, r.MetricName(metric))
	}
	return names
}

// AllReports is Reports with Extract.
func (v *Verifier) AllReports() []Report {
	if v.Extract == nil || v.Extract.Kind == exitCodeKind {
		return v.Reports
	}
	return append([]Report{v.Extract.Report}, v.Reports...)
}

// ValueMetric is what a check that names no metric compares, or "" if the
// verifier has no single value.
func (v *Verifier) ValueMetric() string {
	reports := v.AllReports()
	switch {
	case v.Review != nil:
		return ScoreMetric
	case v.Extract != nil && v.Extract.Kind != exitCodeKind && v.Extract.Kind != jsonKind:
		return v.Extract.Metric
	case len(reports) > 0 && reports[0].Kind == jsonKind && (len(reports) == 1 || v.Extract != nil):
		return reports[0].MetricName(jsonMetric)
	}
	return ""
}

// MetricNames lists all that the verifier can measure.
func (v *Verifier) MetricNames() []string {
	var names []string
	if v.Review != nil {
		return []string{ScoreMetric, FindingsMetric}
	} else if v.Audit != "" {
		for _, method := range []string{"deterministic", "model-assisted"} {
			names = append(names, method+".passed", method+".failed", method+".errors", method+".skipped")
		}
		return append(names, "regressions.open")
	}
	for _, r := range v.AllReports() {
		names = append(names, r.metricNames()...)
	}
	return names
}

// Confined reports whether the verifier's commands run in the sandbox.
func (v *Verifier) Confined() bool { return v.Confine == nil || *v.Confine }

// Timeout bounds the command, each step of its setup, or the audit.
func (v *Verifier) Timeout() time.Duration {
	return cmp.Or(time.Duration(v.TimeoutS)*time.Second, defaultTimeout)
}

// Succeeded reports whether an exit code counts as success.
func (v *Verifier) Succeeded(code int) bool {
	return slices.Contains(v.SuccessExitCodes, code) || code == 0 && len(v.SuccessExitCodes) == 0
}

// Lifetime is max_age, or 0 if evidence doesn't expire.
func (v *Verifier) Lifetime() time.Duration {
	age, _ := parseAge(v.MaxAge) // the rules have checked it
	return age
}

func parseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		age = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || age <= 0 {
		return 0, errors.New("not a length of time")
	}
	return age, nil
}

// Watched is the part of the tree under root that the evidence is bound to.
func (v *Verifier) Watched(root string) tree.Watch {
	relative := func(globs []string) []string {
		var out []string
		for _, glob := range globs {
			clean := path.Clean(strings.TrimPrefix(glob, root+"/"))
			if clean == "." || glob == root {
				clean = "**"
			} else if strings.HasSuffix(glob, "/") {
				clean += "/**"
			}
			out = append(out, clean)
		}
		return out
	}
	if v.Review != nil && v.Review.File != "" {
		return tree.Watch{Include: []string{strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(path.Clean(v.Review.File))}}
	}
	return tree.Watch{Include: relative(v.Watch), Exclude: relative(v.WatchExclude)}
}

// ReportsInTree lists the report files that lie under root, relative to it.
func (v *Verifier) ReportsInTree(root string) []string {
	var files []string
	for _, r := range v.AllReports() {
		file := strings.Replace(r.File, "${ROOT}", root, 1)
		if file == "" || strings.HasPrefix(file, "${OUT") {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(v.Cwd, file)
		}
		files = append(files, strings.TrimPrefix(filepath.Clean(file), root+"/"))
	}
	return files
}
