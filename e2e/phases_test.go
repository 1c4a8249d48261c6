package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

type move struct {
	Decision, From, To, Status string
	RetriesUsed                int `json:"retries_used"`
}

// advance requires what `proctor advance` decides.
func advance(p *rig.Project, code int, want move, args ...string) {
	p.T.Helper()
	var got move
	p.Run(append([]string{"advance", "--json"}, args...)...).Want(code).JSON(&got)
	equal(p.T, "the move", got, want)
}

func review(p *rig.Project, target string, score int) {
	p.Write(".harness/reviews/spec.review.json", fmt.Sprintf(`{"_type": "psh-review", "version": 1, "target": %q, "target_sha256": "sha256:%x",
"score": %d, "reviewer": "model", "reviewed_at": "2026-01-01T00:00:00.000Z", "findings": [{"summary": "vague", "evidence_kind": "read-only"}]}`,
		target, sha256.Sum256([]byte(p.Read(target))), score))
}

func TestAPshWorkflowRunsUnchanged(t *testing.T) {
	t.Parallel()
	const brief, requirements, build = "phase.0.briefing", "phase.2.requisitos", "phase.5.build"
	p := rig.New(t)
	workflow, err := os.ReadFile("testdata/psh-workflow.json")
	if err != nil {
		t.Fatal(err)
	}
	p.Write(".harness/workflow.json", string(workflow))
	p.Write(".harness/state.json", `{"_type": "psh-state", "version": 1, "phase": null, "status": "complete"}`)
	p.Write("src/answer", "42")
	p.Write("src/lcov.txt", "SF:a\nDA:1,1\nend_of_record\n")
	p.Commit()

	p.Run("status").Want(2, "owned by po", "brief.md: is missing", "state.json is not read")
	p.Run("verify").Want(1, "names no verifier")
	p.Run("adapter", "ci", "--json").Want(2, `"_type": "psh-ci-report"`, "The brief is not ready")
	p.Write(".harness/brief.md", "One line only.\n\n \n")
	p.Run("status").Want(2, "has 1 non-blank lines")
	p.Write(".harness/brief.md", "A shop.\nIt sells.\n")
	p.Human("y", "approve", ".harness/brief.md").Want(0)
	advance(p, 0, move{"advanced", brief, requirements, "in-progress", 1})

	p.Write(".harness/SPEC.md", "- REQ-1: Answer.\n")
	p.Write(".harness/sprints/1.md", "REQ-1")
	p.Run("verify").Want(0, "spec.review.json is missing")
	review(p, ".harness/brief.md", 99)
	p.Run("status").Want(2, "instead")
	review(p, ".harness/SPEC.md", 101)
	p.Run("status").Want(2, "the review is invalid")
	review(p, ".harness/SPEC.md", 84)
	advance(p, 2, move{"rework", requirements, requirements, "in-progress", 1})
	review(p, ".harness/SPEC.md", 85)
	p.Run("status").Want(2, "not run yet in this attempt", "self-declared")
	p.Run("report", "--format", "html").Want(0, "0 model-assisted, 1 self-declared")
	p.Write(".harness/SPEC.md", "- REQ-1: Answer well.\n")
	p.Run("status").Want(2, "changed since the review")
	review(p, ".harness/SPEC.md", 85)
	p.Run("ci").Want(0, "Now at "+build)

	var report struct {
		Phase   string
		Attempt int
		AuditOK bool `json:"audit_ok"`
		Verify  struct {
			Considered int
			Ran        []struct {
				Verifier, Status string
				Value            *float64
			}
		}
		Gate struct {
			Passed      bool
			EvidenceIDs []string `json:"evidence_ids"`
		}
		Advance *move
	}
	p.Run("adapter", "ci", "--json", "--gate-only").Want(0).JSON(&report)
	if report.Phase != build || !report.AuditOK || report.Verify.Considered != 3 || report.Verify.Ran[0].Value != nil ||
		*report.Verify.Ran[1].Value != 100 || !report.Gate.Passed || len(report.Gate.EvidenceIDs) != 4 /* with the brief's approval */ || report.Advance != nil {
		t.Fatalf("the report is %+v", report)
	}
	p.Run("ci", "--json", "--skip-verify").Want(0, `"verify": null`, `"decision": "complete"`)
	p.Run("advance").Want(1, "no phase")

	// The thresholds outlive the last phase.
	p.Run("ci").Want(0)
	p.Write("src/lcov.txt", "SF:a\nDA:1,0\nend_of_record\n")
	p.Run("ci").Want(2, "0 is below the minimum of 85")
	p.Human("y", "cycle").Want(0, brief)
	p.Run("status").Want(0, "cycle 2")
	p.Run("audit", "verify").Want(0, "intact")
	p.Run("audit", "log", "--n", "1").Want(0, "cycled")
}

