package measure

import (
	"bytes"
	"errors"
	"slices"
)

// bitsetFlag, in the last byte of a key, says that its cell holds sets.
const bitsetFlag = 0x80

// A cell holds how many items there are and how many are covered: as two
// numbers, or as two sets with a bit for each item.
type cell struct{ total, covered uint64 }

func (c cell) merge(key []byte, other cell) cell {
	if key[len(key)-1]&bitsetFlag != 0 {
		return cell{total: c.total | other.total, covered: c.covered | other.covered}
	}
	return cell{total: max(c.total, other.total), covered: max(c.covered, other.covered)}
}

const (
	batchBytes   = 4 << 20
	batchEntries = 1 << 17
	maxRuns      = 256
	compactFloor = 16 << 20
	storeBudget  = 96 << 20
)

var errStoreFull = errors.New("it has more distinct items than fit in memory; " +
	"narrow it with paths, or split it into several reports")

// A store is an exact map from keys to merged cells, at a few bytes a key or
// less: a Go map would need gigabytes for the blocks of a 1 GiB profile.
//
// Entries gather in a batch. A full batch is sorted and packed into a run, and
// the runs are merged whenever they have doubled in size, so that repeated keys
// do not pile up. An ordinary report never outgrows its first batch.
type store struct {
	keys  []byte
	batch []entry

	runs      []run
	packer    packer
	compacted int // bytes in the runs when they were last merged
	err       error
}

type entry struct {
	start, end uint32 // of its key
	cell
}

func (s *store) key(e entry) []byte { return s.keys[e.start:e.end] }

func (s *store) add(key []byte, value cell) {
	if s.err != nil {
		return
	}
	start := len(s.keys)
	s.keys = append(s.keys, key...)
	s.batch = append(s.batch, entry{start: uint32(start), end: uint32(len(s.keys)), cell: value})
	if len(s.keys) >= batchBytes || len(s.batch) >= batchEntries {
		s.packBatch()
		s.compactIfDue()
	}
}

// each visits every key once, in order. The key is valid during the call.
func (s *store) each(visit func(key []byte, value cell)) error {
	switch {
	case s.err != nil:
		return s.err
	case len(s.runs) == 0:
		s.eachInBatch(visit)
		return nil
	}
	s.packBatch()
	return mergeRuns(s.runs, nil, visit)
}

func (s *store) eachInBatch(visit func(key []byte, value cell)) {
	slices.SortFunc(s.batch, func(a, b entry) int { return bytes.Compare(s.key(a), s.key(b)) })
	for i := 0; i < len(s.batch); {
		key, value := s.key(s.batch[i]), s.batch[i].cell
		for i++; i < len(s.batch) && bytes.Equal(key, s.key(s.batch[i])); i++ {
			value = value.merge(key, s.batch[i].cell)
		}
		visit(key, value)
	}
}

func (s *store) packBatch() {
	s.packer.begin()
	s.eachInBatch(s.packer.add)
	s.runs = append(s.runs, s.packer.finish())
	s.keys, s.batch = s.keys[:0], s.batch[:0]
}

func (s *store) compactIfDue() {
	size := 0
	for _, r := range s.runs {
		size += r.size()
	}
	if len(s.runs) < maxRuns && size < min(max(compactFloor, 2*s.compacted), storeBudget) {
		return
	}
	s.packer.begin()
	s.err = mergeRuns(s.runs, s.packer.recycle, s.packer.add)
	s.runs = []run{s.packer.finish()}
	s.compacted = s.runs[0].size()
	// Without some room to spare, every further batch would merge all again.
	if s.compacted > storeBudget/8*7 {
		s.runs, s.err = nil, errStoreFull
	}
}
