package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
)

// All workspaces together are held to Bound bytes. The Spared that were used last may exceed it, or someone
// who goes back and forth between large projects would wait for an install each time.
const (
	Bound  = 1 << 30
	Spared = 3
)

const (
	mostCached    = 8 << 30 // bytes of tools' caches, at which even a spared workspace starts afresh
	longestUnused = 30 * 24 * time.Hour
	checkEvery    = time.Hour

	sizeFile = "size" // its time is that of the measurement
	// goneSuffix marks a workspace that is being removed, so that no half of one is ever used.
	goneSuffix = ".gone"
)

// hold makes the folder and locks it, also if another proctor is just removing it.
func (w *Workspace) hold() error {
	for {
		if err := os.MkdirAll(w.Dir, 0o700); err != nil {
			return err
		}
		dir, err := os.Open(w.Dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		_ = unix.Flock(int(dir.Fd()), unix.LOCK_SH) // where there are no locks, nothing is removed either
		held, err := dir.Stat()
		if err != nil {
			return errors.Join(err, dir.Close())
		}
		if named, err := os.Stat(w.Dir); err == nil && os.SameFile(held, named) {
			w.inUse = dir
			return nil
		}
		_ = dir.Close()
	}
}

// Close ends the use of a workspace. After its first use, and then once an hour, it brings all of them
// back within the bound. So no start waits for that, and most ends cost one look at a file.
func (w *Workspace) Close() {
	_ = w.inUse.Close()
	measured, err := os.Stat(filepath.Join(w.Dir, sizeFile))
	if err == nil && time.Since(measured.ModTime()).Abs() < checkEvery {
		return
	}
	for _, dir := range surplus(survey(w.Base), time.Now()) {
		evict(dir)
	}
}

// A use is what is known of one workspace.
type use struct {
	dir           string
	last          time.Time
	orphaned      bool // its checkout is gone
	unfinished    bool // a command runs in it, or was killed, and what it left among temporary files is not yet kept
	bytes, cached int64
}

// survey also finishes the removals that were cut short.
func survey(base string) (uses []use) {
	entries, _ := os.ReadDir(base)
	for _, entry := range entries {
		dir := filepath.Join(base, entry.Name())
		if strings.HasSuffix(dir, goneSuffix) {
			_ = disk.RemoveAll(dir)
			continue
		}
		root, _ := os.ReadFile(filepath.Join(dir, ownerFile))
		owner, err := os.Stat(filepath.Join(dir, ownerFile))
		if err != nil || len(root) == 0 {
			continue // it is just being made, or is not proctor's
		}
		u := use{dir: dir, last: owner.ModTime(), orphaned: !disk.Exists(string(root))}
		inside, _ := os.ReadDir(dir)
		u.unfinished = slices.ContainsFunc(inside, func(entry fs.DirEntry) bool { return isScratch(entry.Name()) })
		u.measure()
		uses = append(uses, u)
	}
	return uses
}

// measure walks the workspace only if it was used since the last time.
func (u *use) measure() {
	file := filepath.Join(u.dir, sizeFile)
	if info, err := os.Stat(file); err == nil && info.ModTime().After(u.last) {
		text, _ := os.ReadFile(file)
		if _, err := fmt.Sscan(string(text), &u.bytes, &u.cached); err == nil {
			return
		}
	}
	release := disk.Claim(u.dir)
	if release != nil {
		release()
	}
	mirrors := []string{filepath.Join(u.dir, "mirror"), filepath.Join(u.dir, "apart")}
	u.cached = disk.Use(u.dir, mirrors...)
	u.bytes = u.cached + disk.Use(mirrors[0]) + disk.Use(mirrors[1])
	note := fmt.Sprint(u.bytes, u.cached)
	if release == nil {
		note = "" // it is in use, and may grow
	}
	_ = os.WriteFile(file, []byte(note), 0o600) // only time is lost without it
}

// surplus returns the workspaces that must go. It keeps those that were used last, for as long as they fit.
func surplus(uses []use, now time.Time) (dirs []string) {
	slices.SortFunc(uses, func(a, b use) int { return cmp.Or(b.last.Compare(a.last), cmp.Compare(a.dir, b.dir)) })
	var kept int
	var total int64
	for _, u := range uses {
		isTooMuch := u.cached > mostCached || kept >= Spared && total+u.bytes > Bound
		if now.Sub(u.last) > longestUnused || (u.orphaned || isTooMuch) && !u.unfinished {
			dirs = append(dirs, u.dir)
			continue
		}
		kept++
		total += u.bytes
	}
	return dirs
}

// evict leaves a workspace that is in use.
func evict(dir string) {
	release := disk.Claim(dir)
	if release == nil {
		return
	}
	gone := dir + "." + strconv.FormatInt(time.Now().UnixNano(), 36) + goneSuffix
	err := os.Rename(dir, gone)
	release()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(gone)
	for _, entry := range entries {
		if isScratch(entry.Name()) {
			removeTemps(filepath.Join(gone, entry.Name()))
		}
	}
	_ = disk.RemoveAll(gone) // the next survey takes what is left
}
