package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// appendYAML relies on node.add to have accepted the path.
func appendYAML(s source, path []string, value string) (proposal, error) {
	y, err := locateYAML(s)
	if err != nil {
		return proposal{}, err
	}
	var (
		edit proposal
		key  *yaml.Node // n's, if it is in a block mapping
	)
	n := y.root
	for ; ; path = path[1:] {
		if n.Kind == yaml.AliasNode {
			return edit, fmt.Errorf("the alias *%s is on the way, so another place would change too", n.Value)
		}
		edit.anchor = cmp.Or(n.Anchor, edit.anchor)
		if len(path) == 0 {
			break
		}
		nextKey, next := child(n, path[0])
		if next == nil {
			break
		}
		if key = nextKey; isFlow(n) {
			key = nil
		}
		n = next
	}
	switch n.Kind {
	case yaml.SequenceNode:
		edit.texts = y.addItem(n, value)
	case yaml.MappingNode:
		// A key of its own would hide the merged one, and editing that would change its source.
		if merged, fault := new(yamlConverter).convert(n, 1); fault == nil && merged.fields[path[0]] != nil {
			return edit, fmt.Errorf("%q comes from a << merge, so another place would change too", path[0])
		}
		edit.texts = y.addKey(n, path, value)
	default:
		edit.texts = y.fillNull(key, n, path, value)
	}
	return edit, nil
}

// child returns what n itself holds under a key or an index.
func child(n *yaml.Node, step string) (key, value *yaml.Node) {
	if i, err := strconv.Atoi(step); err == nil && n.Kind == yaml.SequenceNode {
		return nil, n.Content[i]
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].Value == step && pair[0].Tag != "!!merge" {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

func (y *yamlSource) addItem(list *yaml.Node, value string) []source {
	item := quoteYAML(value)
	if len(list.Content) > 0 {
		switch style := list.Content[len(list.Content)-1].Style; {
		case style&yaml.DoubleQuotedStyle != 0:
			item = strconv.Quote(value)
		case style&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }):
			item = "'" + strings.ReplaceAll(value, "'", "''") + "'"
		}
	}
	if isFlow(list) {
		return []source{y.extend(y.brackets(list), item)}
	}
	dash, gap := y.indent(list), 1
	if first := list.Content[0]; y.lineStart(y.start(first)) == y.lineStart(y.content(list)) {
		gap = max(first.Column-dash-2, 1)
	}
	return y.addLines(list, dash, y.line(dash)+"-"+strings.Repeat(" ", gap)+item)
}

func (y *yamlSource) addKey(mapping *yaml.Node, path []string, value string) []source {
	key := quoteYAML(path[0]) + ":"
	if isFlow(mapping) {
		return []source{y.extend(y.brackets(mapping), key+" "+nested(path[1:], quoteYAML(value), quoteYAML))}
	}
	indent := y.indent(mapping)
	return y.addLines(mapping, indent, y.line(indent)+key+y.block(indent, path[1:], value))
}

func (y *yamlSource) fillNull(key, null *yaml.Node, path []string, value string) []source {
	if key != nil && null.Value == "" {
		if lines := y.block(key.Column-1, path, value); lines[0] != ' ' {
			return y.addLines(null, key.Column-1, lines)
		}
	}
	at, text := y.start(null), nested(path, quoteYAML(value), quoteYAML)
	if null.Value != "" {
		at = y.content(null)
	} else if at > 0 && !strings.Contains(blanks, string(y.source[at-1:at])) {
		text = " " + text
	}
	return []source{(y.source[:at] + y.source[min(at+len(null.Value), len(y.source)):]).insert(at, text)}
}

// block writes what follows the colon of a key at this indent, in the file's habits.
func (y *yamlSource) block(indent int, keys []string, value string) string {
	var b strings.Builder
	habits := y.habits()
	for _, key := range keys {
		indent += habits.mappingIndent
		b.WriteString(y.line(indent) + quoteYAML(key) + ":")
	}
	if habits.flowLists {
		return b.String() + " [" + quoteYAML(value) + "]"
	}
	return b.String() + y.line(indent+habits.listIndent) + "- " + quoteYAML(value)
}

// line starts a new line.
func (y *yamlSource) line(indent int) string { return y.newline() + strings.Repeat(" ", indent) }

// addLines puts lines after a block node: before the blank lines that follow
// it or else, since they may belong to a |+ scalar, after them.
func (y *yamlSource) addLines(n *yaml.Node, indent int, lines string) []source {
	tight, loose := y.blockEnd(n, indent)
	return []source{y.insert(tight, lines), y.insert(loose, lines)}
}

// quoteYAML leaves bare only what every YAML reader takes for text. Go's escapes are all YAML's too.
func quoteYAML(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./*", r)
	}
	word := strings.IndexFunc(text, unicode.IsLetter) == 0 &&
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(text))
	path := strings.IndexAny(text, "._/") == 0 && strings.Contains(text, "/")
	if (word || path) && !strings.ContainsFunc(text, special) {
		return text
	}
	return strconv.Quote(text)
}
