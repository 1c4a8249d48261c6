package broker

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"proctor/internal/confine/gitfile"
	"proctor/internal/harness/boundary"
	"proctor/internal/project/disk"
)

// Git goes on after a write has failed, and leaves the tree half of one commit and half of another.
// So the broker notes what each git command changes, and at a forbidden write takes it all back.
//
// Any program can call itself git. It gains only its own undoing, and the remote-tracking refs,
// which proctor does not trust once an agent has moved them.

// A gitCommand is one start of git, with the gits that it starts in turn.
type gitCommand struct {
	undo      undoLog
	stopped   bool   // its changes were taken back, and it may make no more
	indexLock string // the last that it took

	// Git removes a file and writes it again if only its times differ from the index's. These are the
	// forbidden files that it thinks it has removed, each with what it has written in its place, if anything.
	rewrites map[string]*rewrite
}

type rewrite struct {
	content *os.File
	mode    uint32
}

// A process is known by its start too, since ids are used again.
type process struct {
	id, parent, start string
}

func readProcess(id string) (p process, isGit bool) {
	const parentField, startField = 1, 19 // after the name
	text, _ := os.ReadFile("/proc/" + id + "/stat")
	rest, isGit := strings.CutPrefix(string(text), id+" (git) ")
	fields := strings.Fields(rest)
	if !isGit || len(fields) <= startField {
		return process{}, false
	}
	return process{id, fields[parentField], fields[startField]}, true
}

// gitsOf returns the caller, its parent and so on, for as long as they are git.
func gitsOf(c *call) (gits []process) {
	var name [8]byte
	fd, err := unix.Open(c.proc("comm"), unix.O_RDONLY|unix.O_CLOEXEC, 0) // far cheaper than stat
	if err != nil {
		return nil
	}
	n, _ := unix.Read(fd, name[:])
	_ = unix.Close(fd)
	if string(name[:max(n, 0)]) != "git\n" {
		return nil
	}
	for p, isGit := readProcess(fmt.Sprint(c.pid)); isGit; p, isGit = readProcess(p.parent) {
		gits = append(gits, p)
	}
	return gits
}

// callersGit returns the command that the call being served belongs to, or nil if the caller is not git.
func (b *Broker) callersGit() *gitCommand {
	if b.Journal == nil {
		return nil
	}
	gits := b.callersGits()
	if len(gits) == 0 {
		return nil
	}
	first := gits[len(gits)-1]
	first.parent = "" // it changes if the parent ends
	if b.commands[first] == nil {
		b.endGitCommands(false)
		undo := undoLog{journal: b.Journal, earlier: map[string]earlier{}}
		b.commands[first] = &gitCommand{undo: undo, rewrites: map[string]*rewrite{}}
	}
	return b.commands[first]
}

// endGitCommands forgets those that have ended, or all.
func (b *Broker) endGitCommands(all bool) {
	for first, g := range b.commands {
		if now, _ := readProcess(first.id); now.start == first.start && !all {
			continue
		}
		for _, file := range g.differingRewrites() {
			b.Journal.Note(b.event(file, "write", b.Policy.CheckEntry(file)))
		}
		g.forget()
		delete(b.commands, first)
	}
}

func (g *gitCommand) forget() {
	g.undo.close()
	for _, r := range g.rewrites {
		_ = r.content.Close() // it may be nil
	}
	clear(g.rewrites)
}

// callerFetches reports whether the caller is a git that talks to a remote.
func (b *Broker) callerFetches() bool {
	return slices.ContainsFunc(b.callersGits(), func(p process) bool {
		line, _ := os.ReadFile("/proc/" + p.id + "/cmdline")
		return slices.ContainsFunc(strings.Split(string(line), "\x00"), func(word string) bool {
			return word == "fetch" || word == "pull" || word == "push" || word == "remote"
		})
	})
}

// willWrite comes before each change to a name that the policy allows. After an error, the change must not be made.
func (b *Broker) willWrite(file string) error {
	undo, err := b.undoLogFor(file)
	if undo == nil {
		return err
	}
	return undo.note(file)
}

// undoLogFor is willWrite, but returns the log that must note the change, if any.
func (b *Broker) undoLogFor(file string) (*undoLog, error) {
	g := b.callersGit()
	if g == nil {
		return nil, nil
	}
	if path.Base(file) == boundary.IndexLock {
		g.indexLock = file
		for _, rewritten := range g.differingRewrites() {
			b.deny(rewritten, "write", b.judgeEntry(rewritten))
		}
	}
	if g.stopped {
		return nil, unix.EACCES
	}
	if b.Policy.Git != "" && disk.Within(file, b.Policy.Git+"/objects") {
		return nil, nil // more objects do no harm
	}
	return &g.undo, nil
}

