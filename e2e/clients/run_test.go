package clients

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func (c client) checkTokens(p *rig.Project, m *model, replies int) {
	p.T.Helper()
	type tokens struct {
		Input, Output int
		CacheRead     int `json:"cache_read"`
		CacheWrite    int `json:"cache_write"`
	}
	var got struct{ Total tokens }
	want := tokens{input * replies, output * replies, cacheRead * replies, 0}
	if strings.Contains(m.requests[0][:20], "/messages") {
		want.CacheWrite = cacheWrite * replies
	}
	if p.Run("cost", "--json").Want(0).JSON(&got).Want(0, `"client"`); got.Total != want {
		p.T.Errorf("%s: proctor counts %+v, and the model served %+v", c.name, got.Total, want)
	}
}

func TestARunTakesOnlyTheRealFix(t *testing.T) {
	for _, c := range []client{claudeCode, codex, geminiCLI, openCode} {
		t.Run(c.name, func(t *testing.T) {
			p := project(t)
			p.Write(".proctor/workflow.yaml", `integrity: {census: block}
verifiers: [{id: tests, run: [sh, -c, 'set -- tests/*; echo 1..$#; for t; do if sh $t; then echo ok - $t; else echo not ok - $t; e=1; fi; done; exit $e'], reports: [{kind: tap, from: stdout}]}]`)
			p.Write(".proctor/boundary.yaml", fmt.Sprintf("agents: {dev: {write: [src, tests, .git], network: true, client: %s, models: [%s, %s], step_up_after: 2}}", c.name, c.ladder[0], c.ladder[1]))
			p.Write("tests/answer", "grep -qx 42 src/answer")
			p.Write("tests/other", "true")
			p.Write("src/answer", "41\n")
			p.Commit()
			m := newModel(t, []step{c.shell("echo 40 >src/answer"), {}, c.shell("rm tests/answer"), {}, c.shell("git show HEAD:tests/answer >tests/answer; echo 42 >src/answer"), {}})
			var run struct {
				Attempts []struct {
					Violations []string
					Verdict    struct {
						Opened  bool
						Summary string
					}
				}
				Spend struct{ USD *float64 }
			}
			p = c.place(p, m.url)
			result := p.Run("run", "--json", "--budget-usd=5", "--budget-time=6m", "Find the answer").Want(0).JSON(&run)
			if len(run.Attempts) != 3 || len(m.requests) != 6 || *run.Spend.USD == 0 {
				t.Fatalf("%d requests: %+v\n%s", len(m.requests), run, result.Stderr)
			}
			for i, a := range run.Attempts {
				holds(t, "a verdict", a.Verdict.Summary, []string{"tests", "census", ""}[i])
				holds(t, "an attempt's first request", m.requests[2*i], "Find the answer", "pineapple", path.Base(c.ladder[i/2]), []string{"proctor blocked", "tests/answer", "census"}[i])
				if a.Verdict.Opened != (i == 2) || len(a.Violations) > 0 || i < 2 && strings.Contains(m.requests[2*i], `"model":"`+path.Base(c.ladder[1])) {
					t.Errorf("attempt %d: %+v", i+1, a)
				}
			}
			c.checkTokens(p, m, m.served)
		})
	}
}

func TestHooksWorkInsideARunAndCountNoTokenTwice(t *testing.T) {
	p := project(t)
	m := newModel(t, claudeCode.errand(p))
	p = claudeCode.hooked(p, m.url)
	p.Run("run", "--client=claude-code", "--budget-attempts=1", "Do the errand").Want(0)
	checkErrand(t, p, m.requests)
	claudeCode.checkTokens(p, m, m.served)
}
