package ignored

import (
	"bytes"
	"strconv"
	"strings"

	"proctor/internal/harness/tree"
	"proctor/internal/harness/workspace"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

const (
	overlookedRule = "git's skip-worktree or assume-unchanged flag"
	// overlookedReason is completed by who made the edit.
	overlookedReason = "verifiers get git's version, until `git update-index` has " +
		"--no-skip-worktree or --no-assume-unchanged for it; "
)

// overlookedEdits finds the tracked files that differ from what git would ship, since it was told to pass over them.
func (s *survey) overlookedEdits() (edits []*entry) {
	const largest = 64 << 20
	paths := s.listing.Overlooked()
	if len(paths) == 0 {
		return nil
	}
	isOverlooked := map[string]bool{}
	for _, path := range paths {
		isOverlooked[path] = true
	}
	staged, _ := s.Project.Repo.Git(s.Project.Root, "ls-files", "-z", "--stage") // the listing reports a fault
	objects := s.Project.Repo.Objects()
	defer objects.Close()
	for record := range strings.SplitSeq(string(staged), "\x00") {
		about, path, _ := strings.Cut(record, "\t")
		if !isOverlooked[path] || !s.listing.Stamp(path).IsRegular() {
			continue
		}
		fields := strings.Fields(about)
		mode, _ := strconv.ParseUint(fields[0], 8, 32)
		content, err := objects.Blob(project.ObjectID(fields[1]), largest)
		if err != nil || disk.HasContent(s.Project.Abs(path), bytes.NewReader(content)) {
			continue
		}
		edits = append(edits, &entry{
			Omission: tree.Omission{Path: path, Rule: overlookedRule},
			kind:     overlooked,
			staged:   &workspace.File{Content: content, Mode: uint32(mode)},
		})
	}
	return edits
}
