package verify

import (
	"path"
	"strings"

	"proctor/internal/harness/evidence"
	"proctor/internal/harness/measure"
	"proctor/internal/harness/workspace"
)

// mostTests bounds the names that are kept of one run.
const mostTests = 2_000_000

// A Trial is a run on a changed copy of the tree. Its evidence opens no gate.
type Trial struct {
	Name     string
	Baseline string
	Overlay  workspace.Overlay
	Trusted  bool // the copy holds none of an agent's work
	Secret   bool // nothing of it is sealed, or left for a later run
}

// Details say what to keep of the reports, beyond their metrics.
type Details struct {
	// MayRewrite says that a check will judge the run's writes to its copy of the tree. Otherwise they fail it.
	MayRewrite bool

	Tests   bool
	LinesOf map[string]bool // the last names of the files whose coverage is wanted by line
}

func (j *job) listen(options measure.Options) measure.Options {
	seen := &j.evidence.Seen
	if j.Details.Tests {
		options.OnTest = func(t measure.Test) {
			t.Name = j.Ledger.Redactor.Titles().String(j.plainName(t.Name))
			if len(seen.Tests) < mostTests {
				seen.Tests = append(seen.Tests, t)
			}
		}
	}
	if len(j.Details.LinesOf) > 0 {
		var last string
		var wanted bool
		options.OnLines = func(file []byte, span measure.Span) {
			if seen.Lines == nil {
				seen.Lines = map[string][]measure.Span{}
			}
			if string(file) != last {
				last, wanted = string(file), j.Details.LinesOf[path.Base(string(file))]
			}
			if name := j.plainName(last); wanted {
				seen.Lines[name] = append(seen.Lines[name], span)
			} else if _, known := seen.Lines[name]; !known {
				seen.Lines[name] = nil
			}
		}
	}
	return options
}

// plainName takes out of a name the paths that differ from one checkout or run to the next.
func (j *job) plainName(name string) string {
	if !strings.Contains(name, "/") {
		return name
	}
	if j.mirror != nil {
		name = strings.ReplaceAll(name, j.mirror.Dir+"/", "")
	}
	return strings.ReplaceAll(strings.ReplaceAll(name, j.outDir(j.verifier.ID), "${OUT}"), j.Project.Root+"/", "")
}

func (j *job) isSecret() bool { return j.Trial != nil && j.Trial.Secret }

func (j *job) sealTests() (err error) {
	if e := &j.evidence; len(e.Seen.Tests) > 0 {
		e.Tests, err = evidence.PutTests(j.Ledger, e.Seen.Tests)
	}
	return err
}
