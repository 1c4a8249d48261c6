package refactor

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang"
	"proctor/internal/lang/kit"
)

// A source is the tests of one version of a file, or its code.
type source struct {
	path, text string
	root       *kit.Node
	syntax     kit.Syntax
	statements []*kit.Node
	tests      []kit.SourceTest
	inline     []*kit.Node // of code: the parts that belong to the tests

	predecessor *source // of a new version of tests: the old one, if there is any

	imports   map[string][]string // by local name, the path of what it stands for
	wildcards [][]string          // the modules that are imported whole, or only for their effects
}

// A side is the changed files as they were, or as they are.
type side struct {
	code, tests []*source
	origin      map[*kit.Node]*source // of each node of the tests
	testAt      map[*kit.Node]kit.SourceTest
	titles      map[string]bool
	helpers     map[string][]*kit.Node // all that the tests declare besides tests, by name
	mentioned   map[string]bool        // each name that the tests spell
}

func newSide() *side {
	return &side{
		origin:    map[*kit.Node]*source{},
		testAt:    map[*kit.Node]kit.SourceTest{},
		titles:    map[string]bool{},
		helpers:   map[string][]*kit.Node{},
		mentioned: map[string]bool{},
	}
}

func (s *side) add(change Change, text *string) error {
	syntax := lang.SyntaxOf(change.Path)
	if text == nil || syntax.Parse == nil {
		return nil
	}
	root, err := lang.Parse(change.Path, *text)
	if err != nil {
		return err
	}
	file := source{path: change.Path, text: *text, root: root, syntax: syntax, statements: flatten(root.Children)}
	file.readImports()
	if !change.IsTest {
		code := file
		if syntax.Inline != nil {
			code.inline = syntax.Inline(root)
		}
		s.code = append(s.code, &code)
		if len(code.inline) == 0 {
			return nil
		}
		file.statements = flatten(code.inline)
	}
	s.addTests(&file)
	return nil
}

func (s *side) addTests(file *source) {
	s.tests = append(s.tests, file)
	file.tests = file.syntax.Tests(file.root)
	for _, test := range file.tests {
		s.testAt[test.Node] = test
		s.titles[test.Title] = true
	}
	for _, statement := range file.statements {
		for n := range statement.All() {
			s.origin[n] = file
			if n.Kind == kit.Name || n.Kind == kit.Member || n.Kind == kit.Param {
				s.mentioned[n.Text] = true
			}
		}
	}
	s.addHelpers(file.statements)
}

func (s *side) addHelpers(statements []*kit.Node) {
	for _, n := range statements {
		if body := s.groupBody(n); body != nil {
			s.addHelpers(flatten(body.Children))
		}
		if name := declaredName(n); name != "" && !s.isTest(n) {
			s.helpers[name] = append(s.helpers[name], n)
		}
	}
}

func (s *side) isTest(n *kit.Node) bool { return s.testAt[n].Node != nil }

// groupBody returns the statements of a module, a class of tests or a describe block. Of anything else it is nil.
func (s *side) groupBody(n *kit.Node) *kit.Node {
	switch {
	case n.Kind == kit.Module:
		return n.Child(kit.Block)
	case s.isTest(n) || !n.Has(s.isTest):
		return nil
	case n.Kind == kit.Class:
		return n.Child(kit.Block)
	case n.Kind == kit.Call && n.Child(kit.String) != nil:
		return n.Child(kit.Function).Child(kit.Block)
	default:
		return nil
	}
}

// flatten opens bare blocks and exports, and drops what says nothing.
func flatten(statements []*kit.Node) (flat []*kit.Node) {
	for _, n := range statements {
		switch {
		case n.Kind == kit.Block || n.Kind == kit.Export && n.Text == "":
			flat = append(flat, flatten(n.Children)...)
		case n.Kind != kit.Doc:
			flat = append(flat, n)
		}
	}
	return flat
}

// declaredName is the one name that a statement declares, or "".
func declaredName(n *kit.Node) string {
	switch n.Kind {
	case kit.Function, kit.Class, kit.Module, kit.Field:
		return n.Text
	case kit.Define:
		if targets := n.Children[0].Children; len(targets) == 1 && targets[0].Kind == kit.Name {
			return targets[0].Text
		}
	}
	return ""
}

// valueOf returns the one value that a variable is given, or the declaration itself if it is no variable.
func valueOf(n *kit.Node) *kit.Node {
	if (n.Kind == kit.Define || n.Kind == kit.Assign) && len(n.Children[1].Children) == 1 {
		return n.Children[1].Children[0]
	}
	return n
}

// readImports takes those in functions too. A name that is bound in two ways gets a path that matches no other.
func (file *source) readImports() {
	file.imports = map[string][]string{}
	for n := range file.root.All() {
		if n.Kind != kit.Import {
			continue
		}
		module := splitModule(n.Text)
		if len(n.Children) == 0 {
			file.wildcards = append(file.wildcards, module)
		}
		for _, binding := range n.Children {
			target := module
			if imported := binding.Child(kit.Name); imported != nil && imported.Text != "*" {
				target = append(slices.Clip(module), imported.Text)
			}
			earlier, isBound := file.imports[binding.Text]
			switch {
			case binding.Text == "*" || binding.Text == "_":
				file.wildcards = append(file.wildcards, target)
			case isBound && !slices.Equal(earlier, target):
				file.imports[binding.Text] = slices.Concat(earlier, []string{"<or>"}, target)
			default:
				file.imports[binding.Text] = target
			}
		}
	}
}

func splitModule(module string) []string {
	if strings.HasPrefix(module, "./") && lang.Of(module) != nil {
		module = strings.TrimSuffix(module, path.Ext(module))
	}
	return strings.FieldsFunc(module, func(r rune) bool { return r == '/' || r == '.' || r == ':' })
}

// isNamedBy reports whether a module's path can lead to the file: to itself, or to a folder that passes it on.
func (file *source) isNamedBy(module []string) bool {
	if len(module) == 0 {
		return false
	}
	last := module[len(module)-1]
	return last == kit.Stem(file.path) || last == file.root.Text || kit.InFolder(file.path, last)
}

func isCall(n *kit.Node) bool { return n.Kind == kit.Call }

// mentions reports whether a name is spelled anywhere in a tree.
func mentions(n *kit.Node, name string) bool {
	return n.Has(func(inner *kit.Node) bool {
		return (inner.Kind == kit.Name || inner.Kind == kit.Member) && inner.Text == name
	})
}

// rootOf is the variable at the start of a.b[c].d.
func rootOf(n *kit.Node) string {
	for inner := range n.All() {
		if inner.Kind == kit.Name {
			return inner.Text
		}
	}
	return ""
}
