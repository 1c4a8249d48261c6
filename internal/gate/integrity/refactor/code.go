package refactor

import (
	"slices"

	"proctor/internal/lang/kit"
)

// A declaration is something in the code that a test can name.
type declaration struct {
	name  string
	owner string   // the type that it belongs to
	kind  kit.Kind // Function, Class, Define or Field
	node  *kit.Node
	file  *source
}

func (d *declaration) isAt(other *declaration) bool {
	return d.name == other.name && d.owner == other.owner && d.kind == other.kind && d.file.path == other.file.path
}

// A succession is an old declaration, and the new one that it became. It may be the same but for its body.
type succession struct{ old, now *declaration }

// A codeChange says what became of the declarations in the changed files of code.
type codeChange struct {
	before, after []*source
	old, now      []*declaration
	successions   []succession
	fresh         []*declaration // those that succeed no other
}

func declarationsIn(files []*source) (all []*declaration) {
	for _, file := range files {
		var found []*declaration
		for _, d := range file.declarations(file.root.Children, "") {
			// A field is declared anew by each assignment. Take the first.
			if d.kind != kit.Field || !slices.ContainsFunc(found, d.isAt) {
				found = append(found, d)
			}
		}
		all = append(all, found...)
	}
	return all
}

func (file *source) declarations(statements []*kit.Node, owner string) (found []*declaration) {
	for _, n := range statements {
		name, value := declaredName(n), valueOf(n)
		if n.Kind == kit.Assign && n.Children[0].Child(kit.Member) != nil {
			name = n.Children[0].Child(kit.Member).Text // as in exports.add = ...
		}
		if n.Kind == kit.Pair {
			name, value = n.Text, n.Children[0]
		}
		if receiver := n.Child(kit.Receiver); receiver != nil {
			found = append(found, file.function(name, receiver.Text, n)...)
			continue
		}
		switch {
		case slices.Contains(file.inline, n):
		case slices.Contains([]kit.Kind{kit.Block, kit.Export, kit.Module, kit.If, kit.Try}, n.Kind):
			found = append(found, file.declarations(n.Children, owner)...)
		case name == "":
		case value.Kind == kit.Function:
			found = append(found, file.function(name, owner, value)...)
		case value.Kind == kit.Class:
			found = append(found, &declaration{name, owner, kit.Class, value, file})
			found = append(found, file.declarations(value.Parts(kit.Block), name)...)
		case n.Kind == kit.Field || n.Kind == kit.Pair || owner != "":
			found = append(found, &declaration{name, owner, kit.Field, value, file})
		default:
			found = append(found, &declaration{name, owner, kit.Define, value, file})
			found = append(found, file.declarations(pairsOf(value), name)...)
		}
	}
	return found
}

func pairsOf(record *kit.Node) []*kit.Node {
	return slices.DeleteFunc(slices.Clone(record.Children), func(n *kit.Node) bool {
		return record.Kind != kit.Record || n.Kind != kit.Pair
	})
}

// function returns a function, and the fields that it gives to objects of no declared type.
func (file *source) function(name, owner string, n *kit.Node) []*declaration {
	found := []*declaration{{name, owner, kit.Function, n, file}}
	if file.syntax.Compiled {
		return found
	}
	for inner := range n.All() {
		if target := inner.Child(kit.List).Child(kit.Member); inner.Kind == kit.Assign && target != nil {
			found = append(found, &declaration{target.Text, owner, kit.Field, valueOf(inner), file})
		}
		for _, pair := range pairsOf(inner) {
			found = append(found, &declaration{pair.Text, owner, kit.Field, pair.Children[0], file})
		}
	}
	return found
}

