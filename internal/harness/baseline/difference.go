package baseline

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A Difference is all that sets the tree apart from the baseline. It is for one goroutine, and must be closed.
type Difference struct {
	Changes []Change // sorted by path

	root          string
	objects       *project.Objects
	before, after map[string]bool // folders that hold a file
	files         map[string]file
	now           map[string]string
	err           error
}

// A Change is one file that was added, edited or removed.
type Change struct {
	Path          string
	Before, After *Version // nil where there is no such file
}

// A Version is a file's content, which is read when it is first asked for.
type Version struct {
	Sum  string
	Mode uint32 // git's
	Read func() []byte
}

// Text is the content with plain line ends. It is empty for no file.
func (v *Version) Text() string {
	if v == nil {
		return ""
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(v.Read()), "\ufeff"), "\r\n", "\n")
}

// Compare takes the manifest of the whole tree.
func (b *Baseline) Compare(p *project.Project, l *ledger.Ledger, manifest []byte) (*Difference, error) {
	files, err := readFiles(l, b.Files)
	if err != nil {
		return nil, err
	}
	return compare(p, files, manifest), nil
}

func compare(p *project.Project, before map[string]file, manifest []byte) *Difference {
	d := &Difference{root: p.Root, files: before, objects: p.Repo.Objects(), before: map[string]bool{}, after: map[string]bool{}, now: map[string]string{}}
	var submodules []string
	for name, f := range before {
		if noteFolders(d.before, name); !f.IsBlob() {
			submodules = append(submodules, name)
		}
	}
	for f := range tree.Entries(manifest) {
		if strings.HasPrefix(f.Path, "../") || f.IsSubmodule() || disk.Within(f.Path, submodules...) {
			continue
		}
		noteFolders(d.after, f.Path)
		d.now[f.Path] = f.Sum
		if was := before[f.Path]; was.sum != f.Sum && was.sum != "-" {
			d.add(Change{f.Path, d.committed(f.Path, was), d.Present(f.Path, f.Mode)})
		}
	}
	for name, was := range before {
		if _, present := d.now[name]; !present && was.sum != "-" && !tree.IsRecord(name) {
			d.add(Change{name, d.committed(name, was), nil})
		}
	}
	slices.SortFunc(d.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return d
}

func noteFolders(folders map[string]bool, name string) {
	for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
		folders[dir] = true
	}
}

// add leaves out what only a checkout changed: line ends, or a large file that was not fetched.
func (d *Difference) add(c Change) {
	if c.Before != nil && c.After != nil {
		before, after := c.Before.Read(), c.After.Read()
		if bytes.Equal(before, after) || bytes.Equal(before, bytes.ReplaceAll(after, []byte("\r\n"), []byte("\n"))) {
			return
		}
	}
	d.Changes = append(d.Changes, c)
}

func (d *Difference) committed(name string, f file) *Version {
	if f.ID == "" {
		return nil
	}
	return &Version{f.sum, f.Mode, sync.OnceValue(func() []byte {
		content, err := d.objects.Blob(f.ID, largestFile)
		if err != nil {
			d.err = cmp.Or(d.err, error(&Error{fmt.Errorf("%s: %w", name, err)}))
		}
		return content
	})}
}

// Present returns a file as it is in the project. If it is the tree's, it must still be as it was hashed.
func (d *Difference) Present(name string, mode uint32) *Version {
	return &Version{d.now[name], mode, sync.OnceValue(func() []byte {
		target, err := os.Readlink(path.Join(d.root, name))
		content := []byte(target)
		if err != nil {
			if f, _, err := disk.OpenRegular(path.Join(d.root, name)); err == nil {
				defer f.Close()
				content, _ = io.ReadAll(io.LimitReader(f, largestFile))
			}
		}
		if sum := d.now[name]; sum != "" && len(content) < largestFile && ledger.Sum(content).Hex() != sum {
			d.err = cmp.Or(d.err, error(&MovingError{name}))
		}
		return content
	})}
}

// A MovingError means that a file changed after it was hashed.
type MovingError struct{ Path string }

func (e *MovingError) Error() string { return e.Path + " changed while it was being read" }

// IsConfiguration reports whether a file is proctor's own, which is pinned and not compared.
func IsConfiguration(file string) bool { return disk.Within(file, project.NativeDir, project.PshDir) }

// Committed returns the content of the baseline's files in one folder.
func (d *Difference) Committed(dir string) (contents [][]byte) {
	for name, f := range d.files {
		if path.Dir(name) == dir && f.sum != "-" {
			contents = append(contents, d.committed(name, f).Read())
		}
	}
	return contents
}

// Files lists the tree's files.
func (d *Difference) Files() []string { return sortedKeys(d.now) }

// Lasts reports whether a folder holds files both in the baseline and now.
func (d *Difference) Lasts(dir string) bool { return d.before[dir] && d.after[dir] }

// Had reports whether a folder holds files in the baseline.
func (d *Difference) Had(dir string) bool { return d.before[dir] }

// Err is the first failure to read a version. After one, nothing that was read counts.
func (d *Difference) Err() error { return d.err }

// Close ends the git process.
func (d *Difference) Close() { d.objects.Close() }
