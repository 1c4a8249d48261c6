package measure

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"golang.org/x/text/encoding/unicode"
)

const (
	windowSize = 64 << 10
	maxText    = 16 << 10 // kept of one string or attribute
	maxLine    = 64 << 10 // kept of the start of one line
	lineTail   = 1 << 10  // kept of the end of a longer line, where TAP and LCOV put the verdict
	maxDepth   = 200
)

// A syntaxError says where a report stops making sense.
type syntaxError struct {
	line int
	msg  string
}

func (e *syntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.msg) }

// An input is a window on a stream of text, which the scanners share.
type input struct {
	src        io.Reader
	path       string // may be empty
	err        error
	window     []byte
	rest       []byte // the unread end of the window
	newlines   int    // in all that has entered the window
	hasBOM     bool
	line       []byte
	lineIsRead bool // errors are about the line that readLine just left
}

// reset starts on src, dropping a byte order mark and decoding UTF-16.
func (in *input) reset(src io.Reader) {
	if in.window == nil {
		in.window = make([]byte, windowSize)
	}
	*in = input{src: src, window: in.window, line: in.line}

	head := in.peekN(4)
	var order unicode.Endianness
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		in.skip(3)
		in.hasBOM = true
		return
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("<\x00")):
		order = unicode.LittleEndian
	case bytes.HasPrefix(head, []byte("\xfe\xff")), bytes.HasPrefix(head, []byte("\x00<")):
		order = unicode.BigEndian
	default:
		return
	}
	if in.failure() != nil {
		return
	}
	whole := io.MultiReader(bytes.NewReader(bytes.Clone(in.rest)), src)
	decoded := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(whole)
	*in = input{src: decoded, window: in.window, line: in.line, hasBOM: true}
}

// failure returns the error of the underlying reader, if it did not just end.
func (in *input) failure() error {
	if errors.Is(in.err, io.EOF) {
		return nil
	}
	return in.err
}

// fill adds to the unread bytes, and reports whether there were any to add.
func (in *input) fill() bool {
	if in.err != nil {
		return false
	}
	kept := copy(in.window, in.rest)
	var n int
	n, in.err = io.ReadAtLeast(in.src, in.window[kept:], 1)
	in.rest = in.window[:kept+n]
	in.newlines += bytes.Count(in.rest[kept:], []byte{'\n'})
	return n > 0
}

// more reports whether a byte is left, and if so makes it in.rest[0].
func (in *input) more() bool { return len(in.rest) > 0 || in.fill() }

func (in *input) skip(n int) { in.rest = in.rest[n:] }

// peekN returns the next n bytes, or fewer at the end, and leaves them unread.
func (in *input) peekN(n int) []byte {
	for len(in.rest) < n {
		if !in.fill() {
			return in.rest
		}
	}
	return in.rest[:n]
}

func (in *input) startsWith(s string) bool { return string(in.peekN(len(s))) == s }

// accept consumes s if it comes next.
func (in *input) accept(s string) bool {
	if !in.startsWith(s) {
		return false
	}
	in.skip(len(s))
	return true
}

// skipPast consumes all up to and including end, and reports whether it came.
func (in *input) skipPast(end string) bool {
	for {
		if i := bytes.Index(in.rest, []byte(end)); i >= 0 {
			in.skip(i + len(end))
			return true
		}
		in.skip(max(0, len(in.rest)-len(end)+1))
		if !in.fill() {
			in.rest = nil
			return false
		}
	}
}

// skipSpace returns the next byte that is not white space, and leaves it unread.
func (in *input) skipSpace() (byte, bool) {
	for in.more() {
		if c := in.rest[0]; !isSpace(c) {
			return c, true
		}
		in.skip(1)
	}
	return 0, false
}

// readLine returns the next line without trailing white space, and whether a
// newline ended it. An overlong line loses its middle. The line is valid until
// the next read. Call it only if more reports true.
func (in *input) readLine() (line []byte, ended bool) {
	in.line = in.line[:0]
	for !ended && in.more() {
		var part []byte
		part, in.rest, ended = bytes.Cut(in.rest, []byte{'\n'})
		in.line = append(in.line, part...)
		if len(in.line) > maxLine+lineTail {
			in.line = append(in.line[:maxLine], in.line[len(in.line)-lineTail:]...)
		}
	}
	in.lineIsRead = ended
	line = in.line
	for len(line) > 0 && isSpace(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	return line, ended
}

// errorf returns a syntax error at the current line.
func (in *input) errorf(format string, args ...any) error {
	line := in.newlines - bytes.Count(in.rest, []byte{'\n'})
	if !in.lineIsRead {
		line++
	}
	return &syntaxError{line: line, msg: fmt.Sprintf(format, args...)}
}

func (in *input) cutOff(where string) error { return in.errorf("it is cut off %s", where) }

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// appendClipped appends as much of src as keeps dst within maxText.
func appendClipped(dst []byte, src ...byte) []byte {
	return append(dst, src[:min(len(src), max(0, maxText-len(dst)))]...)
}

// excerpt quotes the start of a report's text for a message.
func excerpt[T string | []byte](text T) string {
	const limit = 80
	if len(text) > limit {
		return strconv.Quote(string(text[:limit])) + "..."
	}
	return strconv.Quote(string(text))
}

// parseCount reads a whole number small enough that sums of them stay exact.
func parseCount(text []byte) (uint64, bool) {
	var n uint64
	for _, c := range text {
		if n = n*10 + uint64(c-'0'); !isDigit(c) || n > math.MaxUint32 {
			return 0, false
		}
	}
	return n, len(text) > 0
}

// parseHits reports whether an execution count is above zero. Tools write huge
// counts with an exponent, and counters that overflowed as negative numbers.
func parseHits(text []byte) (hit, ok bool) {
	if n, ok := parseCount(text); ok {
		return n > 0, true
	}
	f, err := strconv.ParseFloat(string(text), 64)
	return f > 0, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}
