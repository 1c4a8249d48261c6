package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// Resolve returns the commit that a revision names, or "" if it names none.
func (r *Repo) Resolve(revision string) ObjectID {
	out, _ := r.Git(r.Top, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return ObjectID(bytes.TrimSpace(out))
}

// Branch is the checked-out branch, or "" if HEAD is detached.
func (r *Repo) Branch() string {
	out, _ := r.Git(r.Top, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(strings.TrimSpace(string(out)), "refs/heads/")
}

// MergeBase returns the newest commit that head shares with trusted, or "" if there is none to be seen.
// Git finds it, and checked objects must then show that trusted descends from it.
func (o *Objects) MergeBase(head, trusted ObjectID) (ObjectID, error) {
	if head == trusted {
		return head, nil
	}
	out, _ := o.repo.Git(o.repo.Top, "-c", "core.commitGraph=false", "merge-base", string(head), string(trusted))
	base := ObjectID(bytes.TrimSpace(out))
	if base == "" {
		return "", nil
	}
	if descends, err := o.Descends(trusted, base); err != nil || !descends {
		return "", err
	}
	return base, nil
}

// Descends reports whether commit is ancestor or comes after it. The error is only ever a *ForgedError.
func (o *Objects) Descends(commit, ancestor ObjectID) (bool, error) {
	// Clocks can be wrong, so the search goes somewhat past the ancestor's time.
	const mostOlder = 200
	target, err := o.commit(ancestor)
	if err != nil {
		return false, onlyForged(err)
	}
	queue, seen, older := []dated{{parents: []ObjectID{commit}, time: target.time}}, map[ObjectID]bool{}, 0
	for len(queue) > 0 && older < mostOlder {
		newest := queue[len(queue)-1]
		if queue = queue[:len(queue)-1]; newest.time < target.time {
			older++
		}
		for _, id := range newest.parents {
			if id == ancestor {
				return true, nil
			} else if seen[id] {
				continue
			}
			seen[id] = true
			parent, err := o.commit(id)
			if onlyForged(err) != nil {
				return false, err
			} else if err == nil { // a shallow clone ends somewhere
				at, _ := slices.BinarySearchFunc(queue, parent.time, func(c dated, time int64) int { return int(c.time - time) })
				queue = slices.Insert(queue, at, parent)
			}
		}
	}
	return false, nil
}

func onlyForged(err error) error {
	if forged, ok := errors.AsType[*ForgedError](err); ok {
		return forged
	}
	return nil
}

type dated struct {
	parents []ObjectID
	time    int64
}

func (o *Objects) commit(id ObjectID) (c dated, err error) {
	data, err := o.read(id, "commit", maxStructureBytes)
	header, _, _ := strings.Cut(string(data), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			c.parents = append(c.parents, ObjectID(parent))
		} else if words := strings.Fields(line); strings.HasPrefix(line, "committer ") && len(words) > 2 {
			c.time, _ = strconv.ParseInt(words[len(words)-2], 10, 64)
		}
	}
	return c, err
}

// Walk visits all but the folders that a commit holds under dir, by their paths from it.
func (o *Objects) Walk(commit ObjectID, dir string, visit func(path string, entry TreeEntry) error) error {
	top, err := o.TreeOf(commit)
	if err != nil {
		return err
	}
	start, err := o.Find(top, dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !start.IsTree() {
		return nil
	} else if err != nil {
		return err
	}
	return o.walk(start.ID, "", visit)
}

func (o *Objects) walk(tree ObjectID, prefix string, visit func(string, TreeEntry) error) error {
	const longestPath = 4096
	entries, err := o.Tree(tree)
	if len(prefix) > longestPath {
		err = fmt.Errorf("git tree %s is nested too deeply", tree)
	}
	for _, entry := range entries {
		switch {
		case err != nil:
			return err
		case strings.EqualFold(entry.Name, ".git"): // git would never check it out
		case entry.IsTree():
			err = o.walk(entry.ID, prefix+entry.Name+"/", visit)
		default:
			err = visit(prefix+entry.Name, entry)
		}
	}
	return err
}
