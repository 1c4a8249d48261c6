package kit

import (
	"iter"
	"slices"
)

// A Node is a piece of source code, in a form that all languages share.
//
// Layout, comments and parentheses leave no trace, and a statement that is only an expression is that expression.
// Trees are shared, so don't change one.
type Node struct {
	Kind     Kind    `json:"kind"`
	Text     string  `json:"text"`
	Children []*Node `json:"children"`
	Line     int     `json:"line"`  // from 1
	Start    int     `json:"start"` // the offset of its first byte
	End      int     `json:"end"`   // the offset after its last byte
}

// A Kind says what a node's text and children mean.
type Kind string

// Declarations. The comments give the text, then the children; "?" marks one that may be missing.
const (
	File      Kind = "file"      // Go's package name; statements
	Import    Kind = "import"    // the module, from the project's root if it is a relative path; Binding...
	Binding   Kind = "binding"   // the local name, or "*" for all; the imported Name, or nothing for the module itself
	Export    Kind = "export"    // "default" or ""; a declaration, a value, or an Import that is passed on
	Module    Kind = "module"    // the name; Decorator..., Block?
	Class     Kind = "class"     // the name of a class or another type; Decorator..., List of bases, Block
	Field     Kind = "field"     // the name; Decorator..., Type?, Default?
	Function  Kind = "function"  // the name, or ""; Decorator..., Receiver?, Params, Results?, Other..., Block?
	Decorator Kind = "decorator" // ""; the expression of a decorator or attribute, or a word such as async
	Receiver  Kind = "receiver"  // the type that a Go method belongs to; Name?
	Params    Kind = "params"    // ""; Param...
	Param     Kind = "param"     // the name, or "" before a pattern; the pattern?, Rest?, Type?, Default?
	Rest      Kind = "rest"      // the mark of a parameter that takes all remaining arguments
	Results   Kind = "results"   // ""; Type...
	Type      Kind = "type"      // ""; the type's expression
	Default   Kind = "default"   // ""; the value
)

// Statements.
const (
	Block  Kind = "block"  // ""; statements
	Doc    Kind = "doc"    // a docstring that holds no doctest
	Pragma Kind = "pragma" // a string that sets a mode, such as "use strict"
	Define Kind = "define" // ""; List of new variables, List of values, Type?, Decorator...
	Assign Kind = "assign" // the operator; List of targets, List of values
	If     Kind = "if"     // ""; condition, then, else?. It is also the conditional expression
	Switch Kind = "switch" // ""; what is compared, then the cases
	Loop   Kind = "loop"   // the keyword; the parts of its head, then its body
	Try    Kind = "try"    // ""; Block, then the handlers
	Return Kind = "return" // ""; values
	Throw  Kind = "throw"  // ""; values
	Global Kind = "global" // ""; the Name of each outer variable that a function may assign to
	Assert Kind = "assert" // the output that a Go example expects, or ""; condition, message?
)

// Expressions.
const (
	Name     Kind = "name"     // an identifier
	Member   Kind = "member"   // the name after the dot; what stands before it
	Call     Kind = "call"     // "new" or ""; the callee, then the arguments
	Pair     Kind = "pair"     // the name of a keyword argument or a record's field; the value
	Record   Kind = "record"   // ""; Type?, then the elements of a struct, object or dictionary
	List     Kind = "list"     // the sort of list, or ""; elements
	Index    Kind = "index"    // ""; the collection, then the key
	String   Kind = "string"   // the value, without quotes
	Literal  Kind = "literal"  // a number, true, false, nil or the like, as the language spells it
	Operator Kind = "operator" // the operator; operands
	Unwrap   Kind = "unwrap"   // await, or Rust's ? and unwrap, which yield a value or fail; the operand
	Other    Kind = "other"    // the grammar's name for anything else; its parts
)

// All yields a node and all below it, in the order written.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Has reports whether a node, or one below it, is as wanted.
func (n *Node) Has(wanted func(*Node) bool) bool {
	for inner := range n.All() {
		if wanted(inner) {
			return true
		}
	}
	return false
}

// Child returns the first child of a kind, or nil.
func (n *Node) Child(kind Kind) *Node {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.Kind == kind {
			return child
		}
	}
	return nil
}

// Parts returns the children of the first child of a kind, such as a function's parameters or statements.
func (n *Node) Parts(kind Kind) []*Node {
	if child := n.Child(kind); child != nil {
		return child.Children
	}
	return nil
}

// Dotted spells a name or a chain of members, as in "os.path.join". Of a call, it spells the callee.
// It is "" for anything else.
func (n *Node) Dotted() string {
	if n == nil {
		return ""
	}
	switch n.Kind {
	case Name:
		return n.Text
	case Call:
		return n.Children[0].Dotted()
	case Member:
		return n.Children[0].Dotted() + "." + n.Text
	default:
		return ""
	}
}

// Equal reports whether two trees are the same but for their positions.
func (n *Node) Equal(other *Node) bool {
	if n == nil || other == nil {
		return n == other
	}
	return n.Kind == other.Kind && n.Text == other.Text && slices.EqualFunc(n.Children, other.Children, (*Node).Equal)
}

// Source cuts a node out of the text that it was parsed from.
func (n *Node) Source(text string) string { return text[n.Start:n.End] }
