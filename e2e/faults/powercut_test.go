//go:build linux

package faults

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A node is a file or a folder of a fake file system, as it is now and as it was last synced.
type node struct {
	data, syncedData   []byte
	names, syncedNames map[string]*node // nil for a file
}

// A fakeDisk follows the calls of a trace that are about one folder.
type fakeDisk struct {
	base         string
	root         *node
	acknowledged []string
}

func (d *fakeDisk) find(path string) *node {
	rel, err := filepath.Rel(d.base, path)
	n := d.root
	if err != nil || strings.HasPrefix(rel, "..") {
		return nil
	}
	for name := range strings.SplitSeq(rel, "/") {
		if name != "." && n != nil {
			n = n.names[name]
		}
	}
	return n
}

func (d *fakeDisk) link(path string, n *node) {
	if dir := d.find(filepath.Dir(path)); dir != nil && n == nil {
		delete(dir.names, filepath.Base(path))
	} else if dir != nil {
		dir.names[filepath.Base(path)] = n
	}
}

// apply reports whether the call changed anything. strace's -xx spells every path and buffer in hex.
func (d *fakeDisk) apply(line string) bool {
	call, _, _ := strings.Cut(line, "(")
	var texts []string // a descriptor's path is one too
	for _, found := range regexp.MustCompile(`(?:\d<|")((?:\\x..)*)[>"]`).FindAllStringSubmatch(line, -1) {
		text, _ := hex.DecodeString(strings.ReplaceAll(found[1], `\x`, ""))
		texts = append(texts, string(text))
	}
	if len(texts) == 0 || strings.Contains(line, ") = -1") {
		return false
	}
	n := d.find(texts[0])
	switch {
	case call == "write" && strings.HasPrefix(line, "write(1<"):
		d.acknowledged = append(d.acknowledged, strings.TrimSpace(texts[1]))
	case call == "mkdirat":
		d.link(texts[0], &node{names: map[string]*node{}})
	case call == "openat" && strings.Contains(line, "O_CREAT") && n == nil:
		d.link(texts[0], new(node))
	case n == nil:
		return false
	case call == "write":
		n.data = append(slices.Clone(n.data), texts[1]...)
	case call == "pwrite64":
		offset, _ := strconv.Atoi(regexp.MustCompile(`(\d+)\) = `).FindStringSubmatch(line)[1])
		n.data = append(slices.Clone(n.data[:offset]), texts[1]...)
	case call == "fsync":
		n.syncedData, n.syncedNames = n.data, maps.Clone(n.names)
	case call == "linkat":
		d.link(texts[1], n)
	case call == "renameat":
		d.link(texts[1], n)
		d.link(texts[0], nil)
	case call == "unlinkat":
		d.link(texts[0], nil)
	default:
		return false
	}
	return true
}

// save writes what a power cut leaves. Each name that is not synced is kept or not by itself, and so is some of each file's new end.
func (n *node) save(path string, keeps func() float64) error {
	if n.names == nil {
		return os.WriteFile(path, n.data[:len(n.syncedData)+int(keeps()*float64(len(n.data)-len(n.syncedData)))], 0o600)
	} else if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(n.names)), slices.Collect(maps.Keys(n.syncedNames))...)))) {
		if child := map[bool]*node{true: n.names[name], false: n.syncedNames[name]}[keeps() > 0.5]; child != nil {
			if err := child.save(filepath.Join(path, name), keeps); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestThePowerIsCutAfterEachCall(t *testing.T) {
	t.Parallel()
	base, _ := filepath.EvalSymlinks(t.TempDir())
	trace, acknowledged := traced(t, filepath.Join(base, "home"), "-y", "-xx", "-s", "1000000", "-e", "trace=%file,write,pwrite64,fsync")
	d, random, cuts := &fakeDisk{base: base, root: &node{names: map[string]*node{}}}, rand.New(rand.NewPCG(1, 1)), 0
	outcomes := append([]func() float64{func() float64 { return 0 }, func() float64 { return 1 }}, slices.Repeat([]func() float64{random.Float64}, 4)...)
	for line := range strings.Lines(trace) {
		if !d.apply(line) {
			continue
		}
		for i, keeps := range outcomes {
			after := t.TempDir()
			if err := d.root.save(after, keeps); err != nil {
				t.Fatal(err)
			}
			cuts++
			requireSound(t, fmt.Sprintf("cut %d, outcome %d, after %.20s", cuts, i, line), filepath.Join(after, "home"), d.acknowledged)
		}
	}
	if t.Logf("%d cuts", cuts); len(acknowledged) != 2 || !slices.Equal(acknowledged, d.acknowledged) || cuts < 200 {
		t.Errorf("the fake saw %q of %q acknowledged", d.acknowledged, acknowledged)
	}
}
