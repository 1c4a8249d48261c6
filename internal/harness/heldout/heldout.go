// Package heldout keeps tests that the agent never sees. They lie in proctor's
// home, and the ledger says which count, so one that is lost or edited shows.
package heldout

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// Type is the type of the entry that holds the whole set after a change.
const Type = "heldout.changed"

// A File is one held-out file.
type File struct {
	Path       string      `json:"path"` // where it is laid, from the root
	Verifier   string      `json:"verifier"`
	Sum        ledger.Hash `json:"sha256"`
	Executable bool        `json:"executable,omitempty"`
}

// A Set is all of a project's.
type Set struct {
	Files  []File `json:"files"`
	Reason string `json:"reason,omitempty"`
}

var sets = ledger.Fold[Set]{Name: "heldout", Version: 1, Types: []string{Type}, Apply: func(s *Set, e ledger.Entry) error {
	*s = Set{}
	return e.Decode(s)
}}

// Load returns the set that counts.
func Load(l *ledger.Ledger) (*Set, error) { return sets.Load(l) }

// Of returns the files that a verifier runs.
func (s *Set) Of(verifier string) []File {
	return slices.DeleteFunc(slices.Clone(s.Files), func(f File) bool { return f.Verifier != verifier })
}

// Stored is where the file lies in the home.
func (f File) Stored(p *project.Project) string {
	return p.State("heldout", f.Sum.Short(), filepath.Base(f.Path))
}

// Log is where the output of the last held-out run lies.
func Log(p *project.Project) string { return p.State("heldout", "last-run.log") }

// Read returns the content that was sealed.
func (f File) Read(p *project.Project) ([]byte, error) {
	content, err := os.ReadFile(f.Stored(p))
	if err != nil || ledger.Sum(content) != f.Sum {
		return nil, errors.New("a held-out file is missing from proctor's home, or was edited there; have a person add it again, or remove it")
	}
	return content, nil
}

// Store puts a file's content in the home.
func (f File) Store(p *project.Project, content []byte) error {
	err := os.MkdirAll(filepath.Dir(f.Stored(p)), 0o700)
	if err == nil {
		err = disk.WriteFile(f.Stored(p), content, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write to proctor's home: %w; free some space", err)
	}
	return nil
}

// Change seals the set without the files at some paths, and with others.
func Change(l *ledger.Ledger, without []string, with []File, actor, reason string) error {
	unlock, err := l.Lock("heldout", nil)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := Load(l)
	if err != nil {
		return err
	}
	files := append(slices.DeleteFunc(append([]File{}, s.Files...), func(old File) bool {
		return slices.Contains(without, old.Path) || slices.ContainsFunc(with, func(f File) bool { return f.Path == old.Path })
	}), with...)
	_, err = l.Append(ledger.Record{Type: Type, Actor: actor, Body: Set{files, l.Redactor.String(reason)}})
	return err
}
