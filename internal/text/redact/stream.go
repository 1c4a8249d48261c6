package redact

import (
	"bytes"
	"errors"
	"io"
)

const (
	chunkSize  = 256 << 10
	minOverlap = 4 * maxToken // room for a token, or for a secret's deltas
)

// A Stream is Clean data of any length.
type Stream struct {
	redactor *Redactor
	src      io.Reader
}

// Stream redacts src as it is copied, in bounded memory.
func (r Redactor) Stream(src io.Reader) Stream { return Stream{&r, src} }

// Stream returns the data as one.
func (c Clean) Stream() Stream { return Stream{src: bytes.NewReader(c.data)} }

// CopyTo writes it all. A credential that straddles two reads is still found.
func (s Stream) CopyTo(dst io.Writer) error {
	r := s.redactor
	if r == nil {
		_, err := io.Copy(dst, s.src)
		return err
	}
	overlap := minOverlap
	for _, set := range []*secrets{r.known, r.source.secrets()} {
		for _, one := range set.list() {
			overlap = max(overlap, 2*len(one.text))
		}
	}
	var buffer bytes.Buffer
	for {
		_, err := io.CopyN(&buffer, s.src, int64(chunkSize+overlap))
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		text := buffer.Bytes()
		found, cut := r.find(text, nil), len(text)
		if !last {
			found, cut = holdBack(text, found, lineStart(text, len(text)-overlap))
		}
		if _, err := dst.Write(r.replace(buffer.Next(cut), found)); err != nil || last {
			return err
		}
	}
}

// lineStart moves back to the start of a line, if that is near, so that an event stays whole.
func lineStart(text []byte, at int) int {
	from := at - maxToken
	if i := bytes.LastIndexByte(text[from:at], '\n'); i >= 0 {
		return from + i + 1
	}
	return at
}

// holdBack moves cut to where it parts no credential from itself or its label.
func holdBack(text []byte, found []find, cut int) ([]find, int) {
	const labelRoom = 256
	for i, f := range found {
		if f.start-labelRoom >= cut {
			return found[:i], cut
		}
		if f.end > cut && f.end >= len(text)-labelRoom && f.start >= labelRoom && !f.continues {
			return found[:i], f.start
		}
		cut = max(cut, f.end, f.reach)
	}
	return found, cut
}
