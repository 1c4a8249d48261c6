// Package session is the record of one confined command: noted before it starts,
// and sealed when it ends, or by the next one if proctor was killed.
package session

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"proctor/internal/confine/kept"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// Type is the type of a session's entry.
const Type = "command.exec"

const (
	execsFolder = "execs"
	noteFile    = "session.json"
	// These keep an entry within its limit. The blob has everything.
	mostListed  = 100
	longestWord = 2000
)

// A Record is how a command went.
type Record struct {
	Agent       string   `json:"agent"`
	Command     []string `json:"command"`
	Worktree    string   `json:"worktree,omitempty"`
	StartedAt   string   `json:"started_at"`
	EndedAt     string   `json:"ended_at,omitempty"`
	ChildExit   int      `json:"child_exit"`
	Signal      string   `json:"signal,omitempty"`
	TimedOut    bool     `json:"timed_out"`
	Interrupted bool     `json:"interrupted"` // proctor was killed
	ledger.Conditions

	Violations []aside.Event `json:"violations"`
	Conflicts  []aside.Event `json:"conflicts"`
	Refused    []aside.Event `json:"refused"`

	Kept     []kept.File   `json:"kept"` // what git could not bring back
	KeptIn   string        `json:"kept_in,omitempty"`
	Dropped  []kept.Commit `json:"dropped,omitempty"`
	TooLarge []string      `json:"too_large,omitempty"` // to be sure of a copy
	TempKept string        `json:"temp_kept,omitempty"` // a folder with its temporary files

	Commit   project.ObjectID `json:"commit,omitempty"` // at its start
	Upstream *Move            `json:"upstream,omitempty"`

	Prompt ledger.Hash `json:"prompt,omitempty"` // a blob with the command, if the entry lacks some of its words
	Whole  ledger.Hash `json:"whole,omitempty"`  // a blob, if the entry had to be cut short
	Entry  ledger.Hash `json:"entry,omitempty"`  // not in the sealed body
}

// A Session is a command that has not been sealed yet. The caller must Close it.
type Session struct {
	note
	Dir string // for the sandbox's journal

	ledger  *ledger.Ledger
	project *project.Project
	release func()
	tempErr error
}

// A note is what another proctor needs to seal a session.
type note struct {
	Record
	Scratch string        `json:"scratch,omitempty"` // the sandbox's folder for temporary files
	Tips    []kept.Commit `json:"tips,omitempty"`
}

// A Start describes a command that is about to start.
type Start struct {
	Name     string // of the session's folders, if it is not to be the time
	Agent    string
	Command  []string
	Scratch  string
	TooLarge []string
}

func folder(p *project.Project) string { return p.State(execsFolder) }

// Begin notes that a command is about to start.
func Begin(l *ledger.Ledger, p *project.Project, start Start) (*Session, error) {
	now := l.Now()
	l = l.WithRedactor(l.Redactor.WithCommand(start.Command...))
	go l.Redactor.Prepare() // finding the .env files must not delay the start; Seal takes their values out
	command := l.Redactor.WithSource(nil).Strings(start.Command)
	name := cmp.Or(start.Name, now.UTC().Format("20060102T150405Z-")+strings.ToLower(rand.Text()[:6]))
	s := &Session{ledger: l, project: p, Dir: filepath.Join(folder(p), name)}
	s.Scratch = start.Scratch
	s.Record = Record{Agent: start.Agent, Command: command, Worktree: p.Worktree(),
		StartedAt: ledger.Timestamp(now), TooLarge: start.TooLarge}
	if err := s.noteRepository(); err != nil {
		return nil, err
	}
	err := os.MkdirAll(s.Dir, 0o700)
	if s.release = disk.Await(s.Dir); err == nil {
		err = disk.WriteCache(filepath.Join(s.Dir, noteFile), ledger.JSON(s.note))
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot write to proctor's home: %w; free some space, or set PROCTOR_HOME to a writable folder", err)
	}
	return s, nil
}

func (s *Session) noteRepository() error {
	if s.project.Repo == nil {
		return nil
	}
	var tips sync.WaitGroup
	defer tips.Wait()
	tips.Go(func() { s.Commit, s.Tips = kept.Tips(s.project) })
	upstream, _, err := Upstream(s.ledger, s.project)
	s.Upstream = &Move{Trusted: tipOf(upstream)}
	return err
}

// Started notes the conditions under which the command runs.
func (s *Session) Started(c ledger.Conditions) {
	s.Conditions = c
	// Added to the note, since replacing a file makes ext4 write it out at once.
	if f, err := os.OpenFile(filepath.Join(s.Dir, noteFile), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = f.Write(ledger.JSON(c))
		_ = f.Close()
	}
}

// Abandon forgets a command that never started.
func (s *Session) Abandon() { _ = disk.RemoveAll(s.Dir) }

// Close lets a later session seal this one, if it is not sealed.
func (s *Session) Close() { s.release() }

