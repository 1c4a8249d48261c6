package e2e

import (
	"testing"

	"proctor/e2e/rig"
)

func TestAReplacedContractDoesNotCountAgain(t *testing.T) {
	const commit, restore = "git commit -qam strict; ", "git checkout -q weak -- .proctor; "
	const remote = "git update-ref refs/remotes/origin/main "
	for name, c := range map[string]struct {
		before, after string // the approval
		code          int
	}{
		"restored":                    {commit, restore, 3},
		"restored before a commit":    {"", restore, 3},
		"reverted":                    {"", commit + "git revert --no-edit HEAD", 3},
		"reset":                       {commit, "git branch kept; git reset -q --hard weak", 3},
		"restored on a new branch":    {commit, "git switch -qc next; " + restore + "git commit -qam back", 3},
		"restored after a merge":      {"git switch -qc next; " + commit, "git switch -q main; git merge -q next; " + restore, 3},
		"the remote lags behind":      {commit, remote + "weak; " + restore, 3},
		"the remote went back":        {commit, restore + "git commit -qam back; " + remote + "HEAD", 0},
		"an older branch":             {commit, "git switch -q weak", 0},
		"an older commit":             {commit, "git switch -q --detach HEAD^", 0},
		"work on an older branch":     {commit, "git switch -q weak; git commit -q --allow-empty -m more", 0},
		"committed on another branch": {"", "git switch -qc next; " + commit + "git switch -q main", 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := gated(t, answerContract)
			p.Run("verify").Want(0)
			p.Sh("git branch weak")
			p.Replace(contractFile, "-qx", "-Fqx")
			p.Sh(c.before + "true")
			p.Human("y", "approve", "contract").Want(0)
			p.Sh(c.after + "\ntrue")
			p.Run("verify").Want(c.code)
			p.Human("y", "approve", "contract").Want(0)
			p.Run("verify").Want(0)
		})
	}
}

func TestAReplacedBoundaryDoesNotCountAgainOutsideGit(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Sh("rm -rf .git")
	p.Write(contractFile, "verifiers: [{id: tests, run: ['true']}]")
	p.Run("verify").Want(0)
	p.Write(".proctor/boundary.yaml", "agents: {dev: {write: [src]}}")
	p.Human("y", "approve", "contract").Want(0)
	p.Sh("rm .proctor/boundary.yaml")
	p.Run("verify").Want(3, "approve contract")
}
