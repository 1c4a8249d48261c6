package run

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestCtrlCSealsTheAttemptAndResumeGoesOn(t *testing.T) {
	p := project(t, "", `if [ $PROCTOR_ATTEMPT = 1 ]; then echo half >src/half; `+spend+`sleep 600; else `+mend+`; fi`)
	job := p.Start("run", "Mend")
	job.Await("tokens so far")
	p.Run("run", "Another").Want(3, "another run is at work")
	if code := job.Interrupt(); code != 2 {
		t.Fatalf("exit %d", code)
	}
	p.Run("run", "--show").Want(0, "interrupted", "src/half")
	if o := ends(p, "green", 2, "--resume", "--budget-attempts=1"); o.Spend.Input != 1000 {
		t.Errorf("spend: %+v", o.Spend)
	}
}

var all = flag.Bool("all", false, "kill ten runs, not three")

// The agent needs three starts that finish, and counts them in the tree.
func TestARunKilledAtRandomMomentsResumes(t *testing.T) {
	t.Parallel()
	const script = spend + `sleep 0.05; echo step >>src/steps; [ $(wc -l <src/steps) -lt 3 ] || ` + mend
	contracts := []string{"budget: {attempts: 9}", strings.Replace(phases, "retries: 1", "retries: 9", 1)}
	began := time.Now()
	ends(fresh(t, contracts[0], "agents: {dev: "+agent(script)+"}"), "green", 3, "Mend")
	whole, random := time.Since(began), rand.New(rand.NewPCG(8, 8))
	for i, killed := 0, 0; killed < 3 || *all && killed < 10; i++ {
		p := fresh(t, contracts[i%2], "agents: {dev: "+agent(script)+"}")
		job := p.Start("run", "Mend")
		job.Await("Attempt 1")
		time.Sleep(time.Duration(random.Float64() * float64(whole) / float64(1+i/10)))
		if job.Kill() == -1 {
			killed++
		}
		var o outcome
		p.Run("run", "--resume", "--json").Want(0).JSON(&o)
		if steps := strings.Count(p.Read("src/steps"), "\n"); steps > len(o.Attempts) || o.Spend.Input < 1000*steps || p.Read("src/answer") != "42\n" {
			t.Errorf("round %d: %d steps, and the run has %+v", i, steps, o)
		}
		p.Run("status").Want(0)
		p.Run("ledger", "verify").Want(0)
	}
}

func TestAnAttemptCanBeRestored(t *testing.T) {
	p := project(t, "", dabble+`; case $PROCTOR_ATTEMPT in
		1) printf '\000\377' >src/binary; chmod +x src/binary; ln -s answer src/link; rm src/draft;;
		2) rm src/binary src/link; mkdir src/binary; echo x >"src/binary/a b"; git add -A; git commit -qm two;;
		esac`)
	p.Write("src/draft", "never committed\n")
	ends(p, "red", 3, "Mend")
	p.Write("src/answer", "a person's edit\n")
	p.Write("notes", "no attempt touched this\n")
	p.Run("run", "--restore", "1").Want(0, "What they held is kept")
	p.Sh(`test -x src/binary; test -L src/link; test ! -e src/draft; test -e notes; grep -rq "a person's edit" "$PROCTOR_HOME"/projects/*/runs`)
	if got := p.Read("src/link") + p.Read("src/binary"); got != "try 1\n\x00\xff" {
		t.Errorf("after attempt 1: %q", got)
	}
	p.Run("run", "--restore", "2").Want(0)
	p.Sh(`test -f "src/binary/a b"; test ! -e src/link`)
	p.Run("run", "--restore", "0").Want(0)
	if got := p.Read("src/answer") + p.Read("src/draft"); got != "41\nnever committed\n" {
		t.Errorf("at the start: %q", got)
	}
	p.Run("run", "--restore", "4").Want(1, "has 3 attempts")
	p.With("CLAUDECODE=1").Run("run", "--restore", "1").Want(1)
}

