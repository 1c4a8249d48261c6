package ignored

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"proctor/internal/harness/tree"
	"proctor/internal/harness/workspace"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/project/disk"
)

// mostFiles bounds a walk. A larger folder is hidden, unless it holds dependencies or a person names it.
const mostFiles = 20_000

// A kind says how an entry comes to be no part of what ships.
type kind int

const (
	omitted    kind = iota // the tree leaves it out
	bare                   // a folder with nothing in it that ships
	unwatched              // it is in the tree, but untracked, and every verifier's watch excludes it
	outbound               // a link of the tree's that leaves the repository
	embedded               // a repository inside the project that is no submodule
	overlooked             // an edit to a tracked file, which git was told to pass over
)

// An entry is a file or folder that is decided on as one, or file by file.
type entry struct {
	tree.Omission
	kind    kind
	product *kit.Product // nil unless tools are known to make it
	files   []file
	hidden  reason          // of it all; "" if its files say
	digest  string          // of dependencies that are shown
	staged  *workspace.File // git's version of an overlooked file

	isChosen bool // a person named it, to be shown
}

func (e *entry) meets(path string) bool {
	return disk.Within(path, e.Path) || disk.Within(e.Path, path)
}

type file struct {
	path   string // with a final slash for a folder
	stamp  disk.Stamp
	sum    string
	hidden reason // "" if it is shown

	// persons is shown in place of a hidden file that an agent has added to. personsSum is its sum.
	persons    *workspace.File
	personsSum string
}

// A survey is one pass over a checkout.
type survey struct {
	Keeper
	listing    *tree.Listing
	moment     Moment
	past, next memory
	chosen     []string // the paths that an approval is limited to
	shownOnly  bool     // pass over what can't have anything to show
	hasher     *hasher
	sources    *sources
	lines      map[string]map[string]string // see sourceLines
}

func (k Keeper) survey(listing *tree.Listing, past memory, moment Moment) *survey {
	if past.first && moment != Approval {
		moment = firstUse
	}
	s := &survey{Keeper: k, listing: listing, moment: moment, past: past, hasher: newHasher(k.Project)}
	s.next = memory{Files: map[string]knownFile{}, Dependencies: map[string]knownFolder{}}
	s.sources = &sources{listing: listing}
	s.lines = map[string]map[string]string{}
	return s
}

func (s *survey) view() (*View, error) {
	v := &View{entries: s.entries(), rules: s.listing.RuleFiles(), project: s.Project, listing: s.listing, hasher: s.hasher}
	v.stamps, v.stems = sync.OnceValue(v.indexStamps), sync.OnceValue(v.indexStems)
	v.beside = sync.OnceValue(func() []Input { return restOfRepository(s.Project) })
	remembered := s.past.entriesAbove()
	for _, e := range v.entries {
		if s.shownOnly && e.kind == omitted && !remembered[e.Path] && !e.holdsDependencies() {
			e.hidden = unclaimed
			continue
		}
		s.decide(e)
	}
	v.links = s.linkTargets(v.entries)
	return v, s.hasher.err
}

// entriesAbove returns the known files, and all the folders that hold them.
func (m memory) entriesAbove() map[string]bool {
	paths := map[string]bool{}
	for file := range m.Files {
		for at := path.Clean(file); !paths[at]; at = path.Dir(at) {
			paths[at] = true
		}
	}
	return paths
}

func (s *survey) entries() (all []*entry) {
	for _, o := range s.listing.Omitted() {
		if o.Cause != tree.AsGit && o.Cause != tree.AsRecord {
			all = append(all, &entry{Omission: o, kind: omitted, product: lang.ProductAt(o.Path, s.exists)})
		}
		if s.isEmbedded(o) {
			all = append(all, &entry{Omission: tree.Omission{Path: path.Dir(o.Path), IsDir: true}, kind: embedded})
		}
	}
	for _, dir := range s.listing.Bare() {
		all = append(all, &entry{Omission: tree.Omission{Path: dir, IsDir: true}, kind: bare})
	}
	if s.Unwatched != nil {
		for _, o := range s.listing.Untracked(s.Unwatched) {
			o.Rule = "watch_exclude"
			all = append(all, &entry{Omission: o, kind: unwatched, product: lang.ProductAt(o.Path, s.exists)})
		}
	}
	for _, link := range s.listing.Links() {
		if !disk.Within(disk.Resolve(s.Project.Abs(link)), s.top()) {
			all = append(all, &entry{Omission: tree.Omission{Path: link}, kind: outbound})
		}
	}
	all = append(all, s.overlookedEdits()...)
	slices.SortStableFunc(all, func(a, b *entry) int { return strings.Compare(a.Path, b.Path) })
	return withoutInner(all)
}

// withoutInner drops what lies in an unwatched folder of dependencies or output, which is decided as a whole.
func withoutInner(all []*entry) []*entry {
	var wholes []string
	for _, e := range all {
		if e.kind == unwatched && e.product != nil {
			wholes = append(wholes, e.Path)
		}
	}
	return slices.DeleteFunc(all, func(e *entry) bool { return disk.Within(path.Dir(e.Path), wholes...) })
}

func (s *survey) exists(file string) bool { return disk.Exists(s.Project.Abs(file)) }

func (s *survey) top() string {
	if s.Project.Repo == nil {
		return s.Project.Root
	}
	return s.Project.Repo.Top
}

func (e *entry) holdsDependencies() bool {
	return e.product != nil && e.product.Purpose == kit.Dependencies
}

// list finds an entry's files, and its empty folders. It reports whether there are no more than most.
func (s *survey) list(e *entry, most int) bool {
	root := s.Project.Abs(e.Path)
	if e.kind == embedded { // it is whoever's made its .git
		stamp, _ := disk.OwnStamp(filepath.Join(root, ".git"))
		e.add(e.Path+"/.git", stamp)
		return true
	}
	if e.kind == bare || !e.IsDir {
		stamp, _ := disk.OwnStamp(root)
		e.add(e.Path, stamp)
		return true
	}
	home := disk.Resolve(s.Project.Home)
	_ = filepath.WalkDir(root, func(name string, found fs.DirEntry, _ error) error {
		rel := e.Path + name[len(root):]
		switch {
		case len(e.files) > most:
			return fs.SkipAll
		case found == nil || e.kind == omitted && s.listing.HasFile(rel):
			return nil
		case found.IsDir() && (found.Name() == ".git" || name == home || lang.ScratchNamed(found.Name()) != nil):
			return fs.SkipDir
		}
		// A folder that holds something needs no place of its own.
		if last := len(e.files) - 1; last >= 0 && e.files[last].path == path.Dir(rel)+"/" {
			e.files = e.files[:last]
		}
		if !found.IsDir() || !s.listing.HasFilesIn(rel) {
			stamp, _ := disk.OwnStamp(name)
			e.add(rel, stamp)
		}
		return nil
	})
	return len(e.files) <= most
}

// add passes over sockets and their like.
func (e *entry) add(rel string, stamp disk.Stamp) {
	switch {
	case stamp.IsDir():
		e.files = append(e.files, file{path: rel + "/", stamp: stamp})
	case stamp.IsRegular() || stamp.IsLink():
		e.files = append(e.files, file{path: rel, stamp: stamp})
	}
}
