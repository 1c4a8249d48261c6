package ignored

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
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
	Copied                        // it is new, and has the content of one of the person's ignored files
)

// MayShip reports whether proctor may commit the file.
func (p Privacy) MayShip() bool { return p == 0 || p == Freed || p == Overlooked }

// Private returns those of the files that are private, given the commit from which the work began
// and, if they are known, the [tree.Excludes] of that time.
func (k Keeper) Private(base project.ObjectID, excluded string, files []string) (map[string]Privacy, error) {
	p, private := k.Project, map[string]Privacy{}
	if len(files) == 0 {
		return private, nil
	}
	uncovered, sums, err := k.uncoveredByAgents(base, files)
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
	isCopy, isShipped := k.copiesOf(sums), contentOf(p, base)
	for _, file := range files {
		fromTop := path.Join(p.InRepo(), file)
		isPersons := private[file] != 0 || inMain(file)
		isFreedDotenv := dotenv.Is(file) && !dotenv.IsTemplate(file) && wasIgnored(file) && !isIgnored(file)
		switch {
		case atBase(fromTop) != "":
			delete(private, file)
		case isPersons || isFreedDotenv:
			private[file] = Uncovered
		case isIgnored(file) && (!lang.IsCode(file) || atHead(fromTop) == ""):
			private[file] = Forced
		case isCopy(file) && !isShipped(file):
			private[file] = Copied
		case wasIgnored(file) && !lang.IsCode(file):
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

// copiesOf returns a test of whether a file has one of the sums, or the content of a file that the main checkout ignores.
func (k Keeper) copiesOf(sums map[string]bool) func(file string) bool {
	const shortest = 16 // a shorter file is like many others
	h := newHasher(k.Project)
	sumOf := func(path string) string {
		stamp, _ := disk.OwnStamp(path)
		if !stamp.IsRegular() || stamp.Size < shortest {
			return ""
		}
		return h.sum(path, stamp)
	}
	if main := MainCheckout(k.Project); main != nil {
		for _, file := range tree.New(main, nil).List().Ignored() {
			sums[sumOf(main.Abs(file))] = true
		}
	}
	delete(sums, "")
	return func(file string) bool { return len(sums) > 0 && sums[sumOf(k.Project.Abs(file))] }
}

// contentOf returns a test of whether a commit has a file's content under some name, as it has a template's.
func contentOf(p *project.Project, commit project.ObjectID) func(file string) bool {
	ids := sync.OnceValue(func() []project.ObjectID {
		blobs, _ := p.Repo.Blobs(p.Repo.Top, commit) // without an answer, the file stays private
		return slices.Collect(maps.Values(blobs))
	})
	return func(file string) bool { return slices.Contains(ids(), project.BlobID(p.Abs(file), commit)) }
}

// MainCheckout returns nil unless the project is in a linked worktree.
func MainCheckout(p *project.Project) *project.Project {
	for _, other := range p.Checkouts()[1:] {
		if other.Worktree() == "" {
			return other
		}
	}
	return nil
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
	main := MainCheckout(p)
	if main == nil {
		return func(string) bool { return false }
	}
	isIgnored := ignoredNow(main, excludes)
	return func(file string) bool { return isIgnored(file) && disk.Exists(main.Abs(file)) }
}

// uncoveredByAgents returns the files that were the person's and ignored when an agent began,
// and no longer ignored when it rested; and the sums of all that were the person's then.
// A person's approval of the ignored files clears both.
func (k Keeper) uncoveredByAgents(base project.ObjectID, files []string) (uncovered []string, sums map[string]bool, err error) {
	sums = map[string]bool{}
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
			for _, known := range m.Files {
				sums[known.Persons] = true
			}
		}
		if r.Moment == Approval {
			uncovered = nil
			clear(sums)
		}
		return err
	})
	return append(uncovered, persons...), sums, err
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
