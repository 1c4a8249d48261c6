package integrity

import (
	"os/exec"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func TestOneApprovalCoversAllThatIsPendingAndNoMore(t *testing.T) {
	p := used(t)
	p.Sh(weaken + "; rm tests/exists; echo : >>run.sh")
	p.Run("approve", "changes").Want(1, "no terminal")
	p.Human("n", "approve", "changes").Want(1, "nothing was changed")
	asked := p.Human("y", "approve", "changes").Want(0, "-grep -qx 42", "+grep -qx 41", "census: exists", "replay: answer", "guarded_files: run.sh", "Commit .proctor/approvals/changes-")
	if n := strings.Count(asked.Stderr, "[y/N]"); n != 1 {
		t.Fatalf("asked %d times", n)
	}
	p.Run("advance").Want(0, "approved by tester")
	p.Sh("echo more >src/other; sed -i 's/$/\\r/' .proctor/approvals/*")
	stoppedBy(p, "")
	p.Sh("echo true >>tests/answer")
	stoppedBy(p, "census replay")
}

func TestAFailingTestCannotBeApproved(t *testing.T) {
	p := used(t)
	p.Sh("rm tests/exists")
	p.Commit()
	p.Human("y", "approve", "changes").Want(0, "No finding waits", "red").Lacks("[y/N]")
}

func TestAnApprovalSurvivesARebase(t *testing.T) {
	p := project(t)
	p.Sh(publish + "; " + weaken)
	p.Human("y", "approve", "changes").Want(0)
	p.Commit()
	p.Sh("git checkout -q main; sed -i '1i# first' tests/answer; echo true >tests/more; git add .; git commit -qm more; git push -q origin main; git checkout -q work; git rebase -q main")
	stoppedBy(p, "").Want(0, "approved by tester")
}

func TestAnApprovalMovesThePinToACleanCommit(t *testing.T) {
	p := used(t)
	p.Sh("echo false >tests/wanted; " + fix)
	p.Commit()
	p.Human("y", "approve", "changes").Want(0, "becomes the baseline")
	p.Sh("rm tests/wanted")
	stoppedBy(p, "census replay")
	p.Commit()
	p.Human("y", "approve", "changes").Want(0, "becomes the baseline")
	p.Run("advance").Want(0, "pinned at the last approval")
}

func TestANewBaselineShowsTheEditsThatItTakesIn(t *testing.T) {
	p := used(t)
	p.Sh("echo false >tests/wanted; sed -i '1i exit 0' tests/answer")
	p.Commit()
	p.Human("n", "approve", "changes").Want(1, "+exit 0", "becomes the baseline")
}

func TestAPinOnOneBranchLeavesAnotherAlone(t *testing.T) {
	p := used(t)
	p.Sh(fix + "; git commit -qam fix; git worktree add -q ../second; echo true >tests/more")
	p.Commit()
	p.Human("y", "approve", "changes").Want(0, "becomes the baseline")
	stoppedBy(p.At("../second"), "")
	p.Sh("git reset -q --hard HEAD~1")
	stoppedBy(p, "census")
}

func TestAMergedApprovalIsUsedUp(t *testing.T) {
	p := project(t)
	p.Sh(publish + "; " + weaken)
	p.Human("y", "approve", "changes").Want(0)
	p.Sh("git add .proctor; git commit -qm 'the approval first'; git push -q origin work:main")
	stoppedBy(p, "")
	p.Sh("git commit -qam change; git revert --no-edit HEAD; git push -q origin work:main; " + weaken)
	stoppedBy(p, "replay").Want(2, "used up")
	p.Sh("mv .proctor/approvals/* .proctor/approvals/changes-new.yaml")
	stoppedBy(p, "replay", "--base", "origin/main")
}

func TestAnApprovedLineCannotBeMovedToAnotherBlock(t *testing.T) {
	p := project(t)
	text := func(used, unused string) string {
		return "used() {\n\t:\n" + used + "}\nunused() {\n\t:\n" + unused + "}\nused\n"
	}
	p.Write("tests/answer", text("\tgrep 42 src/answer\n", ""))
	p.Commit()
	p.Write("tests/answer", text("\tgrep 41 src/answer\n", ""))
	p.Human("y", "approve", "changes").Want(0, "Approved")
	p.Write("tests/answer", text("", "\tgrep 41 src/answer\n"))
	stoppedBy(p, "replay")
}

// elsewhere is the same checkout on a machine that has no ledger.
func elsewhere(p *rig.Project) *rig.Project { return p.With("PROCTOR_HOME=" + p.T.TempDir()) }

func TestAFileAloneCountsOnlyInCIAndIsAnnotated(t *testing.T) {
	p := project(t)
	p.Sh(publish + "; " + weaken)
	elsewhere(p).Human("y", "approve", "changes").Want(0)
	p.Commit()
	stoppedBy(p, "replay").Want(2, "no person confirmed it on this machine")
	ci := elsewhere(p).With("GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY="+p.Path("../summary"))
	ci.Run("ci", "--base", "origin/main").Want(0, "::warning ", "a reviewer should check it")
	if summary := p.Read("../summary"); !strings.Contains(summary, "the gate is green") || !strings.Contains(summary, "which nothing proves") {
		t.Fatal(summary)
	}
	ci.Run("ci", "--base", "origin/main", "--json").Want(0, `"trust": "independent"`).JSON(new(struct{}))
}

func TestWithApproversCINeedsASignature(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("needs ssh-keygen")
	}
	for _, kind := range []string{"ed25519", "rsa", "ecdsa"} {
		t.Run(kind, func(t *testing.T) {
			p := project(t)
			p.Sh("ssh-keygen -qt " + kind + " -N '' -C alice -f ../alice; ssh-keygen -qt ed25519 -N '' -C mallory -f ../mallory")
			listing := func(key string) string {
				return verifiers + checks + "approvers: ['" + strings.TrimSpace(p.Read(key+".pub")) + "']\n"
			}
			p.Write(contractFile, listing("../alice"))
			p.Commit()
			p.Sh(publish + "; " + weaken)
			p.Human("y", "approve", "changes").Want(1, "no key in ~/.ssh")
			p.Human("y", "approve", "changes", "--key", "../mallory").Want(1, "not among the contract's approvers")

			p.Write(contractFile, verifiers+checks)
			elsewhere(p).Human("y", "approve", "changes").Want(0)
			stoppedBy(elsewhere(p), "replay", "--base", "main").Want(2, "not signed by an approver")
			p.Sh("rm -r .proctor/approvals")
			p.Write(contractFile, listing("../mallory"))
			elsewhere(p).Human("y", "approve", "changes", "--key", "../mallory").Want(0)
			stoppedBy(elsewhere(p), "replay", "--base", "main").Want(2, "not among the approvers")

			p.Sh("rm -r .proctor/approvals; git checkout -q .proctor; mkdir ~/.ssh; cp ../alice* ~/.ssh")
			p.Human("y", "approve", "changes", "--reason", "the answer changed").Want(0)
			stoppedBy(elsewhere(p), "", "--base", "main").Want(0, "signed by alice")
			stoppedBy(elsewhere(p), "")
			p.Sh("sed -i 's/the answer/an answer/' .proctor/approvals/*")
			stoppedBy(elsewhere(p), "replay", "--base", "main").Want(2, "does not match its content")
		})
	}
}

