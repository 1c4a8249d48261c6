package workspace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"proctor/internal/harness/sandbox"
	"proctor/internal/project/disk"
)

// Caches give one user of a workspace the tools' caches, warm where that can be,
// and never let it write the user's own.
//
// Where the sandbox can lay folders over each other, each cache stays at its path,
// with a private layer on top. Elsewhere the tool's variable names a private folder.
type Caches struct {
	shared     string // what setups fetched
	own        string // this user's layers
	lasting    bool   // whether its writes to package caches are kept
	frozen     bool   // nothing that it writes is kept
	distrusted []string
	verifier   bool
}

// ForAgent returns an agent's caches, and the function that frees them for its next run.
func (w *Workspace) ForAgent(id string) (Caches, func(), error) {
	for slot := range 1000 { // two mounts can't share a layer
		dir := filepath.Join(w.Dir, "agents", fmt.Sprint(id, ".", slot))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return Caches{}, nil, w.failed(err)
		} else if release := disk.Claim(dir); release != nil {
			return Caches{shared: dir, own: dir, lasting: true}, release, nil
		}
	}
	return Caches{}, nil, w.failed(errors.New("no folder can be locked"))
}

// ForSetup returns the caches that setups fill. Those of the user's that overlap distrusted are not read.
func (w *Workspace) ForSetup(distrusted []string) Caches {
	dir := filepath.Join(w.Dir, "setup")
	return Caches{shared: dir, own: dir, lasting: true, distrusted: distrusted, verifier: true}
}

// ForVerifier returns caches that show what setups fetched. With no id, as for
// commands that run side by side, nothing that it writes in a layer is kept.
func (w *Workspace) ForVerifier(id string, fetches bool, distrusted []string) Caches {
	c := w.ForSetup(distrusted)
	if c.own, c.lasting = "", fetches; id != "" {
		c.own = filepath.Join(w.Dir, "verifiers", id)
	}
	return c
}

// Frozen returns the caches as they are, and throws away what is written in a layer.
func (c Caches) Frozen() Caches {
	c.frozen, c.lasting = true, false
	return c
}

// Start runs the command with the caches.
func (c Caches) Start(starter *sandbox.Starter, s sandbox.Spec) (*sandbox.Process, error) {
	p, err := starter.Start(c.add(s, true))
	if errors.Is(err, sandbox.ErrNoLayers) {
		return starter.Start(c.add(s, false))
	}
	return p, err
}

func (c Caches) add(s sandbox.Spec, layered bool) sandbox.Spec {
	given := s.Env
	s.Env, s.Layers, s.Write = maps.Clone(given), slices.Clone(s.Layers), slices.Clone(s.Write)
	plain := filepath.Join(c.shared, "plain")
	_ = os.MkdirAll(plain, 0o700) // the tool reports a folder that is missing
	if layered && !c.lasting {
		s.Layers = append(s.Layers, sandbox.Layer{At: plain, Lower: []string{plain}})
	} else {
		s.Write = append(s.Write, plain)
	}
	for _, t := range tools {
		users := t.usersCache(given)
		if users != "" && (disk.Within(users, s.Root) || disk.Within(users, s.Write...) || s.Policy.Check(users).Allows()) {
			continue // it may write the real one
		}
		wanted := t.marker == "" || disk.Exists(filepath.Join(s.Root, t.marker)) || disk.Exists(filepath.Join(s.Dir, t.marker))
		trusted := users != "" && disk.Exists(users) && !disk.Within(users, c.distrusted...) && !disk.Holds(users, c.distrusted...) && !disk.Within(users, s.Hide...)
		switch {
		case layered && trusted && !disk.Holds(users, s.Root, c.shared) && (wanted || !c.verifier):
			s.Layers = append(s.Layers, c.layer(t, users))
			if t.mustBeNamed && wanted {
				s.Env[t.variable] = users
			}
		case wanted && (users != "" || t.path == "" && t.marker != ""):
			dir := filepath.Join(plain, t.name)
			if t.builds && layered && !c.lasting {
				dir = filepath.Join(c.shared, "builds", t.name)
				_ = os.MkdirAll(dir, 0o700)
				if c.frozen {
					s.Layers = append(s.Layers, sandbox.Layer{At: dir, Lower: []string{dir}})
				} else {
					s.Write = append(s.Write, dir)
				}
			}
			t.redirect(s.Env, dir)
			if c.expireTests(t, dir); trusted {
				t.warm(s.Env, users, plain)
			}
		}
	}
	if !layered {
		s.Layers = slices.DeleteFunc(s.Layers, func(l sandbox.Layer) bool { return !l.Optional })
	}
	return s
}

func (c Caches) layer(t tool, users string) sandbox.Layer {
	l := sandbox.Layer{At: users, Lower: []string{users}}
	if c.own != "" && (c.lasting || t.builds) {
		l.Upper = filepath.Join(c.own, "layers", t.name)
		c.expireTests(t, l.Upper)
	}
	if fetched := filepath.Join(c.shared, "layers", t.name); c.own != c.shared && disk.Exists(fetched) {
		l.Lower = []string{fetched, users}
	}
	if c.frozen && disk.Exists(l.Upper) {
		l.Lower = append([]string{l.Upper}, l.Lower...)
	}
	if c.frozen {
		l.Upper = ""
	}
	return l
}

// expireTests keeps Go from repeating a cached pass, as `go clean -testcache` would until now.
func (c Caches) expireTests(t tool, dir string) {
	if c.verifier && t.variable == "GOCACHE" {
		// A confined program writes here, so no link that it left may be followed out.
		_ = os.MkdirAll(filepath.Dir(dir), 0o700)
		if parent, err := os.OpenRoot(filepath.Dir(dir)); err == nil {
			defer parent.Close()
			never, name := fmt.Sprintln(time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano()), filepath.Join(t.name, "testexpire.txt")
			if text, _ := parent.ReadFile(name); string(text) != never {
				_, _, _ = parent.Mkdir(t.name, 0o755), parent.RemoveAll(name), parent.WriteFile(name, []byte(never), 0o644)
			}
		}
	}
}

// AgentBuilds is a folder for the build output that an agent's boundary has no place for.
func (w *Workspace) AgentBuilds(id string) string {
	dir := filepath.Join(w.Dir, "agents", id+".builds")
	_ = os.MkdirAll(dir, 0o700) // the tool reports a folder that is missing
	return dir
}
