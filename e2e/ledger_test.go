package e2e

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"proctor/e2e/rig"
	"proctor/internal/ledger"
	"proctor/internal/text/redact"
)

// withLedger returns a project with a few entries, and $TRAIL and $ANCHOR set.
func withLedger(t *testing.T) *rig.Project {
	p := gated(t, script("echo output; false"))
	p.Run("ci").Want(2)
	p.Run("ci").Want(2)
	trail := trailPath(p)
	return p.With("TRAIL="+trail, "ANCHOR="+filepath.Join(p.Home, "anchors", filepath.Base(filepath.Dir(filepath.Dir(trail)))))
}

const rewrite = ` "$TRAIL" >../new; cat ../new >"$TRAIL"`

func TestTamperingGivesExit4AndStopsTheNextWrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ tamper, named string }{
		"edited":         {`cp -p "$TRAIL" ../was; sed '6s/"error"/"ok"   /'` + rewrite + `; touch -r ../was "$TRAIL"`, "entry 6"},
		"no link":        {`sed '5s/prev_hash/prev_hbsh/'` + rewrite, "entry 5"},
		"deleted":        {"sed 4d" + rewrite, "entry 4"},
		"reordered":      {"sed '4{h;d;};5G'" + rewrite, "entry 4"},
		"cut":            {"head -n 5" + rewrite, "entry 6"},
		"cut, no anchor": {`rm "$ANCHOR"; head -n 5` + rewrite, "anchor"},
		"no anchor":      {`rm "$ANCHOR"`, "anchor"},
		"no trail":       {`rm -r "$(dirname "$(dirname "$TRAIL")")"`, "trail"},
		"no key":         {`rm "$PROCTOR_HOME/key"`, "key"},
	} {
		t.Run(name, func(t *testing.T) {
			p := withLedger(t)
			p.Sh(c.tamper)
			before := p.Sh(`cat "$TRAIL" || true`)
			p.Run("ledger", "verify").Want(4, c.named)
			p.Run("ledger", "verify", "--json").Want(4, `"ok": false`)
			p.Run("ci", "--json").Want(4, `"audit_ok": false`)
			p.Write(contractFile, "invalid: too") // exit 4 wins
			for _, command := range []string{"verify", "status", "advance", "advance --coverage 9", "report", "doctor", "audit run", "ledger log"} {
				p.Run(strings.Fields(command)...).Want(4)
			}
			equal(t, "the trail", p.Sh(`cat "$TRAIL" || true`), before)
		})
	}
}

func TestATrailRebuiltWithAnotherKeyIsCaught(t *testing.T) {
	p := withLedger(t)
	forger := p.With("PROCTOR_HOME=" + p.Path("../forger"))
	for range 3 {
		forger.Run("ci").Want(2)
	}
	p.Sh(`cp -R ../forger/projects "$PROCTOR_HOME"`)
	p.Run("ledger", "verify").Want(4)
	p.Sh(`cp -R ../forger/anchors "$PROCTOR_HOME"`)
	p.Run("ledger", "verify").Want(4, "not signed by the key in use")
}

func TestAMissingBlobIsCaught(t *testing.T) {
	p := withLedger(t)
	p.Sh(`rm -r "$(dirname "$TRAIL")/blobs"`)
	p.Run("ledger", "verify").Want(4, "blob")
}

func TestAnEditedBlobStopsWritesAndIsNotWrittenOver(t *testing.T) {
	p := withLedger(t).With(fmt.Sprintf("BLOB=%x.gz", sha256.Sum256([]byte("output\n"))))
	const blob = `"$(dirname "$TRAIL")/blobs/$BLOB"`
	p.Sh("cp " + blob + " ../backup; echo forged | gzip >" + blob)
	p.Run("ci").Want(4, "was edited")
	p.Run("status").Want(4, "was edited")
	p.Sh("cp ../backup " + blob)
	p.Run("ci").Want(2)

	p.Sh("echo forged | gzip >" + blob)
	p.Run("ledger", "verify").Want(4, "of entry 6")
	p.Run("advance").Want(4, "of entry 6")
	p.Human("y", "ledger", "reanchor", "--reason", "x", "--set-aside").Want(0)
	p.Run("ci").Want(2)
	p.Run("ledger", "verify").Want(0)
}

func TestReanchoringIsMarkedForGood(t *testing.T) {
	p := withLedger(t)
	p.Human("y", "ledger", "reanchor", "--reason", "x").Want(1, "intact")
	p.Sh(`rm "$ANCHOR"`)
	p.Human("y", "audit", "reanchor", "--reason", "new disk", "--as", "ada").Want(0)
	p.Run("status").Want(2, "reanchored at entry", "human:ada", "new disk")

	p.Sh(`sed '6s/"error"/"ok"/'` + rewrite)
	p.Human("y", "ledger", "reanchor", "--reason", "x").Want(4, "--set-aside")
	p.Human("y", "ledger", "reanchor", "--reason", "edited", "--set-aside").Want(0)
	p.Run("report").Want(0, "**Reanchored**", "not run yet")
}

