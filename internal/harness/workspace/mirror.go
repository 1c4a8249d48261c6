package workspace

import (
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

// An ignored file or folder beyond either bound is shown read-only, not copied.
const (
	mostIgnoredBytes = 256 << 20
	mostIgnoredFiles = 20_000
)

// buildFolders keep what verifiers built in them, if they are no part of the tree.
var buildFolders = strings.Fields("target build _build .build obj .gradle .next .turbo .stack-work dist-newstyle .zig-cache .mypy_cache .ruff_cache")

// A Mirror is the verifiers' copy of the project. Its tree files are compared
// with the project's by content, so nothing stored can make it differ from what
// was hashed. It must not be changed while anything runs in it.
type Mirror struct {
	Dir      string
	View     string // the path at which verifiers see it
	Warnings []string
	// AgentsWork says that a confined agent wrote some of the tree, whose code must then leave nothing for later trees.
	AgentsWork bool

	space       *Workspace
	rules       Rules
	state       state
	listing     *tree.Listing
	secretSince int64
	began       time.Time
	copied      map[string]copied // the tree's files
	shown       []string          // paths at which the project's own entry is seen
	outdated    []string          // dependency folders that were copied under another key
	treeFolders []string          // those that are named like buildFolders
	found       []string          // the project's dependency folders
}

type copied struct{ from, to disk.Stamp }

// Mirror brings the copy up to date. If bound, verifiers see it at the project's own path.
func (w *Workspace) Mirror(listing *tree.Listing, bound bool, rules Rules) (*Mirror, error) {
	m := &Mirror{space: w, rules: rules, listing: listing, began: time.Now(), copied: map[string]copied{}}
	top, levels := filepath.Join(w.Dir, "mirror"), m.levels()
	m.Dir = filepath.Join(append([]string{top}, levels...)...)
	if m.View = m.Dir; bound {
		m.View = w.project.Root
	}
	m.AgentsWork = len(m.agentsFiles()) > 0
	err := m.makeFolders(top, levels, !bound)
	if err == nil {
		m.loadState()
		err = m.sync()
	}
	if err == nil {
		err = m.adoptDependencies()
	}
	if err == nil {
		err = m.layOver()
	}
	if err != nil {
		return nil, w.failed(err)
	}
	m.state.Synced, m.state.TreeFolders = m.began.UnixNano(), m.treeFolders
	m.saveState()
	return m, nil
}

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

func (m *Mirror) sync() error {
	// An agent may be at work in the project, so no link is followed out of it.
	root, err := os.OpenRoot(m.space.project.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return m.syncFolder(root, "", false)
}

func readNames(dir *os.Root) []string {
	if dir == nil {
		return nil
	}
	f, err := dir.Open(".")
	if err != nil {
		return nil // the tree's hash reports it, if it is watched
	}
	defer f.Close()
	names, _ := f.Readdirnames(-1)
	slices.Sort(names)
	return names
}

// syncFolder makes one folder match. In a build folder it removes nothing.
func (m *Mirror) syncFolder(source *os.Root, dir string, built bool) error {
	names, wanted := readNames(source), map[string]bool{}
	for _, name := range names {
		var err error
		if wanted[name], err = m.syncEntry(source, path.Join(dir, name), names, built); err != nil {
			return err
		}
	}
	present, err := os.ReadDir(filepath.Join(m.Dir, dir))
	for _, entry := range present {
		rel := path.Join(dir, entry.Name())
		switch _, kept := m.state.Kept[rel]; {
		case wanted[entry.Name()] || kept || built || entry.IsDir() && slices.Contains(buildFolders, entry.Name()) && !slices.Contains(m.state.TreeFolders, rel):
		case entry.IsDir() && m.state.keepsBelow(rel):
			err = errors.Join(err, m.removeAround(rel))
		default:
			err = errors.Join(err, disk.RemoveAll(filepath.Join(m.Dir, rel)))
		}
	}
	return err
}

// removeAround empties a folder that the project lacks, but for what setups made in it.
func (m *Mirror) removeAround(dir string) error {
	return m.syncFolder(nil, dir, false)
}

// syncEntry reports whether the mirror should have an entry at rel.
func (m *Mirror) syncEntry(source *os.Root, rel string, siblings []string, built bool) (wanted bool, err error) {
	name := path.Base(rel)
	info, err := source.Lstat(name)
	if err != nil {
		return false, nil //nolint:nilerr // it has just gone
	}
	_, kept := m.state.Kept[rel]
	switch inTree := m.listing.Has(rel); {
	case disk.Within(filepath.Join(m.space.project.Root, rel), m.space.Base, disk.Resolve(m.space.project.Home)):
		return false, nil
	case inTree && !info.IsDir():
		delete(m.state.Kept, rel)
		return true, m.copyTreeFile(source, name, rel)
	case inTree:
		if isDependencies(source, name) && !m.listing.Walked(rel) {
			break // only its tracked files are the tree's
		}
		if slices.Contains(buildFolders, name) {
			m.treeFolders = append(m.treeFolders, rel)
		}
		return true, m.descend(source, rel, false)
	case kept && !isDependencies(source, name):
		return true, nil
	case isDependencies(source, name):
	case tree.IsToolOutput(name, siblings) || m.hidesCache(rel, info):
		return false, nil
	case name == ".git" && info.IsDir(), m.listing.Has(path.Dir(rel)) && isTooLarge(source, name):
		return m.show(rel, info)
	case info.IsDir():
		return true, m.descend(source, rel, built || slices.Contains(buildFolders, name))
	default:
		return true, m.copyIgnored(source, rel, info, built)
	}
	if isDependencies(source, name) {
		m.found = append(m.found, rel)
	}
	if !kept {
		err = disk.RemoveAll(filepath.Join(m.Dir, rel))
	}
	return true, errors.Join(err, m.copyTreeFiles(rel+"/"))
}

func (m *Mirror) descend(source *os.Root, rel string, built bool) error {
	if err := makeFolder(filepath.Join(m.Dir, rel)); err != nil {
		return err
	}
	folder, err := source.OpenRoot(path.Base(rel))
	if err != nil {
		return m.removeAround(rel) // the tree's hash reports it, if it is watched
	}
	defer folder.Close()
	return m.syncFolder(folder, rel, built)
}

func isTooLarge(source *os.Root, name string) bool {
	var size, count int64
	_ = fs.WalkDir(source.FS(), name, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		} else if info, err := entry.Info(); err == nil {
			size, count = size+info.Size(), count+1
		}
		if size > mostIgnoredBytes || count > mostIgnoredFiles {
			return fs.SkipAll
		}
		return nil
	})
	return size > mostIgnoredBytes || count > mostIgnoredFiles
}

