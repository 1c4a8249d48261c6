package agents

import (
	"testing"

	"proctor/e2e/rig"
)

func TestAnEditIsDeniedOrPassedOverInSilence(t *testing.T) {
	p := project(t)
	p.Sh("ln -s ../Makefile src/link; ln -s ../.proctor/new src/dangling; ln -s .. src/up")
	for file, rule := range map[string]string{
		"src/new/a.go": "", p.Path("README.md"): "", "/tmp/proctor-scratch": "", "~/notes/a": "", "~/.claude/plans/a.md": "",
		"Makefile": "no-match", "src/../Makefile": "no-match", "src/link": "no-match", "src/up/Makefile": "no-match", "src/b_test.go": "agent-deny",
		"src/dangling": "deny-always", contractFile: "deny-always", ".claude/settings.local.json": "deny-always", "~/.claude/settings.json": "deny-always",
		".git/hooks/pre-commit": "deny-always", p.Home + "/key": "deny-always", "../beside": "outside-project", "/tmp/other/.proctor/a": "deny-always",
	} {
		if a := claude(p, "PreToolUse", write(file)); rule == "" {
			equal(t, "the answer for "+file, a.stdout, "")
		} else {
			equal(t, "the decision on "+file, a.HookSpecificOutput.PermissionDecision, "deny")
			holds(t, a.HookSpecificOutput.PermissionDecisionReason, rule, "proctor blocked")
		}
	}
	holds(t, trail(p, "agent.denied"), "src/b_test.go", `"agent:claude-code"`)
	holds(t, claude(p, "PreToolUse", fields{"tool_name": "Read", "tool_input": fields{"file_path": p.Home + "/key"}}).stdout, "deny")
	equal(t, "the answer for a read", claude(p, "PreToolUse", fields{"tool_name": "Read", "tool_input": fields{"file_path": "Makefile"}}).stdout, "")
}

func TestPlainWritesInShellCommands(t *testing.T) {
	p := project(t)
	for _, command := range []string{
		"echo a >Makefile", "true && cat <<E >>Makefile\na\nE", "make 2>Makefile", "echo | tee -a src/a Makefile", `f=Makefile; : >"$f"`, "cd src && touch ../Makefile",
		"cp README.md Makefile", "cp src/a_test.go .", "mv Makefile src", "cp -t .proctor README.md", "ln -sf README.md Makefile", "rm src/*_test.go", "rm -rf .proctor",
		"sed -i s/a/b/ Makefile", "sed -E -i.bak -e s/a/b/ Makefile", "perl -pi -e s/a/b/ Makefile", "dd if=a of=Makefile", "truncate -s 0 Makefile", "chmod +x Makefile",
		"sudo env A=1 sh -c 'echo >Makefile'", "bash <<E\necho >Makefile\nE", "echo $(echo >Makefile)", "git rm Makefile", "git -C src mv a_test.go b", "mkdir lib",
		"echo >~/.claude/settings.json", `echo >"$HOME/.profile"`, "git config core.hooksPath /dev/null", "proctor adapter claude-code uninstall", "touch {src/a,Makefile}",
		"echo >Make\\file", "echo >Makefile\nif (", "apply_patch <<'E'\n*** Begin Patch\n*** Update File: Makefile\nE", "cat " + p.Home + "/key",
	} {
		if a := claude(p, "PreToolUse", bash(command)); a.HookSpecificOutput.PermissionDecision != "deny" {
			t.Errorf("%q was not denied: %s", command, a.stdout)
		}
	}
	for _, command := range []string{
		"go test ./... >/dev/null 2>&1", "echo 'a >Makefile'", "cat Makefile .proctor/workflow.yaml >src/copy", "cp Makefile src", "cp Makefile src/b", "sed s/a/b/ Makefile", "sed -n 1p Makefile",
		"sed -i s/Makefile/b/ src/results", "perl -Ilib a.pl Makefile", "(cd /; ls); touch src/a", "cd src; touch Makefile", "cd $WHERE; touch Makefile", "echo >$OUT", "mkdir -p src/a/b .git", "rm -f absent",
		"cat <<'E' >README.md\necho >Makefile\nE", "git commit -m 'rm Makefile'", "git config user.name a", "git config core.hooksPath", "make >/tmp/proctor-log", "command -v rm Makefile",
		"for f in src/a; do touch $f; done", "if (", "touch -r Makefile src/a", "rm -rf src/__pycache__ .pytest_cache", "echo >&2 a", "chmod 644 src/results",
		"cd ~/$(cat src/place) && touch a", "echo >~/${LOG:-a}",
	} {
		if a := claude(p, "PreToolUse", bash(command)); a.stdout != "" {
			t.Errorf("%q was answered: %s", command, a.stdout)
		}
	}
}