// phased has a phase "plan" that always passes, then "build" with these settings.
func phased(onFail, onFailure string) string {
	return `verifiers: [{id: tests, run: [grep, -qx, "42", src/answer]}]
phases:
  - {id: plan, next: [build], gate: {type: none}}
  - id: build
    gate: {checks: [{kind: verifier-status, verifier: tests}], on_fail: ` + onFail + `}
    on_failure: ` + onFailure + "\n"
}

func TestAskingTooEarlySpendsNoRetry(t *testing.T) {
	p := gated(t, phased("{action: restart}", "{class: fatal}"))
	p.Run("advance").Want(0)
	for range 3 {
		advance(p, 2, move{"blocked", "build", "build", "in-progress", 0})
	}
	p.Run("verify").Want(0)
	p.Write("src/answer", "42\n")
	p.Run("advance").Want(2, "No retry was spent")
	p.Run("ci").Want(0, "ends as complete")
}

func TestEscalationHoldsUntilAPersonActs(t *testing.T) {
	p := gated(t, phased("{action: rework, loopback_to: build}", "{class: quality, max_auto_retries: 1, loopback_to: plan}"))
	p.Run("advance").Want(0)
	p.Human("y", "approve", "escalation", "--reason", "x").Want(1, "nothing is escalated")
	p.Write("src/answer", "41")
	p.Run("ci").Want(2, "rework at build")
	p.Run("ci").Want(2, "escalated")

	p.Write("src/answer", "42")
	p.With("GITHUB_STEP_SUMMARY=../summary").Run("ci").Want(2, "holds until a person", "Gate     red")
	if summary := p.Read("../summary"); !strings.Contains(summary, "is red") || !strings.Contains(summary, "escalated") {
		t.Errorf("the job's summary is %s", summary)
	}
	p.Run("verify").Want(0, "Gate     red", "escalated")
	for _, command := range []string{"verify", "ci"} {
		if out := p.Run(command, "--json").Stdout; !strings.Contains(out, `"hold": "escalated"`) {
			t.Errorf("%s names no hold: %s", command, out)
		}
	}
	p.Run("ci", "--gate-only").Want(2, "holds until a person")
	p.Run("ledger", "log", "--n", "1").Want(0, "gate red")
	p.Run("handoff").Want(0, "the gate was red").Lacks("the gate was green")
	signsGateAs(t, p, `"FAILED"`)
	p.Run("status").Want(2, "holds until a person")
	p.Human("y", "approve", "escalation", "--reason", "fixed").Want(0, "resumes at phase plan")
	p.Run("advance").Want(0)
	p.Run("ci").Want(0)
}

func TestEachFailureClassHasItsEffect(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		onFail, onFailure string
		want              move
	}{
		"restart": {"{action: restart}", "{class: quality}", move{"restart", "build", "plan", "in-progress", 1}},
		"block":   {"{action: block}", "{class: quality}", move{"blocked", "build", "build", "blocked", 1}},
		"person":  {"{action: restart}", "{class: user-action}", move{"blocked", "build", "build", "blocked", 1}},
		"fatal":   {"{action: restart}", "{class: fatal}", move{"halted", "build", "build", "blocked", 1}},
	} {
		t.Run(name, func(t *testing.T) {
			p := gated(t, phased(c.onFail, c.onFailure))
			p.Write("src/answer", "41")
			p.Run("advance").Want(0)
			p.Run("verify").Want(2)
			advance(p, 2, c.want)
		})
	}
}

func TestBackoffIsWaitedOut(t *testing.T) {
	p := gated(t, phased("{action: block}", "{class: transient, delays_ms: [86400000]}"))
	p.Write("src/answer", "41")
	p.Run("advance").Want(0)
	p.Run("ci").Want(2)
	job := p.Start("verify")
	job.Await("Backing off for 2")
	job.Kill()
	equal(t, "runs", len(sealed(p, "verifier.run")), 1)
}

func TestAnyOfAndBranchingNext(t *testing.T) {
	p := gated(t, `phases:
  - {id: triage, next: [slow, fast], gate: {type: any-of, checks: [{kind: presence, file: a}, {kind: presence, file: b}]}}
  - {id: slow, gate: {type: none}}
  - {id: fast, gate: {type: none}}
`)
	p.Run("status").Want(2)
	p.Write("b", "")
	p.Run("advance", "--to", "nowhere").Want(1, "slow, fast")
	advance(p, 0, move{"advanced", "triage", "fast", "in-progress", 0}, "--to", "fast")
}

