package measure

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/bits"
	"path/filepath"
)

// A group is one of the things that coverage counts.
type group byte

const (
	lines group = iota
	statements
	functions
	branches
	groupCount
)

func (g group) String() string {
	return [...]string{"lines", "statements", "functions", "branches"}[g]
}

const maxPath = 4096

// A coverage collects the items of every coverage kind, so that an item which
// is reported many times counts once, as covered if any report covers it.
//
// An item's key in the store is its file's path, a zero byte, whatever tells it
// from the file's other items, and a last byte for its group.
type coverage struct {
	filter pathFilter
	store  store
	tree   Tree

	onLines func([]byte, Span)

	path         []byte // of the current file, as the report spells it
	fullPath     []byte // with its root, if that is known
	root, report string // from which fullPath was made
	excluded     bool
	key          []byte
	stem         int // how much of key belongs to the file

	// Marks that fall in the same word of 64 are gathered before they are stored.
	word      cell
	wordGroup group
	wordIndex uint64

	firstPath string
	matched   bool
}

// setFile makes path the file of the items that follow. Files with one path
// stay apart if their scopes differ.
func (c *coverage) setFile(in *input, path []byte, scope string) error {
	return c.setFileUnder(in, "", path, scope)
}

// setFileUnder is setFile for a report that names the folder from which path starts.
func (c *coverage) setFileUnder(in *input, root string, path []byte, scope string) error {
	if len(path) == 0 || len(path) > maxPath || bytes.IndexByte(path, 0) >= 0 {
		return in.errorf("%s is not the path of a source file", excerpt(path))
	}
	c.flushWord()
	c.key = appendCleanPath(c.key[:0], path)
	if !bytes.Equal(c.key, c.path) || root != c.root || in.path != c.report {
		c.path = append(c.path[:0], c.key...)
		c.root, c.report = root, in.path
		c.locate()
		c.excluded = !c.filter.allows(c.path)
		c.matched = c.matched || !c.excluded
		if c.firstPath == "" {
			c.firstPath = string(c.path)
		}
	}
	c.key = append(c.key[:0], c.fullPath...)
	c.key = appendName(append(c.key, 0), []byte(scope))
	c.stem = len(c.key)
	return nil
}

func (c *coverage) locate() {
	full := string(c.path)
	if c.root != "" && !filepath.IsAbs(full) {
		full = filepath.Join(c.root, full)
	}
	if root := c.tree.rootOf(full, c.report); root != "" {
		full = filepath.Join(root, full)
	}
	c.fullPath = append(c.fullPath[:0], full...)
}

// mark records the item with a number, such as a line.
func (c *coverage) mark(g group, number uint64, hit bool) {
	if g == lines {
		c.announce(number, number, hit)
	}
	if g != c.wordGroup || number/64 != c.wordIndex {
		c.flushWord()
		c.wordGroup, c.wordIndex = g, number/64
	}
	c.word.total |= 1 << (number % 64)
	if hit {
		c.word.covered |= 1 << (number % 64)
	}
}

func (c *coverage) announce(from, to uint64, hit bool) {
	if c.onLines != nil && !c.excluded {
		c.onLines(c.fullPath, Span{int(from), int(to), hit})
	}
}

func (c *coverage) flushWord() {
	if c.word.total != 0 {
		c.put(byte(c.wordGroup)|bitsetFlag, c.word, nil, c.wordIndex)
		c.word = cell{}
	}
}

// count records several items known only by their numbers, such as the
// branches of a line. Of repeated counts the highest stands, since nothing says
// whether two runs covered different items.
func (c *coverage) count(g group, total, covered uint64, name []byte, position ...uint64) {
	if total > 0 {
		c.put(byte(g), cell{total: total, covered: covered}, name, position...)
	}
}

// item records one item, known by its name and position.
func (c *coverage) item(g group, hit bool, name []byte, position ...uint64) {
	var covered uint64
	if hit {
		covered = 1
	}
	c.count(g, 1, covered, name, position...)
}

func (c *coverage) put(tag byte, value cell, name []byte, position ...uint64) {
	if c.excluded {
		return
	}
	c.key = append(c.key[:c.stem], byte(len(position)))
	for _, n := range position {
		c.key = appendOrdered(c.key, n)
	}
	c.key = append(appendName(c.key, name), tag)
	c.store.add(c.key, value)
}

// appendOrdered encodes n so that keys sort as their numbers do, which is the
// order in which reports tend to list them.
func appendOrdered(key []byte, n uint64) []byte {
	const direct = 0xf7
	if n <= direct {
		return append(key, byte(n))
	}
	size := (bits.Len64(n) + 7) / 8
	key = append(key, byte(direct+size))
	for i := size - 1; i >= 0; i-- {
		key = append(key, byte(n>>(8*i)))
	}
	return key
}

// appendName encodes a short name as it is, and a long one as a digest.
func appendName(key, name []byte) []byte {
	const longest = 24
	if len(name) <= longest {
		return append(append(key, byte(len(name))), name...)
	}
	digest := sha256.Sum256(name)
	return append(append(key, longest+1), digest[:8]...)
}

// result adds up the items. A format that knows only lines gives them as its
// statements too.
func (c *coverage) result() (Result, error) {
	c.flushWord()
	var sums [groupCount]cell
	err := c.store.each(func(key []byte, value cell) {
		tag := key[len(key)-1]
		if tag&bitsetFlag != 0 {
			value = cell{total: uint64(bits.OnesCount64(value.total)), covered: uint64(bits.OnesCount64(value.covered))}
		}
		sums[tag&^bitsetFlag].total += value.total
		sums[tag&^bitsetFlag].covered += value.covered
	})
	switch {
	case err != nil:
		return Result{}, err
	case c.firstPath == "":
		return Result{}, fmt.Errorf("%w: it names no source file; check that the tool measures the project's code",
			ErrNoMatch)
	case !c.matched:
		return Result{}, fmt.Errorf("%w: paths leave none of its files, which it spells like %q; "+
			"fix the globs, or start them with **/", ErrNoMatch, c.firstPath)
	case sums[lines].total == 0:
		return Result{}, fmt.Errorf("%w: its files have no line that could be covered; "+
			"check that the tool measures the project's code", ErrNoMatch)
	case sums[statements].total == 0:
		sums[statements] = sums[lines]
	}

	metrics := map[string]float64{}
	for g := range groupCount {
		if sum := sums[g]; sum.total > 0 {
			// Multiplying first keeps 57 of 100 at exactly 57, which a bound may equal.
			metrics[g.String()+".pct"] = float64(sum.covered) * 100 / float64(sum.total)
			metrics[g.String()+".covered"] = float64(sum.covered)
			metrics[g.String()+".total"] = float64(sum.total)
		}
	}
	return Result{Metrics: metrics}, nil
}