// show lets verifiers read the project's own entry. A build folder that large is built anew instead.
func (m *Mirror) show(rel string, info fs.FileInfo) (bool, error) {
	if slices.Contains(buildFolders, path.Base(rel)) || info.Mode()&fs.ModeSymlink != 0 {
		return false, nil
	}
	to := filepath.Join(m.Dir, rel)
	if err := disk.RemoveAll(to); err != nil {
		return false, err
	}
	if m.View == m.Dir {
		return true, os.Symlink(filepath.Join(m.space.project.Root, rel), to)
	}
	m.shown = append(m.shown, rel)
	return true, nil
}

// Place puts the mirror in a sandbox's spec.
func (m *Mirror) Place(s *sandbox.Spec) {
	if m.View == m.Dir {
		s.Read, s.Write = append(s.Read, filepath.Join(m.space.Dir, "mirror")), append(s.Write, m.Dir)
		return
	}
	s.Binds = append(s.Binds, sandbox.Bind{From: m.Dir, At: m.View, Writable: true})
	for _, rel := range m.shown {
		own := filepath.Join(m.View, rel)
		s.Layers = append(s.Layers, sandbox.Layer{At: own, Lower: []string{own}, Optional: true})
	}
}

// Refresh makes the tree's files match a later listing, after setups. It returns those that a setup had changed.
func (m *Mirror) Refresh(listing *tree.Listing) ([]tree.Change, error) {
	changed := m.Touched(func(string) bool { return true })
	var err error
	for rel := range m.copied {
		if !listing.Has(rel) && disk.ResolveIn(m.Dir, path.Dir(rel)) == filepath.Join(m.Dir, path.Dir(rel)) {
			err = errors.Join(err, disk.RemoveAll(filepath.Join(m.Dir, rel)))
			delete(m.copied, rel)
		}
	}
	m.listing, m.began = listing, time.Now()
	if err = errors.Join(err, m.copyTreeFiles(""), m.layOver()); err != nil {
		return nil, m.space.failed(err)
	}
	return changed, nil
}

// Settle waits until a write would show in a copy's ctime, since older kernels give all within one tick the same.
func (m *Mirror) Settle() {
	const tick = 20 * time.Millisecond
	var newest int64
	for _, c := range m.copied {
		newest = max(newest, c.to.Ctime)
	}
	if m.AgentsWork {
		m.state.Tainted, newest = time.Now().UnixNano(), time.Now().UnixNano()
		m.saveState()
	}
	time.Sleep(min(tick, tick-time.Since(time.Unix(0, newest))))
}

// Touched returns the watched files that were written or removed in the mirror.
func (m *Mirror) Touched(watched func(string) bool) (changes []tree.Change) {
	for _, rel := range slices.Sorted(maps.Keys(m.copied)) {
		if !watched(rel) {
			continue
		}
		if now := ownStamp(filepath.Join(m.Dir, rel)); now != m.copied[rel].to {
			how := "changed"
			if now == (disk.Stamp{}) {
				how = "removed"
			}
			changes = append(changes, tree.Change{Path: rel, How: how})
		}
	}
	return changes
}
