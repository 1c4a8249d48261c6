package agents

import (
	"strings"
	"testing"
)

var files = map[string]string{"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}

const everything = `find . -path ./.git/objects -prune -o -print | sort; cat .claude/* .codex/* .gemini/* .git/hooks/pre-commit 2>/dev/null || true`

func TestInstallingIsRepeatableAndUndoneExactly(t *testing.T) {
	p := project(t)
	for _, client := range []string{"claude-code", "codex", "gemini", "opencode", "git"} {
		before := p.Sh(everything)
		p.Run("adapter", client, "status").Want(1, "install")
		p.Run("adapter", client, "install", "--dry-run").Want(0, "adapter", "Nothing was written")
		equal(t, "the project after a dry run", p.Sh(everything), before)
		p.Run("adapter", client, "install").Want(0, "Changed")
		p.Run("adapter", client, "install").Want(0, "nothing to change")
		p.Run("adapter", client, "install", "--budget", "9").Want(0, "Changed")
		p.Run("adapter", client, "status", "--json").Want(map[string]int{"codex": 1, "gemini": 1}[client], `"installed": true`)
		p.With("CLAUDECODE=1").Run("adapter", client, "uninstall").Want(1, "only a person")
		p.Run("adapter", client, "uninstall").Want(0, "Changed")
		p.Run("adapter", client, "uninstall").Want(0, "nothing to change")
		equal(t, "the project", p.Sh(everything), before)
	}
}

func TestTheUsersSettingsStay(t *testing.T) {
	p := project(t)
	file := files["gemini"]
	const theirs = `{"type": "command", "command": "mine"}`
	for _, text := range []string{"", "{}", `{"hooks": {}}`, `{"hooks": null}`, `{"a":1e400,"hooks":{"BeforeTool":[]}}`,
		"\ufeff{\r\n\t// why\r\n\t\"a\": \"<é>\", /* more */\r\n\t\"hooks\": {\"BeforeTool\": [{\"hooks\": [" + theirs + "]}]},\r\n}"} {
		p.Write(file, text)
		p.Run("adapter", "gemini", "install").Want(0)
		holds(t, p.Read(file), `"timeout": 330000`)
		p.Run("adapter", "gemini", "uninstall").Want(0)
		equal(t, "the file", p.Read(file), text)
	}
	text := "{\n    \"a\": 1,\n    \"hooks\": {\n        \"BeforeTool\": [\n            {\"hooks\": [" + theirs + "]}\n        ]\n    }\n}\n"
	p.Write(file, text)
	p.Run("adapter", "gemini", "install").Want(0)
	p.Replace(file, `"a": 1`, `"a": 2`)
	p.Run("adapter", "gemini", "uninstall").Want(0)
	equal(t, "the file", p.Read(file), strings.Replace(text, "1", "2", 1))
	for _, text := range []string{"{", "[]", `{"hooks": []}`, `{"hooks": {"AfterAgent": 1}}`, "\xff\xfe{\x00}\x00"} {
		p.Write(file, text)
		p.Run("adapter", "gemini", "install").Want(1, "was left alone")
		equal(t, "the file", p.Read(file), text)
	}
}

func TestStatusSaysWhyHooksWouldNotRun(t *testing.T) {
	for _, c := range [][3]string{
		{"claude-code", `echo '{"disableAllHooks": true}' >.claude/settings.local.json`, "disableAllHooks in .claude/settings.local.json"},
		{"claude-code", `sed -i s/Stop/Other/ .claude/settings.json`, "lacks Stop"},
		{"claude-code", `sed -i 's|"/|"/gone/|' .claude/settings.json`, "is not there"},
		{"codex", "true", "unapproved"},
		{"codex", `printf '[features]\nhooks = false' >.codex/config.toml`, "features.hooks"},
		{"gemini", "true", "does not trust"},
		{"gemini", `mkdir ~/.gemini; echo '{"hooksConfig": {"enabled": false}}' >~/.gemini/settings.json`, "hooksConfig.enabled"},
		{"opencode", "echo throw >>.opencode/plugins/proctor.js", "was edited"},
		{"git", "chmod -x .git/hooks/pre-push", "not executable"},
		{"git", "git config --global core.hooksPath /elsewhere", "core.hooksPath"},
	} {
		t.Run(c[2], func(t *testing.T) {
			p := project(t)
			p.Run("adapter", c[0], "install").Want(0)
			p.Sh(c[1])
			p.Run("adapter", c[0], "status").Want(1, c[2])
		})
	}
}

func TestAnInstallThatCannotTakeEffectFails(t *testing.T) {
	const geminiOff = `echo '{"hooksConfig": {"enabled": false}}' >`
	for _, c := range [][3]string{
		{"git", "git config --global core.hooksPath ~/hooks", "core.hooksPath"},
		{"git", "git config core.hooksPath /dev/null", "core.hooksPath"},
		{"git", `git config -f ~/more core.hooksPath ~/hooks; git config --global include.path ~/more`, "core.hooksPath"},
		{"git", "git config core.hooksPath .husky/_", "run husky"},
		{"git", "echo true >.git/hooks/pre-commit", "not executable"},
		{"claude-code", `mkdir ~/.claude; echo '{"disableAllHooks": true}' >~/.claude/settings.json`, "disableAllHooks"},
		{"codex", `mkdir .codex; printf '[features]\nhooks = false' >.codex/config.toml`, "features.hooks"},
		{"gemini", geminiOff + "../system-defaults.json", "system-defaults.json"},
	} {
		t.Run(c[0]+" "+c[2], func(t *testing.T) {
			p := project(t)
			p = p.With("GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + p.Path("../settings.json"))
			p.Sh(c[1])
			p.Run("adapter", c[0], "install").Want(1, c[2])
			p.Sh("test ! -e ~/hooks")
		})
	}
}

func TestGitHooksGoWhereGitLooksInThisRepository(t *testing.T) {
	p := project(t)
	p.Sh("git config --global core.hooksPath .githooks")
	p.Run("adapter", "git", "install").Want(0, ".githooks/pre-commit")
	p.Write("src/results", red)
	holds(t, p.Sh("! git commit -qam red 2>&1"), "proctor blocked")
}

func TestStatusNamesSettingsThatAreTooLargeToRead(t *testing.T) {
	p := project(t)
	for _, c := range [][2]string{
		{"claude-code", ".claude/settings.local.json"}, {"claude-code", ".claude/settings.json"}, {"codex", ".codex/config.toml"},
		{"gemini", ".gemini/settings.json"}, {"opencode", ".opencode/plugins/proctor.js"},
	} {
		p.Run("adapter", c[0], "install").Want(0)
		p.Sh("truncate -s 17M " + c[1])
		p.Run("adapter", c[0], "status").Want(1, c[1]+" is over 16 MiB").Lacks("not installed")
		p.Sh("rm " + c[1])
	}
}

func TestAClientThatLacksWhatWeAssumeFailsTheContract(t *testing.T) {
	p := project(t).With("PATH=/usr/bin:/bin")
	p.Run("adapter", "git", "contract").Want(0)
	p.Write("../bin/claude", "#!/bin/sh\necho 9.0.0 # PreToolUse\n")
	p.With("PATH="+p.Path("../bin")).Run("adapter", "claude-code", "contract").Want(3, "9.0.0", "permissionDecisionReason").Lacks("PreToolUse")
	p.With("PATH="+p.Path("../bin")).Run("adapter", "codex", "contract").Want(3, "codex on PATH")
}

func TestGitHooksStopARedCommitAndPush(t *testing.T) {
	p := project(t)
	p.Write(".git/hooks/pre-push", "#!/bin/sh\ncat >../pushed\n")
	p.Run("adapter", "git", "install").Want(0)
	p.Write("src/results", red)
	holds(t, p.Sh("git init -q --bare ../origin; ! git commit -qam red 2>&1; git commit -qam red --no-verify"), "proctor blocked")
	holds(t, p.Sh("! git push -q ../origin main 2>&1"), "proctor blocked")
	p.Write("src/results", green)
	holds(t, p.Sh("git commit -q --allow-empty -m part"), "src/results differs")
	holds(t, p.Sh("git commit -qam green; git push -q ../origin main; cat ../pushed"), "refs/heads/main", "!differs")
	p.Write(".git/hooks/pre-commit", "#!/usr/bin/env python3\n")
	p.Run("adapter", "git", "install").Want(1, "not a shell script")
}
