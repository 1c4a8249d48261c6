package config

import (
	"encoding/json"
	"strconv"
	"strings"
)

// appendJSON relies on node.add to have accepted the path.
func appendJSON(s source, path []string, value string) (proposal, error) {
	item := quoteJSON(value)
	for at := s.skip(0, blanks); ; path = path[1:] {
		if s[at] == 'n' {
			return proposal{texts: []source{(s[:at] + s[at+len("null"):]).insert(at, nested(path, item, quoteJSON))}}, nil
		}
		b, children, err := scanJSON(s, at)
		if err != nil {
			return proposal{}, err
		} else if len(path) == 0 {
			return proposal{texts: []source{s.extend(b, item)}}, nil
		}
		var found bool
		if at, found = children[path[0]]; !found {
			return proposal{texts: []source{s.extend(b, quoteJSON(path[0])+": "+nested(path[1:], item, quoteJSON))}}, nil
		}
	}
}

// scanJSON locates the array or object that opens at an offset, and its values by index or key.
func scanJSON(s source, open int) (b brackets, children map[string]int, err error) {
	decoder := json.NewDecoder(strings.NewReader(string(s[open:])))
	if _, err := decoder.Token(); err != nil {
		return b, nil, err
	}
	b.end, children = open+1, map[string]int{}
	for decoder.More() {
		b.last = s.skip(b.end, blanks+",")
		name := strconv.Itoa(len(children))
		if s[open] == '{' {
			key, err := decoder.Token()
			if err != nil {
				return b, nil, err
			}
			name, _ = key.(string)
		}
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return b, nil, err
		}
		b.end = open + int(decoder.InputOffset())
		children[name] = b.end - len(raw)
	}
	b.closing = s.skip(b.end, blanks)
	return b, children, nil
}

func quoteJSON(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string encodes
	return strings.TrimSuffix(b.String(), "\n")
}
