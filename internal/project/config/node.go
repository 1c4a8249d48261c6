package config

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A node is a JSON value with its line. Exactly one of fields, items and
// scalar is in use; a node with none is null.
type node struct {
	line   int
	fields map[string]*node
	items  []*node
	scalar any // string, bool or json.Number

	// spelling is how an unquoted YAML number or boolean was typed, for places
	// where the schema wants text: `run: [sleep, 5]`.
	spelling string
}

func (n *node) value() any {
	switch {
	case n.fields != nil:
		object := make(map[string]any, len(n.fields))
		for key, field := range n.fields {
			object[key] = field.value()
		}
		return object
	case n.items != nil:
		list := make([]any, len(n.items))
		for i, item := range n.items {
			list[i] = item.value()
		}
		return list
	}
	return n.scalar
}

// find follows an RFC 6901 pointer as far as it leads.
func (n *node) find(pointer string) (deepest *node, found bool) {
	for _, rest, more := strings.Cut(pointer, "/"); more; {
		var step string
		step, rest, more = strings.Cut(rest, "/")
		next := n.child(unescape(step))
		if next == nil {
			return n, false
		}
		n = next
	}
	return n, true
}

func (n *node) child(step string) *node {
	if n.items == nil {
		return n.fields[step]
	} else if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.items) {
		return n.items[i]
	}
	return nil
}

// number gives each value one spelling, so that 60.0 decodes as an integer and
// 1e999999 never reaches arbitrary-precision arithmetic.
func number(f float64, line int) (json.Number, *Fault) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return "", &Fault{Line: line, Problem: "this number is not finite", Fix: "write an ordinary number, or quote it"}
	}
	if math.Abs(f) < 1e18 {
		return json.Number(strconv.FormatFloat(f, 'f', -1, 64)), nil
	}
	return json.Number(strconv.FormatFloat(f, 'g', -1, 64)), nil
}

func tooLarge() *Fault {
	return &Fault{Problem: "is larger than the limit of 4 MiB", Fix: "make the file smaller, or split it"}
}

func tooDeep(line int) *Fault {
	return &Fault{Line: line, Problem: fmt.Sprintf("is nested more than %d levels deep", MaxDepth), Fix: "flatten it"}
}

func repeatedKey(key string, line, first int) *Fault {
	return &Fault{Line: line, Problem: fmt.Sprintf("the key %q is repeated (first on line %d)", key, first), Fix: "keep one of them"}
}

func emptyFile() *Fault {
	return &Fault{Line: 1, Problem: "is empty", Fix: "write its content, or restore it from version control"}
}
