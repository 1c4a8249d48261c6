package ledger

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// errBrokenLine marks bytes that are no line: too long, or with no newline.
var errBrokenLine = errors.New("unfinished line")

// lines reads part of the trail in bounded memory.
type lines struct {
	file   *os.File // nil if there is no trail
	reader *bufio.Reader
}

// toEnd reads as far as the file goes.
const toEnd = 1 << 62

// openLines reads the bytes from start up to end. A missing trail is empty.
func (l *Ledger) openLines(start, end int64) (*lines, error) {
	f, err := os.Open(l.trailPath())
	if errors.Is(err, fs.ErrNotExist) {
		return &lines{reader: bufio.NewReader(strings.NewReader(""))}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the ledger: %w; check its permissions", err)
	}
	return &lines{file: f, reader: bufio.NewReaderSize(io.NewSectionReader(f, start, end-start), int(min(end-start+1, MaxLine)))}, nil
}

// next returns a line without its newline, valid until the following call. At
// the end it returns io.EOF.
func (r *lines) next() ([]byte, error) {
	line, err := r.reader.ReadSlice('\n')
	switch {
	case err == nil:
		return line[:len(line)-1], nil
	case errors.Is(err, bufio.ErrBufferFull), errors.Is(err, io.EOF) && len(line) > 0:
		return nil, errBrokenLine
	}
	return nil, err
}

func (r *lines) close() {
	if r.file != nil {
		_ = r.file.Close()
	}
}

// ranOut reports whether err means the end of the lines, not a failure to read.
func ranOut(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, errBrokenLine) }
