package workspace

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// state is what a mirror remembers. Losing it costs an install.
type state struct {
	Key         ledger.Hash       `json:"key"`
	Synced      int64             `json:"synced"`
	Kept        map[string]string `json:"kept"`    // what setups made or what was copied once, with its fingerprint
	Adopted     map[string]int64  `json:"adopted"` // when each was copied
	TreeFolders []string          `json:"tree_folders"`
	Tainted     int64             `json:"tainted"` // when an agent's code last began to run in it
	View        string            `json:"view"`
}

func (s *state) keepsBelow(dir string) bool {
	for rel := range s.Kept {
		if strings.HasPrefix(rel, dir+"/") {
			return true
		}
	}
	return false
}

var manifest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*[.-]lock(\.json|\.yaml|b)?|package\.json|npm-shrinkwrap\.json|\.npmrc|\.yarnrc.*|pnpm-workspace\.yaml|\.pnpmfile\.cjs|.*\.patch|` +
		`.*(requirements|constraints).*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|Gemfile|composer\.json|go\.(mod|sum)|mix\.exs)$`)
})

// key changes with all that decides what is installed.
func (m *Mirror) key() ledger.Hash {
	parts := append([]string{fmt.Sprint(m.rules.Approved)}, m.rules.Setups...)
	hooked := false
	for _, rel := range m.listing.Files("") {
		if manifest().MatchString(path.Base(rel)) || strings.HasPrefix(rel, "requirements/") {
			var text bytes.Buffer
			if laid, over := m.rules.Overlay[rel]; over && laid != nil {
				text.Write(laid.Content)
			} else if over {
				continue
			} else if f, _, err := disk.OpenRegular(filepath.Join(m.space.project.Root, rel)); err == nil {
				_, _ = text.ReadFrom(f)
				_ = f.Close()
			}
			parts = append(parts, rel, string(ledger.Sum(text.Bytes())))
			hooked = hooked || path.Base(rel) == "package.json" && installRunsOwnCode(text.Bytes())
		}
	}
	if hooked && len(m.rules.Setups) > 0 {
		for _, rel := range m.agentsFiles() {
			parts = append(parts, fmt.Sprint(rel, m.listing.Stamp(rel)))
		}
	}
	return ledger.SumJSON(parts)
}

// installRunsOwnCode reports whether installing a Node package may run files of the tree.
func installRunsOwnCode(manifest []byte) bool {
	var p struct{ Scripts map[string]string }
	_ = json.Unmarshal(bytes.TrimPrefix(manifest, []byte("\ufeff")), &p) // the installer reports a fault
	harmless := []string{"", "husky", "husky install", "patch-package", "simple-git-hooks", "lefthook install"}
	return slices.ContainsFunc(strings.Fields("preinstall install postinstall prepublish preprepare prepare postprepare dependencies"), func(hook string) bool {
		return !slices.Contains(harmless, p.Scripts[hook])
	})
}

func (m *Mirror) statePath() string { return filepath.Join(m.space.Dir, "mirror.json") }

// loadState forgets what is out of date, or what a verifier's run has changed.
func (m *Mirror) loadState() {
	var old state
	text, _ := os.ReadFile(m.statePath())
	if json.Unmarshal(text, &old) != nil || old.View != m.View {
		old = state{}
	}
	m.state = state{Key: m.key(), Synced: old.Synced, Kept: map[string]string{}, Adopted: map[string]int64{}, TreeFolders: old.TreeFolders, View: m.View}
	for rel := range old.Kept {
		if old.Tainted > 0 {
			m.dropCaches(rel, old.Tainted)
		}
	}
	intact := true
	for rel, was := range old.Kept {
		intact = intact && m.fingerprint(rel) == was
	}
	for rel, fingerprint := range old.Kept {
		if at, adopted := old.Adopted[rel]; intact && adopted && !m.rules.installs(path.Base(rel)) && disk.Exists(filepath.Join(m.space.project.Root, rel)) {
			m.state.Kept[rel], m.state.Adopted[rel] = fingerprint, at
			if old.Key != m.state.Key {
				m.outdated = append(m.outdated, rel)
			}
		} else if intact && !adopted && old.Key == m.state.Key {
			m.state.Kept[rel] = fingerprint
		}
	}
}

func (m *Mirror) saveState() {
	text, _ := json.Marshal(m.state)
	_ = disk.WriteCache(m.statePath(), text) // only time is lost without it
}

// isCache names what tools write among their dependencies as they run.
func isCache(name string) bool {
	return name == "__pycache__" || name == ".cache" || name == ".tmp" || strings.HasPrefix(name, ".vite") || name == "install-state.gz"
}

// dropCaches removes what was written since a time in the caches among dependencies, which no fingerprint covers.
func (m *Mirror) dropCaches(rel string, since int64) {
	if disk.ResolveIn(m.Dir, rel) != filepath.Join(m.Dir, rel) {
		return
	}
	_ = filepath.WalkDir(filepath.Join(m.Dir, rel), func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || !isCache(entry.Name()) {
			return nil
		}
		written := false
		visit(name, func(_ string, stamp disk.Stamp) { written = written || stamp.Ctime >= since })
		if written {
			_ = disk.RemoveAll(name)
		}
		return skipBelow(entry)
	})
}

// skipBelow keeps a walk out of an entry. For a file, fs.SkipDir would skip its siblings.
func skipBelow(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// visit calls see for each entry at or under dir, caches aside, with its path from dir.
func visit(dir string, see func(rel string, stamp disk.Stamp)) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
		stamp := ownStamp(name)
		if entry != nil && name != dir && isCache(entry.Name()) {
			return skipBelow(entry)
		}
		see(name[len(dir):], stamp)
		return nil
	})
}

func (m *Mirror) fingerprint(rel string) string {
	dir := filepath.Join(m.Dir, rel)
	if disk.ResolveIn(m.Dir, path.Dir(rel)) != filepath.Dir(dir) {
		return "beyond a link"
	}
	sum := sha256.New()
	visit(dir, func(name string, stamp disk.Stamp) {
		if stamp.IsDir() || m.listing.Has(rel+name) {
			stamp = disk.Stamp{}
		}
		fmt.Fprintln(sum, name, stamp)
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// KeepSetups runs setups, and keeps what they made outside the tree until the key changes.
func (m *Mirror) KeepSetups(run func() error) error {
	before := m.extras()
	if err := run(); err != nil {
		return err
	}
	for rel, stamp := range m.extras() {
		if was, existed := before[rel]; !m.state.keeps(rel) && (!existed || was != stamp && (!stamp.IsDir() || slices.Contains(m.found, rel))) && m.holdsNoNewParent(rel, before) {
			m.state.Kept[rel] = ""
		}
	}
	for rel := range m.state.Kept {
		m.state.Kept[rel] = m.fingerprint(rel)
	}
	m.saveState()
	return nil
}

func (s *state) keeps(rel string) bool {
	_, kept := s.Kept[rel]
	return kept
}

// holdsNoNewParent reports whether rel is the outermost of the new entries on its path.
func (m *Mirror) holdsNoNewParent(rel string, before map[string]disk.Stamp) bool {
	_, existed := before[path.Dir(rel)]
	return existed || m.listing.Has(path.Dir(rel))
}

// extras returns the mirror's entries that are no part of the tree, builds and caches aside.
func (m *Mirror) extras() map[string]disk.Stamp {
	found := map[string]disk.Stamp{}
	_ = filepath.WalkDir(m.Dir, func(name string, entry fs.DirEntry, _ error) error {
		rel, _ := disk.Below(m.Dir, name)
		if entry == nil || rel == "" {
			return nil
		}
		_, dependencies := dependencyFolders[entry.Name()]
		if m.listing.Has(rel) && !slices.Contains(m.found, rel) {
			return nil
		} else if !slices.Contains(buildFolders, entry.Name()) && !isCache(entry.Name()) && entry.Name() != ".git" && !slices.Contains(m.shown, rel) {
			found[rel] = ownStamp(name)
			if !dependencies && !m.state.keeps(rel) {
				return nil
			}
		}
		return skipBelow(entry)
	})
	return found
}
