package ignored

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"proctor/internal/gate/dotenv"
	"proctor/internal/harness/tree"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A Privacy says why the person's git would not have added a file that is now in the tree.
// Its content is then kept from patches and from models.
type Privacy int

// The reasons. The zero Privacy is that of any other file.
const (
	Forced     Privacy = iota + 1 // a rule ignores it, and it was added with force
	Uncovered                     // it is the person's, and the rule that ignored it is gone
	Freed                         // likewise, but it may be new work; code is then taken for that
	Overlooked                    // git was told to pass over its edits
)

// MayShip reports whether proctor may commit the file.
func (p Privacy) MayShip() bool { return p != Forced && p != Uncovered }

// Private returns those of the files that are private, given the commit from which the work began
// and, if they are known, the [tree.Excludes] of that time.
func (k Keeper) Private(base project.ObjectID, excluded string, files []string) (map[string]Privacy, error) {
	p, private := k.Project, map[string]Privacy{}
	if len(files) == 0 {
		return private, nil
	}
	uncovered, err := k.uncoveredByAgents(base, files)
	for _, file := range uncovered {
		private[file] = Uncovered
	}
	if err != nil || p.Repo == nil {
		return private, err
	}
	objects := p.Repo.Objects()
	defer objects.Close()
	atBase, atHead := committed(objects, base), committed(objects, p.Repo.Resolve("HEAD"))
	excludes := tree.Excludes(p.Repo)
	isIgnored, inMain := ignoredNow(p, excludes), ignoredInMain(p, excludes+excluded)
	wasIgnored := tree.IgnoredBy(p, excludes+excluded, func(file string) []byte {
		id := atBase(file)
		if id == "" {
			return nil
		}
		rules, _ := objects.Blob(id, 4<<20) // git passes over one that it can't read
		return rules
	})
	for _, file := range files {
		fromTop := path.Join(p.InRepo(), file)
		holdsSecrets := dotenv.Is(file) && !dotenv.IsTemplate(file)
		switch {
		case private[file] == 0 && !isIgnored(file) && !wasIgnored(file) && !inMain(file):
		case atBase(fromTop) != "":
			delete(private, file)
		case private[file] != 0, inMain(file), wasIgnored(file) && holdsSecrets && !isIgnored(file):
			private[file] = Uncovered
		case isIgnored(file) && (!lang.IsCode(file) || atHead(fromTop) == ""):
			private[file] = Forced
		case !lang.IsCode(file):
			private[file] = Freed
		}
	}
	listed, err := p.Repo.Git(p.Root, "ls-files", "-z", "-v")
	for record := range strings.SplitSeq(string(listed), "\x00") {
		tag, file, _ := strings.Cut(record, " ")
		if (tag == "S" || tag == "s" || tag == "h") && private[file] == 0 && slices.Contains(files, file) {
			private[file] = Overlooked
		}
	}
	return private, err
}

// committed returns a lookup of a commit's files, by their paths from the repository's top.
func committed(objects *project.Objects, commit project.ObjectID) func(file string) project.ObjectID {
	top, err := objects.TreeOf(commit)
	return func(file string) project.ObjectID {
		if err != nil { // there is no commit yet
			return ""
		}
		entry, _ := objects.Find(top, file)
		return entry.ID
	}
}

func ignoredNow(p *project.Project, excludes string) func(file string) bool {
	return tree.IgnoredBy(p, excludes, func(file string) []byte {
		rules, _ := disk.ReadUpTo(filepath.Join(p.Repo.Top, file), 4) // most folders have none
		return rules
	})
}

// ignoredInMain is for a linked worktree, into which an agent may have copied the person's files.
func ignoredInMain(p *project.Project, excludes string) func(file string) bool {
	for _, main := range p.Checkouts()[1:] {
		if main.Worktree() == "" {
			isIgnored := ignoredNow(main, excludes)
			return func(file string) bool { return isIgnored(file) && disk.Exists(main.Abs(file)) }
		}
	}
	return func(string) bool { return false }
}

// uncoveredByAgents returns the files that were the person's and ignored when an agent began,
// and no longer ignored when it rested. A person's approval of the ignored files clears them.
func (k Keeper) uncoveredByAgents(base project.ObjectID, files []string) (uncovered []string, err error) {
	var persons []string // in the last record, if an agent was at work
	var last record
	since, worktree := k.timeOf(base), k.Project.Worktree()
	err = k.Ledger.Scan(Type, func(e ledger.Entry) error {
		var r record
		if err := e.Decode(&r); err != nil || r.Worktree != worktree || e.At().Before(since) {
			return err
		}
		isSame := r.Memory == last.Memory && r.Working == last.Working
		last = r
		if isSame && r.Moment != Approval {
			return nil
		}
		var m memory
		err := k.Ledger.BlobJSON(r.Memory, &m)
		isNobodys := func(file string) bool { return m.Files[file].Persons == "" }
		for _, file := range persons {
			if isNobodys(file) {
				uncovered = append(uncovered, file)
			}
		}
		persons = nil
		if r.Working {
			persons = slices.DeleteFunc(slices.Clone(files), isNobodys)
		}
		if r.Moment == Approval {
			uncovered = nil
		}
		return err
	})
	return append(uncovered, persons...), err
}

// timeOf is the zero time if git can't tell.
func (k Keeper) timeOf(commit project.ObjectID) time.Time {
	if k.Project.Repo == nil || commit == "" {
		return time.Time{}
	}
	p := k.Project
	out, _ := p.Repo.Git(p.Root, "show", "--no-patch", "--no-show-signature", "--format=%ct", string(commit))
	seconds, _ := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
	return time.Unix(seconds, 0)
}
