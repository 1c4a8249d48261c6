package harness

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/session"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// Advice says what to do about the denials that a sandbox can't see, and that may have stood in a command's way.
func (h *Harness) Advice(r *session.Record) []string {
	if r.Sandbox == string(sandbox.Degraded) {
		return nil
	}
	home := h.Getenv("HOME")
	hidden := h.Boundary.Agents[r.Agent].Outside.Resolved(home).Hidden(home)
	hidden = slices.DeleteFunc(hidden, func(path string) bool { return !disk.Exists(path) })
	if line := h.signingAdvice(r, hidden); line != "" {
		return []string{line}
	}
	hasFailed := r.ChildExit != 0 && r.ChildExit != exitCantStart && r.Signal == ""
	if !hasFailed || len(r.Violations)+len(r.Refused) > 0 {
		return nil
	}
	var advice []string
	if len(hidden) > 0 {
		advice = append(advice, "the sandbox hides "+h.fromHome(hidden...)+
			"; if the command failed for want of one, name it under `outside.read` in the boundary")
	}
	if !(sandbox.Conditions{Mode: sandbox.Mode(r.Sandbox), Gaps: r.Gaps}).SeesWrites() {
		advice = append(advice, "this sandbox mode refuses writes without naming them; "+
			"if the command failed on one, see `write` and `outside.write` in the boundary")
	}
	return advice
}

func (h *Harness) fromHome(paths ...string) string {
	var names []string
	for _, path := range paths {
		if rel, inside := disk.Below(disk.Resolve(h.Getenv("HOME")), path); inside {
			path = "~/" + rel
		}
		names = append(names, path)
	}
	return strings.Join(names, ", ")
}

// signingAdvice is "" unless the agent began a commit, and git signs with a key that it can't reach.
func (h *Harness) signingAdvice(r *session.Record, hidden []string) string {
	if h.Project.Repo == nil {
		return ""
	}
	began, _ := time.Parse(ledger.TimeLayout, r.StartedAt) // the ledger wrote it
	message, _ := disk.StampOf(filepath.Join(h.Project.Repo.GitDir, "COMMIT_EDITMSG"))
	beganCommit := message.Mtime >= began.UnixNano()
	if !beganCommit && r.ChildExit == 0 || h.gitSetting("commit.gpgsign", "bool") != "true" {
		return ""
	}
	home := h.Getenv("HOME")
	key := cmp.Or(h.Getenv("GNUPGHOME"), filepath.Join(home, ".gnupg"))
	remedy := "outside.write"
	if h.gitSetting("gpg.format", "path") == "ssh" {
		remedy = "outside.read"
		key = strings.TrimSuffix(h.gitSetting("user.signingkey", "path"), ".pub")
		if !filepath.IsAbs(key) || !disk.Exists(key) {
			return "git signs commits here through the SSH agent, which the sandbox withholds; " + signAfterwards
		}
	}
	for _, place := range hidden {
		if disk.Within(disk.Resolve(key), place) {
			return "git signs commits here, and the signing key in " + h.fromHome(place) + " is hidden from the agent; " +
				signAfterwards + "; or name that folder under `" + remedy + "` in the boundary"
		}
	}
	return ""
}

const signAfterwards = "have the agent use `git commit --no-gpg-sign`, and sign outside with `git commit --amend -S`"

// gitSetting asks git with the person's own environment, since signing is mostly set for all repositories.
func (h *Harness) gitSetting(name, kind string) string {
	cmd := exec.Command("git", "-C", h.Project.Root, "config", "--type="+kind, "--get", name)
	cmd.Env = h.Environ
	out, _ := cmd.Output() // it fails if the setting is absent
	return strings.TrimSpace(string(out))
}
