package shell

import (
	"path"
	"slices"
	"strings"

	sh "mvdan.cc/sh/v3/syntax"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/shell/reach"
)

func parseScript(text string) (*sh.File, error) {
	return sh.NewParser().Parse(strings.NewReader(text), "")
}

func printed(node sh.Node) string {
	var text strings.Builder
	_ = sh.NewPrinter(sh.SingleLine(true)).Print(&text, node) // a builder takes all
	return text.String()
}

// ScriptParts guards a shell script, but for its layout, its comments and the tests that were added to it.
func ScriptParts(s kit.Source) (kit.Parts, error) {
	script, err := parseScript(WithoutAdditions(s.Text, s.Role))
	if err != nil {
		return nil, err
	}
	interpreter := ""
	if strings.HasPrefix(s.Text, "#!") {
		interpreter, _, _ = strings.Cut(s.Text, "\n")
	}
	return kit.Parts{kit.Whole: interpreter + "\n" + printed(script)}, nil
}

// Words lists the literal words of a script, also those within quotes.
func Words(text string) (words []string) {
	script, err := parseScript(text)
	if err != nil {
		return strings.Fields(text)
	}
	sh.Walk(script, func(node sh.Node) bool {
		switch node := node.(type) {
		case *sh.Lit:
			words = append(words, strings.Fields(node.Value)...)
		case *sh.SglQuoted:
			words = append(words, strings.Fields(node.Value)...)
		}
		return true
	})
	return words
}

// Compares reports whether a command checks a result, as a test does.
func Compares(words []string) bool {
	switch program := path.Base(words[0]); program {
	case "diff", "cmp", "grep":
		return true
	case "[", "test":
		return slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"=", "==", "!=", "-eq", "-ne"}, word)
		})
	default:
		return strings.HasPrefix(program, "assert")
	}
}

// HasComparison reports whether a script compares two values in Bash's [[ ]], which is no command.
func HasComparison(text string) (found bool) {
	script, err := parseScript(text)
	if err != nil {
		return false
	}
	sh.Walk(script, func(node sh.Node) bool {
		test, ok := node.(*sh.BinaryTest)
		found = found || ok && test.Op != sh.AndTest && test.Op != sh.OrTest
		return !found
	})
	return found
}

// WithoutAdditions takes a new file out of each list of such files, and a new test's command out from among
// commands that run old tests in the same way. It returns a text that does not parse as it is.
func WithoutAdditions(text string, role func(word string) kit.Role) string {
	script, err := parseScript(text)
	if err != nil {
		return text
	}
	t := &trimmer{role: role, text: text, dropped: make([]bool, len(text)), stopsOnFailure: stopsOnFailure(text)}
	sh.Walk(script, t.visit)
	var kept []byte
	for i := range len(text) {
		if !t.dropped[i] {
			kept = append(kept, text[i])
		}
	}
	return string(kept)
}

func stopsOnFailure(text string) bool {
	firstLine, _, _ := strings.Cut(text, "\n")
	return setsErrexit(Words(text)) || setsErrexit(strings.Fields(firstLine))
}

// setsErrexit looks for -e after `set` or the shell's name.
func setsErrexit(words []string) (set bool) {
	for i := 1; i < len(words); i++ {
		isOption := words[i-1] == "set" || strings.HasPrefix(words[i-1], "#!")
		if isOption && strings.HasPrefix(words[i], "+") && strings.Contains(words[i], "e") {
			return false
		}
		set = set || words[i] == "errexit" || isOption && strings.HasPrefix(words[i], "-") && strings.Contains(words[i], "e")
	}
	return set
}

type trimmer struct {
	role           func(word string) kit.Role
	text           string
	dropped        []bool
	stopsOnFailure bool
}

func (t *trimmer) drop(from, to sh.Pos) {
	for i := from.Offset(); i < to.Offset() && i < uint(len(t.dropped)); i++ {
		t.dropped[i] = true
	}
}

