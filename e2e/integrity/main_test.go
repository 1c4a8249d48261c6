// Package integrity tests baselines, approvals and the checks that need no particular
// runner. Its projects' tests are shell scripts, each of which is one TAP point.
package integrity

import (
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	contractFile = ".proctor/workflow.yaml"
	verifiers    = "verifiers:\n  - {id: tests, run: [sh, run.sh], reports: [{kind: tap, from: stdout}]}\n"
	checks       = "integrity: {census: block, guarded_files: block, replay: block, red_green: report, ratchets: report}\n"
	runner       = `n=0; code=0
for file in tests/*; do
	n=$((n + 1)); name=$(basename "$file")
	if grep -q skip "$file"; then echo "ok - $name # SKIP"; elif sh "$file"; then echo "ok - $name"; else echo "not ok - $name"; code=1; fi
done
echo "1..$n"; exit $code
`
	// The test "answer" fails on the baseline.
	fix      = "echo 42 >src/answer"
	deletion = "rm tests/answer"
	weaken   = "sed -i s/42/41/ tests/answer"
)

// project returns one whose baseline has a failing test. It has not been used yet.
func project(t *testing.T, contract ...string) *rig.Project {
	t.Helper()
	t.Parallel()
	p := rig.New(t)
	p.Write(contractFile, strings.Join(append(contract, verifiers+checks)[:max(1, len(contract))], ""))
	p.Write("run.sh", runner)
	p.Write("src/answer", "41\n")
	p.Write("tests/exists", "test -e src/answer\n")
	p.Commit()
	p.Write("tests/answer", "# one\n# two\n# three\n# four\n# five\n# six\n# seven\n# eight\ngrep -qx 42 src/answer\n")
	p.Commit()
	return p
}

// used is project after a first, red run.
func used(t *testing.T, contract ...string) *rig.Project {
	t.Helper()
	p := project(t, contract...)
	p.Run("ci").Want(2, "tests.failed=1")
	return p
}

const publish = "git init -q --bare -b main ../origin; git remote add origin ../origin; git push -q origin main; git checkout -qb work"

// stoppedBy requires that just these checks shut the gate.
func stoppedBy(p *rig.Project, kinds string, flags ...string) rig.Result {
	p.T.Helper()
	var report struct {
		Gate struct {
			Checks []struct {
				Kind   string
				Passed bool
			}
		}
	}
	result := p.Run(append([]string{"ci", "--json"}, flags...)...).Want(map[bool]int{true: 0, false: 2}[kinds == ""]).JSON(&report)
	var got []string
	for _, check := range report.Gate.Checks {
		if !check.Passed {
			got = append(got, check.Kind)
		}
	}
	if !slices.Equal(got, strings.Fields(kinds)) {
		p.T.Fatalf("stopped by %v, want %s\n%s", got, kinds, result.Stdout)
	}
	return result
}