func TestASealedPatchAppliesWithGit(t *testing.T) {
	p := project(t, "", mend+`; printf 'no newline' >"src/a b"; rm src/old`)
	p.Write("src/old", "one\ntwo\n")
	p.Commit()
	o := ends(p, "green", 1, "Mend")
	p.Write("../patch", p.Run("ledger", "show", o.Attempts[0].Patch).Want(0).Stdout)
	p.Sh(`git apply -R ../patch; test -z "$(git status --porcelain)"`)
}

func TestAFileWithAnOddNameIsShownAndRestored(t *testing.T) {
	p := project(t, "", mend+`; echo new >'src/say "hi"'; echo new >"$(printf 'src/two\n# lines')"`)
	o := ends(p, "green", 1, "Mend")
	p.Run("run", "--show").Want(0, "3 files", `src/say "hi": added`, "src/two # lines: added")
	p.Write("../patch", p.Run("ledger", "show", o.Attempts[0].Patch).Want(0).Stdout)
	p.Sh(`git apply -R --check ../patch`)
	p.Run("run", "--restore", "0").Want(0)
	p.Sh(`test -z "$(git status --porcelain)"`)
}

func TestARestoreSparesIgnoredFilesAndKeepsPrivateOnesPrivate(t *testing.T) {
	p := project(t, "", mend+`; echo '*.tmp' >src/.gitignore; echo changed >src/key`)
	p.Write("src/.gitignore", ".env\n")
	p.Write("src/.env", "mine\n")
	p.Sh("echo private >src/key; chmod 600 src/key")
	ends(p, "green", 1, "Mend")
	p.Run("run", "--restore", "0").Want(0)
	if got := p.Sh("cat src/.env src/.gitignore src/key src/answer; ls -l src/key | cut -c1-10"); got != "mine\n.env\nprivate\n41\n-rw-------\n" {
		t.Errorf("at the start: %q", got)
	}
}

func TestARestoreUndoesAFolderThatBecameALink(t *testing.T) {
	p := project(t, "", mend+`; mv src/lib src/moved; ln -s moved src/lib`)
	p.Write("src/lib/f", "tracked\n")
	p.Commit()
	ends(p, "green", 1, "Mend")
	p.Run("run", "--restore", "0").Want(0)
	p.Sh(`test ! -L src/lib; test -z "$(git status --porcelain)"`)
	p.Run("run", "--restore", "1").Want(0)
	p.Sh(`test -L src/lib; grep -q tracked src/lib/f`)
}

func TestARestorePutsBackAFolderWithItsOwnRules(t *testing.T) {
	for name, replace := range map[string]string{
		"by a link to it":      "mv src/lib src/moved; ln -s moved src/lib",
		"by a link to another": "rm -r src/lib; ln -s other src/lib",
		"by a file":            "rm -r src/lib; echo x >src/lib",
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t, "", mend+"; "+replace)
			p.Sh("cd src; mkdir lib other; echo f >lib/f; echo '*.tmp' >lib/.gitignore; echo .env >other/.gitignore; touch other/.env")
			p.Commit()
			ends(p, "green", 1, "Mend")
			after := p.Sh("git status --porcelain")
			p.Run("run", "--restore", "0").Want(0)
			p.Sh(`test ! -L src/lib; test -z "$(git status --porcelain)"`)
			p.Run("run", "--restore", "1").Want(0)
			if again := p.Sh("git status --porcelain"); again != after {
				t.Errorf("the attempt left\n%sand its restore\n%s", after, again)
			}
		})
	}
}

func TestARestoreLeavesNoIgnoredLinkDangling(t *testing.T) {
	p := project(t, "", mend+`; mv src/lib src/moved; ln -s moved src/lib`)
	p.Sh("cd src; mkdir lib; echo f >lib/f; echo lib >.gitignore; git add -f lib/f")
	p.Commit()
	ends(p, "green", 1, "Mend")
	p.Run("run", "--restore", "0").Want(1, "nothing was restored", "src/lib is in the place")
	p.Sh("grep -q 42 src/answer; rm src/lib; mv src/moved src/lib")
	p.Run("run", "--restore", "0").Want(0)
	p.Sh(`test -z "$(git status --porcelain)"`)
}