// Seal appends the record, with what the sandbox's journal holds.
func (s *Session) Seal(c ledger.Conditions) (*Record, error) {
	s.Conditions, s.Violations, s.Conflicts, s.Refused = c, aside.Read(s.Dir, aside.Violation), aside.Read(s.Dir, aside.Conflict), aside.Read(s.Dir, aside.Refused)
	if s.EndedAt == "" {
		s.EndedAt = ledger.Timestamp(s.ledger.Now())
	}
	var upstream sync.WaitGroup
	if s.Upstream != nil {
		upstream.Go(func() { s.Upstream.Left = tipOf(s.project.Upstream()) })
	}
	unsettled := s.settleCopies()
	upstream.Wait()
	s.Command = s.ledger.Redactor.Strings(s.Command)
	plain, err := s.withoutPrompts()
	if err != nil {
		return &s.Record, errors.Join(err, unsettled)
	}
	body, cut := plain.brief()
	if cut {
		if body.Whole, err = s.ledger.PutLog(strings.NewReader(string(ledger.JSON(plain.Record)))); err != nil {
			return &s.Record, err
		}
	}
	entries, err := s.ledger.Append(ledger.Record{
		Type:       Type,
		Actor:      "agent:" + s.Agent,
		Body:       body,
		Blobs:      []ledger.Hash{body.Whole, body.Prompt},
		Conditions: &c,
	})
	if err != nil {
		return &s.Record, errors.Join(err, unsettled)
	}
	s.Entry = entries[0].Ref.Hash
	aside.Tidy(s.Dir)
	return &s.Record, unsettled
}

func (s *Session) brief() (r Record, cut bool) {
	r, r.Command = s.Record, nil
	for _, word := range s.Command[:min(len(s.Command), mostListed)] {
		if len(word) > longestWord {
			word, cut = strings.ToValidUTF8(word[:longestWord], "")+"...", true
		}
		r.Command = append(r.Command, word)
	}
	r.Violations = firstOf(r.Violations, &cut)
	r.Conflicts = firstOf(r.Conflicts, &cut)
	r.Refused = firstOf(r.Refused, &cut)
	r.Kept = firstOf(r.Kept, &cut)
	r.Dropped = firstOf(r.Dropped, &cut)
	r.TooLarge = firstOf(r.TooLarge, &cut)
	return r, cut || len(s.Command) > mostListed
}

// firstOf returns as much of a list as fits an entry, and sets cut if that is not all.
func firstOf[T any](list []T, cut *bool) []T {
	for len(list) > mostListed || len(list) > 1 && len(ledger.JSON(list)) > 100<<10 {
		list = list[:min(mostListed, len(list)/2)]
		*cut = true
	}
	return list
}

// unsealed returns the sessions that are running, or whose proctor was killed.
func unsealed(l *ledger.Ledger, p *project.Project) (sessions []*Session) {
	dirs, _ := os.ReadDir(folder(p))
	for _, dir := range dirs {
		s := &Session{ledger: l, project: p, Dir: filepath.Join(folder(p), dir.Name())}
		text, _ := os.ReadFile(filepath.Join(s.Dir, noteFile))
		if note := json.NewDecoder(bytes.NewReader(text)); note.Decode(&s.note) == nil {
			_ = note.Decode(&s.Conditions) // absent if it never started
			sessions = append(sessions, s)
		}
	}
	return sessions
}

// AwaitKilled reports whether the sandboxes of every killed proctor have finished reverting, or do so soon.
// It looks at all of the home's projects, since several may share a repository.
func AwaitKilled(home string) bool {
	notes, _ := fs.Glob(os.DirFS(home), "projects/*/"+execsFolder+"/*/"+noteFile)
	for _, note := range notes {
		dir := filepath.Join(home, filepath.Dir(note))
		if release := disk.Claim(dir); release != nil {
			if release(); !aside.AwaitEnd(dir) {
				return false
			}
		}
	}
	return true
}

// Recover seals the sessions whose proctor was killed.
func Recover(l *ledger.Ledger, p *project.Project) (records []*Record, err error) {
	for _, s := range unsealed(l, p) {
		release := disk.Claim(s.Dir)
		if release == nil {
			continue
		}
		defer release()
		if !disk.Exists(filepath.Join(s.Dir, noteFile)) || !aside.AwaitEnd(s.Dir) {
			continue // it has just been sealed, or its sandbox is still at work
		}
		s.Interrupted, s.ChildExit = true, -1
		if ended, ok := aside.Ended(s.Dir); ok {
			s.EndedAt = ledger.Timestamp(ended)
		}
		if s.Trust == "" {
			s.Conditions = l.Conditions()
		}
		r, err := s.Seal(s.Conditions)
		if err != nil {
			return records, err
		}
		records = append(records, r)
	}
	return records, nil
}

func nanoseconds(timestamp string) int64 {
	at, _ := time.Parse(ledger.TimeLayout, timestamp)
	return at.UnixNano()
}
