package drive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"proctor/internal/harness"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/versions"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
	"proctor/internal/text/redact"
)

// keepTree stores the tree's manifest, and copies the files that the commit lacks.
func keepTree(h *harness.Harness, commit project.ObjectID) (ledger.Hash, error) {
	now, err := h.Snapshot()
	if err != nil {
		return "", err
	}
	store, err := versions.Open(h.Project, h.Ledger, commit)
	if err != nil {
		return "", err
	}
	defer store.Close()
	if err := store.Keep(now.Manifest); err != nil {
		return "", err
	}
	return h.Ledger.Put(redact.Exempt(now.Manifest))
}

func (d *driver) patch(from *Attempt, to ledger.Hash) ([]byte, []versions.Change, error) {
	before, err := d.Ledger.Blob(from.Before)
	after, otherErr := d.Ledger.Blob(to)
	if err = cmp.Or(err, otherErr); err != nil {
		return nil, nil, err
	}
	store, err := versions.Open(d.Project, d.Ledger, from.Commit)
	if err != nil {
		return nil, nil, err
	}
	defer store.Close()
	private, err := d.private(versions.Paths(before, after))
	if err != nil {
		return nil, nil, err
	}
	return store.Patch(before, after, func(file string) bool { return private[file] != 0 })
}

func (d *driver) sealPatch(a *Attempt, r *Result) (err error) {
	if r.After, err = keepTree(d.h, a.Commit); err != nil || r.After == a.Before {
		return err
	}
	patch, changes, err := d.patch(a, r.After)
	if r.Files = len(changes); err == nil {
		r.Patch, err = d.h.Ledger.PutLog(bytes.NewReader(patch))
	}
	return err
}

// summarize lists how the tree now differs from the run's start.
func (d *driver) summarize(end *End) (err error) {
	const most = 100
	if end.Changes = []versions.Change{}; len(d.Attempts) == 0 {
		return nil
	} else if end.Tree, err = keepTree(d.h, d.Attempts[0].Commit); err != nil {
		return err
	}
	_, changes, err := d.patch(d.Attempts[0], end.Tree)
	end.Changes, end.Files = append(end.Changes, changes[:min(len(changes), most)]...), len(changes)
	return err
}

// trees returns the manifests around the attempts, which must all be sealed, and the paths that any of them changed.
func (r *Run) trees(l *ledger.Ledger) (manifests map[ledger.Hash][]byte, touched map[string]bool, err error) {
	manifests, touched = map[ledger.Hash][]byte{}, map[string]bool{}
	for _, a := range r.Attempts {
		for _, hash := range []ledger.Hash{a.Before, a.After} {
			if manifests[hash], err = l.Blob(hash); err != nil {
				return nil, nil, err
			}
		}
		for _, path := range versions.Paths(manifests[a.Before], manifests[a.After]) {
			touched[path] = true
		}
	}
	return manifests, touched, nil
}

// replacedPrefix starts the name of a folder that has what a restore replaced.
const replacedPrefix = "replaced-"

// CopyFolders returns those of all runs.
func CopyFolders(p *project.Project) (dirs []string) {
	names, _ := fs.Glob(os.DirFS(p.State("runs")), "*/"+replacedPrefix+"*") // the pattern is sound
	for _, name := range names {
		dirs = append(dirs, p.State("runs", name))
	}
	return dirs
}

// A Restoration is what Restore did.
type Restoration struct {
	Attempt int      `json:"attempt"`
	Files   []string `json:"files"`
	Kept    string   `json:"kept,omitempty"`    // a folder with what they held before
	Spared  []string `json:"spared,omitempty"`  // ignored files that an attempt made git track
	Lacking []string `json:"lacking,omitempty"` // files of which there is no copy
}

