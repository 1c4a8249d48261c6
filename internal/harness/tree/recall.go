package tree

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
)

// recall returns the kept listing, with new stamps, if no name has come or gone. Otherwise it walks, and keeps what hashes it can.
func (t *Tree) recall() *Listing {
	data, _ := os.ReadFile(t.cachePath())
	kept := t.decode(data)
	if kept.recalled && kept.restamp() {
		return kept
	}
	l, old := t.walk(), kept.files
	for i, f := range l.files {
		for len(old) > 0 && old[0].path < f.path {
			old = old[1:]
		}
		if len(old) > 0 && old[0].path == f.path && old[0].stamp == f.stamp {
			l.files[i].digest = old[0].digest
		}
	}
	return l
}

// restamp reports whether the listing's names still stand.
func (l *Listing) restamp() bool {
	var moved atomic.Bool
	var group sync.WaitGroup
	// each opens the root anew, since threads that share a descriptor contend for it.
	each := func(check func(stampOf func(string) disk.Stamp) (stands bool)) {
		group.Go(func() {
			root, err := unix.Open(l.tree.project.Root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
			if err != nil {
				moved.Store(true)
				return
			}
			defer unix.Close(root)
			moved.CompareAndSwap(false, !check(func(path string) disk.Stamp {
				stamp, _ := disk.StampAt(root, path, unix.AT_SYMLINK_NOFOLLOW)
				return stamp
			}))
		})
	}
	each(func(stampOf func(string) disk.Stamp) bool {
		for path, f := range l.folders {
			if stampOf(path) != f.stamp {
				return false
			}
		}
		return !slices.ContainsFunc(l.clues, func(c file) bool { return stampOf(c.path) != c.stamp })
	})
	for share := range slices.Chunk(l.files, max(1000, len(l.files)/32)) {
		each(func(stampOf func(string) disk.Stamp) bool {
			for i := 0; i < len(share) && !moved.Load(); i++ {
				if f, now := &share[i], stampOf(share[i].path); now != f.stamp && f.commit == "" {
					if f.stamp, f.digest = now, ""; !now.IsRegular() && !now.IsLink() {
						return false
					}
				}
			}
			return true
		})
	}
	group.Wait()
	return !moved.Load()
}
