package hook

import (
	"cmp"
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
	refusal, err := p.judge(e, effects)
	if err != nil {
		return Reply{}, err
	}
	if refusal != "" {
		_ = p.seal(journal.TypeDenied, e, note{Text: refusal}) // it is denied either way
		advice := ". Don't look for another way to do it. If the work needs it, run `proctor blocked REASON`."
		if e.Tool.MayBePlan {
			advice += " If this is a plan, give its whole path in the plans folder."
		}
		return Reply{Refusal: "proctor: " + refusal + advice}, nil
	}
	if err := p.prepare(e, effects); err != nil {
		return Reply{}, err
	}
	if effects.Destructive != "" {
		if err := p.seal(journal.TypeAlert, e, note{Text: e.Tool.Command, Why: effects.Destructive}); err != nil {
			notice := "proctor could not record a destructive command: " + err.Error()
			return Reply{Notice: notice}, nil //nolint:nilerr // an alert is never a block
		}
	}
	return Reply{}, nil
}

// prepare notes how things stand in each checkout that the call may change.
func (p Policy) prepare(e Event, effects shell.Effects) error {
	if !e.Tool.mayChangeFiles() {
		return nil
	}
	r := p.reachOf(e, effects)
	defer r.noteActivity(effects.Writes, e.Tool.Command != "" || e.Tool.Unknown) // last, since what is there already may be a person's
	// A stop holds the session's lock while verifiers run, so take it only if there is something to note.
	if r.isKnownTo(readSession(sessionPath(p.Project, e))) {
		return nil
	}
	s, release, err := openSession(p.Project, e)
	if err != nil {
		return err
	}
	defer release()
	for _, at := range slices.Concat(r.worked, r.named) {
		c, err := p.in(at).arrive(s)
		if err != nil {
			return err
		}
		c.Touched = c.Touched || slices.Contains(r.worked, at)
		if !c.Touched {
			c.Seen = harness.TreeHash(p.in(at).Options)
		}
	}
	return nil
}

func (p Policy) judge(e Event, effects shell.Effects) (refusal string, err error) {
	if effects.Uninstalls {
		return "only a person may take the hooks out", nil
	}
	if len(effects.Named) > 0 && !p.Confined {
		home := disk.Resolve(p.Project.Home)
		if slices.ContainsFunc(effects.Named, func(path string) bool { return disk.Within(disk.Resolve(path), home) }) {
			return "proctor's home holds its key and its records, and is not for agents", nil
		}
	}
	writes := effects.Writes
	if e.Tool.Unknown {
		for _, path := range effects.Named {
			writes = append(writes, shell.Write{Path: path})
		}
	}
	if len(writes) == 0 {
		return "", nil
	}
	checkouts := p.checkouts()
	policies := map[*project.Project]*boundary.Policy{}
	for _, w := range writes {
		if clean := filepath.Clean(w.Path); disk.Within(clean, "/dev", "/proc") && !disk.Within(clean, "/dev/shm") {
			continue
		}
		path := target(w)
		at := cmp.Or(checkouts.Holding(filepath.Dir(path)), p.Project)
		if policies[at] == nil {
			if policies[at], err = p.in(at).boundary(); err != nil {
				return "", err
			}
		}
		rule := p.in(at).check(*policies[at], path, w.Kind)
		switch {
		case rule == "":
		case e.Tool.Unknown && (rule != boundary.DenyAlways || disk.Within(path, at.Root) && isFolder(path)):
			// It may only read, so it is kept from nothing but the files that are for people.
		case rule == boundary.NoMatch && p.isPlan(e, path):
		default:
			return fmt.Sprintf("%s may not be written (%s): %s", policies[at].Show(path), rule, explain(rule)), nil
		}
	}
	return "", nil
}

// isPlan reports whether a write that seems to make a file in the project will land in the client's plans folder.
func (p Policy) isPlan(e Event, path string) bool {
	return e.Tool.MayBePlan && !disk.Exists(path) && readSession(sessionPath(p.Project, e)).Planning
}

func isFolder(path string) bool {
	stamp, err := disk.StampOf(path)
	return err == nil && stamp.IsDir()
}

func (p Policy) boundary() (*boundary.Policy, error) {
	h, err := harness.LoadBoundary(p.Options)
	if err != nil {
		return nil, err
	}
	agent, err := h.ChooseAgent(p.Agent)
	return new(h.Policy(agent, "")), err
}

// target returns the path that a write changes, which for some kinds is a link itself.
func target(w shell.Write) string {
	dir, name := filepath.Split(strings.TrimRight(w.Path, "/"))
	if (w.Kind == shell.Entry || w.Kind == shell.Sweep) && name != "" && name != "." && name != ".." {
		return filepath.Join(disk.Resolve(dir), name)
	}
	return disk.Resolve(w.Path)
}

// check returns the name of the rule that forbids a write, or "".
func (p Policy) check(policy boundary.Policy, path string, kind shell.Kind) (forbidding string) {
	info, err := os.Lstat(path)
	rule := policy.CheckEntry(path)
	switch {
	case kind == shell.Sweep && (err != nil || disk.Within(policy.Root, path)), kind == shell.Folder && err == nil:
		return "" // there is nothing to change; or it is an alert
	case kind == shell.Folder, kind == shell.Sweep && info.IsDir() && rule.Name == boundary.NoMatch:
		rule = policy.CheckFolder(path)
	}
	switch {
	case rule.Allows():
	case p.Confined && (rule.Name == boundary.OutsideProject || disk.Within(path, workspace.Base(p.Project))):
		// Paths out there mean something else inside, and the kernel decides.
	case rule.Name != boundary.OutsideProject:
		if policy.IsViolation(path, rule) {
			return rule.Name
		}
	case isAnotherProjects(path):
		return boundary.DenyAlways
	case kind != shell.Sweep && !p.isTemporary(path):
		return rule.Name
	}
	return ""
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