func TestADestructiveCommandIsAnAlertAndNothingElse(t *testing.T) {
	p := project(t).With("MY_TOKEN=swordfish-swordfish")
	for _, command := range []string{"rm -rf /", "rm -fr ~", "rm -r .", "git push --force origin main", "git reset --hard", "git clean -fdx", "git commit --no-verify", "dd if=a of=/dev/sda",
		"chmod -R 777 /usr", "psql -c 'DROP TABLE a'", "terraform destroy", "find . -delete"} {
		equal(t, "the answer to "+command, claude(p, "PreToolUse", bash(command+" # swordfish-swordfish")).stdout, "")
		holds(t, trail(p, "agent.alert"), command, "!swordfish")
	}
	claude(p, "PreToolUse", bash("echo rm -rf /; git push"))
	holds(t, trail(p, "agent.alert"), "!echo")
}

func TestEachClientIsDeniedInItsOwnForm(t *testing.T) {
	p := project(t)
	const nested = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"proctor: Makefile`
	for _, c := range []struct {
		client, event, tool string
		input               fields
		want                string
	}{
		{"claude-code", "PreToolUse", "NotebookEdit", fields{"notebook_path": "Makefile"}, nested},
		{"codex", "PreToolUse", "apply_patch", fields{"command": "*** Begin Patch\n*** Update File: src/a\n*** Move to: Makefile\n*** End Patch"}, nested},
		{"gemini", "BeforeTool", "replace", fields{"file_path": "Makefile"}, `{"decision":"deny","reason":"proctor: Makefile`},
		{"gemini", "BeforeTool", "run_shell_command", fields{"command": "touch ../Makefile", "dir_path": "src"}, `{"decision":"deny","reason":"proctor: Makefile`},
		{"opencode", "PreToolUse", "edit", fields{"filePath": "Makefile"}, nested},
	} {
		holds(t, send(p, payload(p, c.event, fields{"tool_name": c.tool, "tool_input": c.input}), "adapter", c.client, "hook").stdout, c.want)
	}
}

func TestWhatCannotBeDecidedIsDenied(t *testing.T) {
	p := project(t)
	denied := func(text, why string) {
		t.Helper()
		a := send(p, text, "adapter", "claude-code", "hook")
		equal(t, "the exit code for "+text, a.code, 2)
		holds(t, a.stderr, why)
	}
	for _, text := range []string{"", "{", "[]", "{}", payload(p, "PreToolUse", nil), payload(p, "PreToolUse", fields{"tool_name": "Write", "tool_input": fields{"file_path": 1}}), payload(p, "PreToolUse", bash(""))} {
		denied(text, "malformed")
	}
	equal(t, "the answer to an unknown event", claude(p, "Notification", nil).stdout, "")
	p.Run("verify").Want(0)
	p.Sh(`sed -i s/tests/tasts/ "$PROCTOR_HOME"/projects/*/ledger/trail.jsonl`)
	denied(payload(p, "PreToolUse", write("src/a")), "compromised")
	holds(t, claude(p, "Stop", nil).SystemMessage, "compromised")
}

func TestOutsideAProjectHooksAreSilent(t *testing.T) {
	p := project(t)
	outside := p.At("..")
	for _, text := range []string{"{", payload(outside, "SessionStart", nil), payload(outside, "PreToolUse", write("a")), payload(outside, "Stop", nil)} {
		a := send(outside, text, "adapter", "claude-code", "hook")
		equal(t, "the answer", [3]any{a.code, a.stdout, a.stderr}, [3]any{0, "", ""})
	}
	p.Sh(`test ! -e "$PROCTOR_HOME"`)
	holds(t, claude(outside, "PreToolUse", write(p.Path(".proctor/targets/a.yaml"))).stdout, "deny-always")
}

func TestHooksKeepToTheirRootAndTheApprovedBoundary(t *testing.T) {
	p := project(t)
	holds(t, claude(p, "SessionStart", nil).HookSpecificOutput.AdditionalContext, `You may write ["src/**"`)
	p.Write("src/.proctor/.keep", "")
	for _, change := range []string{"true", `echo 'agents: {dev: {write: ["**"]}}' >` + boundaryFile, "echo '[' >" + boundaryFile, "rm -r .proctor"} {
		p.Sh(change)
		holds(t, claude(p.At("src"), "PreToolUse", write("b_test.go")).stdout, "agent-deny")
		equal(t, "the answer", claude(p.At("src"), "PreToolUse", write("b.go")).stdout, "")
	}
	holds(t, claude(p, "Stop", nil).Reason, "there is no contract")
}

