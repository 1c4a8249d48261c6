package ignored

import (
	"os"
	"path/filepath"

	"proctor/internal/harness/workspace"
	"proctor/internal/project/disk"
)

// An agent may add a line to the person's .env. Hiding all of it would fail or skip the tests that need
// the rest, so verifiers then get the person's version. Only a few small files have one.
const (
	largestCopied = 256 << 10
	mostCopied    = 100 // in one entry
)

func (s *survey) copyOf(f file) string { return filepath.Join(s.Project.PersonsCopies(), f.path) }

// copyPersons keeps the person's version of a file. If it can't, an edited file is hidden.
func (s *survey) copyPersons(e *entry, f file) {
	if e.kind != omitted || !f.stamp.IsRegular() || f.stamp.Size > largestCopied || len(e.files) > mostCopied {
		return
	}
	if s.past.Files[f.path].Persons == f.sum && disk.Exists(s.copyOf(f)) {
		return
	}
	if content, err := disk.ReadUpTo(s.Project.Abs(f.path), 1); err == nil {
		_ = disk.WriteFile(s.copyOf(f), content, 0o600|os.FileMode(f.stamp.Mode)&0o100)
	}
}

// personsVersion returns nil unless there is a copy with that sum.
func (s *survey) personsVersion(f file, sum string) *workspace.File {
	stamp, err := disk.OwnStamp(s.copyOf(f))
	if sum == "" || err != nil || s.hasher.sum(s.copyOf(f), stamp) != sum {
		return nil
	}
	content, err := os.ReadFile(s.copyOf(f))
	if err != nil {
		return nil
	}
	return &workspace.File{Content: content, Mode: stamp.Mode}
}

// dropCopies removes those of files that have gone.
func (s *survey) dropCopies() {
	for path := range s.past.Files {
		if _, isKnown := s.next.Files[path]; !isKnown {
			_ = os.Remove(s.copyOf(file{path: path}))
		}
	}
}
