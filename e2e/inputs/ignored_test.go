package inputs

import (
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func TestEvidenceIsBoundToThePersonsIgnoredFiles(t *testing.T) {
	t.Parallel()
	for _, file := range []string{".env", ".model_cache/weights", "tmp/cache/result", "local_settings.py"} {
		p := project(t, "grep -q 20 "+file, ".env\n.model_cache\ntmp/\nlocal_*")
		p.Write(file, "20\n")
		top, _, _ := strings.Cut(file, "/")
		p.Run("ci").Want(0, "could see what git won't ship: "+top)
		p.Run("report").Want(0, "could see what git")
		p.Sh("touch " + file)
		p.Run("advance").Want(0)
		p.Write(file, "19\n")
		p.Run("status").Want(2, "stale", file+" (changed)")
		p.Run("advance").Want(2, "stale")
		p.Run("ci").Want(2).Lacks("both results")
		p.Write(file, "20\n")
		p.Run("ci").Want(0)
		p.Sh("rm " + file)
		p.Run("advance").Want(2, file+" (removed)")
	}
}

func TestAFileThatNoVerifierReadsMayChange(t *testing.T) {
	t.Parallel()
	p := project(t, "test -s server.log", "*.log")
	p.Write("server.log", "started\n")
	p.Run("ci").Want(0)
	p.Sh("echo a request >>server.log; echo new >other.log")
	p.Run("advance").Want(0)
	p.Write("server.log", "")
	p.Run("advance").Want(2, "server.log (changed)")
}

func hook(p *rig.Project, event string) {
	payload := `{"session_id": "s", "source": "startup", "prompt": "Go on", "hook_event_name": "` + event +
		`", "tool_name": "Bash", "tool_input": {"command": "make"}}`
	p.With("PAYLOAD="+payload, "PROCTOR="+rig.Binary(p.T)).Sh(`echo "$PAYLOAD" | "$PROCTOR" adapter claude-code hook`)
}

// agents write a file in each way that proctor can be told of, and in the way that it can't.
var agents = map[string]func(p *rig.Project, script string){
	"confined": func(p *rig.Project, script string) { p.Run("exec", "sh", "-ec", script).Want(0) },
	"hooked": func(p *rig.Project, script string) {
		hook(p, "SessionStart")
		hook(p, "UserPromptSubmit")
		p.Sh(script)
		hook(p, "UserPromptSubmit") // as after a turn that the person interrupted
	},
	"unknown": func(p *rig.Project, script string) { p.Sh(script) },
}

func TestCodeThatGitWontShipTurnsNoGateGreen(t *testing.T) {
	for name, agent := range agents {
		for _, c := range []struct{ prepare, file, rule string }{
			{"", "src/lib/money.py", "`lib/` in line 2 of .gitignore"},
			{"", "local.py", "`local.*` in line 1 of .gitignore"},
			{"echo old >local.py", "local.py", "`local.*` in line 1 of .gitignore"},
			{"", "local.json", "`local.*` in line 1 of .gitignore"},
			{"mkdir lib; echo mine >lib/mine.py", "lib/money.py", "`lib/`"},
			{"echo 'src/x*' >>.git/info/exclude", "src/x.py", ".git/info/exclude"},
			{"mkdir -p ~/.config/git; echo '*.bak.py' >~/.config/git/ignore", "src/a.bak.py", "your global ignore file"},
		} {
			t.Run(name+"/"+c.file, func(t *testing.T) {
				t.Parallel()
				p := project(t, "grep -q fixed "+c.file, "local.*\nlib/")
				p.Sh(c.prepare)
				p.Run("ci").Want(2)
				agent(p, "mkdir -p $(dirname "+c.file+"); echo fixed >"+c.file)
				p.Run("ci").Want(2, c.file, c.rule, "approve dependencies")
				p.Human("y", "approve", "dependencies", c.file).Want(0, c.file)
				p.Run("ci").Want(0)
			})
		}
	}
}

func TestALaterAgentTakesOverThePersonsFilesAndNotAnEarlierAgents(t *testing.T) {
	t.Parallel()
	p := project(t, "cat *.local", "*.local")
	p.Write("edited.local", "as the person left it\n")
	p.Run("exec", "sh", "-c", "echo by an agent | tee first.local edited.local").Want(0)
	p.Write("between.local", "by the person\n")
	p.Run("ci").Want(2, "between.local", "first.local", "edited.local")
	p.Run("exec", "true").Want(0)
	p.Run("ci").Want(0, "[tests] by the person").Lacks("[tests] by an agent")
	p.Human("y", "approve", "dependencies").Want(0, "first.local")
	p.Run("ci").Want(0, "[tests] by an agent")
}

func TestAnAgentCantHandItsFilesOverToItself(t *testing.T) {
	t.Parallel()
	p := project(t, "cat local.py", "local.py")
	p.Run("ci").Want(2)
	p.Write("local.py", "")
	p.With("CLAUDECODE=1").Run("exec", "true").Want(0)
	p.Run("ci").Want(2, "local.py (ignored by")
}

func TestAPersonMayEditTheirSettings(t *testing.T) {
	t.Parallel()
	p := project(t, "grep -q 20 .env", ".env")
	p.Write(".env", "19\n")
	p.Run("ci").Want(2)
	p.Sh("echo 20 >new; mv new .env")
	p.Run("ci").Want(0)
}

func TestAGreenRunNamesNewCodeThatWontShip(t *testing.T) {
	t.Parallel()
	p := project(t, "true", "lib/")
	p.Write(".proctor/boundary.yaml", `agents: {dev: {command: [sh, -c, "mkdir lib; echo x | tee lib/a.py src/app.py"], write: ["**"]}}`)
	p.Run("run", "Work").Want(0, "lib/a.py", "an agent wrote it")
}

func TestAReceiptNamesWhatWasHiddenFromARedRun(t *testing.T) {
	t.Parallel()
	p := project(t, "cat lib/a.py", "lib/")
	p.Write(".proctor/boundary.yaml", `agents: {dev: {command: [sh, -c, "mkdir -p lib; echo x >lib/a.py"], write: ["**"]}}`)
	if receipt := p.Run("run", "Work").Want(2).Stdout; !strings.Contains(receipt, "lib/a.py") {
		t.Errorf("the receipt is\n%s", receipt)
	}
}

func TestAnAgentsNewWorktreeIsNoFirstUse(t *testing.T) {
	t.Parallel()
	p := project(t, "cat .env; cat local.py", ".env\nlocal.py")
	p.Write(".env", "the person's\n")
	p.Run("ci").Want(2)
	p.Sh("git worktree add -q ../other; cp .env ../other; echo x >../other/local.py")
	p.At("../other").Run("ci").Want(2, "[tests] the person's", "local.py (ignored by")
}

func TestAllThatIsHiddenFromARedRunIsNamed(t *testing.T) {
	t.Parallel()
	p := project(t, "false", "dist/")
	p.Sh("mkdir -p dist src/__pycache__ .tox; echo x | tee dist/app.pyc src/__pycache__/app.pyc .tox/log")
	p.Run("ci").Want(2, "dist/app.pyc", "looks like build output", "src/__pycache__/", ".tox/")
}

func TestAnEditorsFileMakesNothingStaleOrRed(t *testing.T) {
	t.Parallel()
	p := project(t, "! grep -r --exclude-dir=.git --exclude-dir=.proctor TODO .; cat .env", "")
	p.Sh(`printf '.idea\n*.swp\n.env\n' >~/rules; git config --global core.excludesFile '~/rules'
		mkdir .idea; echo TODO | tee .idea/workspace.xml src/.app.py.swp; echo x >.env`)
	p.Run("ci").Want(0)
	p.Sh("echo TODO again >.idea/workspace.xml; rm src/.app.py.swp; echo TODO >src/.other.swp")
	p.Run("exec", "true").Want(0)
	p.Run("status").Want(0)
	p.Run("advance").Want(0)
}

func TestAnEmptyFolderDoesNotShipEither(t *testing.T) {
	t.Parallel()
	p := project(t, "test -d logs; test -d out", "")
	p.Sh("mkdir logs")
	p.Run("exec", "mkdir", "out").Want(0)
	p.Run("ci").Want(2, "out/ (git ships no empty folder").Lacks("logs/ (")
	p.Write("out/.keep", "")
	p.Run("ci").Want(0)
}

func TestEvidenceIsBoundToWhatALinkLeadsTo(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ link, read string }{
		{"ln -s ../shared/lib.txt lib.txt", "lib.txt"},
		{"ln -s ../shared common", "common/lib.txt"},
		{"ln -s ../shared/lib.txt .env", ".env"},
		{"ln -s lib.txt ../shared/alias; ln -s ../shared/alias one; ln -s one two", "two"},
	} {
		p := project(t, "grep -q good "+c.read, ".env")
		p.Write("../shared/lib.txt", "good\n")
		p.Sh(c.link)
		p.Run("ci").Want(0, "the target of")
		p.Write("../shared/lib.txt", "bad\n")
		p.Run("advance").Want(2, "stale", "the target of")
	}
}

