package ledger

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"proctor/internal/project/disk"
)

// A Mark is a place in the trail from which later proofs can start.
type Mark struct{ head }

// Size is the number of entries before the mark.
func (m *Mark) Size() int64 { return m.Tree.Size }

// A Log is the trail's Merkle tree from some mark on, which is all that proofs about those entries need.
type Log struct {
	Origin string
	Size   int64

	ledger   *Ledger
	key      *key
	from, to head
	edges    map[int64]tlog.Hash // of the tree at from, by their stored indexes
	hashes   []tlog.Hash         // the stored hashes after it
}

// Log hashes the entries after a mark. If that is nil, or of another history, it takes them all.
func (l *Ledger) Log(from *Mark) (*Log, error) {
	s, err := l.check()
	if err == nil && s.keyAge > 0 {
		if err = l.sealRotation(); err == nil {
			s, err = l.check()
		}
	}
	if err != nil {
		return nil, err
	} else if s.Tree.Size == 0 {
		return nil, errors.New("the ledger is empty; run `proctor ci` or `proctor audit run` first")
	}
	g := &Log{Origin: s.Origin, Size: s.Tree.Size, ledger: l, to: s.head}
	if g.key, err = l.loadKey(true); err != nil {
		return nil, err
	}
	// A killed writer's batch may not be on the disk yet, and a checkpoint that leaves must never be taken back.
	if err := disk.Sync(l.trailPath()); err != nil {
		return nil, l.writeFailed(err)
	}
	if from != nil && from.Origin == s.Origin && from.Bytes <= s.Bytes && g.grow(from.head) == nil {
		return g, nil
	} else if err := g.grow(head{}); !errors.Is(err, errUnlinked) {
		return g, err
	}
	return nil, l.diagnose(&s.head)
}

func (g *Log) grow(from head) error {
	g.from, g.edges, g.hashes = from, map[int64]tlog.Hash{}, nil
	if len(from.Tree.Edges) != bits.OnesCount64(uint64(from.Tree.Size)) {
		return errUnlinked
	}
	covered := int64(0)
	for _, edge := range from.Tree.Edges {
		level := bits.Len64(uint64(from.Tree.Size-covered)) - 1
		g.edges[tlog.StoredHashIndex(level, covered>>level)] = edge
		covered += 1 << level
	}
	err := g.lines(func(line []byte) error {
		stored, err := tlog.StoredHashes(covered, line, g)
		g.hashes, covered = append(g.hashes, stored...), covered+1
		return err
	})
	if root, _ := g.RootAt(covered); err == nil && (covered != g.Size || root != g.to.Tree.root()) {
		return errUnlinked
	}
	return err
}

func (g *Log) lines(visit func(line []byte) error) error {
	trail, err := g.ledger.openLines(g.from.Bytes, g.to.Bytes)
	if err != nil {
		return err
	}
	defer trail.close()
	for {
		line, err := trail.next()
		if ranOut(err) {
			return nil
		} else if err == nil {
			err = visit(line)
		}
		if err != nil {
			return err
		}
	}
}

// ReadHashes makes the log a tlog.HashReader.
func (g *Log) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	found, first := make([]tlog.Hash, len(indexes)), tlog.StoredHashCount(g.from.Tree.Size)
	for i, index := range indexes {
		edge, isEdge := g.edges[index]
		if found[i] = edge; index >= first && index-first < int64(len(g.hashes)) {
			found[i] = g.hashes[index-first]
		} else if !isEdge {
			return nil, fmt.Errorf("the log has no hash %d", index)
		}
	}
	return found, nil
}

// Each visits the entries after the mark whose types start with one of the prefixes. line is valid only meanwhile.
func (g *Log) Each(prefixes []string, visit func(e Entry, line []byte) error) error {
	index, offset := g.from.Tree.Size, g.from.Bytes
	err := g.lines(func(line []byte) error {
		defer func() { index, offset = index+1, offset+int64(len(line))+1 }()
		if leaf, err := g.ReadHashes([]int64{tlog.StoredHashIndex(0, index)}); err != nil || leaf[0] != leafHash(line) {
			return edited(index + 1)
		} else if !hasType(line, prefixes) {
			return nil
		}
		e, err := parseEntry(line, offset)
		if err != nil {
			return err
		}
		return visit(e, line)
	})
	if err == nil && index != g.Size {
		return edited(index + 1)
	}
	return err
}

// Start is the number of entries that the log skipped.
func (g *Log) Start() int64 { return g.from.Tree.Size }

// Mark is the log's end.
func (g *Log) Mark() *Mark { return &Mark{g.to} }

// RootAt is the root of the first entries.
func (g *Log) RootAt(size int64) (tlog.Hash, error) { return tlog.TreeHash(size, g) }

// Checkpoint returns the C2SP checkpoint of the first entries, and the same as a signed note.
func (g *Log) Checkpoint(size int64) (text, signed string, err error) {
	root, err := g.RootAt(size)
	if err != nil {
		return "", "", err
	}
	text = spellCheckpoint(g.Origin, size, root)
	return text, g.key.sign(text), nil
}

// Consistency proves that the first entries start with those of an older size, which may be 0.
func (g *Log) Consistency(older, size int64) (tlog.TreeProof, error) {
	if older == 0 {
		return tlog.TreeProof{}, nil
	}
	return tlog.ProveTree(size, older, g)
}

// HashOf spells a node of the tree as entries do.
func HashOf(node tlog.Hash) Hash { return hashOf(node) }

// Node is the inverse of HashOf. A malformed hash gives a node that proves nothing.
func (h Hash) Node() (node tlog.Hash) {
	raw, _ := hex.DecodeString(h.Hex())
	copy(node[:], raw)
	return node
}
