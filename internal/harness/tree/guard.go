package tree

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proctor/internal/lang"
)

// A Guard notes what two listings can't show: a source file that came and went
// between them, and a folder that was moved away and back. It needs the kernel's
// help, and where that is refused it notes nothing.
type Guard struct {
	listing *Listing
	drain   func() // takes in the events that are waiting
	stop    func()

	mu      sync.Mutex
	visits  []Change
	seen    map[Change]bool // since the last Mark
	folders map[int32]string
}

// Guard starts watching the listing's folders. The caller must Stop it.
func (l *Listing) Guard() *Guard {
	g := &Guard{listing: l, drain: func() {}, stop: func() {}, seen: map[Change]bool{}, folders: map[int32]string{}}
	g.start()
	return g
}

// Stop releases the kernel's watches.
func (g *Guard) Stop() { g.stop() }

// Mark names the present moment, for Since.
func (g *Guard) Mark() int {
	g.drain()
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.seen)
	return len(g.visits)
}

// Since adds to changes what happened to the snapshot's part of the tree after a mark.
func (g *Guard) Since(mark int, s *Snapshot, changes []Change) []Change {
	g.drain()
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, visit := range g.visits[mark:] {
		watched := s.watch.covers(visit.Path)
		if visit.How == moved {
			watched = slices.ContainsFunc(s.files, func(f file) bool { return strings.HasPrefix(f.path, visit.Path) })
		}
		if visit.Path = quote(visit.Path); watched && !slices.ContainsFunc(changes, func(c Change) bool { return c.Path == visit.Path }) {
			changes = append(changes, visit)
		}
	}
	return changes
}

func (g *Guard) note(visit Change) {
	const most = 1000
	if !g.seen[visit] && len(g.seen) < most {
		g.seen[visit], g.visits = true, append(g.visits, visit)
	}
}

func (g *Guard) noteCreated(dir, name string) {
	file, outputs := path.Join(dir, name), g.listing.tree.outputs
	if isSource(name) && !g.listing.folders[dir].ignores.ignored(file, name, false) &&
		!IsRecord(file) && !outputs.hasUntracked(file) && !slices.Contains(outputs.files, file) {
		g.note(Change{file, "came and went"})
	}
}

// Tests and tools make and delete files all the time, so only code and its
// configuration count, under a name that doesn't look like a tool's scratch copy.
var scratchName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[.#]|te?mp|timestamp|bundled|compiled|\d{5}`)
})

func isSource(name string) bool {
	isSettings := slices.Contains([]string{".work", ".pth", ".ini", ".toml"}, path.Ext(name))
	return (isSettings || lang.Of(name) != nil) && !scratchName().MatchString(name)
}
