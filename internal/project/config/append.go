package config

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Append returns the file's text, as UTF-8, with value added to the list that
// the RFC 6901 pointer names. It makes the list, and the mappings on the way,
// where they are missing or null. The rest of the text stays as it was typed,
// and d does not change. Any error is a Faults.
func (d *Document) Append(pointer string, value string) ([]byte, error) {
	text, err := d.appended(pointer, value)
	if err != nil {
		fault := d.Fault(pointer, fmt.Sprintf("cannot add %q: %v", value, err), "edit the file by hand")
		return nil, Faults{fault}
	}
	return text, nil
}

var errLayout = errors.New("the edit would not keep the rest of the file as it is")

func (d *Document) appended(pointer, value string) ([]byte, error) {
	if pointer != "" && pointer[0] != '/' {
		return nil, errors.New("a JSON pointer starts with /")
	} else if !utf8.ValidString(pointer) || !utf8.ValidString(value) {
		return nil, errors.New("it is not UTF-8 text")
	}
	// Parsed afresh, because Validate turns some of d's numbers into text.
	want, err := Parse(d.Name, []byte(d.Text))
	if err != nil {
		return nil, err
	}
	path := splitPointer(pointer)
	if err := want.root.add(path, value); err != nil {
		return nil, err
	}
	propose := appendYAML
	if d.IsJSON() {
		propose = appendJSON
	}
	edit, err := propose(source(d.Text), path, value)
	if err != nil {
		return nil, err
	}
	for _, text := range edit.texts {
		if len(text) > MaxBytes {
			return nil, errors.New("the file would pass the limit of 4 MiB")
		}
		if got, err := Parse(d.Name, []byte(text)); err == nil && reflect.DeepEqual(got.root.value(), want.root.value()) {
			return []byte(text), nil
		}
	}
	if edit.anchor != "" {
		return nil, fmt.Errorf("it would also change the places that use *%s", edit.anchor)
	}
	return nil, errLayout
}

// A proposal is an edit that is yet to be checked.
type proposal struct {
	texts  []source // the best first
	anchor string   // one that the edit lies under
}

// add does to the value what Append is to do to the text. Each use of an alias
// has nodes of its own, so only one place changes.
func (n *node) add(path []string, value string) error {
	if len(path) == 0 {
		if n.fields != nil || n.scalar != nil {
			return errors.New("this is not a list")
		}
		n.items = append(n.items, &node{scalar: value})
		return nil
	}
	step := path[0]
	switch {
	case n.scalar != nil:
		return fmt.Errorf("what should hold %q is not a mapping", step)
	case n.items != nil:
		i, err := strconv.Atoi(step)
		if err != nil || i < 0 || i >= len(n.items) {
			return fmt.Errorf("what should hold %q is a list with no such item", step)
		}
		return n.items[i].add(path[1:], value)
	case n.fields == nil:
		n.fields = map[string]*node{}
	}
	if n.fields[step] == nil {
		n.fields[step] = &node{}
	}
	return n.fields[step].add(path[1:], value)
}

// nested writes, on one line, a list of one item inside a mapping for each key.
func nested(keys []string, item string, quote func(string) string) string {
	var b strings.Builder
	for _, key := range keys {
		b.WriteString("{" + quote(key) + ": ")
	}
	return b.String() + "[" + item + "]" + strings.Repeat("}", len(keys))
}