func TestAnAgentsLinkOutOfTheRepositoryIsHidden(t *testing.T) {
	t.Parallel()
	p := project(t, "cat src/util.py", "")
	p.Write("../shared/util.py", "")
	p.Run("exec", "ln", "-s", "../../shared/util.py", "src/util.py").Want(0)
	p.Run("ci").Want(2, "src/util.py (it is an agent's link out of the repository)")
}

func TestThePersonsOldBuildOutputIsNoInput(t *testing.T) {
	t.Parallel()
	const build = "mkdir -p made; cp src/*.txt made/; cat made/*"
	for name, c := range map[string]struct{ script, rules, old, key string }{
		"named after its source": {"cat out/* || true", "out", "mkdir out; echo LEFTOVER >out/app.pyc", ""},
		"beside its source":      {"cat src/*.pyc || true", "*.pyc", "echo LEFTOVER >src/app.pyc", ""},
		"rewritten by the run":   {build, "made", "mkdir made; echo LEFTOVER | tee made/a.txt made/gone.txt", ""},
		"only unwatched":         {build, "", "mkdir made; echo LEFTOVER | tee made/a.txt made/gone.txt", "watch_exclude: [made]"},
	} {
		p := project(t, "{ "+c.script+"; } >seen.tmp; ! grep -q LEFTOVER seen.tmp", c.rules+"\n*.tmp", c.key)
		p.Write("src/a.txt", name+"\n")
		p.Sh(c.old)
		p.Run("ci").Want(0).Lacks("both results")
		p.Sh("git rm -q src/app.py")
		p.Run("exec", "true").Want(0)
		p.Run("ci").Want(0).Lacks("Running again")
	}
}