func compareCode(before, after []*source) *codeChange {
	c := &codeChange{before: before, after: after, old: declarationsIn(before), now: declarationsIn(after)}
	gone := slices.Clone(c.old)
	c.fresh = slices.Clone(c.now)
	// pair gives each declaration that is gone the successor that choose finds for it.
	pair := func(choose func(old *declaration) int) {
		gone = slices.DeleteFunc(gone, func(old *declaration) bool {
			at := choose(old)
			if at >= 0 {
				c.successions = append(c.successions, succession{old, c.fresh[at]})
				c.fresh = slices.Delete(c.fresh, at, at+1)
			}
			return at >= 0
		})
	}
	pair(func(old *declaration) int { return slices.IndexFunc(c.fresh, old.isAt) })
	ruler := newRuler(gone, c.fresh)
	pair(func(old *declaration) int {
		return ruler.closest(old, c.fresh, func(now *declaration) bool { return now.name == old.name })
	})
	pair(func(old *declaration) int {
		return ruler.closest(old, c.fresh, func(*declaration) bool { return true })
	})
	// A copy beside the successor leaves open which of the two is the real one.
	c.successions = slices.DeleteFunc(c.successions, func(s succession) bool {
		isMovedFunction := s.old.kind == kit.Function && !s.old.isAt(s.now)
		return isMovedFunction && slices.ContainsFunc(c.fresh, func(other *declaration) bool {
			return other.kind == kit.Function && ruler.isCopy(s.old, other)
		})
	})
	return c
}

// moves returns the successions from one name to another, or to the same name in another place.
// It returns none unless the code as a whole has followed.
func (c *codeChange) moves(old, now string) (found []succession) {
	for _, s := range c.successions {
		switch {
		case s.old.name == old && s.now.name == now && !s.old.isAt(s.now):
			found = append(found, s)
		case s.now.name == old && !s.old.node.Equal(s.now.node) && s.old.name != now:
			return nil // something of the old name lives on, and was changed
		}
	}
	hasRival := slices.ContainsFunc(c.fresh, func(d *declaration) bool { return d.name == now || d.name == old })
	isCallable := slices.ContainsFunc(found, func(s succession) bool { return s.old.kind != kit.Field })
	if hasRival || isCallable && c.isLeftBehind(old, now) {
		return nil
	}
	return found
}

// isLeftBehind reports whether a function that used the old name does not use the new one.
// The tests would then follow one function, and the code that ships another.
func (c *codeChange) isLeftBehind(old, now string) bool {
	return slices.ContainsFunc(c.successions, func(s succession) bool {
		wasCaller := s.old.kind == kit.Function && mentions(s.old.node, old)
		return wasCaller && !mentions(s.now.node, now) && !mentions(s.now.node, old)
	})
}

// functions returns what a call can mean that was spelled one way, and is now spelled the same or another.
func (c *codeChange) functions(old, now string) (found []succession) {
	for _, s := range c.successions {
		isNamed := s.old.name == old && s.now.name == now
		isConstructor := s.old.owner == old && s.now.owner == now && s.old.name == s.old.file.syntax.Constructor
		if s.old.kind == kit.Function && (isNamed || isConstructor) {
			found = append(found, s)
		}
	}
	return found
}

// fileMoved reports whether two modules name a file that is gone, and the new one that has all it declared.
func (c *codeChange) fileMoved(old, now []string) bool {
	var to *source
	for _, d := range c.old {
		if !d.file.isNamedBy(old) || d.kind == kit.Field {
			continue
		}
		at := slices.IndexFunc(c.successions, func(s succession) bool { return s.old == d })
		lasts := slices.ContainsFunc(c.after, func(file *source) bool { return file.path == d.file.path })
		if at < 0 || lasts || !c.successions[at].now.file.isNamedBy(now) {
			return false
		}
		to = c.successions[at].now.file
	}
	return to != nil
}

// shadows reports whether new code takes a name that a file of tests sees without importing it, such as a built-in's.
func (c *codeChange) shadows(name string, from *source) bool {
	_, isImported := from.imports[name]
	isInSight := from.syntax.Compiled || len(from.wildcards) > 0
	isFresh := slices.ContainsFunc(c.fresh, func(d *declaration) bool { return d.name == name && d.owner == "" })
	return !isImported && isInSight && isFresh && !declares(c.old, name)
}

func declares(all []*declaration, name string) bool {
	return slices.ContainsFunc(all, func(d *declaration) bool { return d.name == name && d.kind != kit.Field })
}

func (c *codeChange) isRenamedField(old, now string) bool {
	return slices.ContainsFunc(c.moves(old, now), func(s succession) bool { return s.old.kind == kit.Field })
}
