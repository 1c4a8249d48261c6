// Package aside is the folder in which a sandbox notes what it stopped, and
// keeps the content that would otherwise be lost. It is written as things
// happen, so it outlives a proctor that is killed.
package aside

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/confine/kept"
	"proctor/internal/project/disk"
)

const (
	eventsFile = "events.jsonl"
	endFile    = "ended"
	keptDir    = "kept"
	// mostEvents bounds each kind, so that a loop can't fill the disk with notes. Copies are never dropped.
	mostEvents = 1000
)

// Originals is the folder in which a sandbox that reverts has the files as they were.
const Originals = "originals"

// Kinds of event.
const (
	Violation = "violation" // a write that the boundary forbids
	Refused   = "refused"   // one that is stopped, and not held against the agent
	Conflict  = "conflict"  // a file that was changed both inside and outside
)

// An Event is one thing that happened to one path.
type Event struct {
	Kind string `json:"kind,omitempty"`
	Path string `json:"path"`
	Act  string `json:"act,omitempty"`
	Rule string `json:"rule,omitempty"`
	Kept string `json:"kept,omitempty"` // a copy of what is not in the tree
	Note string `json:"note,omitempty"`
}

// A Journal records events. A nil Journal drops them. It is not safe for concurrent use.
type Journal struct {
	dir    *os.Root
	events *os.File // locked for as long as the journal's process lives
	seen   map[Event]bool
	paths  map[string]bool
	counts map[string]int
	copies int
}

// Open returns the journal in a folder that exists. It keeps working if the folder is then hidden.
func Open(dir string) (*Journal, error) {
	j := &Journal{seen: map[Event]bool{}, paths: map[string]bool{}, counts: map[string]int{}}
	var err error
	if j.dir, err = os.OpenRoot(dir); err != nil {
		return nil, err
	} else if j.events, err = j.dir.OpenFile(eventsFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	_ = unix.Flock(int(j.events.Fd()), unix.LOCK_SH) // where there are no locks, nobody waits
	return j, nil
}

// AwaitEnd reports whether the journal's process has gone, or does so soon. It outlives a killed proctor, to undo what it must.
func AwaitEnd(dir string) bool {
	file := filepath.Join(dir, eventsFile)
	for began := time.Now(); disk.Exists(file); time.Sleep(10 * time.Millisecond) {
		if release := disk.Claim(file); release != nil {
			release()
			break
		} else if time.Since(began) > 10*time.Second {
			return false
		}
	}
	return true
}

// Note records an event once.
func (j *Journal) Note(e Event) {
	if j == nil || j.seen[e] || j.counts[e.Kind] >= mostEvents && e.Kept == "" {
		return
	}
	j.seen[e], j.paths[e.Path] = true, true
	j.counts[e.Kind]++
	line, _ := json.Marshal(e)
	if _, err := j.events.Write(append(line, '\n')); err != nil {
		fmt.Fprintf(os.Stderr, "proctor: cannot record a %s of %q: %v\n", e.Kind, e.Path, err)
	}
}

// Has reports whether anything is recorded of a path.
func (j *Journal) Has(path string) bool { return j != nil && j.paths[path] }

// End notes that nothing runs in the sandbox any more.
func (j *Journal) End() {
	if j != nil {
		_ = j.dir.WriteFile(endFile, nil, 0o600) // without it, the session is taken to have lasted until it is sealed
	}
}

// Ended returns when End was called.
func Ended(dir string) (time.Time, bool) {
	info, err := os.Stat(filepath.Join(dir, endFile))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// Scratch returns a file that has no name.
func (j *Journal) Scratch() (*os.File, error) {
	name := disk.TempPrefix + rand.Text()
	defer j.dir.Remove(name) //nolint:errcheck // Tidy takes what is left
	return j.dir.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// Link gives a file a second name among the journal's own, and returns its path. The caller removes it.
func (j *Journal) Link(file string) (string, error) {
	name := filepath.Join(j.dir.Name(), disk.TempPrefix+rand.Text())
	return name, os.Link(file, name)
}

// Keep records an event with a copy of content, once that is on the disk. After an error, nothing is recorded.
func (j *Journal) Keep(e Event, content io.Reader) error {
	if j == nil {
		return nil
	}
	j.copies++
	e.Kept = filepath.Join(keptDir, fmt.Sprint(j.copies), filepath.Base(e.Path))
	if err := j.dir.MkdirAll(filepath.Dir(e.Kept), 0o700); err != nil {
		return err
	}
	f, err := j.dir.OpenFile(e.Kept, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	// On the file systems in use, syncing a new file also saves its name.
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		_ = j.dir.RemoveAll(filepath.Dir(e.Kept))
		return err
	}
	j.Note(e)
	return nil
}

// Read returns a folder's events of one kind, with Kept made absolute.
func Read(dir, kind string) []Event {
	events := []Event{}
	text, _ := os.ReadFile(filepath.Join(dir, eventsFile)) // there is none if nothing happened
	for line := range bytes.Lines(text) {
		var e Event
		if json.Unmarshal(line, &e) != nil || e.Kind != kind {
			continue
		}
		if e.Kind = ""; e.Kept != "" {
			e.Kept = filepath.Join(dir, e.Kept)
		}
		events = append(events, e)
	}
	return events
}

// Tidy removes a folder's notes, and the folder unless it keeps something.
func Tidy(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name != keptDir && name != Originals && name != kept.Folder {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	_ = os.Remove(dir)
}