// Restore puts the files that the run's attempts changed as they were after one of them; 0 is the run's start.
func Restore(o Options, r *Run, n int) (*Restoration, error) {
	if n < 0 || n > len(r.Attempts) || r.last() == nil {
		return nil, fmt.Errorf("run %s has %d attempts; give one's number, or 0 for its start", r.ID, len(r.Attempts))
	}
	release, err := claim(o.Options)
	if err != nil {
		return nil, err
	}
	defer release()
	h, err := harness.Open(o.Options)
	if err != nil {
		return nil, err
	} else if err := sealKilled(o, h, ""); err != nil {
		return nil, err
	} else if r, err = Find(o.Ledger, r.ID, ""); err != nil {
		return nil, err
	} else if a := r.last(); a.Outcome == "" {
		return nil, fmt.Errorf("attempt %d is not sealed yet; if the run was killed, `proctor run --resume %s` seals it", a.Attempt, r.ID)
	}
	manifests, touched, err := r.trees(o.Ledger)
	if err != nil {
		return nil, err
	}
	a, wanted := r.Attempts[0], r.Attempts[0].Before
	if n > 0 {
		a, wanted = r.Attempts[n-1], r.Attempts[n-1].After
	}
	store, err := versions.Open(o.Project, o.Ledger, a.Commit)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	store.Began, _ = time.Parse(ledger.TimeLayout, r.Attempts[0].StartedAt) // the ledger wrote it
	aside := o.Project.State("runs", r.ID, replacedPrefix+time.Now().UTC().Format("20060102T150405.000Z"))
	done := &Restoration{Attempt: n, Files: []string{}}
	files, lacking, err := restore(h, store, manifests[wanted], touched, aside)
	if err != nil {
		return nil, err
	}
	returned, failed := returnIgnored(o.Project, store, r.keptAfter(o.Project, n), manifests[wanted], touched, aside)
	done.Files, done.Lacking = slices.Concat(done.Files, files, returned), lacking
	if len(lacking) > 0 {
		failed = errors.Join(failed, fmt.Errorf("all else is restored, but no good copy is kept of %s; it was too large, or has been pruned",
			phrase.OneLine(strings.Join(lacking, ", "), 1000)))
	}
	for _, file := range slices.Sorted(maps.Keys(forcedSince(h.Project, manifests[wanted]))) {
		if touched[file] && disk.Exists(h.Project.Abs(file)) {
			done.Spared = append(done.Spared, file)
		}
	}
	if len(done.Files) == 0 {
		return done, failed
	}
	if disk.Exists(aside) {
		done.Kept = aside
	}
	_, err = o.Ledger.Append(ledger.Record{Type: typeRestored, Body: struct {
		heading
		Attempt int `json:"attempt"`
		Files   int `json:"files_changed"`
	}{heading{r.ID, r.worktree, r.ElapsedMS}, n, len(done.Files)}})
	return done, errors.Join(err, failed)
}

// restore begins with the ignore files, from the top down. An attempt that edits one seems to add or remove the files that it names, which may be the person's.
func restore(h *harness.Harness, store *versions.Store, wanted []byte, touched map[string]bool, aside string) (restored, lacking []string, err error) {
	now, err := h.Snapshot()
	if err != nil {
		return nil, nil, err
	}
	lacking = store.Lacking(now.Manifest, wanted, touched)
	touched = maps.Clone(touched)
	for _, file := range lacking {
		delete(touched, file)
	}
	if err := store.Check(now.Manifest, wanted, touched); err != nil {
		return nil, nil, err
	}
	rest, rulesByDepth := maps.Clone(touched), map[int][]string{}
	for file := range touched {
		if depth := strings.Count(file, "/"); path.Base(file) == ".gitignore" {
			rulesByDepth[depth] = append(rulesByDepth[depth], file)
		}
	}
	for _, depth := range slices.Sorted(maps.Keys(rulesByDepth)) {
		rules := map[string]bool{}
		for _, file := range rulesByDepth[depth] {
			rules[file], rest[file] = true, false
			if dir := store.InFoldersPlace(file); touched[dir] {
				rules[dir] = true
			}
		}
		files, err := store.Restore(now.Manifest, wanted, rules, aside)
		if restored = append(restored, files...); err == nil && len(files) > 0 {
			now, err = h.Snapshot()
		}
		if err != nil {
			return restored, lacking, err
		}
	}
	for file := range forcedSince(h.Project, wanted) {
		rest[file] = false
	}
	files, err := store.Restore(now.Manifest, wanted, rest, aside)
	return append(restored, files...), lacking, err
}

// forcedSince returns the ignored files that `git add -f` has brought into the tree since a manifest. They may have been there all along.
func forcedSince(p *project.Project, manifest []byte) map[string]bool {
	forced := map[string]bool{}
	if p.Repo != nil {
		out, _ := p.Repo.Git(p.Root, "ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore") // what is removed is kept aside anyway
		for file := range strings.SplitSeq(string(out), "\x00") {
			forced[file] = true
		}
	}
	for f := range tree.Entries(manifest) {
		delete(forced, f.Path)
	}
	return forced
}
