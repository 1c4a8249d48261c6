package verify

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/harness/boundary"
	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/workspace"
	"proctor/internal/project/disk"
	"proctor/internal/project/process"
)

// A Confinement is what the sandbox must know of the agents that work on the tree.
type Confinement struct {
	Distrusted []string // what they may write outside the project
	AgentWrote func(at int64) bool
}

// A step is one kind of command that a verifier starts.
type step int

const (
	setupStep step = iota
	runStep
	targetStep // an audit's program, of which several run at once
)

// openMirror must come before any confined command.
func (r *Runner) openMirror(listing *tree.Listing, jobs []*job) (err error) {
	rules := workspace.Rules{AgentWrote: r.Confinement.AgentWrote}
	// A trial always works in a mirror. With no sandbox, that can't take the project's path.
	apart := r.Trial != nil && slices.ContainsFunc(jobs, func(j *job) bool { return !j.verifier.Confined() })
	if apart {
		if r.space, err = r.space.Apart(); err != nil {
			return err
		}
		r.Ignored.Setups = r.Contract.AllSetups()
	}
	if err := r.lookAtIgnored(listing); err != nil {
		return err
	}
	rules.Setups, rules.Extras = r.Ignored.Setups, r.sight.Extras()
	rules.Overlay = maps.Clone(rules.Staged)
	if r.Trial != nil && !r.Trial.Secret {
		maps.Copy(rules.Overlay, r.Trial.Overlay)
	}
	r.mirror, err = r.space.Mirror(listing, sandbox.Probe().Mode == sandbox.Full && !apart, rules)
	return err
}

// inMirror reports whether the verifier's commands see the mirror in place of the project.
func (j *job) inMirror() bool {
	return j.mirror != nil && j.verifier.Review == nil && (j.verifier.Confined() || j.Trial != nil)
}

// onDisk returns where a confined command's path leads, as seen from outside.
func (j *job) onDisk(path string) string {
	if !j.inMirror() || disk.Within(path, j.space.Base) {
		return path
	}
	if rel, ok := disk.Below(j.Project.Root, path); ok {
		return filepath.Join(j.mirror.Dir, rel)
	}
	if rel, ok := disk.Below("/tmp", path); ok && j.mirror.View != j.mirror.Dir && !disk.Within(path, j.outside().Write...) {
		return filepath.Join(j.temp, "tmp", rel)
	}
	return path
}

// mayRead keeps a link from having proctor read what the command could not.
func (j *job) mayRead(path string) bool {
	path = disk.Resolve(path)
	return !j.inMirror() || disk.Within(path, j.mirror.Dir, j.scratch) || !disk.Within(path, j.hidden()...)
}

func (j *job) userHome() string {
	home, _ := j.lookupEnv("HOME")
	return home
}

func (j *job) outside() boundary.Outside { return j.verifier.Outside.Resolved(j.userHome()) }

func (j *job) hidden() []string {
	return append(j.outside().Hidden(j.userHome()), j.space.Private()...)
}

// launcher starts the verifier's commands of one kind.
func (j *job) launcher(kind step) process.Launcher {
	if !j.inMirror() || !j.verifier.Confined() {
		return nil
	}
	return func(c process.Command, stdin, stdout, stderr *os.File) (process.Running, error) {
		starter := sandbox.Ready(false, stdin, stdout, stderr)
		defer starter.Close()
		spec, err := j.spec(c, kind)
		if err != nil {
			return nil, err
		}
		caches := j.space.ForSetup(j.Confinement.Distrusted)
		if kind != setupStep {
			caches = j.space.ForVerifier(map[step]string{runStep: j.verifier.ID}[kind], kind == runStep && j.verifier.Network.Any(), j.Confinement.Distrusted)
		}
		if trusted := j.Trial != nil && j.Trial.Trusted; kind != setupStep && (j.isSecret() || j.mirror.AgentsWork && !trusted) {
			caches = caches.Frozen()
		}
		p, err := caches.Start(starter, spec)
		if err != nil {
			return nil, err
		}
		if len(spec.Hosts) > 0 {
			j.sandboxes.add(p)
		}
		return p, nil
	}
}

func (j *job) spec(c process.Command, kind step) (s sandbox.Spec, err error) {
	outside := j.outside()
	s = sandbox.Spec{Command: j.seenInMirror(c), Network: kind != runStep || j.verifier.Network.All, Root: j.Project.Root, HashProgram: kind == runStep,
		Hide: j.hidden(), Read: outside.Read, Write: append(outside.Write, j.outDir(j.verifier.ID))}
	if disk.Holds(j.Project.Root, outside.Write...) || disk.Within(j.Project.Root, outside.Write...) {
		return s, errors.New("outside.write overlaps the project, in which a verifier's writes never land; name a folder beside it, or use ${OUT}")
	}
	if disk.Within(j.Project.Root, outside.Hide...) {
		return s, errors.New("outside.hide holds the project; name the folders beside it")
	}
	j.limitNetwork(&s, kind)
	for _, need := range j.verifier.Needs {
		s.Read = append(s.Read, j.outDir(need))
	}
	if s.Temp, err = os.MkdirTemp(j.scratch, ""); kind == runStep {
		j.temp = s.Temp
	}
	// Tools write all over the user's home, and need not learn that it was for nothing.
	if home := disk.Resolve(j.userHome()); j.mirror.View != j.mirror.Dir && disk.Exists(home) && home != "/" && !disk.Within(home, append(s.Write, s.Root)...) {
		s.Layers = append(s.Layers, sandbox.Layer{At: home, Lower: []string{home}, Optional: true})
	}
	j.mirror.Place(&s)
	return s, err
}

// seenInMirror renames the project in a command, where the mirror can't take its path.
func (j *job) seenInMirror(c process.Command) process.Command {
	root, view := j.Project.Root, j.mirror.View
	rename := func(text string) string { return replacePath(text, root, view) }
	seen := process.Command{Dir: rename(c.Dir), Env: map[string]string{}}
	for _, word := range c.Argv {
		seen.Argv = append(seen.Argv, rename(word))
	}
	for name, value := range c.Env {
		seen.Env[name] = rename(value)
	}
	return seen
}

// replacePath replaces a folder's path wherever it is a whole path, or the start of one.
func replacePath(text, old, replacement string) string {
	inName := func(c byte) bool {
		return c >= 0x80 || c == '_' || c == '-' || c == '.' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, old)
		if out.WriteString(before); !found {
			return out.String()
		}
		if text = after; before != "" && inName(before[len(before)-1]) || after != "" && inName(after[0]) {
			out.WriteString(old)
		} else {
			out.WriteString(replacement)
		}
	}
}
