package measure

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

const maxAttributes = 256

// An xmlScanner walks the elements of XML documents. It checks their structure,
// and passes over text, comments and CDATA unread: reports keep their facts in
// attributes, and fill their text with a program's raw output. It expands no
// entity that a document declares and fetches no DTD.
type xmlScanner struct {
	in      *input
	charset *charmap.Charmap // nil for UTF-8

	open    [maxDepth][]byte // the names of the elements around the position
	depth   int
	isEmpty bool // the current element closed itself
	attrs   []xmlAttribute
	closing []byte
}

type xmlAttribute struct{ name, value []byte }

// document calls root for each top-level element, which must have one of the
// names. Text may come before one, as a package manager's banner does.
func (s *xmlScanner) document(in *input, root func() error, names ...string) error {
	s.in, s.depth, s.charset = in, 0, nil
	if _, ok := in.skipSpace(); !ok {
		return in.errorf("it is empty")
	}
	for first := true; ; first = false {
		name, err := s.nextRoot(first)
		if name == nil || err != nil {
			return err
		}
		if !slices.Contains(names, string(name)) {
			return in.errorf("its root element is %s, not <%s>", excerpt(name), strings.Join(names, "> or <"))
		}
		if err := root(); err != nil {
			return err
		}
	}
}

// nextRoot opens a top-level element, or returns nil at a proper end.
func (s *xmlScanner) nextRoot(required bool) ([]byte, error) {
	for {
		c, ok := s.in.skipSpace()
		if !ok && !required {
			return nil, nil
		}
		if !s.in.skipPast("<") {
			return nil, s.in.errorf("it ends where a root element should follow")
		}
		required = required || c != '<' || s.in.startsWith("?xml ")
		skipped, err := s.skipMarkup()
		if err != nil {
			return nil, err
		}
		if !skipped {
			return s.startTag()
		}
	}
}

// children consumes the rest of the current element and calls child for each
// element directly inside it. Child may read attributes, and must then consume
// its element with children or skip.
func (s *xmlScanner) children(child func(name []byte) error) error {
	if s.isEmpty {
		s.isEmpty = false
		s.depth--
		return nil
	}
	for s.in.skipPast("<") {
		if s.in.accept("/") {
			return s.endTag()
		}
		skipped, err := s.skipMarkup()
		if err == nil && !skipped {
			var name []byte
			if name, err = s.startTag(); err == nil {
				err = child(name)
			}
		}
		if err != nil {
			return err
		}
	}
	return s.in.cutOff("inside the element " + excerpt(s.open[s.depth-1]))
}

func (s *xmlScanner) skip() error {
	return s.children(func([]byte) error { return s.skip() })
}

// descendants consumes the current element and calls found for the outermost
// elements with a name, however deep.
func (s *xmlScanner) descendants(want string, found func() error) error {
	return s.children(func(name []byte) error {
		if string(name) == want {
			return found()
		}
		return s.descendants(want, found)
	})
}

// attr returns the start of an attribute of the element last opened, or nothing.
// It is valid until the next element opens.
func (s *xmlScanner) attr(name string) []byte {
	for _, a := range s.attrs {
		if string(a.name) != name {
			continue
		}
		value := a.value
		if s.charset != nil {
			value, _ = s.charset.NewDecoder().Bytes(value) // every byte decodes
		}
		if bytes.IndexByte(value, '&') >= 0 {
			value = []byte(html.UnescapeString(string(value)))
		}
		return value
	}
	return nil
}

// text consumes the text with which the current element begins, and returns its start.
func (s *xmlScanner) text() []byte {
	var text []byte
	for !s.isEmpty && s.in.more() && s.in.rest[0] != '<' {
		part, _, _ := bytes.Cut(s.in.rest, []byte{'<'})
		text = appendClipped(text, part...)
		s.in.skip(len(part))
	}
	return []byte(html.UnescapeString(string(bytes.TrimSpace(text))))
}

// count returns an attribute that holds a count, or 0 if it is absent.
func (s *xmlScanner) count(name string) (uint64, error) {
	text := s.attr(name)
	n, ok := parseCount(text)
	if !ok && len(text) > 0 {
		return 0, s.in.errorf("%s=%s is not a count", name, excerpt(text))
	}
	return n, nil
}

// startTag reads a tag after its "<" and returns its name, less any prefix.
func (s *xmlScanner) startTag() ([]byte, error) {
	if s.depth == maxDepth {
		return nil, s.in.errorf("it is nested more than %d levels deep", maxDepth)
	}
	name := s.appendName(s.open[s.depth][:0])
	if len(name) == 0 {
		return nil, s.badTag()
	}
	s.open[s.depth] = name
	s.depth++
	if err := s.attributes(); err != nil {
		return nil, err
	}
	s.isEmpty = s.in.accept("/")
	if !s.in.accept(">") {
		return nil, s.badTag()
	}
	return name[bytes.IndexByte(name, ':')+1:], nil
}

func (s *xmlScanner) endTag() error {
	s.closing = s.appendName(s.closing[:0])
	if s.in.skipSpace(); !s.in.accept(">") {
		return s.badTag()
	}
	if s.depth--; !bytes.Equal(s.closing, s.open[s.depth]) {
		return s.in.errorf("the element %s is closed by %s", excerpt(s.open[s.depth]), excerpt(s.closing))
	}
	return nil
}

func (s *xmlScanner) attributes() error {
	for s.attrs = s.attrs[:0]; ; {
		if c, _ := s.in.skipSpace(); c == '>' || c == '/' || c == '?' {
			return nil
		}
		if len(s.attrs) == maxAttributes {
			return s.in.errorf("an element has more than %d attributes", maxAttributes)
		}
		s.attrs = slices.Grow(s.attrs, 1)[:len(s.attrs)+1]
		a := &s.attrs[len(s.attrs)-1]
		a.name, a.value = s.appendName(a.name[:0]), a.value[:0]
		if s.in.skipSpace(); len(a.name) == 0 || !s.in.accept("=") {
			return s.badTag()
		}
		quote, _ := s.in.skipSpace()
		if quote != '"' && quote != '\'' {
			return s.badTag()
		}
		s.in.skip(1)
		for closed := false; !closed; {
			if !s.in.more() {
				return s.badTag()
			}
			var part []byte
			part, s.in.rest, closed = bytes.Cut(s.in.rest, []byte{quote})
			a.value = appendClipped(a.value, part...)
		}
	}
}

func (s *xmlScanner) appendName(dst []byte) []byte {
	for s.in.more() {
		rest, n := s.in.rest, 0
		for n < len(rest) && isNameByte(rest[n]) {
			n++
		}
		dst = appendClipped(dst, rest[:n]...)
		if s.in.skip(n); n < len(rest) {
			break
		}
	}
	return dst
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '-' || c == '_' || c == '.' || c == ':' || c >= 0x80
}

func (s *xmlScanner) badTag() error {
	if !s.in.more() {
		return s.in.cutOff("inside a tag")
	}
	return s.in.errorf("a tag is malformed at %s", excerpt(s.in.peekN(24)))
}
