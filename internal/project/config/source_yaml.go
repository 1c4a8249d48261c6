package config

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A yamlSource finds nodes in the text. The parser tells only where each starts.
type yamlSource struct {
	source
	root  *yaml.Node
	lines []int // where each starts, as the parser counts them
}

func locateYAML(s source) (*yamlSource, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(s), &document); err != nil {
		return nil, err
	}
	y := &yamlSource{source: s, root: document.Content[0], lines: []int{0}}
	for i, r := range s {
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) && !strings.HasPrefix(string(s[i:]), "\r\n") {
			y.lines = append(y.lines, i+utf8.RuneLen(r))
		}
	}
	return y, nil
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// walk visits n and all below it in the order of the text, following no alias.
func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, below := range n.Content {
		walk(below, visit)
	}
}

// start returns a node's offset.
func (y *yamlSource) start(n *yaml.Node) int {
	if n.Line > len(y.lines) {
		return len(y.source)
	}
	at := y.lines[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(string(y.source[at:]))
		at += size
	}
	return at
}

// content returns a node's offset past its anchor and tag.
func (y *yamlSource) content(n *yaml.Node) int {
	s, at := y.source, y.start(n)
	for ; at < len(s); at = s.skip(at, blanks) {
		switch s[at] {
		case '#':
			at = s.lineEnd(at)
		case '&', '!':
			for at < len(s) && !strings.ContainsRune(blanks+",[]{}", rune(s[at])) {
				at++
			}
		default:
			return at
		}
	}
	return at
}

// indent returns the column, from 0, of a block list's dashes or a block mapping's keys.
func (y *yamlSource) indent(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return n.Content[0].Column - 1
	}
	at := y.content(n)
	return at - y.lineStart(at)
}

// blockEnd returns where the last line of a block node ends, and where the
// blank lines and comments after it do.
func (y *yamlSource) blockEnd(n *yaml.Node, indent int) (tight, loose int) {
	for len(n.Content) > 0 && !isFlow(n) {
		n = n.Content[len(n.Content)-1]
	}
	// Inside brackets and quotes, indentation tells nothing.
	last := y.start(n)
	if isFlow(n) {
		last = max(last, y.brackets(n).closing)
	} else if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		last = y.closingQuote(y.content(n))
	}
	tight = y.lineEnd(last)
	loose = tight
	for at := y.skip(tight, blanks); at < len(y.source); at = y.skip(loose, blanks) {
		switch {
		case at-y.lineStart(at) > indent:
			tight = y.lineEnd(at)
		case y.source[at] != '#':
			return tight, y.breakBefore(y.lineStart(at))
		}
		loose = y.lineEnd(at)
	}
	return tight, max(loose, y.breakBefore(len(y.source)))
}

// breakBefore steps back over the line break, if any, that ends at an offset.
func (y *yamlSource) breakBefore(at int) int {
	return len(strings.TrimSuffix(strings.TrimSuffix(string(y.source[:at]), "\n"), "\r"))
}

// brackets locates a node in flow style.
func (y *yamlSource) brackets(n *yaml.Node) brackets {
	var b brackets
	if count := len(n.Content); count > 0 && n.Kind == yaml.MappingNode {
		b.last = y.start(n.Content[count-2])
	} else if count > 0 {
		b.last = y.start(n.Content[count-1])
	}
	s, open := y.source, y.content(n)
	b.end = min(open+1, len(s))
	inWord := false // a quote or a # there is only a character
	for at, depth := b.end, 0; at < len(s); at++ {
		switch c := s[at]; {
		case strings.ContainsRune(blanks, rune(c)):
			continue
		case c == '#' && (!inWord || at > b.end):
			at = s.lineEnd(at)
			continue
		case (c == '"' || c == '\'') && !inWord:
			at = y.closingQuote(at)
		case (c == '&' || c == '!') && !inWord:
			for at+1 < len(s) && !strings.ContainsRune(blanks+",[]{}", rune(s[at+1])) {
				at++
			}
		case c == '[' || c == '{':
			depth, inWord = depth+1, false
		case c == ']' || c == '}':
			if depth, inWord = depth-1, false; depth < 0 {
				b.closing = at
				return b
			}
		case c == ':':
			inWord = inWord && s.skip(at+1, blanks) == at+1
		default:
			inWord = c != ',' && c != '?'
		}
		b.end = at + 1
	}
	return b
}

func (y *yamlSource) closingQuote(open int) int {
	s := y.source
	for at := open + 1; at < len(s); at++ {
		if s[open] == '"' && s[at] == '\\' || s[open] == '\'' && strings.HasPrefix(string(s[at:]), "''") {
			at++
		} else if s[at] == s[open] {
			return at
		}
	}
	return len(s) - 1
}

// habits are how a file lays out what is under a key, going by its last examples.
type habits struct {
	mappingIndent, listIndent int
	flowLists                 bool
}

func (y *yamlSource) habits() habits {
	h := habits{listIndent: -1}
	walk(y.root, func(n *yaml.Node) {
		if n.Kind != yaml.MappingNode || isFlow(n) {
			return
		}
		for i := 1; i < len(n.Content); i += 2 {
			switch value := n.Content[i]; {
			case value.Kind == yaml.MappingNode && !isFlow(value):
				h.mappingIndent = y.indent(value) - y.indent(n)
			case value.Kind == yaml.SequenceNode:
				if h.flowLists = isFlow(value); !h.flowLists {
					h.listIndent = y.indent(value) - y.indent(n)
				}
			}
		}
	})
	if h.mappingIndent = cmp.Or(max(h.mappingIndent, 0), 2); h.listIndent < 0 {
		h.listIndent = h.mappingIndent
	}
	return h
}
