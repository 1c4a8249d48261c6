package baseline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// Copies is the folder that holds the content of moments, in a file for each hash.
//
// It is not in git, whose loose objects are collected, nor in the ledger, which is shared
// and must not carry work that was never committed. The ledger seals the hashes.
type Copies string

// Path names the copy of some content.
func (c Copies) Path(sum string) string { return filepath.Join(string(c), sum) }

func (c Copies) read(sum string) ([]byte, error) {
	content, err := os.ReadFile(c.Path(sum))
	if err == nil && ledger.Sum(content).Hex() != sum {
		return nil, errors.New("it is not what was sealed")
	}
	return content, err
}

// Keep copies the needed files of the present moment, and marks them. With extras,
// it also keeps a bounded amount of the rest, which only makes a run of that moment truer.
func (c Copies) Keep(d *Difference, now Moment, needed func(path string) bool, extras bool) (Moment, error) {
	const mostExtras, largestExtra, writers = 2000, 1 << 20, 16
	var group errgroup.Group
	group.SetLimit(writers) // most of the time goes in waiting for the disk
	now = slices.Clone(now)
	room := 0
	if extras {
		room = mostExtras
	}
	for i, delta := range now {
		if delta.Sum == "" {
			continue
		}
		stamp, _ := disk.StampOf(filepath.Join(d.root, delta.Path)) // a file that has gone fails to be read
		switch {
		case stamp.Size >= largestFile:
			continue
		case needed(delta.Path):
		case room == 0 || stamp.Size > largestExtra:
			continue
		default:
			room--
		}
		if c.Has(delta) {
			now[i].Kept = true
			continue
		}
		content := readPresent(filepath.Join(d.root, delta.Path))
		if ledger.Sum(content).Hex() != delta.Sum {
			continue // it has changed again, so this version is nobody's
		}
		now[i].Kept = true
		group.Go(func() error { return disk.WriteFile(c.Path(delta.Sum), content, 0o600) })
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("cannot keep a copy of the tests: %w; free some space", err)
	}
	return now, nil
}

// Has reports whether there is a sound copy of a file.
func (c Copies) Has(d Delta) bool {
	_, err := c.read(d.Sum)
	return err == nil
}

// Sums lists the copies.
func (c Copies) Sums() []string {
	entries, _ := os.ReadDir(string(c)) // the folder comes with the first copy
	sums := make([]string, len(entries))
	for i, entry := range entries {
		sums[i] = entry.Name()
	}
	return sums
}

// Remove deletes a copy that no moment needs. A failure costs only space.
func (c Copies) Remove(sum string) { _ = os.Remove(c.Path(sum)) }
