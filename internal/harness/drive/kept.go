package drive

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"proctor/internal/confine/kept"
	"proctor/internal/harness/session"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/versions"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/phrase"
)

// mostNamed bounds the files that an attempt's entry names.
const mostNamed = 20

func (r *Run) sessionName(a *Attempt) string { return fmt.Sprint(r.ID, "-", a.Attempt) }

// keptOf returns what attempt a removed or replaced of the files that were there when attempt since began.
func (r *Run) keptOf(p *project.Project, a, since *Attempt) []kept.File {
	began, _ := time.Parse(ledger.TimeLayout, since.StartedAt) // the ledger wrote it, cut to the millisecond
	return slices.DeleteFunc(kept.Read(p, r.sessionName(a)), func(f kept.File) bool {
		return a != since && f.Modified.After(began.Add(time.Millisecond))
	})
}

// nameKept notes the files from before the run that an attempt removed or replaced, and that git can't bring back.
func (d *driver) nameKept(a *Attempt, r *Result) error {
	if _, err := session.Recover(d.Ledger, d.Project); err != nil { // after a kill, that files them
		return err
	}
	for _, f := range d.keptOf(d.Project, a, d.Attempts[0]) {
		r.KeptFiles++
		if len(r.Kept) < mostNamed {
			r.Kept = append(r.Kept, phrase.OneLine(f.Path, 200))
		}
	}
	return nil
}

// keptAfter returns what later attempts removed or replaced of the files that were there after attempt n.
func (r *Run) keptAfter(p *project.Project, n int) map[string]kept.File {
	files := map[string]kept.File{}
	for _, a := range slices.Backward(r.Attempts[n:]) {
		for _, f := range r.keptOf(p, a, r.Attempts[n]) {
			files[f.Path] = f
		}
	}
	return files
}

// returnIgnored puts back the kept files that no manifest speaks for.
func returnIgnored(p *project.Project, store *versions.Store, files map[string]kept.File, wanted []byte,
	touched map[string]bool, aside string) (returned []string, err error) {
	for f := range tree.Entries(wanted) {
		delete(files, f.Path)
	}
	paths := slices.Sorted(maps.Keys(files))
	var ignored map[string]bool
	if p.Repo != nil && len(paths) > 0 {
		ignored = p.Repo.Ignores(p.Root, paths)
	}
	for _, path := range paths {
		if touched[path] && !ignored[path] {
			continue // an attempt gave an older file this name
		}
		changed, problem := store.Return(files[path], aside)
		err = errors.Join(err, problem)
		if changed {
			returned = append(returned, path)
		}
	}
	return returned, err
}