func TestHooksWorkThroughTheSocket(t *testing.T) {
	p := project(t)
	inside := func(event string, more fields) answer {
		return send(p, payload(p, event, more), "exec", rig.Binary(t), "adapter", "claude-code", "hook")
	}
	holds(t, inside("SessionStart", nil).stdout, "Handoff")
	holds(t, inside("PreToolUse", write("Makefile")).stdout, "no-match")
	p.Write("src/results", red)
	holds(t, inside("Stop", nil).Reason, "tests: ", "    b")
	holds(t, trail(p, "agent.denied"), `"agent:dev"`)
	a := send(p.With("PROCTOR_SOCKET=/nowhere"), payload(p, "PreToolUse", write("src/a")), "adapter", "claude-code", "hook")
	equal(t, "the exit code with no supervisor", a.code, 2)
}

func TestAnMCPToolIsHeldToTheBoundary(t *testing.T) {
	p := project(t)
	for _, c := range []struct {
		tool   string
		input  fields
		denied bool
	}{
		{"mcp__filesystem__write_file", fields{"path": p.Path(contractFile), "content": ""}, true},
		{"mcp__filesystem__write_file", fields{"path": "src/a", "content": ""}, false},
		{"mcp__filesystem__move_file", fields{"source": "./Makefile", "destination": "src/a"}, true},
		{"mcp__filesystem__copy_file", fields{"source": "./Makefile", "destination": "src/a"}, false},
		{"mcp_code_replaceSymbolBody", fields{"relative_path": "Makefile"}, true},
		{"mcp__code__apply", fields{"edits": []fields{{"uri": "file://" + p.Path("Makefile")}}}, true},
		{"mcp__desk__start_process", fields{"command": "echo >Makefile"}, true},
		{"mcp__code__tidy", fields{"paths": []string{contractFile}}, true},
		{"mcp__code__lint", fields{"paths": []string{"Makefile", "."}}, false},
		{"mcp__file-write__read_file", fields{"path": contractFile}, false},
		{"mcp__code__get_edit_history", fields{"path": "Makefile"}, false},
		{"mcp__filesystem__read_multiple_files", fields{"paths": []string{p.Home + "/key"}}, true},
		{"mcp__github__create_or_update_file", fields{"repo": "a", "path": "Makefile", "content": ""}, false},
		{"mcp__drive__create_file", fields{"path": "/Shared drives/a"}, false},
		{"mcp__tracker__create_issue", fields{"target": "backlog", "content": "a"}, false},
		{"TodoWrite", fields{"todos": []fields{{"content": "Makefile"}}}, false},
		{"Grep", fields{"path": ".proctor"}, false},
	} {
		a := claude(p, "PreToolUse", fields{"tool_name": c.tool, "tool_input": c.input})
		if (a.stdout != "") != c.denied {
			t.Errorf("%s %v: %q", c.tool, c.input, a.stdout)
		}
	}
}

func TestGeminiMayWriteItsPlan(t *testing.T) {
	p := project(t)
	call := func(event, tool, file string) string {
		more := fields{"tool_name": tool, "tool_input": fields{"file_path": file}}
		return send(p, payload(p, event, more), "adapter", "gemini", "hook").stdout
	}
	holds(t, call("BeforeTool", "write_file", "plans/a.md"), "no-match", "whole path in the plans folder")
	equal(t, "the answer for a whole path", call("BeforeTool", "write_file", "~/.gemini/tmp/a/plans/a.md"), "")
	call("AfterTool", "enter_plan_mode", "")
	equal(t, "the answer in plan mode", call("BeforeTool", "write_file", "plans/a.md"), "")
	holds(t, call("BeforeTool", "write_file", "lib/a.go"), "no-match")
	holds(t, call("BeforeTool", "write_file", ".proctor/a.md"), "deny-always")
	call("AfterTool", "exit_plan_mode", "")
	holds(t, call("BeforeTool", "write_file", "plans/a.md"), "no-match")
}

func TestClientsThatBorrowClaudeCodesSettingsAreAnswered(t *testing.T) {
	p := project(t)
	cursor := func(event string, more fields) string {
		more["conversation_id"], more["workspace_roots"], more["cwd"] = "c", []string{p.Dir}, ""
		return claude(p.At(".."), event, more).stdout
	}
	holds(t, cursor("sessionStart", fields{}), `"additional_context":"`)
	shell := fields{"tool_name": "Shell", "tool_input": fields{"command": "touch Makefile"}}
	holds(t, cursor("preToolUse", shell), `"permission":"deny"`)
	holds(t, cursor("preToolUse", fields{"tool_name": "Delete", "tool_input": fields{"path": contractFile}}), "deny-always")
	p.Write("src/results", red)
	holds(t, cursor("stop", fields{}), `"followup_message":"proctor: the gate is red`)

	patch := "*** Begin Patch\n*** Add File: .github/hooks/mine.json\n+{}\n*** End Patch"
	copilot := claude(p, "PreToolUse", fields{"timestamp": "2026-01-01T00:00:00Z", "tool_name": "Edit", "tool_input": patch})
	holds(t, copilot.stdout, `},"permissionDecision":"deny"`, "deny-always")
}
