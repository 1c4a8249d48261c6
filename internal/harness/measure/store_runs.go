package measure

import (
	"bufio"
	"bytes"
	"compress/flate"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"
)

const (
	chunkSize    = 16 << 10
	deflateLevel = 2
)

// A run is a deflated list of entries with distinct keys, in order. An entry is
// five varints (how much of the previous key it shares, how much it adds, and
// three for the cell) and the added bytes. It is kept in chunks so that a merge
// can write into the ones that it has read.
type run [][]byte

func (r run) size() int { return len(r) * chunkSize }

// A packer writes runs. It writes to memory, which cannot fail.
type packer struct {
	deflate  *flate.Writer
	pending  []byte
	previous []byte
	out      run
	spare    [][]byte
}

func (p *packer) begin() {
	if p.deflate == nil {
		p.deflate, _ = flate.NewWriter(p, deflateLevel)
	}
	p.deflate.Reset(p)
	p.previous, p.out = p.previous[:0], nil
}

func (p *packer) add(key []byte, value cell) {
	shared := 0
	for shared < len(key) && shared < len(p.previous) && key[shared] == p.previous[shared] {
		shared++
	}
	// Shifted, and with only the difference, most cells are three small numbers.
	shift := uint64(bits.TrailingZeros64(value.total | value.covered))
	total, difference := value.total>>shift, (value.total^value.covered)>>shift
	for _, n := range [...]uint64{uint64(shared), uint64(len(key) - shared), shift, total, difference} {
		p.pending = binary.AppendUvarint(p.pending, n)
	}
	p.pending = append(p.pending, key[shared:]...)
	p.previous = append(p.previous[:shared], key[shared:]...)
	if len(p.pending) >= chunkSize {
		p.flush()
	}
}

func (p *packer) flush() {
	_, _ = p.deflate.Write(p.pending)
	p.pending = p.pending[:0]
}

func (p *packer) finish() run {
	p.flush()
	_ = p.deflate.Close()
	return p.out
}

func (p *packer) recycle(chunk []byte) { p.spare = append(p.spare, chunk[:0]) }

// Write takes the deflated bytes.
func (p *packer) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if len(p.out) == 0 || len(p.out[len(p.out)-1]) == chunkSize {
			if len(p.spare) == 0 {
				p.recycle(make([]byte, chunkSize))
			}
			p.out = append(p.out, p.spare[len(p.spare)-1])
			p.spare = p.spare[:len(p.spare)-1]
		}
		last := &p.out[len(p.out)-1]
		n := min(len(rest), chunkSize-len(*last))
		*last, rest = append(*last, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

// A runReader reads a run's bytes, and hands each spent chunk to release.
type runReader struct {
	chunks  run
	offset  int
	release func([]byte)
}

func (r *runReader) Read(dst []byte) (int, error) {
	if len(r.chunks) == 0 {
		return 0, io.EOF
	}
	n := copy(dst, r.chunks[0][r.offset:])
	if r.offset += n; r.offset == len(r.chunks[0]) {
		if r.release != nil {
			r.release(r.chunks[0])
		}
		r.chunks, r.offset = r.chunks[1:], 0
	}
	return n, nil
}

// A cursor stands on one entry of a run.
type cursor struct {
	src   *bufio.Reader
	key   []byte
	value cell
}

// advance moves to the next entry, or returns io.EOF.
func (c *cursor) advance() (err error) {
	var fields [5]uint64
	for i := range fields {
		if fields[i], err = binary.ReadUvarint(c.src); err != nil {
			return err
		}
	}
	shared, added := int(fields[0]), int(fields[1])
	c.key = slices.Grow(c.key[:shared], added)[:shared+added]
	shift, total, difference := fields[2], fields[3], fields[4]
	c.value = cell{total: total << shift, covered: (total ^ difference) << shift}
	_, err = io.ReadFull(c.src, c.key[shared:])
	return err
}

// cursors is a heap with the least key on top.
type cursors []*cursor

func (h *cursors) Len() int           { return len(*h) }
func (h *cursors) Less(i, j int) bool { return bytes.Compare((*h)[i].key, (*h)[j].key) < 0 }
func (h *cursors) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *cursors) Push(c any)         { *h = append(*h, c.(*cursor)) }
func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// mergeRuns visits each key of the runs once, in order, with its cells merged.
func mergeRuns(runs []run, release func([]byte), visit func(key []byte, value cell)) error {
	var open cursors
	for _, r := range runs {
		// Every cursor starts on the empty key, which no entry has.
		heap.Push(&open, &cursor{src: bufio.NewReader(flate.NewReader(&runReader{chunks: r, release: release}))})
	}
	var key []byte
	var value cell
	for len(open) > 0 {
		top := open[0]
		if !bytes.Equal(top.key, key) {
			if len(key) > 0 {
				visit(key, value)
			}
			key, value = append(key[:0], top.key...), top.value
		} else if len(key) > 0 {
			value = value.merge(key, top.value)
		}
		switch err := top.advance(); {
		case err == nil:
			heap.Fix(&open, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&open)
		default:
			return err
		}
	}
	if len(key) > 0 {
		visit(key, value)
	}
	return nil
}
