package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"proctor/internal/project/disk"
)

// This file edits a client's JSON settings in place, so that their layout and comments stay.

type handler struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int64  `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

// A registration is one of proctor's handlers, and its place in the file.
type registration struct {
	handler
	event, matcher string
	group, index   int
	statusMessage  *string // a person's addition
}

const largestSettings = 16 // MiB

var byteOrderMark = []byte("\ufeff")

// readSettings leaves v alone if the file is missing, unreadable or malformed.
func readSettings(path string, v any) {
	text, _ := disk.ReadUpTo(path, largestSettings)
	if plain, err := hujson.Standardize(bytes.TrimPrefix(text, byteOrderMark)); err == nil {
		_ = json.Unmarshal(plain, v) // whatever fits will do
	}
}

func isOurs(command, client string) bool {
	return strings.Contains(command, " adapter "+client+" hook")
}

func registered(path, client string) (found []registration) {
	var s struct {
		Hooks map[string][]struct {
			Matcher string
			Hooks   []struct {
				handler
				StatusMessage *string
			}
		}
	}
	readSettings(path, &s)
	for _, event := range slices.Sorted(maps.Keys(s.Hooks)) {
		for g, group := range s.Hooks[event] {
			for i, h := range group.Hooks {
				if isOurs(h.Command, client) {
					found = append(found, registration{h.handler, event, group.Matcher, g, i, h.StatusMessage})
				}
			}
		}
	}
	return found
}

func quoteJSON(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string encodes
	return strings.TrimSuffix(b.String(), "\n")
}

type settings struct {
	root          hujson.Value
	mark          []byte
	newline, step string
}

func parseSettings(text []byte) (*settings, error) {
	s := &settings{newline: "\n", step: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	text, marked := bytes.CutPrefix(bytes.Clone(text), byteOrderMark)
	if marked {
		s.mark = byteOrderMark
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	var err error
	if s.root, err = hujson.Parse(text); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := s.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	} else if len(top.Members) > 0 {
		before := top.Members[0].Name.BeforeExtra
		s.step = cmp.Or(string(before[len(bytes.TrimRight(before, " \t")):]), s.step)
	}
	return s, nil
}

func (s *settings) bytes() []byte { return append(slices.Clone(s.mark), s.root.Pack()...) }

func (s *settings) indent(depth int) hujson.Extra {
	return []byte(s.newline + strings.Repeat(s.step, depth))
}

// member finds a key of an object at some depth, and adds it if it is missing.
func (s *settings) member(o *hujson.Object, depth int, key string, empty hujson.ValueTrimmed) hujson.ValueTrimmed {
	for i, m := range slices.Backward(o.Members) {
		if m.Name.Value.(hujson.Literal).String() == key {
			if m.Value.Value.Kind() == 'n' {
				o.Members[i].Value.Value = empty
			}
			return o.Members[i].Value.Value
		}
	}
	if len(o.Members) == 0 && len(bytes.TrimSpace(o.AfterExtra)) == 0 {
		o.AfterExtra = s.indent(depth)
	}
	o.Members = append(o.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: s.indent(depth + 1), Value: hujson.String(key)}, Value: hujson.Value{BeforeExtra: []byte(" "), Value: empty}})
	return empty
}

func (s *settings) add(event string, h handler) error {
	hooks, ok := s.member(s.root.Value.(*hujson.Object), 0, "hooks", new(hujson.Object)).(*hujson.Object)
	if !ok {
		return errors.New("its hooks are not an object")
	}
	groups, ok := s.member(hooks, 1, event, new(hujson.Array)).(*hujson.Array)
	if !ok {
		return errors.New("its hooks." + event + " is not a list")
	}
	text := fmt.Sprintf(`{"hooks": [{"type": %q, "command": %s, "timeout": %d`, h.Type, quoteJSON(h.Command), h.Timeout)
	if h.OnFailure != "" {
		text += `, "onFailure": ` + quoteJSON(h.OnFailure)
	}
	group, err := hujson.Parse([]byte(text + "}]}"))
	if group.BeforeExtra = s.indent(3); len(groups.Elements) == 0 && len(bytes.TrimSpace(groups.AfterExtra)) == 0 {
		groups.AfterExtra = s.indent(2)
	}
	groups.Elements = append(groups.Elements, group)
	return err
}

// remove takes out a client's handlers, and whatever that leaves empty.
func (s *settings) remove(client string) {
	top := s.root.Value.(*hujson.Object)
	top.Members = slices.DeleteFunc(top.Members, func(m hujson.ObjectMember) bool {
		hooks, ok := m.Value.Value.(*hujson.Object)
		if !ok || m.Name.Value.(hujson.Literal).String() != "hooks" || len(hooks.Members) == 0 {
			return false
		}
		hooks.Members = slices.DeleteFunc(hooks.Members, func(event hujson.ObjectMember) bool {
			return empties(&event.Value, func(group hujson.Value) bool {
				return empties(group.Find("/hooks"), func(h hujson.Value) bool {
					command := h.Find("/command")
					return command != nil && command.Value.Kind() == '"' && isOurs(command.Value.(hujson.Literal).String(), client)
				})
			})
		})
		return len(hooks.Members) == 0
	})
	if len(top.Members) == 0 && len(bytes.TrimSpace(top.AfterExtra)) == 0 {
		top.AfterExtra = nil
	}
}

// empties drops some of a list's elements, and reports whether those were all that it had.
func empties(v *hujson.Value, drop func(hujson.Value) bool) bool {
	if v == nil {
		return false
	}
	list, ok := v.Value.(*hujson.Array)
	if !ok || len(list.Elements) == 0 {
		return false
	}
	list.Elements = slices.DeleteFunc(list.Elements, drop)
	return len(list.Elements) == 0
}
