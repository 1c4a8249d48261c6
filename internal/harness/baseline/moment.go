package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"proctor/internal/project"
)

// A Moment is the tree at one time, as the files in which it differed from the baseline. It is sorted by path.
type Moment []Delta

// A Delta is one file of a moment. A hash is in hex, and is "" where there is no such file.
type Delta struct {
	Path string
	Sum  string
	Over string // the hash of the baseline's file at that time
	Mode uint32
	Kept bool // there is a copy of its content
}

const deltaLayout = "%q %q %q %o %t"

// MarshalText quotes the path, since JSON would alter a name that is not UTF-8.
func (d Delta) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, deltaLayout, d.Path, d.Sum, d.Over, d.Mode, d.Kept), nil
}

// UnmarshalText reads what MarshalText wrote.
func (d *Delta) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), deltaLayout, &d.Path, &d.Sum, &d.Over, &d.Mode, &d.Kept)
	return err
}

// Find returns a moment's delta for a path, if it has one.
func (m Moment) Find(path string) (Delta, bool) {
	i, found := slices.BinarySearchFunc(m, path, func(d Delta, path string) int {
		return strings.Compare(d.Path, path)
	})
	if !found {
		return Delta{}, false
	}
	return m[i], true
}

// Without returns a copy that lacks some files.
func (m Moment) Without(unwanted func(Delta) bool) Moment {
	return slices.DeleteFunc(slices.Clone(m), unwanted)
}

// With returns a copy with one more file, or with another version of one.
func (m Moment) With(d Delta) Moment {
	more := append(m.Without(func(old Delta) bool { return old.Path == d.Path }), d)
	slices.SortFunc(more, func(a, b Delta) int { return strings.Compare(a.Path, b.Path) })
	return more
}

// FromNothing compares the tree of a project that has no baseline with an empty one.
func FromNothing(p *project.Project, manifest []byte) *Difference { return compare(p, nil, manifest) }

// Now returns the tree as a moment, without proctor's own files. Nothing of it is kept yet.
func (d *Difference) Now() Moment {
	var now Moment
	for _, c := range d.Changes {
		if IsConfiguration(c.Path) {
			continue
		}
		delta := Delta{Path: c.Path, Over: d.SumBefore(c.Path)}
		if c.After != nil {
			delta.Sum, delta.Mode = c.After.Sum, c.After.Mode
		}
		now = append(now, delta)
	}
	return now
}

// SumBefore is the hash of the baseline's file, or "".
func (d *Difference) SumBefore(path string) string { return d.before.find(path).sum }

// Before returns the baseline's version of a file, or nil. It reads the tree's file where that is the same.
func (d *Difference) Before(path string) *Version {
	was := d.before.find(path)
	if was.sum != "" && was.sum == d.after.find(path).sum {
		return d.Present(path, was.Mode)
	}
	return d.earlier(was)
}

// FilesBefore lists the baseline's files.
func (d *Difference) FilesBefore() []string { return d.before.paths() }

// VersionOf returns the content that a delta stands for. It is nil for no file, and for one that was not kept.
func (d *Difference) VersionOf(delta Delta, copies Copies) *Version {
	switch {
	case delta.Sum == "":
		return nil
	case delta.Sum == d.after.find(delta.Path).sum:
		return d.Present(delta.Path, delta.Mode)
	case delta.Sum == d.SumBefore(delta.Path):
		return d.Before(delta.Path)
	case delta.Kept:
		return d.earlier(delta.file(copies))
	}
	return nil
}

func (d Delta) file(copies Copies) file {
	f := file{TreeEntry: project.TreeEntry{Mode: d.Mode}, path: d.Path, sum: d.Sum, copies: copies}
	if !d.Kept {
		f.sum = unknown
	}
	return f
}

// Since compares the tree with a moment. A file that was not kept is taken as unchanged.
// The result shares d's git process and its Err, and needs no Close.
func (d *Difference) Since(m Moment, copies Copies) *Difference {
	before := slices.DeleteFunc(slices.Clone(d.before), func(f file) bool {
		_, replaced := m.Find(f.path)
		return replaced
	})
	for _, delta := range m {
		if delta.Sum != "" {
			before = append(before, delta.file(copies))
		}
	}
	slices.SortFunc(before, byPath)
	since := &Difference{source: d.source, before: before, after: d.after}
	since.findChanges()
	return since
}

// ErrLostCopy means that a moment's file is missing from the copies, or was altered there.
var ErrLostCopy = errors.New("proctor's copy of an earlier version can't be read")

func (d *Difference) copied(f file) *Version {
	return &Version{f.sum, f.Mode, sync.OnceValue(func() []byte {
		content, err := f.copies.read(f.sum)
		if err != nil {
			d.err = cmp.Or(d.err, fmt.Errorf("%s: %w: %w", f.path, ErrLostCopy, err))
		}
		return content
	})}
}
