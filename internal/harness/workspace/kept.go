package workspace

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// state is what a mirror remembers of its dependencies. Losing it costs an install.
type state struct {
	Key       ledger.Hash            `json:"key"`
	View      string                 `json:"view"`
	Kept      map[string]string      `json:"dependencies"` // each folder's fingerprint
	Adopted   map[string]string      `json:"copied"`       // the digest of each that came from the project
	Sources   map[string]ledger.Hash `json:"installed_from"`
	RunsBegan int64                  `json:"runs_began"` // after the setups
	Tainted   bool                   `json:"ran_agents_code"`

	sameKey bool // as at the last use
}

func (s *state) keeps(rel string) bool {
	_, kept := s.Kept[rel]
	return kept
}

// key changes with all that decides what is installed.
func (m *Mirror) key() ledger.Hash {
	parts := slices.Clone(m.rules.Setups)
	files := m.listing.Files("")
	for rel := range m.rules.Overlay {
		files = append(files, rel)
	}
	files = slices.DeleteFunc(files, func(rel string) bool { return !lang.DecidesInstall(rel) })
	slices.Sort(files)
	runsOwnCode := false
	for _, rel := range slices.Compact(files) {
		content, exists := m.contentAsLaid(rel)
		if !exists {
			continue
		}
		parts = append(parts, rel, string(ledger.Sum(content)))
		runsOwnCode = runsOwnCode || lang.InstallRunsOwnCode(rel, content)
	}
	if runsOwnCode && len(m.rules.Setups) > 0 {
		for _, rel := range m.agentsFiles() {
			parts = append(parts, fmt.Sprint(rel, m.listing.Stamp(rel)))
		}
	}
	return ledger.SumJSON(parts)
}

func (m *Mirror) statePath() string { return filepath.Join(m.space.Dir, "mirror.json") }

// loadState forgets the dependencies that are out of date, or that a verifier's run has changed.
func (m *Mirror) loadState() {
	var old state
	text, _ := os.ReadFile(m.statePath())
	if json.Unmarshal(text, &old) != nil || old.View != m.View {
		old = state{}
	}
	m.state = state{Key: m.key(), View: m.View, Kept: map[string]string{}, Adopted: map[string]string{}}
	m.state.sameKey = old.Key == m.state.Key
	if (m.state.sameKey || len(m.rules.Setups) == 0) && m.areIntact(old) {
		m.state.Kept, m.state.Adopted, m.state.Sources = old.Kept, old.Adopted, old.Sources
	} else {
		_ = disk.RemoveAll(m.byProductsDir()) // they go with the dependencies
	}
}

// areIntact reports whether the dependencies are still as they were installed or copied, and are those that are wanted.
func (m *Mirror) areIntact(old state) bool {
	if old.Kept == nil || old.Adopted == nil || len(old.Adopted) != len(m.rules.Dependencies) {
		return false
	}
	for _, d := range m.rules.Dependencies {
		if old.Adopted[d.Path] != d.Digest {
			return false
		}
	}
	for rel, was := range old.Sources {
		if m.sumAsLaid(rel) != was {
			return false
		}
	}
	for rel, was := range old.Kept {
		_, adopted := old.Adopted[rel]
		if !m.isInside(rel) || !adopted && len(m.rules.Setups) == 0 {
			return false
		}
		m.dropScratch(rel, old)
		if m.fingerprint(rel) != was {
			return false
		}
	}
	return true
}

func (m *Mirror) saveState() {
	text, _ := json.Marshal(m.state)
	_ = disk.WriteCache(m.statePath(), text) // only time is lost without it
}

// dropScratch removes what runs wrote in the caches among dependencies, which no fingerprint covers.
func (m *Mirror) dropScratch(rel string, old state) {
	_ = filepath.WalkDir(m.abs(rel), func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || name == m.abs(rel) || !lang.IsScratchInDependencies(entry.Name()) {
			return nil
		}
		if scratch := lang.ScratchNamed(entry.Name()); scratch != nil && scratch.Checked && !old.Tainted {
			return skipBelow(entry)
		}
		_ = filepath.WalkDir(name, func(inner string, entry fs.DirEntry, _ error) error {
			if entry != nil && !entry.IsDir() && ownStamp(inner).Ctime >= old.RunsBegan {
				_ = os.Remove(inner)
			}
			return nil
		})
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

// fingerprint covers all in a folder of dependencies but scratch and the tree's own files.
func (m *Mirror) fingerprint(rel string) string {
	if !m.isInside(rel) {
		return "beyond a link"
	}
	sum := sha256.New()
	_ = filepath.WalkDir(m.abs(rel), func(name string, entry fs.DirEntry, _ error) error {
		inner, _ := disk.Below(m.Dir, name)
		switch {
		case entry == nil || m.listing.HasFile(inner):
		case inner != rel && lang.IsScratchInDependencies(entry.Name()):
			return skipBelow(entry)
		case !entry.IsDir():
			fmt.Fprintln(sum, inner, ownStamp(name))
		case !m.listing.HasFilesIn(inner):
			fmt.Fprintln(sum, inner)
		}
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}
