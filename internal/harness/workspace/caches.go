package workspace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/harness/sandbox"
	"proctor/internal/lang"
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
	for i := range lang.Tools().Caches {
		t := tool{&lang.Tools().Caches[i]}
		users := t.usersCache(given)
		if users != "" && (disk.Within(users, s.Root) || disk.Within(users, s.Write...) || s.Policy.Check(users).Allows()) {
			continue // it may write the real one
		}
		wanted := t.isWanted(s.Root, s.Dir)
		trusted := users != "" && disk.Exists(users) && !disk.Within(users, c.distrusted...) && !disk.Holds(users, c.distrusted...) && !disk.Within(users, s.Hide...)
		trusted = trusted && !t.HoldsPaths
		switch {
		case layered && trusted && !disk.Holds(users, s.Root, c.shared) && (wanted || !c.verifier):
			s.Layers = append(s.Layers, c.layer(t, users))
			if t.MustBeNamed && wanted {
				t.redirect(s.Env, users)
			}
		case wanted && (users != "" || t.Path == "" && len(t.Markers) > 0):
			dir := filepath.Join(plain, t.Name)
			if t.Builds && layered && !c.lasting {
				dir = filepath.Join(c.shared, "builds", t.Name)
				_ = os.MkdirAll(dir, 0o700)
				if c.frozen {
					s.Layers = append(s.Layers, sandbox.Layer{At: dir, Lower: []string{dir}})
				} else {
					s.Write = append(s.Write, dir)
				}
			}
			t.redirect(s.Env, dir)
			c.expireTests(t, dir)
			if trusted {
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
	if c.own != "" && (c.lasting || t.Builds) {
		l.Upper = filepath.Join(c.own, "layers", t.Name)
		c.expireTests(t, l.Upper)
	}
	if fetched := filepath.Join(c.shared, "layers", t.Name); c.own != c.shared && disk.Exists(fetched) {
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

// expireTests keeps a tool from repeating a verifier's cached pass.
func (c Caches) expireTests(t tool, dir string) {
	if !c.verifier || len(t.Voiding) == 0 {
		return
	}
	// A confined program writes here, so no link that it left may be followed out.
	_ = os.MkdirAll(filepath.Dir(dir), 0o700)
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return
	}
	defer parent.Close()
	for name, content := range t.Voiding {
		file := filepath.Join(t.Name, name)
		if present, _ := parent.ReadFile(file); string(present) != content {
			_ = parent.Mkdir(t.Name, 0o755)
			_ = parent.RemoveAll(file)
			_ = parent.WriteFile(file, []byte(content), 0o644)
		}
	}
}

// AgentBuilds is a folder for the build output that an agent's boundary has no place for.
func (w *Workspace) AgentBuilds(id string) string {
	dir := filepath.Join(w.Dir, "agents", id+".builds")
	_ = os.MkdirAll(dir, 0o700) // the tool reports a folder that is missing
	return dir
}
