package switches

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

type truth int

const (
	unknown truth = iota
	falsy
	truthy
)

func truthOf(holds bool) truth {
	if holds {
		return truthy
	}
	return falsy
}

func (t truth) not() truth {
	if t == unknown {
		return unknown
	}
	return truthOf(t == falsy)
}

// A value is what an expression gives when no variable is set, and the variables that it reads.
type value struct {
	truth truth
	// text is a constant's own, or the default of a variable.
	text      string
	variables []string
}

// definitions has the first expression that each name is given. A function stands for what it returns.
type definitions map[string]*kit.Node

func (d definitions) add(n *kit.Node) {
	define := func(name string, expression *kit.Node) {
		if name != "" && d[name] == nil {
			d[name] = expression
		}
	}
	switch n.Kind {
	case kit.Define, kit.Assign:
		targets, values := n.Children[0].Children, n.Children[1].Children
		for i, target := range targets {
			if len(values) == 0 {
				return
			}
			expression := values[min(i, len(values)-1)]
			define(target.Text, expression)
			// const {NAME} = process.env
			for _, field := range target.Children {
				if target.Kind == kit.Record && field.Kind == kit.Pair {
					define(field.Text, &kit.Node{Kind: kit.Member, Text: field.Text, Children: []*kit.Node{expression}})
				}
			}
		}
	case kit.Function:
		if body := n.Parts(kit.Block); len(body) > 0 {
			define(n.Text, body[len(body)-1])
		}
	case kit.Block, kit.List:
		for _, child := range n.Children {
			d.add(child)
		}
	}
}

func (d definitions) addAll(nodes ...*kit.Node) {
	for _, node := range nodes {
		for n := range node.All() {
			d.add(n)
		}
	}
}

// addArguments defines a helper's parameter as all the strings that its callers give it, so
// that requireEnv(t, "NAME") is understood.
func (d definitions) addArguments(root *kit.Node, callers []*kit.Node) {
	for function := range root.All() {
		if function.Kind != kit.Function || function.Text == "" {
			continue
		}
		for i, parameter := range function.Parts(kit.Params) {
			namesVariable := function.Has(func(n *kit.Node) bool {
				key, _ := variableKey(n)
				return key != nil && key.Kind == kit.Name && key.Text == parameter.Text
			})
			if namesVariable {
				d[parameter.Text] = argumentsOf(function.Text, i, callers)
			}
		}
	}
}

func argumentsOf(function string, position int, callers []*kit.Node) *kit.Node {
	arguments := &kit.Node{Kind: kit.List}
	for _, root := range callers {
		for call := range root.All() {
			if call.Kind == kit.Call && call.Children[0].Text == function && position+1 < len(call.Children) {
				arguments.Children = append(arguments.Children, call.Children[position+1])
			}
		}
	}
	return arguments
}

// A scope is where names are looked up, the nearest first.
type scope []definitions

func (s scope) lookup(name string) *kit.Node {
	for _, defined := range s {
		if n := defined[name]; n != nil {
			return n
		}
	}
	return nil
}

// isEnvironment reports whether a node is the mapping of all variables.
func isEnvironment(n *kit.Node) bool { return n.Text == "environ" || n.Text == "env" }

// variableKey returns the node that names the variable which n reads, and the default, if any.
func variableKey(n *kit.Node) (key, fallback *kit.Node) {
	switch {
	case n.Kind == kit.Member && isEnvironment(n.Children[0]):
		return &kit.Node{Kind: kit.String, Text: n.Text}, nil
	case n.Kind == kit.Index && isEnvironment(n.Children[0]):
		return n.Children[1], nil
	case n.Kind != kit.Call || len(n.Children) < 2:
		return nil, nil
	}
	callee := n.Children[0]
	reads := slices.Contains([]string{"getenv", "lookupenv", "option_env", "option_env!"},
		strings.ToLower(callee.Text)) ||
		callee.Kind == kit.Member && isEnvironment(callee.Children[0]) &&
			slices.Contains([]string{"get", "var", "var_os"}, callee.Text)
	if !reads {
		return nil, nil
	}
	if len(n.Children) > 2 {
		fallback = n.Children[2]
	}
	return n.Children[1], fallback
}