func TestAnOverrideIsMarkedForGood(t *testing.T) {
	p := gated(t, phased("{action: block}", "{class: quality}"))
	p.Write("src/answer", "41")
	p.Run("advance").Want(0)
	p.Human("y", "advance", "--force", "--reason", "ship | <b>it</b>").Want(0, "set aside: tests", "ends as passed-with-override")
	p.Run("ci").Want(2) // the standing gate can't be forced
	p.Human("y", "advance", "--force", "--reason", "again").Want(1, "can't be overridden")

	p.Write("src/answer", "42")
	p.Human("y", "cycle").Want(0)
	p.Run("ci").Want(0)
	p.Human("y", "cycle").Want(1, "unfinished")
	p.Run("ci").Want(0, "ends as complete")
	p.Run("status").Want(0, "Override build passed-with-override in cycle 1, by human:tester")
	p.Run("report").Want(0, "### Overrides", `ship \| &lt;b&gt;it`)
	const marked = "phase build passed-with-override in cycle 1, by human:tester: ship"
	p.Run("report", "--format", "junit").Want(0, `<skipped message="`+marked)
	p.Run("report", "--format", "sarif").Want(0, marked)
}

func TestATrackedFileBehindALinkStaysInTheTree(t *testing.T) {
	p := gated(t, answerContract)
	p.Sh("echo /out >.gitignore; mv src out; ln -s out src")
	p.Run("ci").Want(0)
	p.Write("out/answer", "41")
	p.Run("status").Want(2, "src/answer (changed)")
}

func TestAStatementNamesItsPhaseAndAnEarlierOverride(t *testing.T) {
	p := gated(t, phased("{action: block}", "{class: quality}"))
	p.Human("y", "advance", "--force", "--reason", "no plan").Want(0)
	p.Run("ci").Want(0, "ends as passed-with-override")
	signsGateAs(t, p, `"WARNED"`, `"phase":"build"`, `"status":"passed-with-override"`)
	p.Run("ledger", "export", "gate", "--out", "../bundle").Want(0).Lacks("since then")
	key := strings.TrimSpace(p.Run("ledger", "key").Stdout)
	p.Run("ledger", "verify", "--bundle", "../bundle", "--key", key).Want(0, "in a cycle that passed-with-override")
	p.Write("src/answer", "41")
	p.Run("verify").Want(2)
	p.Run("ledger", "export", "gate", "--out", "../red").Want(0, "since then the verifier tests failed")
	p.Write("src/answer", "42")
	p.Run("verify").Want(0)
	p.Run("ledger", "export", "gate", "--out", "../mended").Want(0).Lacks("since then")
	p.Run("blocked", "it was luck")
	p.Run("ledger", "export", "gate", "--out", "../later").Want(0, "since then an agent gave up")
}

func TestASkippedVerifierLeavesTheExportsNote(t *testing.T) {
	p := gated(t, "verifiers: [{id: tests, run: [sh, test.sh], applies_when_exists: [test.sh]}]")
	p.Write("test.sh", "true")
	p.Run("ci").Want(0)
	p.Write("test.sh", "false")
	p.Run("verify").Want(2)
	p.Sh("rm test.sh")
	p.Run("verify")
	p.Run("ledger", "export", "gate", "--out", "../bundle").Want(0, "since then the verifier tests failed")
}

func signsGateAs(t *testing.T, p *rig.Project, parts ...string) {
	t.Helper()
	p.Run("ledger", "export", "gate", "--format", "in-toto", "--out", "../statement").Want(0)
	var envelope struct{ Payload []byte }
	err := json.Unmarshal([]byte(p.Read("../statement")), &envelope)
	for _, part := range parts {
		if !strings.Contains(string(envelope.Payload), part) {
			t.Errorf("no %s in %s: %v", part, envelope.Payload, err)
		}
	}
}

func TestAPhaseThatTheContractLostIsRefused(t *testing.T) {
	p := gated(t, phased("{action: block}", "{class: quality}"))
	p.Run("advance").Want(0)
	p.Write(contractFile, "phases: [{id: only, gate: {type: none}}]")
	p.Human("y", "approve", "contract").Want(0)
	p.Run("ci").Want(3, `phase "build"`, "proctor cycle")
	p.Human("y", "cycle", "--reason", "new plan").Want(0)
	p.Run("ci").Want(0)
}

func TestTheStandingGateNeverEscalates(t *testing.T) {
	p := gated(t, answerContract)
	p.Write("src/answer", "41")
	for range 5 {
		p.Run("ci").Want(2)
		advance(p, 2, move{Decision: "blocked", Status: "complete"})
	}
	p.Write("src/answer", "42")
	p.Run("ci").Want(0)
	p.Human("y", "cycle").Want(1, "no phases")
}
