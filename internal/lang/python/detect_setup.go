package python

import (
	"slices"

	"proctor/internal/lang/kit"
)

// A setupScript is a setup.py. Only what it spells out, or keeps in a variable, can be known.
type setupScript struct{ root *kit.Node }

// argument returns the value of a keyword argument, or of a dictionary's key with that name.
func (s setupScript) argument(name string) *kit.Node {
	for n := range s.root.All() {
		if n.Kind == kit.Pair && n.Text == name {
			return s.resolve(n.Children[0])
		}
	}
	return nil
}

// resolve returns the first value that a name is given, or any other node as it is.
func (s setupScript) resolve(value *kit.Node) *kit.Node {
	if value.Kind != kit.Name {
		return value
	}
	for n := range s.root.All() {
		if n.Kind != kit.Define {
			continue
		}
		targets, values := n.Children[0].Children, n.Children[1].Children
		if len(targets) == 1 && len(values) == 1 && targets[0].Text == value.Text {
			return values[0]
		}
	}
	return value
}

// strings returns the strings of a list, or of a sum of lists.
func (s setupScript) strings(list *kit.Node) []string {
	if list == nil {
		return nil
	}
	var found []string
	for _, item := range list.Children {
		switch {
		case list.Kind == kit.List && item.Kind == kit.String:
			found = append(found, item.Text)
		case list.Kind == kit.Operator && item.Kind != kit.Name:
			found = append(found, s.strings(item)...)
		case list.Kind == kit.Operator && s.resolve(item).Kind == kit.List:
			found = append(found, s.strings(s.resolve(item))...)
		}
	}
	return found
}

// computes reports whether an argument is given, and only a run could tell all of its value.
func (s setupScript) computes(name string) bool {
	value := s.argument(name)
	if value == nil {
		return false
	}
	isComputed := func(item *kit.Node) bool { return item.Kind != kit.String }
	return value.Kind != kit.List || slices.ContainsFunc(value.Children, isComputed)
}

// packageDir returns the folder in package_dir={"": FOLDER}.
func (s setupScript) packageDir() string {
	for entry := range s.argument("package_dir").All() {
		if entry.Kind == kit.Other && len(entry.Children) == 2 && entry.Children[0].Kind == kit.String &&
			entry.Children[0].Text == "" {
			return entry.Children[1].Text
		}
	}
	return ""
}
