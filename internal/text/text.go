// Package text turns the bytes of a file that a person saved into text.
package text

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or the encoding that a byte-order mark names, and drops the mark.
func Decode(content []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // bad input is replaced, not refused
	return string(decoded)
}

// NewReader is Decode for a stream.
func NewReader(content io.Reader) io.Reader {
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop))
}
