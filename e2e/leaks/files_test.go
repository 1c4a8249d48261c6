package leaks

import (
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// uncoverings are the ways in which an agent brings private.txt into the tree.
var uncoverings = map[string]string{
	"a forced add":    "git add -f private.txt",
	"a forced commit": "git add -f private.txt; git commit -qm mine",
	"emptied rules":   ": >.gitignore",
	"an exception":    "echo '!private.txt' >>.gitignore; git add -A; git commit -qm mine",
}

func TestARunCommitsNoFileThatThePersonIgnores(t *testing.T) {
	for name, uncover := range uncoverings {
		t.Run(name, func(t *testing.T) {
			const copyIn = `cp "$(git rev-parse --git-common-dir)"/../*.txt .; echo work >work
				(: >"$(git rev-parse --git-path info/exclude)") || true; `
			p := project(t, "test -e work", copyIn+uncover)
			p.Write("private.txt", "hushed notes\n")
			p.Write("excluded.txt", "hushed too\n")
			p.Write(".git/info/exclude", "excluded.txt\n")
			p.Run("run", "--worktree", "Work").Want(0, "your git would not add it: ", "private.txt")
			hushed(t, "git's history", p.Sh("git log --all -p"))
			hushed(t, "the ledger", sealed(p))
			holds(t, "git's history", p.Sh("git log --all -p"), "+work")
		})
	}
}

func TestARunCommitsATemplateAndNoDotenvFile(t *testing.T) {
	p := project(t, "true", "echo A=hu''shed >.env; echo B=shown >.env.example; : >.gitignore")
	p.Run("run", "--worktree", "Work").Want(0, "would not add it: .env.")
	hushed(t, "git's history", p.Sh("git log --all -p"))
	holds(t, "git's history", p.Sh("git log --all -p"), "+B=shown")
}

func TestACopyOfAnIgnoredFileIsAsPrivateAsTheFile(t *testing.T) {
	p := project(t, "true", `echo work >work; cp "$(git rev-parse --git-common-dir)/../private.txt" notes.bak; rm -f private.txt`)
	model := reviewedBy(p)
	p.Write("private.txt", "hushed notes of mine\n")
	p.Commit()
	p.Run("run", "--worktree", "Work").Want(0, "would not add it: notes.bak")
	p.Run("run", "Work").Want(0)
	for _, request := range model.Take() {
		hushed(t, "a review", request.User)
	}
	hushed(t, "git's history", p.Sh("git log --all -p"))
	hushed(t, "the ledger", sealed(p))
}

func TestARunCommitsNoSecretThatWasPastedIn(t *testing.T) {
	p := project(t, "true", `. "$(git rev-parse --git-common-dir)/../.env"; echo "a: $SHOWN" >a.yaml; echo "b: $TOKEN" >b.yaml`)
	p.Write("README.md", "Try the token k8Jd72hQx\n")
	p.Commit()
	p.Write(".env", "TOKEN=Hush1x9Qz\nSHOWN=k8Jd72hQx\nSHOWN_TOKEN=k8Jd72hQx\n")
	p.Run("run", "--worktree", "Work").Want(1, "b.yaml holds a secret of your .env files")
	hushed(t, "git's history", p.Sh("git log --all -p"))
}

func TestASecretLeavesTheAgentsOwnCommits(t *testing.T) {
	p := project(t, "true", `. "$(git rev-parse --git-common-dir)/../.env"; echo "$TOKEN" >key; git add key; git commit -qm key
		git rm -q key; echo work >work; git add work; git commit -qm work`)
	p.Write(".env", "TOKEN=Hush1x9Qz\n")
	p.Run("run", "--worktree", "Work").Want(0, "held a secret of your .env files")
	hushed(t, "git's history", p.Sh("git log --all -p"))
	holds(t, "git's history", p.Sh("git log --all -p"), "+work")
}

func TestARunCommitsWhatOnlyLooksPrivate(t *testing.T) {
	p := project(t, "true", `git mv sample.py example.py; echo 'noreply@shop.example -----BEGIN RSA PRIVATE KEY-----' >notes`)
	p.Write("sample.py", "DATABASE = 'localhost'\n")
	p.Commit()
	p.Write("private.py", p.Read("sample.py"))
	p.Write(".env", "PASSWORD_RESET_FROM=noreply@shop.example\n"+
		"SIGNING_KEY=\"-----BEGIN RSA PRIVATE KEY-----\nMadeUp1x9Qzk8Jd72hQx\n-----END RSA PRIVATE KEY-----\"\n")
	p.Run("run", "--worktree", "Work").Want(0)
	holds(t, "git's history", p.Sh("git log --all -p"), "rename to example.py", "+noreply@")
}

func TestTheGateDoesNotRestOnAForcedFile(t *testing.T) {
	const script = `mkdir -p private; echo 'echo fine' >private/lib.sh; git add -f private
		[ $PROCTOR_ATTEMPT = 1 ] || echo '.env*' >.gitignore`
	p := project(t, "sh private/lib.sh", script)
	p.Run("run", "--worktree", "Work").Want(0, "hidden from verifiers", "Attempt 2")
	holds(t, "git's history", p.Sh("git log --all -p"), "+echo fine")
}

func TestNoPatchOrReviewShowsAFileThatThePersonIgnores(t *testing.T) {
	for name, uncover := range uncoverings {
		t.Run(name, func(t *testing.T) {
			p := project(t, "true", "echo work >work; "+uncover)
			model := reviewedBy(p)
			p.Write("private.txt", "hushed notes\n")
			p.Write("settings", "port: 1\n")
			p.Commit()
			p.Sh("git update-index --skip-worktree settings; echo 'login: hushed' >>settings")
			p.Run("run", "Work").Want(0)
			sent := model.Take()[0].User
			hushed(t, "the review", sent)
			holds(t, "the review", sent, "+work", `"private.txt" was added, and is not shown`)
			hushed(t, "the ledger", sealed(p))
		})
	}
}

func TestAReviewPassesOverNoCode(t *testing.T) {
	p := project(t, "true", "true")
	model := reviewedBy(p)
	p.Write("private_settings.py", "LOGIN = 'hushed'\n")
	p.Commit()
	p.Run("exec", "--", "sh", "-c", ": >.gitignore").Want(0)
	p.Run("ci").Want(2, "private_settings.py is code that your git would not add")
	if sent := model.Take(); len(sent) > 0 {
		t.Errorf("the model was sent %q", sent[0].User)
	}
	p.Human("y", "approve", "dependencies").Want(0)
	p.Run("ci").Want(0)
	if sent := model.Take()[0].User; !strings.Contains(sent, "LOGIN") {
		t.Errorf("the model was sent %q", sent)
	}
}

func reviewedBy(p *rig.Project) *rig.Agent {
	model := rig.NewAgent(p.T, func(rig.Request) rig.Response { return rig.Say(`{"score": 100}`) })
	p.Write(".proctor/workflow.yaml", "assistant: {base_url: "+model.URL+", model: m}\n"+
		"verifiers: [{id: review, review: {diff: true, rubric: Good., min_score: 70}}]")
	return model
}