// stopGit takes back what the caller has changed, if it is git. It returns a note on that.
func (b *Broker) stopGit(file string, v verdict) string {
	g := b.callersGit()
	isElsewhere := v.Name == boundary.OutsideProject && !b.Policy.IsInCheckout(file)
	if g == nil || isElsewhere || path.Base(file) == boundary.IndexLock {
		return "" // git does without, or has not begun
	}
	defer g.forget()
	g.stopped = true
	if err := b.takeBack(&g.undo); err != nil {
		return "git's other changes could not all be taken back, so look at `git status`: " + err.Error()
	}
	return "git was stopped, and has changed nothing"
}

// beginRewrite reports whether git is to think that it has removed a forbidden file. The truth comes out before it saves its index.
func (b *Broker) beginRewrite(p *place) bool {
	const most = 200 // each holds a descriptor
	g := b.callersGit()
	inTree := b.Policy.IsInCheckout(p.path) && !disk.Within(p.path, b.Policy.Git) && depth(p.path, b.Hide) == 0
	if g == nil || !disk.Exists(g.indexLock) || g.stopped || !inTree || p.is(unix.S_IFDIR) {
		return false
	}
	if len(g.rewrites) >= most && len(g.differingRewrites()) >= most {
		return false
	}
	g.rewrites[p.path] = new(rewrite)
	return true
}

// continueRewrite returns a file for git to fill in place of one that it thinks it has removed, or nil.
func (b *Broker) continueRewrite(p *place, mode uint32) *os.File {
	g := b.callersGit()
	if g == nil || g.rewrites[p.path] == nil || g.rewrites[p.path].content != nil {
		return nil
	}
	content, err := b.Journal.Scratch()
	if err != nil {
		return nil
	}
	g.rewrites[p.path] = &rewrite{content, mode}
	return content
}

// differingRewrites forgets the rewrites that changed nothing, and returns the paths of the others.
func (g *gitCommand) differingRewrites() []string {
	for file, r := range g.rewrites {
		if r.isSameAs(file) {
			_ = r.content.Close()
			delete(g.rewrites, file)
		}
	}
	return slices.Sorted(maps.Keys(g.rewrites))
}

func (r *rewrite) isSameAs(file string) bool {
	const modeThatGitKeeps = unix.S_IFMT | unix.S_IXUSR
	now, err := disk.OwnStamp(file)
	if err != nil || r.content == nil || now.Mode&modeThatGitKeeps != r.mode&modeThatGitKeeps {
		return false
	}
	if !now.IsLink() {
		return disk.HasContent(file, whole(r.content))
	}
	target, _ := os.Readlink(file)
	wanted, _ := io.ReadAll(whole(r.content))
	return target == string(wanted)
}

// harmlessUpdate returns the content of from, if it only makes a harmless change to the protected file of git's at to.
func (b *Broker) harmlessUpdate(from, to *place) (content []byte, isHarmless bool) {
	const mostMiB = 256
	if !b.Policy.IsGitFolder(path.Dir(to.path)) || !b.Policy.MayCommit() || to.exists && !to.is(unix.S_IFREG) ||
		b.judgeEntry(to.path).Allows() || !from.is(unix.S_IFREG) || !b.judgeEntry(from.path).Allows() {
		return nil, false
	}
	before, err := disk.ReadUpTo(to.path, mostMiB)
	if err != nil && to.exists {
		return nil, false
	}
	content, err = disk.ReadUpTo(from.path, mostMiB)
	return content, err == nil && gitfile.IsHarmless(to.base, before, content, b.Policy.MayDeleteRef)
}

// update puts content at to, as a rename of from would. It is a new file, since the caller may hold the old one open.
func (b *Broker) update(from, to *place, content []byte) error {
	for _, p := range []*place{from, to} {
		if err := b.willWrite(p.path); err != nil {
			return err
		}
	}
	file, err := unnamedFile(to.dir, from.stat.Mode)
	if err != nil {
		return err
	}
	defer file.Close()
	_ = file.Chown(int(from.stat.Uid), int(from.stat.Gid)) // only root can, and only root needs to
	if _, err := file.Write(content); err != nil {
		return err
	}
	if err := replace(to, file); err != nil {
		return err
	}
	return unix.Unlinkat(from.dir, from.base, 0)
}