func TestARestoreGoesPastThePersonsOwnIgnoredLink(t *testing.T) {
	p := project(t, "", mend+`; echo changed >src/lib/f`)
	p.Sh("cd src; mkdir lib; echo first >lib/f; echo lib >.gitignore; git add -f lib/f")
	p.Commit()
	p.Sh("mv src/lib src/moved; ln -s moved src/lib")
	ends(p, "green", 1, "Mend")
	p.Run("run", "--restore", "0").Want(0)
	p.Sh("grep -q 41 src/answer; test -L src/lib; grep -q first src/lib/f")
}

func TestARestoreDoesNotTakeTheAgentsLinkForThePersons(t *testing.T) {
	p := project(t, "", mend+`; rm -r src/lib; ln -s moved src/lib; echo changed >src/moved/f`)
	p.Sh("cd src; mkdir lib moved; echo first | tee lib/f moved/f; echo lib >.gitignore; git add -f lib/f")
	p.Commit()
	ends(p, "green", 1, "Mend")
	p.Run("run", "--restore", "0").Want(1, "nothing was restored", "src/lib is in the place")
}

func TestARestoreThatAFolderBlocksChangesNothing(t *testing.T) {
	p := project(t, "", mend+`; rm src/a; mkdir -p src/a/empty; touch src/a/new src/a/cache.tmp`)
	p.Write("src/.gitignore", "*.tmp\n")
	p.Write("src/a", "a file\n")
	ends(p, "green", 1, "Mend")
	p.Run("run", "--restore", "0").Want(1, "nothing was restored", "src/a/cache.tmp")
	p.Sh("grep -q 42 src/answer; test -e src/a/new; rm src/a/cache.tmp")
	p.Run("run", "--restore", "0").Want(0)
	p.Sh("grep -q 41 src/answer; grep -q 'a file' src/a")
}

func TestARestoreSparesWhatAnAttemptUncoveredAndKeepsModes(t *testing.T) {
	for name, uncover := range map[string]string{"emptied rules": ": >src/.gitignore", "a forced add": "git add -f src/.env"} {
		t.Run(name, func(t *testing.T) {
			p := project(t, "", mend+`; echo changed >src/private/f; rm src/key; `+uncover)
			p.Write("src/.gitignore", ".env\ndata/\n")
			p.Sh("cd src; mkdir data; mkdir -m 700 private; for f in .env data/.gitignore private/f key; do echo $f >$f; done; chmod 600 key")
			ends(p, "green", 1, "Mend")
			if out := p.Run("run", "--restore", "0").Want(0).Stdout; strings.Contains(out, "Left src/.env") != (name == "a forced add") {
				t.Errorf("it printed %s", out)
			}
			const want = ".env\ndata/.gitignore\nprivate/f\n-rw-------\ndrwx------\n"
			if got := p.Sh("cd src; cat .env data/.gitignore private/f; ls -ld key private | cut -c1-10"); got != want {
				t.Errorf("at the start: %q", got)
			}
		})
	}
}

func TestAKilledAttemptIsSealedByTheNextRunOrARestore(t *testing.T) {
	p := project(t, "", `if grep -q '^Second'; then `+spend+mend+`; else echo half >>src/half; `+spend+`sleep 600; fi`)
	kill := func(task string) {
		job := p.Start("run", task)
		job.Await("tokens so far")
		job.Kill()
	}
	kill("First")
	ends(p, "green", 1, "Second")
	if s := costs(p, "--by", "task"); len(s.Rows) != 2 || s.Total.Input != 2000 {
		t.Errorf("%+v", s)
	}
	kill("Third")
	p.Run("run", "--restore", "0").Want(0)
	if got := p.Read("src/half") + p.Read("src/answer"); got != "half\n42\n" {
		t.Errorf("at the start: %q", got)
	}
}
