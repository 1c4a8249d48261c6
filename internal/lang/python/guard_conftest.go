package python

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// conftestParts are all of a conftest.py that acts without being asked for, with the helpers that it uses.
// Plain fixtures are left to the replay, if there is one.
func conftestParts(s kit.Source) (kit.Parts, error) {
	root, err := s.Parse()
	if err != nil {
		return nil, err
	}
	declarations := map[string][]*kit.Node{}
	for _, statement := range root.Children {
		for _, name := range declaredBy(statement) {
			declarations[name] = append(declarations[name], statement)
		}
	}
	found := kit.Parts{}
	for _, statement := range root.Children {
		if statement.Kind == kit.Doc {
			continue
		}
		if !s.Replayed {
			found.Add(kit.Whole, statement.Spell())
			continue
		}
		if isInert(statement, declarations) && !statement.Has(steersPytest) {
			continue
		}
		name := "code that runs on import"
		if statement.Kind == kit.Function {
			name = statement.Text
		}
		found.Add(name, statement.Spell())
		for _, helper := range kit.Needed(statement, declarations) {
			found.Add(name, spellHelper(helper, statement))
		}
	}
	return found, nil
}

// spellHelper leaves out the rest of an import's names, so that another may be added for a fixture.
func spellHelper(helper, user *kit.Node) string {
	if helper.Kind != kit.Import {
		return helper.Spell()
	}
	text := helper.Text
	for _, binding := range helper.Children {
		if user.Has(func(n *kit.Node) bool { return n.Kind == kit.Name && n.Text == binding.Text }) {
			text += binding.Spell()
		}
	}
	return text
}

func declaredBy(statement *kit.Node) (names []string) {
	switch statement.Kind {
	case kit.Function, kit.Class:
		return []string{statement.Text}
	case kit.Define:
		for n := range statement.Children[0].All() {
			if n.Kind == kit.Name {
				names = append(names, n.Text)
			}
		}
	case kit.Import:
		for _, binding := range statement.Children {
			names = append(names, binding.Text)
		}
	case kit.If, kit.Try, kit.Block:
		for _, inner := range statement.Children {
			names = append(names, declaredBy(inner)...)
		}
	}
	return names
}

// steersPytest reports whether a node is one of pytest's hooks, or decides a test's outcome.
func steersPytest(n *kit.Node) bool {
	if n.Kind == kit.String || n.Kind == kit.Doc {
		return false
	}
	switch n.Dotted() {
	case "pytest.skip", "pytest.xfail", "pytest.exit", "os._exit":
		return true
	}
	isHook := strings.HasPrefix(n.Text, "pytest_") && n.Kind != kit.Import && n.Text != "pytest_asyncio"
	isAutouse := n.Kind == kit.Pair && n.Text == "autouse" && n.Children[0].Text != "False"
	return isHook || isAutouse || n.Text == "hookimpl" ||
		strings.HasPrefix(n.Text, "_pytest") || strings.HasPrefix(n.Text, "collect_ignore")
}

// isInert reports whether a statement, as the file is imported, only gives names to things.
func isInert(n *kit.Node, declarations map[string][]*kit.Node) bool {
	children := n.Children
	switch n.Kind {
	case kit.Assign, kit.Throw, kit.Assert, kit.Loop:
		isComprehension := n.Kind == kit.Loop && n.Child(kit.Block) == nil
		if !isComprehension {
			return false
		}
	case kit.Binding:
		return n.Text != "*"
	case kit.Define:
		if children[0].Has(func(target *kit.Node) bool { return target.Kind == kit.Member || target.Kind == kit.Index }) {
			return false
		}
	case kit.Function: // its body waits for a call
		children = slices.DeleteFunc(slices.Clone(children), func(part *kit.Node) bool { return part.Kind == kit.Block })
	case kit.Pair:
		if n.Text == "metaclass" {
			return false
		}
	case kit.Operator:
		if n.Text == "..." && children[0].Kind == kit.Record { // `**options` could hold autouse
			return false
		}
	case kit.Decorator:
		if !isPure(children[0], declarations) {
			return false
		}
	case kit.Call:
		if !isPure(n, declarations) {
			return false
		}
	case kit.Other:
		kind, _, _ := strings.Cut(n.Text, " ")
		if slices.Contains([]string{"Assign", "Delete", "With", "AsyncWith"}, kind) {
			return false
		}
	}
	return !slices.ContainsFunc(children, func(child *kit.Node) bool { return !isInert(child, declarations) })
}

// pureNames are the last names of well-known functions and decorators that only make a value.
const pureNames = `fixture param async dataclass field property staticmethod classmethod setter contextmanager
	asynccontextmanager wraps cache lru_cache cached_property partial TypeVar NewType namedtuple auto
	Path PurePath resolve absolute joinpath with_name with_suffix dirname abspath realpath basename join
	read_text read_bytes exists glob getenv get compile getLogger Decimal Fraction UUID date datetime timedelta
	bool bytes dict float frozenset int len list object range set sorted str tuple zip
	encode format lower split strip upper dedent`

func isPure(callee *kit.Node, declarations map[string][]*kit.Node) bool {
	if callee.Kind == kit.Call {
		callee = callee.Children[0]
	}
	isOwn := callee.Kind == kit.Name && slices.ContainsFunc(declarations[callee.Text], func(n *kit.Node) bool {
		return n.Kind == kit.Function || n.Kind == kit.Class || n.Kind == kit.Define
	})
	isMark := strings.HasPrefix(callee.Dotted(), "pytest.mark.")
	isNamed := callee.Kind == kit.Name || callee.Kind == kit.Member
	return isMark || isNamed && !isOwn && slices.Contains(strings.Fields(pureNames), callee.Text)
}