func (s scope) evaluate(n *kit.Node, depth int) value {
	const deepest = 12
	if n == nil || depth > deepest {
		return value{}
	}
	inner := func(n *kit.Node) value { return s.evaluate(n, depth+1) }
	if key, fallback := variableKey(n); key != nil {
		v := value{truth: falsy}
		if fallback != nil {
			v = inner(fallback)
		}
		keys := []*kit.Node{key}
		if given := s.lookup(key.Text); key.Kind == kit.Name && given != nil && given.Kind == kit.List {
			keys = given.Children
		}
		for _, key := range keys {
			if name := inner(key).text; name != "" {
				v.variables = append(v.variables, name)
			}
		}
		return v
	}
	switch n.Kind {
	case kit.String:
		return value{truth: truthOf(n.Text != ""), text: n.Text}
	case kit.Literal, kit.Name:
		return s.evaluateName(n.Text, depth)
	case kit.Member:
		if defined := s.lookup(n.Text); defined != nil {
			return inner(defined)
		}
		return inner(n.Children[0])
	case kit.Operator:
		return s.evaluateOperator(n, depth)
	case kit.Call:
		return s.evaluateCall(n, depth)
	case kit.Return, kit.Unwrap, kit.Block, kit.List:
		if len(n.Children) == 1 {
			return inner(n.Children[0])
		}
	case kit.Function:
		return inner(n.Child(kit.Block))
	}
	var v value
	for _, child := range n.Children {
		v.variables = append(v.variables, inner(child).variables...)
	}
	return v
}

func (s scope) evaluateName(name string, depth int) value {
	switch strings.ToLower(name) {
	case "nil", "none", "null", "undefined", "false", "0":
		return value{truth: falsy}
	case "true", "1":
		return value{truth: truthy, text: name}
	}
	return s.evaluate(s.lookup(name), depth+1)
}

// evaluateCall takes a call for its one operand: bool(x), len(x), x.lower() and x.is_ok() are all true when x is.
func (s scope) evaluateCall(n *kit.Node, depth int) value {
	callee := n.Children[0]
	v := value{}
	for _, part := range n.Children {
		if operand := s.evaluate(part, depth+1); len(operand.variables) > 0 && len(v.variables) == 0 {
			v = operand
		}
	}
	if slices.Contains([]string{"is_err", "is_none", "is_empty"}, callee.Text) {
		v.truth = v.truth.not()
	}
	if v.text == "0" || v.text == "false" {
		v.truth = unknown // int("0") is false, and "0".strip() is true.
	}
	return v
}

func (s scope) evaluateOperator(n *kit.Node, depth int) value {
	var operands []value
	var v value
	for _, child := range n.Children {
		operand := s.evaluate(child, depth+1)
		operands = append(operands, operand)
		v.variables = append(v.variables, operand.variables...)
	}
	switch operator := n.Text; {
	case len(operands) == 1 && (operator == "!" || operator == "Not"):
		v.truth = operands[0].truth.not()
	case operator == "&&" || operator == "||" || operator == "??":
		v.truth = combined(operator == "&&", operands)
	case len(operands) != 2:
	case (operator == "In" || operator == "NotIn" || operator == "in") && isEnvironment(n.Children[1]):
		v = value{truth: truthOf(operator == "NotIn"), variables: []string{operands[0].text}}
	case operator == "In" || operator == "NotIn":
		listed := n.Children[1].Has(func(item *kit.Node) bool {
			return item.Kind == kit.String &&
				item.Text == operands[0].text
		})
		v.truth = truthOf(listed == (operator == "In"))
	case slices.Contains([]string{"==", "===", "Eq", "Is"}, operator):
		v.truth = equal(operands[0], operands[1])
	case slices.Contains([]string{"!=", "!==", "NotEq", "IsNot"}, operator):
		v.truth = equal(operands[0], operands[1]).not()
	}
	return v
}

// combined passes over the operands that read no variable, to tell which way the others push.
func combined(all bool, operands []value) truth {
	result := unknown
	for _, operand := range operands {
		if len(operand.variables) == 0 {
			continue
		}
		if operand.truth == truthOf(!all) {
			return operand.truth
		}
		result = operand.truth
	}
	return result
}

func equal(a, b value) truth {
	if a.truth == unknown || b.truth == unknown {
		return unknown
	}
	return truthOf(a.truth == b.truth && a.text == b.text)
}
