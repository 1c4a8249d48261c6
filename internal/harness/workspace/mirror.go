package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/tree"
	"proctor/internal/project/disk"
)

// A Mirror is the verifiers' copy of the project: the tree, its Extras, and nothing that an earlier
// run left but dependencies. Files are compared with the project's by content, so nothing stored can
// make it differ from what was hashed. It must not be changed while anything runs in it.
type Mirror struct {
	Dir  string
	View string // the path at which verifiers see it
	// AgentsWork says that a confined agent wrote some of the tree, whose code must then leave nothing for later trees.
	AgentsWork bool

	space       *Workspace
	rules       Rules
	state       state
	listing     *tree.Listing
	secretSince int64
	began       time.Time
	copied      map[string]disk.Stamp // the copies of the tree's files
	sources     map[string]disk.Stamp // what those were copied from
	extras      map[string]disk.Stamp // the copies of other files
	inPlace     []string              // paths at which the project's own entry is seen
	folders     map[string]bool       // known to be real ones
	seesReads   bool                  // the file system notes when a file is read
}

// Rules say what a mirror holds besides the tree.
type Rules struct {
	Extras
	Setups     []string // the words of every setup in the contract
	AgentWrote func(at int64) bool
	Overlay    Overlay
}

// Mirror brings the copy up to date. If bound, verifiers see it at the project's own path.
func (w *Workspace) Mirror(listing *tree.Listing, bound bool, rules Rules) (*Mirror, error) {
	m := &Mirror{space: w, rules: rules, listing: listing, began: time.Now()}
	m.copied, m.sources, m.extras = map[string]disk.Stamp{}, map[string]disk.Stamp{}, map[string]disk.Stamp{}
	top, levels := filepath.Join(w.Dir, "mirror"), m.levels()
	m.Dir = filepath.Join(append([]string{top}, levels...)...)
	m.View = m.Dir
	if bound {
		m.View = w.project.Root
	}
	m.AgentsWork = len(m.agentsFiles()) > 0
	if err := m.makeFolders(top, levels, !bound); err != nil {
		return nil, w.failed(err)
	}
	m.loadState()
	for _, step := range []func() error{m.prune, m.adoptDependencies, m.copyTree, m.copyExtras, m.layOver} {
		if err := step(); err != nil {
			return nil, w.failed(err)
		}
	}
	m.saveState()
	return m, nil
}

func (m *Mirror) abs(rel string) string { return filepath.Join(m.Dir, rel) }

func (m *Mirror) agentsFiles() []string {
	return slices.DeleteFunc(m.listing.Files(""), func(rel string) bool { return !m.rules.AgentWrote(m.listing.Stamp(rel).Ctime) })
}

// levels are the last names of the root's path: enough to hold its repository's neighbours.
func (m *Mirror) levels() []string {
	p := m.space.project
	names, depth := strings.Split(p.Root[1:], "/"), 1
	if inRepo := p.InRepo(); inRepo != "." {
		depth += strings.Count(inRepo, "/") + 1
	}
	return names[max(0, len(names)-depth):]
}

// makeFolders can link to the root's neighbours, so that ../shared leads where it would.
func (m *Mirror) makeFolders(dir string, levels []string, link bool) error {
	const most = 500
	actual := strings.TrimSuffix(m.space.project.Root, "/"+strings.Join(levels, "/"))
	for _, name := range levels {
		if err := makeFolder(dir); err != nil {
			return err
		}
		if neighbours, _ := os.ReadDir(actual + "/"); link && len(neighbours) <= most {
			for _, n := range slices.DeleteFunc(neighbours, func(n fs.DirEntry) bool { return n.Name() == name }) {
				_ = os.Symlink(actual+"/"+n.Name(), filepath.Join(dir, n.Name())) // unless it is there
			}
		}
		dir, actual = filepath.Join(dir, name), actual+"/"+name
	}
	return makeFolder(dir)
}

// makeFolder leaves a real, writable folder at dir, whatever a verifier left there.
func makeFolder(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case err == nil && info.IsDir() && info.Mode()&0o700 == 0o700:
		return nil
	case err == nil && info.IsDir():
		return os.Chmod(dir, 0o755)
	}
	return errors.Join(disk.RemoveAll(dir), os.Mkdir(dir, 0o755))
}

// isInside reports whether the folders above an entry are real ones, and no link that a verifier left.
func (m *Mirror) isInside(rel string) bool {
	return disk.ResolveIn(m.Dir, path.Dir(rel)) == m.abs(path.Dir(rel))
}

// Place puts the mirror in a sandbox's spec.
func (m *Mirror) Place(s *sandbox.Spec) {
	if m.View == m.Dir {
		s.Read, s.Write = append(s.Read, filepath.Join(m.space.Dir, "mirror")), append(s.Write, m.Dir)
		return
	}
	s.Binds = append(s.Binds, sandbox.Bind{From: m.Dir, At: m.View, Writable: true})
	for _, rel := range m.inPlace {
		own := filepath.Join(m.View, rel)
		s.Layers = append(s.Layers, sandbox.Layer{At: own, Lower: []string{own}, Optional: true})
	}
}

// Refresh makes the tree's files match a later listing, after setups. It returns those that a setup had changed.
func (m *Mirror) Refresh(listing *tree.Listing) ([]tree.Change, error) {
	changed := m.Touched(func(string) bool { return true })
	var err error
	for rel := range m.copied {
		if !listing.Has(rel) && m.isInside(rel) {
			err = errors.Join(err, disk.RemoveAll(m.abs(rel)))
			delete(m.copied, rel)
		}
	}
	m.listing, m.began = listing, time.Now()
	if err = errors.Join(err, m.copyTree(), m.layOver()); err != nil {
		return nil, m.space.failed(err)
	}
	return changed, nil
}

// Settle waits until a write would show in a copy's ctime, since older kernels give all within one tick the same.
func (m *Mirror) Settle() {
	const tick = 20 * time.Millisecond
	m.state.RunsBegan, m.state.Tainted = time.Now().UnixNano(), m.AgentsWork
	m.saveState()
	time.Sleep(tick)
}

// Touched returns the watched files that were written or removed in the mirror.
func (m *Mirror) Touched(watched func(string) bool) (changes []tree.Change) {
	for _, rel := range slices.Sorted(maps.Keys(m.copied)) {
		if !watched(rel) {
			continue
		}
		switch now := ownStamp(m.abs(rel)); now {
		case m.copied[rel]:
		case disk.Stamp{}:
			changes = append(changes, tree.Change{Path: rel, How: "removed"})
		default:
			changes = append(changes, tree.Change{Path: rel, How: "changed"})
		}
	}
	return changes
}

// IsAltered reports whether a file that was written in the mirror now has other content than it was given.
func (m *Mirror) IsAltered(rel string) bool {
	if f := m.rules.Overlay[rel]; f != nil {
		return !disk.HasContent(m.abs(rel), bytes.NewReader(f.Content))
	}
	original, _, err := disk.OpenRegular(m.space.project.Abs(rel))
	if err != nil {
		return true
	}
	defer original.Close()
	return !disk.HasContent(m.abs(rel), original)
}