func TestALogAmongThePersonsDataHidesOnlyItself(t *testing.T) {
	t.Parallel()
	p := project(t, "cat data/rows; test ! -s data/last.log; echo ran >data/last.log", "data/")
	p.Sh("mkdir data; echo rows >data/rows; : >data/last.log")
	p.Run("ci").Want(0)
	p.Write("data/last.log", "from a run in the shell\n")
	p.Run("ci").Want(0, "[tests] rows")
}

func TestAnUnconfinedVerifierNamesWhatItCouldSee(t *testing.T) {
	t.Parallel()
	p := project(t, "grep -q 20 .env; date +%N >run.log", ".env\n*.log\nlib/", "confine: false")
	p.Sh("echo 20 >.env; echo old >run.log")
	p.Run("exec", "sh", "-c", "mkdir lib; echo x >lib/a.py").Want(0)
	p.Run("ci").Want(0, "lib/a.py (an agent's)", ".env")
	p.Write(".env", "19\n")
	p.Run("advance").Want(2, ".env (changed)")
}

func TestTheLedgerHoldsNoPlainHashOfASecretFile(t *testing.T) {
	t.Parallel()
	sums := map[string]bool{}
	for range 2 {
		p := project(t, "cat .env >/dev/null", ".env")
		p.Write(".env", "PASSWORD=hunter2\n")
		var out struct {
			Ran []struct {
				Read string `json:"inputs_read_sha256"`
			}
		}
		p.Run("verify", "--json").Want(0).JSON(&out)
		sums[out.Ran[0].Read] = true
	}
	if len(sums) != 2 {
		t.Errorf("two homes give one file the same sum: %v", sums)
	}
}