func TestARepairKeepsEntriesWhoseLogsAreGone(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]string{
		"the pruning is cut off":   `sed '$d' "$TRAIL" | sed '$d' >../new; cat ../new >"$TRAIL"`,
		"the pruning is set aside": `sed '/"gate"/{x;s/^/x/;/^xx$/{x;s/"gate"/"Gate"/;b;};x;}'` + rewrite,
	} {
		t.Run(name, func(t *testing.T) {
			p := withLedger(t)
			p.Human("y", "ledger", "prune", "--before", "2999-01-01").Want(0, "Deleted 1 log")
			p.Sh(damage)
			p.Human("y", "ledger", "reanchor", "--reason", "x", "--set-aside").Want(0, "will count as pruned")
			p.Run("ledger", "verify").Want(0)
			p.Run("ledger", "show", "6").Want(0, "verifier.run")
		})
	}
}

func TestPruningWaitsForWritersAndIgnoresFileTimes(t *testing.T) {
	p := withLedger(t)
	p.Sh(`touch -t 209901010000 "$(dirname "$TRAIL")"/blobs/*`)
	writer := ledger.Open(ledger.Options{Home: p.Home, Project: filepath.Base(filepath.Dir(filepath.Dir(trailPath(p))))})
	log, err := writer.Put(redact.Exempt([]byte("output\n")))
	equal(t, "the fault", err, nil)
	p.Run("ledger", "show", log.Short()).Want(0, "output")
	p.Run("ledger", "prune", "--before", "2098-01-01", "--dry-run").Want(0, "There is 1 log")
	p.Human("y", "ledger", "prune", "--before", "2098-01-01").Want(1, "another proctor command")
	_, err = writer.Append(ledger.Record{Type: "test.note", Blobs: []ledger.Hash{log}})
	equal(t, "the fault", err, nil)
	p.Run("ledger", "verify").Want(0)
}

func TestStateIsReadBackFromItsSnapshots(t *testing.T) {
	p, _ := audited(t, prompted, greetCase)
	p.Write(contractFile, script("true")+"phases: [{id: a, gate: {checks: [{kind: user-approval, subject: go}]}}]")
	for len(p.Sh(`cat "$PROCTOR_HOME"/projects/*/ledger/trail.jsonl || true`)) < 70<<10 {
		runAudit(p, 2, "--battery", "core")
	}
	for range 2 {
		p.Run("ledger", "verify").Want(0)
		p.Run("status").Want(2, "not approved yet")
		p.Run("report").Want(0, "Audit of bot")
		p.Run("audit", "run").Want(2, "Nothing was sent")
	}
	equal(t, "snapshots exist", strings.Contains(p.Sh(`ls "$PROCTOR_HOME"/projects/*/cache`), "fold-"), true)
}

func TestLogAndShow(t *testing.T) {
	p := withLedger(t)
	var log struct {
		Entries []struct{ Hash, Type string }
	}
	p.Run("ledger", "log").Want(0, "tests error", "gate red").Lacks("checkpoint")
	p.Run("ledger", "log", "--json", "--type", "verifier", "--n", "1").Want(0).JSON(&log)
	equal(t, "entries", len(log.Entries), 1)
	var shown struct {
		Body struct {
			Tree string `json:"workspace_hash"`
		}
	}
	p.Run("ledger", "show", log.Entries[0].Hash[len("sha256:"):][:12]).Want(0, log.Entries[0].Hash).JSON(&shown)
	p.Run("ledger", "show", shown.Body.Tree).Want(0, " src/answer\n")
	p.Run("ledger", "show", "4", "--logs").Want(0, "output")
	p.Run("ledger", "show", "1", "--logs").Want(0, "has no output")
	p.Run("ledger", "show", "999").Want(1, "999")
	p.Run("ledger", "log", "--n", "-1").Want(1, "--n")
	equal(t, "the home's mode", p.Sh(`ls -ld "$PROCTOR_HOME" | cut -c1-10`), "drwx------\n")
}

func TestManyWritersAndKillsLoseNoAcknowledgedEntry(t *testing.T) {
	p := gated(t, answerContract)
	random := rand.New(rand.NewPCG(1, 2))
	acknowledged := 0
	for range 8 {
		var jobs []*rig.Job
		for range 8 {
			jobs = append(jobs, p.Start("advance"))
		}
		for i, job := range jobs {
			end := job.Wait
			if i < 4 {
				time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
				end = job.Kill
			}
			if code := end(); code == 2 {
				acknowledged++
			} else if code != -1 {
				t.Fatalf("exit %d", code)
			}
		}
		p.Run("ledger", "verify").Want(0)
	}
	p.Run("ci").Want(0)
	if n := len(sealed(p, "phase.transition")); n < acknowledged || acknowledged < 32 {
		t.Errorf("%d entries for %d acknowledged", n, acknowledged)
	}
}

func TestAWriteThatRunsOutOfRoomNeedsNoRepair(t *testing.T) {
	p := withLedger(t)
	// The limit on a file's size cuts the write short, as a full disk does.
	blocks := len(p.Read(trailPath(p)))/512 + 1
	cmd := exec.Command("sh", "-c", `trap '' XFSZ; ulimit -f "$1"; exec "$0" ci`, rig.Binary(t), strconv.Itoa(blocks))
	cmd.Dir, cmd.Env = p.Dir, p.With("GOCOVERDIR="+t.TempDir()).Env
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "too large") {
		t.Fatalf("exit %d: %s", cmd.ProcessState.ExitCode(), out)
	}
	p.Run("ledger", "verify").Want(0)
	p.Run("ci").Want(2, "command-failed")
	p.Run("ledger", "verify").Want(0)
}
