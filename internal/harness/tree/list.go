package tree

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"proctor/internal/lang"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// How a listing was made.
const (
	ByGit        = "git"
	ByWalk       = "walk"
	WalkFallback = "walk-fallback" // git failed, so tracked files that a rule ignores are missed
)

type file struct {
	path   string
	stamp  disk.Stamp
	commit string // of a submodule that is not checked out
	digest string // from the cache
	rules  bool   // a .gitignore that was consulted
	hidden bool   // listed only because of its rules

	tracked    bool
	overlooked bool // only while walking
}

type folder struct {
	stamp   disk.Stamp
	birth   int64
	ignores *ignores
}

// A Listing is the tree's names and stamps at one moment.
type Listing struct {
	Enumeration string

	tree       *Tree
	files      []file // sorted
	folders    map[string]folder
	unreadable []*UnreadableError
	omitted    []Omission
	ruleFiles  []RuleFile
	clues      []file // what else decided the names, by absolute path; it may not exist
	recalled   bool   // from the cache, whose folders have only stamps
}

type walker struct {
	*Listing
	mu      sync.Mutex
	group   errgroup.Group
	tracked []file // by any checkout met so far
	home    string // relative to the root, if it lies inside
}

// List finds the tree's files without reading them.
func (t *Tree) List() *Listing {
	if !t.trusting {
		return t.walk()
	}
	l := t.recall()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listed = l
	return l
}

func (t *Tree) walk() *Listing {
	w := &walker{Listing: &Listing{Enumeration: ByWalk, tree: t, folders: map[string]folder{}}}
	if home, err := filepath.EvalSymlinks(t.project.Home); err == nil {
		w.home = t.project.Rel(home)
	}
	w.group.SetLimit(2 * runtime.NumCPU())
	if repo := t.project.Repo; repo != nil {
		w.Enumeration = ByGit
		w.spawn(func() { w.askGit(repo, "") })
	}
	w.walk("", w.parentIgnores())
	_ = w.group.Wait() // no task fails

	byPath := func(a, b file) int { return strings.Compare(a.path, b.path) }
	slices.SortFunc(w.files, byPath)
	walked := len(w.files)
	if w.addTracked(); len(w.files) > walked {
		slices.SortFunc(w.files, byPath)
	}
	w.files = slices.CompactFunc(w.files, func(a, b file) bool { return a.path == b.path }) // a conflict is tracked three times
	w.omitRecords()
	for _, f := range w.tracked {
		if f.overlooked && w.HasFile(f.path) {
			w.omitted = append(w.omitted, Omission{Path: f.path, Cause: byIndex})
		}
	}
	return w.Listing
}

// omitRecords takes out the files that would make evidence stale by being written.
func (w *walker) omitRecords() {
	w.files = slices.DeleteFunc(w.files, func(f file) bool {
		if !IsRecord(f.path) && !slices.Contains(w.tree.outputs.files, f.path) {
			return false
		}
		o := Omission{Path: f.path, Cause: ByName}
		if f.tracked {
			o.Cause = AsRecord
		}
		w.omitted = append(w.omitted, o)
		return true
	})
}

func (w *walker) omit(omitted ...Omission) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.omitted = append(w.omitted, omitted...)
}

func (w *walker) spawn(task func()) {
	if !w.group.TryGo(func() error { task(); return nil }) {
		task()
	}
}

func (w *walker) abs(file string) string { return filepath.Join(w.tree.project.Root, file) }

// consult notes the stamps of files that are about to decide what is listed.
func (w *walker) consult(paths ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range paths {
		stamp, _ := disk.OwnStamp(path)
		w.clues = append(w.clues, file{path: path, stamp: stamp})
	}
}

// askGit notes what a checkout tracks under prefix.
func (w *walker) askGit(repo *project.Repo, prefix string) {
	index := filepath.Join(repo.GitDir, "index")
	w.consult(index)
	if target, err := filepath.EvalSymlinks(index); err == nil && target != index {
		w.consult(target)
	}
	out, err := repo.Git(w.abs(prefix), "ls-files", "-z", "--stage", "-v")
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.Enumeration = WalkFallback
	}
	for record := range strings.SplitSeq(string(out), "\x00") {
		if about, name, ok := strings.Cut(record, "\t"); ok {
			tag, about, _ := strings.Cut(about, " ")
			f := file{path: prefix + name, tracked: true, overlooked: tag == "S" || tag == "s" || tag == "h"}
			if commit, isSubmodule := strings.CutPrefix(about, "160000 "); isSubmodule {
				f.commit = commit
			}
			w.tracked = append(w.tracked, f)
		}
	}
}

