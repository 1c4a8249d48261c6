// Package workspace holds what confined programs write, so that none of it lands
// in the project or in the user's own caches: the verifiers' mirror of the tree,
// tools' caches, and temporary folders. All of it is safe to delete.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// ownerFile names the checkout that a workspace serves. Its time is that of the last use.
const ownerFile = "owner"

// A Workspace serves one checkout.
type Workspace struct {
	Base string // holds all workspaces, and is hidden from every sandbox
	Dir  string

	project *project.Project
	inUse   *os.File // Dir, under a shared lock
}

// Base lies beside proctor's home, so that no sandbox needs a way into the home itself.
func Base(p *project.Project) string {
	home := disk.Resolve(p.Home)
	if beside := home + "-work"; !disk.Within(beside, p.Root) && (disk.Exists(beside) || unix.Access(filepath.Dir(home), unix.W_OK) == nil) {
		return disk.Resolve(beside)
	}
	return filepath.Join(home, "work")
}

// Open makes the checkout's workspace if need be. Nothing removes it until the caller Closes it.
func Open(p *project.Project) (*Workspace, error) {
	w := &Workspace{Base: Base(p), project: p}
	w.Dir = filepath.Join(w.Base, ledger.Sum([]byte(p.Root)).Short())
	if err := w.hold(); err != nil {
		return nil, w.failed(err)
	}
	owner, now := filepath.Join(w.Dir, ownerFile), time.Now()
	if os.Chtimes(owner, now, now) == nil {
		return w, nil
	}
	if err := os.WriteFile(owner, []byte(p.Root), 0o600); err != nil {
		_ = w.inUse.Close()
		return nil, w.failed(err)
	}
	return w, nil
}

func (w *Workspace) failed(err error) error {
	return fmt.Errorf("cannot prepare the sandbox's files: %w; check the free space and permissions of %s, which is safe to delete", err, w.Base)
}

// Private returns the folders of proctor's that no sandbox may see. That includes
// the default home, where the key of the user's other projects may lie.
func (w *Workspace) Private() []string {
	private := []string{disk.Resolve(w.project.Home)}
	for _, dir := range []string{w.Base, project.DefaultHome(), project.DefaultHome() + "-work"} {
		if dir = disk.Resolve(dir); disk.Exists(dir) && dir != "/" && !disk.Within(dir, private...) {
			private = append(private, dir)
		}
	}
	return private
}

// scratchPrefix is short, since a socket's path is.
const scratchPrefix = "t"

func isScratch(name string) bool { return strings.Trim(name, "0123456789") == scratchPrefix }

// Scratch makes a temporary folder. It first removes those that a killed proctor left, which are not redacted.
func (w *Workspace) Scratch() (dir string, remove func(), err error) {
	left, _ := os.ReadDir(w.Dir)
	for _, entry := range left {
		if path := filepath.Join(w.Dir, entry.Name()); isScratch(entry.Name()) {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Second/10 {
				if release := disk.Claim(path); release != nil {
					removeScratch(path)
					release()
				}
			}
		}
	}
	for range 3 { // another proctor may take a new folder for a leftover
		if dir, err = os.MkdirTemp(w.Dir, scratchPrefix); err != nil {
			break
		} else if release := disk.Claim(dir); release != nil && disk.Exists(dir) {
			return dir, func() { removeScratch(dir); release() }, nil
		}
		err = fmt.Errorf("cannot lock %s", dir)
	}
	return "", nil, w.failed(err)
}

// removeScratch takes the few folders at its top side by side, since each removal waits on the disk.
func removeScratch(dir string) {
	var all sync.WaitGroup
	removeTemps(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries[:min(len(entries), 16)] {
		all.Go(func() { _ = os.RemoveAll(filepath.Join(dir, entry.Name())) })
	}
	all.Wait()
	_ = disk.RemoveAll(dir) // the next Scratch takes what is left
}

// removeTemps removes what sandboxes kept elsewhere. An agent's has the scratch folder, and a verifier's one in it.
func removeTemps(scratch string) {
	sandbox.RemoveTemp(scratch)
	entries, _ := os.ReadDir(scratch)
	for _, entry := range entries {
		if entry.IsDir() && strings.Trim(entry.Name(), "0123456789") == "" {
			sandbox.RemoveTemp(filepath.Join(scratch, entry.Name()))
		}
	}
}