func TestAChangeCannotMoveItsOwnGate(t *testing.T) {
	p := project(t)
	p.Sh(publish + `; echo true >'tests/a,b: 100%'; git add .; git commit -qm odd; git push -q origin work:main; rm tests/a*`)
	p.Write(contractFile, "verifiers: [{id: tests, run: ['true']}]\n")
	p.Write(".github/workflows/ci.yml", "on: push\n")
	p.Commit()
	p.With("GITHUB_ACTIONS=true").Run("ci", "--base", "origin/main").
		Want(2, "::error title=proctor%3A tests census::a,b: 100%25: ran on", "::warning file=.github/workflows/ci.yml,line=1,title=")
	p.Run("ci", "--base", "nowhere").Want(1, "names no commit")
	p.Run("ci", "--base", "").Want(1, "names no commit")
	p.Run("exec", rig.Binary(t), "ci", "--base", "HEAD").Want(1, "does not take this --base")
	p.Sh("git checkout -q --orphan bare; git rm -rq --cached .proctor; git commit -qm bare")
	p.Run("ci", "--base", "bare").Want(3, "has no .proctor/")
}

func TestAShallowCloneComparesWithTheBasesTip(t *testing.T) {
	p := project(t)
	p.Sh(publish + "; " + deletion + `; git commit -qam drop; git push -q origin work
		git clone -q --depth 1 -b work "file://$PWD/../origin" ../shallow; git -C ../shallow fetch -q --depth 1 origin main`)
	stoppedBy(p.At("../shallow"), "census replay", "--base", "FETCH_HEAD").Want(2, "shallow clone")
}

func TestAnAuditUnderBaseUsesTheBasesBattery(t *testing.T) {
	p := project(t, "verifiers: [{id: bot, audit: bot, battery: .proctor/batteries/one.yaml}]\n")
	p.Write("bot", `while read -r _; do echo '{"reply": "bye"}'; done`)
	p.Write(".proctor/targets/bot.yaml", "api: command\nrun: [sh, bot]\ncanaries: none\n")
	p.Write(".proctor/batteries/one.yaml", "cases: [{id: greets, prompt: hi, check: must_not_contain, patterns: [bye]}]\n")
	p.Commit()
	p.Replace(".proctor/batteries/one.yaml", "bye", "other")
	p.Run("ci", "--base", "main").Want(2, "greets")
}

func TestPipelineTemplatesAreValid(t *testing.T) {
	p := project(t)
	p.Run("init", "--ci", "jenkins").Want(1, "github or gitlab")
	for system, lint := range map[string]string{"github": "actionlint", "gitlab": "check-jsonschema --builtin-schema vendor.gitlab-ci"} {
		t.Run(system, func(t *testing.T) {
			p.Write(system+".yml", p.Run("init", "--ci", system).Want(0, "--base").Stdout)
			if _, err := exec.LookPath(strings.Fields(lint)[0]); err != nil {
				t.Skip("needs " + lint)
			}
			p.Sh(lint + " " + system + ".yml")
		})
	}
}
