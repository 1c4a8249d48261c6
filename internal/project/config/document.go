// Package config is the one loader for files that people write.
//
// YAML and JSON become the same Document: a JSON value that remembers the line
// of each part. A caller validates it against a Schema, decodes it into its own
// structs, adds the faults that a schema can't express, and returns all the
// Faults together.
package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"proctor/internal/project/disk"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on any one file.
const (
	MaxBytes = 4 << 20
	MaxDepth = 100
)

// A Document is a parsed file.
type Document struct {
	Name string // as shown in faults
	Text string // the source, as UTF-8

	root *node
}

// Load reads and parses a file. Any error is a Faults.
func Load(path string) (*Document, error) { return LoadAs(path, path) }

// LoadAs is Load for a file that faults call by another name.
func LoadAs(name, path string) (*Document, error) {
	data, err := read(name, path)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

func read(name, path string) ([]byte, error) {
	data, err := disk.ReadUpTo(path, MaxBytes>>20)
	if err == nil {
		return data, nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	fault := &Fault{Problem: "cannot be read: " + err.Error(), Fix: "check the path and its permissions"}
	if info, err := os.Stat(path); err == nil && info.Size() > MaxBytes {
		fault = tooLarge()
	}
	fault.File = name
	return nil, Faults{*fault}
}

// ReadText reads a text file, such as a prompt, under the same size limit and
// encodings as a Document. Any error is a Faults.
func ReadText(path string) (string, error) {
	data, err := read(path, path)
	if err != nil {
		return "", err
	}
	text, fault := decodeText(data)
	if fault != nil {
		fault.File = path
		return "", Faults{*fault}
	}
	return string(text), nil
}

// Parse parses data as JSON if name ends in .json, and as YAML otherwise. Any
// error is a Faults.
func Parse(name string, data []byte) (*Document, error) {
	text, fault := decodeText(data)
	doc := &Document{Name: name, Text: string(text)}
	if fault == nil {
		if doc.IsJSON() {
			doc.root, fault = parseJSON(text)
		} else {
			doc.root, fault = parseYAML(text)
		}
	}
	if fault != nil {
		fault.File = name
		return nil, Faults{*fault}
	}
	return doc, nil
}

func decodeText(data []byte) ([]byte, *Fault) {
	if len(data) > MaxBytes {
		return nil, tooLarge()
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil && utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return text, nil
	}
	line := 1
	for l := range bytes.Lines(text) {
		if !utf8.Valid(l) || bytes.IndexByte(l, 0) >= 0 {
			break
		}
		line++
	}
	return nil, &Fault{Line: line, Problem: "is not UTF-8 text", Fix: "save the file as UTF-8"}
}

// IsJSON reports whether the file was read as JSON.
func (d *Document) IsJSON() bool { return strings.EqualFold(filepath.Ext(d.Name), ".json") }

// Canonical returns the value as compact JSON with sorted keys.
func (d *Document) Canonical() []byte {
	data, err := json.Marshal(d.root.value())
	if err != nil {
		panic(err) // the parsers produce only JSON values
	}
	return data
}

// Digest identifies the value. Comments, layout, key order and the choice of
// YAML or JSON don't change it.
func (d *Document) Digest() string { return fmt.Sprintf("sha256:%x", sha256.Sum256(d.Canonical())) }

// Decode fills v, by its json tags, as far as the types allow, so that a caller
// can go on to find further faults in a document that failed validation.
func (d *Document) Decode(v any) error { return json.Unmarshal(d.Canonical(), v) }

// Has reports whether the RFC 6901 pointer names a value.
func (d *Document) Has(pointer string) bool {
	_, found := d.root.find(pointer)
	return found
}

// IsNull reports whether pointer names a null.
func (d *Document) IsNull(pointer string) bool {
	n, found := d.root.find(pointer)
	return found && n.fields == nil && n.items == nil && n.scalar == nil
}

// Fault places a problem at the value that pointer names, or at its nearest
// existing parent.
func (d *Document) Fault(pointer, problem, fix string) Fault {
	n, _ := d.root.find(pointer)
	return Fault{File: d.Name, Line: n.line, Pointer: pointer, Problem: problem, Fix: fix}
}

// Pointer builds an RFC 6901 pointer from keys and indexes.
func Pointer[T any](parts ...T) string {
	var b strings.Builder
	for _, part := range parts {
		b.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(fmt.Sprint(part), "~", "~0"), "/", "~1"))
	}
	return b.String()
}

func splitPointer(pointer string) []string {
	parts := strings.Split(pointer, "/")[1:]
	for i, part := range parts {
		parts[i] = unescape(part)
	}
	return parts
}

func unescape(step string) string {
	if !strings.Contains(step, "~") {
		return step
	}
	return strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
}