// addTracked adds the tracked files that the walk passed over.
func (w *walker) addTracked() {
	walked := len(w.files)
	for n := 0; n < len(w.tracked); n++ { // an ignored submodule adds more
		f := w.tracked[n]
		if i, found := slices.BinarySearchFunc(w.files[:walked], f.path, func(f file, p string) int { return strings.Compare(f.path, p) }); found {
			w.files[i].hidden, w.files[i].tracked = false, true
			continue
		}
		if f.commit != "" {
			w.consult(w.abs(f.path + "/.git"))
			if _, entered := w.folders[f.path]; project.RepoAt(w.abs(f.path)) == nil {
				w.files = append(w.files, f)
			} else if !entered {
				w.askGit(project.RepoAt(w.abs(f.path)), f.path+"/")
			}
			continue
		}
		var err error
		f.stamp, err = disk.OwnStamp(w.abs(f.path))
		if f.stamp.IsRegular() || f.stamp.IsLink() {
			w.files = append(w.files, f)
		} else {
			w.clues = append(w.clues, file{path: w.abs(f.path), stamp: f.stamp})
		}
		w.noteUnreadable(f.path, err)
	}
}

func (w *walker) noteUnreadable(file string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unreadable = append(w.unreadable, &UnreadableError{file, err})
}

// isToolsOwn is asked of a folder that ignores all in it, as .pytest_cache and a virtual environment do.
func (w *walker) isToolsOwn(dir string) bool {
	exists := func(file string) bool { return disk.Exists(w.abs(file)) }
	return strings.HasPrefix(path.Base(dir), ".") || lang.ProductAt(dir, exists) != nil
}

// walk lists one folder; prefix is its path with a final slash, or "" for the root.
func (w *walker) walk(prefix string, ig *ignores) {
	here := cmp.Or(strings.TrimSuffix(prefix, "/"), ".")
	dir, err := os.Open(w.abs(here))
	if err != nil {
		w.noteUnreadable(here, err)
		return
	}
	defer dir.Close()
	fd := int(dir.Fd())
	self, _ := disk.StampAt(fd, ".", 0)
	names, err := dir.Readdirnames(-1)
	w.noteUnreadable(here, err)

	if prefix != "" && slices.Contains(names, ".git") {
		w.consult(w.abs(prefix+".git"), w.abs(prefix+".git/HEAD"))
		if nested := project.RepoAt(w.abs(here)); nested != nil {
			if nested.IsWorktreeOf(w.tree.project.Repo) {
				w.consult(filepath.Join(nested.GitDir, "gitdir"), filepath.Join(nested.GitDir, "commondir"))
				return
			}
			ig = w.excludes(nested, prefix) // a checkout has only its own rules
			w.spawn(func() { w.askGit(nested, prefix) })
		}
	}
	var found []file
	if slices.Contains(names, ignoreName) {
		if f, rules := w.readIgnores(prefix + ignoreName); f.rules {
			if prefix != "" && ignoresAll(rules) && w.isToolsOwn(here) {
				w.omit(Omission{Path: here, IsDir: true, Rule: "`*` in " + f.path})
				return
			}
			ig = &ignores{rules: rules, source: f.path, strip: prefix, parent: ig}
			f.hidden = ig.ignored(f.path, ignoreName, false)
			found = append(found, f)
		}
	}
	isBeside := func(name string) bool { return slices.Contains(names, name) }
	for _, name := range names {
		child := prefix + name
		stamp, err := disk.StampAt(fd, name, unix.AT_SYMLINK_NOFOLLOW)
		switch {
		case child == w.home:
		case name == ".git":
			w.omit(Omission{Path: child, IsDir: stamp.IsDir(), Cause: AsGit})
		case w.tree.outputs.hasUntracked(child) || stamp.IsDir() && IsRecord(child+"/"):
			w.omit(Omission{Path: child, IsDir: stamp.IsDir(), Cause: ByName})
		case ig.ignored(child, name, stamp.IsDir()):
			w.omit(ig.omission(child, name, stamp.IsDir()))
		case err != nil:
			w.noteUnreadable(child, err)
		case !stamp.IsLink() && lang.AlwaysProduct(name, isBeside) != nil:
			w.omit(Omission{Path: child, IsDir: stamp.IsDir(), Cause: ByName})
		case stamp.IsDir():
			w.spawn(func() { w.walk(child+"/", ig) })
		case stamp.IsLink(), stamp.IsRegular() && name != ignoreName:
			found = append(found, file{path: child, stamp: stamp})
		}
	}
	birth := disk.Birth(w.abs(here))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, found...)
	w.folders[here] = folder{self, birth, ig}
}