func (t *trimmer) visit(node sh.Node) bool {
	switch node := node.(type) {
	case *sh.File:
		t.trimStatements(node.Stmts)
	case *sh.Block:
		t.trimStatements(node.Stmts)
	case *sh.CallExpr:
		t.trimWords(node.Args, programLength(node))
	case *sh.WordIter:
		t.trimWords(node.Items, 0)
	case *sh.ArrayExpr:
		var items []*sh.Word
		for _, element := range node.Elems {
			if element.Value != nil {
				items = append(items, element.Value)
			}
		}
		t.trimWords(items, 0)
	case *sh.BinaryCmd:
		if node.Op == sh.AndStmt && t.repeats(node.Y, lastOf(node.X)) {
			t.drop(node.X.End(), node.Y.End())
		}
	}
	return true
}

// lastOf returns the last command of a chain with &&.
func lastOf(statement *sh.Stmt) *sh.Stmt {
	if chain, ok := statement.Cmd.(*sh.BinaryCmd); ok && chain.Op == sh.AndStmt {
		return chain.Y
	}
	return statement
}

// programLength counts the words that say what a command runs. They are no list: `sh new old` runs only new.
func programLength(call *sh.CallExpr) int {
	if len(call.Args) == 0 {
		return 0
	}
	program := strings.TrimLeft(printed(call.Args[0]), "@+-") // a recipe's line may start with these
	if reach.StartsScripts(path.Base(program)) {
		return 2
	}
	return 1
}

// trimWords leaves the words before a position alone.
func (t *trimmer) trimWords(words []*sh.Word, from int) {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = strings.Trim(t.text[word.Pos().Offset():word.End().Offset()], `"'`)
	}
	for i, word := range words {
		if i >= from && extendsList(texts, i, t.role) {
			t.drop(word.Pos(), word.End())
		}
	}
}

// extendsList reports whether a word names a new file, in a row with an old one of its kind.
// By itself it might narrow a run, as the path in `pytest test_new.py` does.
func extendsList(words []string, i int, role func(word string) kit.Role) bool {
	if !role(words[i]).IsNew() {
		return false
	}
	for _, step := range []int{-1, 1} {
		j := i
		for j >= 0 && j < len(words) && role(words[j]).IsNew() {
			j += step
		}
		if j >= 0 && j < len(words) && role(words[j]).IsOld() && path.Ext(words[j]) == path.Ext(words[i]) {
			return true
		}
	}
	return false
}

func (t *trimmer) trimStatements(statements []*sh.Stmt) {
	for i, statement := range statements {
		// Without -e, a new command's exit code would take the place of the failure before it.
		isResult := i == len(statements)-1 || readsExitCode(statements[i+1])
		if isResult && !t.stopsOnFailure && !handlesFailure(statement) {
			continue
		}
		if slices.ContainsFunc(statements, func(other *sh.Stmt) bool { return t.repeats(statement, other) }) {
			t.drop(statement.Pos(), statement.End())
		}
	}
}

// handlesFailure reports whether a statement has a branch for a failure, as in `sh a || failed=1`.
func handlesFailure(statement *sh.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *sh.BinaryCmd:
		return command.Op == sh.OrStmt
	case *sh.IfClause:
		return true
	}
	return false
}

// readsExitCode reports whether a statement goes by the exit code of the one before it.
func readsExitCode(statement *sh.Stmt) bool {
	if chain, ok := statement.Cmd.(*sh.BinaryCmd); ok {
		return readsExitCode(chain.X) // the $? in `sh a || code=$?` is its own
	}
	for node := range sh.Preorder(statement) {
		switch node := node.(type) {
		case *sh.ParamExp:
			if node.Param != nil && (node.Param.Value == "?" || node.Param.Value == "PIPESTATUS") {
				return true
			}
		case *sh.CallExpr:
			if len(node.Args) == 1 && slices.Contains([]string{"exit", "return"}, node.Args[0].Lit()) {
				return true
			}
		}
	}
	return false
}

// repeats reports whether a statement does with a new test just what another does with a test.
func (t *trimmer) repeats(statement, other *sh.Stmt) bool {
	words, others := strings.Fields(printed(statement)), strings.Fields(printed(other))
	return statement != other && !slices.Equal(words, others) && slices.EqualFunc(words, others, func(a, b string) bool {
		return a == b || t.role(a) == kit.NewTest && (t.role(b) == kit.OldTest || t.role(b) == kit.NewTest)
	}) && t.hasOldTest()
}

func (t *trimmer) hasOldTest() bool {
	return slices.ContainsFunc(strings.Fields(t.text), func(word string) bool { return t.role(word) == kit.OldTest })
}
