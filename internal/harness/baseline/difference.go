package baseline

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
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

	*source
	before, after files
}

// A source is where versions are read from.
type source struct {
	root    string
	objects *project.Objects // nil outside git
	err     error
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

// Load reads the baseline's list of files, and returns what compares it with the manifest of the whole tree.
func (b *Baseline) Load(p *project.Project, l *ledger.Ledger) (func(manifest []byte) *Difference, error) {
	before, err := readFiles(l, b.Files)
	return func(manifest []byte) *Difference { return compare(p, before, manifest) }, err
}

func compare(p *project.Project, before files, manifest []byte) *Difference {
	d := &Difference{source: &source{root: p.Root}, before: before}
	d.after = make(files, 0, bytes.Count(manifest, []byte("\n")))
	if p.Repo != nil {
		d.objects = p.Repo.Objects()
	}
	var submodules []string
	for _, f := range before {
		if !f.IsBlob() {
			submodules = append(submodules, f.path)
		}
	}
	for f := range tree.Entries(manifest) {
		if !strings.HasPrefix(f.Path, "../") && !f.IsSubmodule() && !disk.Within(f.Path, submodules...) {
			d.after = append(d.after, file{TreeEntry: project.TreeEntry{Mode: f.Mode}, path: f.Path, sum: f.Sum})
		}
	}
	d.findChanges()
	return d
}

func (d *Difference) findChanges() {
	for before, after := d.before, d.after; len(before)+len(after) > 0; {
		var was, now file
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].path < after[0].path:
			was, before = before[0], before[1:]
		case len(before) == 0 || after[0].path < before[0].path:
			now, after = after[0], after[1:]
		default:
			was, now, before, after = before[0], after[0], before[1:], after[1:]
		}
		switch {
		case was.sum == now.sum || was.sum == unknown:
		case now.path != "":
			d.add(Change{now.path, d.earlier(was), d.Present(now.path, now.Mode)})
		case !tree.IsRecord(was.path):
			d.add(Change{was.path, d.earlier(was), nil})
		}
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

// earlier returns one of the files that the tree is compared with, or nil for the zero file.
func (d *Difference) earlier(f file) *Version {
	if f.copies != "" {
		return d.copied(f)
	}
	if f.ID == "" {
		return nil
	}
	return &Version{f.sum, f.Mode, sync.OnceValue(func() []byte {
		content, err := d.objects.Blob(f.ID, largestFile)
		if err != nil {
			d.err = cmp.Or(d.err, error(&Error{fmt.Errorf("%s: %w", f.path, err)}))
		}
		return content
	})}
}

// Present returns a file as it is in the project. If it is the tree's, it must still be as it was hashed.
func (d *Difference) Present(name string, mode uint32) *Version {
	sum := d.after.find(name).sum
	return &Version{sum, mode, sync.OnceValue(func() []byte {
		content := readPresent(path.Join(d.root, name))
		if sum != "" && len(content) < largestFile && ledger.Sum(content).Hex() != sum {
			d.err = cmp.Or(d.err, error(&MovingError{name}))
		}
		return content
	})}
}

// readPresent returns a file's content or a link's target. Its callers learn of a failure from the hash.
func readPresent(name string) []byte {
	if target, err := os.Readlink(name); err == nil {
		return []byte(target)
	}
	f, _, err := disk.OpenRegular(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	content, _ := io.ReadAll(io.LimitReader(f, largestFile))
	return content
}

// A MovingError means that a file changed after it was hashed.
type MovingError struct{ Path string }

func (e *MovingError) Error() string { return e.Path + " changed while it was being read" }

// IsConfiguration reports whether a file is proctor's own, which is pinned and not compared.
func IsConfiguration(file string) bool { return disk.Within(file, project.NativeDir, project.PshDir) }

// Committed returns the content of the baseline's files in one folder.
func (d *Difference) Committed(dir string) (contents [][]byte) {
	for _, f := range d.before.under(dir) {
		if path.Dir(f.path) == dir && f.sum != unknown {
			contents = append(contents, d.earlier(f).Read())
		}
	}
	return contents
}

// Files lists the tree's files.
func (d *Difference) Files() []string { return d.after.paths() }

// Lasts reports whether a folder holds files both in the baseline and now.
func (d *Difference) Lasts(dir string) bool { return d.Had(dir) && len(d.after.under(dir)) > 0 }

// Had reports whether a folder holds files in the baseline.
func (d *Difference) Had(dir string) bool { return len(d.before.under(dir)) > 0 }

// Err is the first failure to read a version. After one, nothing that was read counts.
func (d *Difference) Err() error { return d.err }

// Close ends the git process.
func (d *Difference) Close() {
	if d.objects != nil {
		d.objects.Close()
	}
}
