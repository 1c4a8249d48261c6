package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// An Edit is one file, before and after. A nil content is no file.
type Edit struct {
	Name string // for people

	path, receipt string
	mode          fs.FileMode
	before, after []byte
	wasOurs       bool // before already has hooks of ours
}

// A receipt lets an installation be undone to the byte, as long as nobody has edited the file since.
type receipt struct {
	Before  []byte      `json:"before"`
	After   ledger.Hash `json:"after"`
	Folders []string    `json:"folders"` // that were made for it, innermost first
}

func newEdit(p *project.Project, path string, mode fs.FileMode) (e Edit, err error) {
	e = Edit{Name: p.Rel(path), path: disk.Resolve(path), mode: mode}
	e.receipt = p.State("adapters", ledger.Sum([]byte(e.path)).Short())
	if info, err := os.Stat(e.path); err == nil {
		e.mode = info.Mode().Perm()
	}
	if e.before, err = disk.ReadUpTo(e.path, largestSettings); errors.Is(err, fs.ErrNotExist) {
		return e, nil
	} else if err != nil {
		return e, fmt.Errorf("cannot read %s: %w; check its size and permissions", e.Name, err)
	}
	return e, nil
}

func (e *Edit) readReceipt() (r receipt, holds bool) {
	text, _ := os.ReadFile(e.receipt)
	holds = json.Unmarshal(text, &r) == nil && e.before != nil && r.After == ledger.Sum(e.before)
	return r, holds
}

// undo reports whether it knows what the file was before the hooks went in.
func (e *Edit) undo() bool {
	r, holds := e.readReceipt()
	if holds {
		e.after = r.Before
	}
	return holds
}

// Changes reports whether there is anything to write.
func (e Edit) Changes() bool {
	return !bytes.Equal(e.before, e.after) || (e.before == nil) != (e.after == nil)
}

// Diff shows the edit.
func (e Edit) Diff() string { return string(diff.Diff(e.Name, e.before, e.Name, e.after)) }

// Install writes the file, and a receipt.
func (e Edit) Install() error {
	r, again := e.readReceipt()
	if !again {
		r = receipt{Before: e.before}
		for dir := filepath.Dir(e.path); !disk.Exists(dir); dir = filepath.Dir(dir) {
			r.Folders = append(r.Folders, dir)
		}
	}
	if r.After = ledger.Sum(e.after); e.wasOurs && !again {
		r.After = "" // what was there is no state to go back to
	}
	if err := disk.WriteFile(e.receipt, ledger.JSON(r), 0o600); err != nil {
		return fmt.Errorf("cannot write to proctor's home: %w; free some space", err)
	}
	return e.write()
}

// Remove writes or deletes the file, with any folder that was made for it and is now empty.
func (e Edit) Remove() error {
	r, _ := e.readReceipt()
	if err := e.write(); err != nil {
		return err
	}
	for _, path := range append(r.Folders, e.receipt) {
		_ = os.Remove(path) // a folder that is in use stays
	}
	return nil
}

func (e Edit) write() (err error) {
	if e.after == nil {
		err = os.Remove(e.path)
	} else if err = os.MkdirAll(filepath.Dir(e.path), 0o777); err == nil {
		err = disk.WriteFile(e.path, e.after, e.mode)
	}
	if err != nil {
		return fmt.Errorf("cannot change %s: %w; check its permissions", e.Name, err)
	}
	return nil
}
