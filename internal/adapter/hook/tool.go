package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/adapter/hook/shell"
	"proctor/internal/harness"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/journal"
	"proctor/internal/harness/workspace"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// Effects are what a tool's call plainly does, with absolute paths.
func (e Event) Effects(userHome string) shell.Effects {
	place := func(path string) string {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			return userHome + "/" + rest
		} else if filepath.IsAbs(path) {
			return path
		}
		return e.Dir + "/" + path
	}
	var effects shell.Effects
	if e.Tool.Command != "" {
		effects = shell.Read(e.Tool.Command, place(e.Tool.Dir), userHome)
	}
	for _, path := range e.Tool.Writes {
		effects.Writes = append(effects.Writes, shell.Write{Path: place(path)})
	}
	for _, path := range e.Tool.Reads {
		effects.Named = append(effects.Named, place(path))
	}
	return effects
}

// beforeTool never allows: it denies or says nothing, so the client's own questions are still asked.
func (p Policy) beforeTool(e Event) (Reply, error) {
	effects := e.Effects(p.Getenv("HOME"))
	refusal, err := p.judge(effects)
	switch {
	case err != nil:
		return Reply{}, err
	case refusal != "":
		_ = p.seal(journal.TypeDenied, e, refusal, "") // it is denied either way
		return Reply{Refusal: "proctor: " + refusal + ". Don't look for another way to do it. If the work needs it, run `proctor blocked REASON`."}, nil
	case effects.Destructive != "":
		if err := p.seal(journal.TypeAlert, e, e.Tool.Command, effects.Destructive); err != nil {
			return Reply{Notice: "proctor could not record a destructive command: " + err.Error()}, nil //nolint:nilerr // an alert is never a block
		}
	}
	return Reply{}, nil
}

func (p Policy) judge(effects shell.Effects) (refusal string, err error) {
	if effects.Uninstalls {
		return "only a person may take the hooks out", nil
	}
	if len(effects.Named) > 0 && !p.Confined {
		home := disk.Resolve(p.Project.Home)
		if slices.ContainsFunc(effects.Named, func(path string) bool { return disk.Within(disk.Resolve(path), home) }) {
			return "proctor's home holds its key and its records, and is not for agents", nil
		}
	}
	var policy *boundary.Policy
	for _, w := range effects.Writes {
		if clean := filepath.Clean(w.Path); disk.Within(clean, "/dev", "/proc") && !disk.Within(clean, "/dev/shm") {
			continue
		} else if policy == nil {
			if policy, err = p.boundary(); err != nil {
				return "", err
			}
		}
		if path, rule := p.check(*policy, w); rule != "" {
			return fmt.Sprintf("%s may not be written (%s): %s", policy.Show(path), rule, explain(rule)), nil
		}
	}
	return "", nil
}

func (p Policy) boundary() (*boundary.Policy, error) {
	h, err := harness.LoadBoundary(p.Options)
	if err != nil {
		return nil, err
	}
	agent, err := h.ChooseAgent(p.Agent)
	return new(h.Policy(agent, "")), err
}

// check returns the name of the rule that forbids a write, or "".
func (p Policy) check(policy boundary.Policy, w shell.Write) (path, forbidding string) {
	path = disk.Resolve(w.Path)
	if dir, name := filepath.Split(strings.TrimRight(w.Path, "/")); (w.Kind == shell.Entry || w.Kind == shell.Sweep) && name != "" && name != "." && name != ".." {
		path = filepath.Join(disk.Resolve(dir), name)
	}
	info, err := os.Lstat(path)
	rule := policy.CheckEntry(path)
	switch {
	case w.Kind == shell.Sweep && (err != nil || disk.Within(policy.Root, path)), w.Kind == shell.Folder && err == nil:
		return path, "" // there is nothing to change; or it is an alert
	case w.Kind == shell.Folder, w.Kind == shell.Sweep && info.IsDir() && rule.Name == boundary.NoMatch:
		rule = policy.CheckFolder(path)
	}
	switch {
	case rule.Allows():
	case p.Confined && (rule.Name == boundary.OutsideProject || disk.Within(path, workspace.Base(p.Project))):
		// Paths out there mean something else inside, and the kernel decides.
	case rule.Name != boundary.OutsideProject:
		if policy.IsViolation(path, rule) {
			return path, rule.Name
		}
	case isAnotherProjects(path):
		return path, boundary.DenyAlways
	case w.Kind != shell.Sweep && !p.isTemporary(path):
		return path, rule.Name
	}
	return path, ""
}

func isAnotherProjects(path string) bool {
	return strings.Contains(path+"/", "/"+project.NativeDir+"/")
}

// isTemporary leaves out a temporary folder that holds the project or the user's home.
func (p Policy) isTemporary(path string) bool {
	for _, dir := range []string{p.Getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"} {
		if rel, ok := disk.Below(disk.Resolve(dir), path); ok && filepath.IsAbs(dir) {
			first, _, _ := strings.Cut(rel, "/")
			return !disk.Holds(filepath.Join(disk.Resolve(dir), first), p.Project.Root, disk.Resolve(p.Getenv("HOME")))
		}
	}
	return false
}

func explain(rule string) string {
	return map[string]string{
		boundary.InstallDir:     "it is proctor itself",
		boundary.DenyAlways:     "proctor's files, hook settings and git's configuration are for people",
		boundary.UnknownAgent:   "the boundary has no such agent",
		boundary.AgentDeny:      "the boundary denies it",
		boundary.NoMatch:        "it is outside the boundary",
		boundary.OutsideProject: "it is outside the project",
	}[rule]
}
