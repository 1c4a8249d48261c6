package measure

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A valueParser reads the number at an RFC 6901 pointer in a JSON document.
type valueParser struct {
	json    jsonScanner
	pointer string
	steps   []string

	isRead  bool
	reached int // how many steps led somewhere
	found   bool
	value   float64
}

func newValueParser(pointer string) (parser, error) {
	escapes := strings.Count(pointer, "~0") + strings.Count(pointer, "~1")
	if (pointer != "" && pointer[0] != '/') || escapes != strings.Count(pointer, "~") || len(pointer) >= maxText {
		return nil, fmt.Errorf("%s is not a JSON pointer; "+
			"write one such as /totals/high, with ~0 for ~ and ~1 for / in a key", excerpt(pointer))
	}
	p := &valueParser{pointer: pointer}
	for _, step := range strings.Split(pointer, "/")[1:] {
		p.steps = append(p.steps, strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
	}
	return p, nil
}

func (p *valueParser) parse(in *input) error {
	if p.isRead {
		return errors.New("several files cannot give one value; name a single file")
	}
	p.isRead = true
	return p.json.document(in, func() error { return p.follow(0) })
}

// follow consumes the value to which the first n steps lead.
func (p *valueParser) follow(n int) error {
	p.reached = n
	if n == len(p.steps) {
		return p.target()
	}
	step := p.steps[n]
	switch p.json.peek() {
	case '{':
		seen := false
		return p.json.object(func(key []byte) error {
			if string(key) != step {
				return p.json.skip()
			}
			if seen {
				return fmt.Errorf("the key %q occurs twice on the way to %q, so the value is ambiguous; "+
					"make the tool write it once", step, p.pointer)
			}
			seen = true
			return p.follow(n + 1)
		})
	case '[':
		want, err := strconv.Atoi(step)
		isIndex := err == nil && strconv.Itoa(want) == step
		return p.json.array(func(index int) error {
			if !isIndex || index != want {
				return p.json.skip()
			}
			return p.follow(n + 1)
		})
	}
	return p.json.skip()
}

func (p *valueParser) target() (err error) {
	if p.json.atNumber() {
		p.found = true
		p.value, err = p.json.float()
		return err
	}
	first := p.json.peek()
	if err := p.json.skip(); err != nil {
		return err
	}
	kinds := map[byte]string{'"': "a string", '{': "an object", '[': "an array", 'n': "null", 't': "true", 'f': "false"}
	what := kinds[first]
	return fmt.Errorf("the value at pointer %q is %s, not a number; point at a number", p.pointer, what)
}

func (p *valueParser) result() (Result, error) {
	if !p.found {
		return Result{}, fmt.Errorf("%w: pointer %q finds no %q; compare it with the document's keys", ErrNoMatch,
			p.pointer, p.steps[p.reached])
	}
	return Result{Metrics: map[string]float64{"value": p.value}}, nil
}
