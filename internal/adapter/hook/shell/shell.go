// Package shell reads a command line for what it plainly does. It runs nothing,
// and passes over whatever only running would tell: the sandbox is for that.
package shell

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Effects are what a command line would do.
type Effects struct {
	Writes      []Write
	Named       []string // every word that is an absolute path, or could be a relative one
	Destructive string   // why it is, or ""
	Uninstalls  bool     // it takes proctor's hooks out
}

// A Write is a change to one absolute path, whose links are not resolved.
type Write struct {
	Path string
	Kind Kind
}

// A Kind says what is done at a path.
type Kind int

// The kinds of write.
const (
	Content Kind = iota // through any link
	Entry               // the name itself is made or replaced
	Folder
	Sweep // it is removed, or all beneath it is changed
)

type reader struct {
	*Effects
	dir       string // "" once it is unknown
	variables map[string]string
	depth     int
}

// Read takes a script, the folder in which it starts, and the user's home. One that does not parse has no effects.
func Read(script, dir, home string) Effects {
	r := &reader{Effects: new(Effects), dir: dir, variables: map[string]string{"HOME": home}}
	r.script(script)
	return *r.Effects
}

func (r *reader) script(text string) {
	const deepest = 8
	if r.depth > deepest {
		return
	}
	// A shell runs the statements before one that it can't parse.
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			return
		}
		r.walk(statement)
	}
}

// apart returns a reader whose changes of folder and variables end with it.
func (r *reader) apart() *reader {
	return &reader{Effects: r.Effects, dir: r.dir, variables: maps.Clone(r.variables), depth: r.depth + 1}
}

func (r *reader) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		var inner []*syntax.Stmt
		switch n := node.(type) {
		case *syntax.Stmt:
			r.statement(n)
		case *syntax.Assign:
			r.assign(n)
		case *syntax.WordIter:
			delete(r.variables, n.Name.Value)
		case *syntax.Subshell:
			inner = n.Stmts
		case *syntax.CmdSubst:
			inner = n.Stmts
		}
		if inner != nil {
			for sub := r.apart(); len(inner) > 0; inner = inner[1:] {
				sub.walk(inner[0])
			}
			return false
		}
		return true
	})
}

func (r *reader) assign(a *syntax.Assign) {
	if a.Name == nil {
		return
	} else if value := r.text(a.Value); value != unknown && !a.Append {
		r.variables[a.Name.Value] = value
	} else {
		delete(r.variables, a.Name.Value)
	}
}

func (r *reader) statement(s *syntax.Stmt) {
	input := ""
	for _, redirect := range s.Redirs {
		switch target := r.text(redirect.Word); redirect.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll, syntax.RdrInOut:
			r.write(Content, target)
		case syntax.DplOut:
			if strings.Trim(target, "0123456789-") != "" {
				r.write(Content, target)
			}
		case syntax.Hdoc, syntax.DashHdoc:
			input = r.text(redirect.Hdoc)
		case syntax.RdrIn:
			r.name(target)
		}
	}
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		var words []string
		for _, word := range call.Args {
			words = append(words, r.fields(word)...)
		}
		r.command(words, input)
	}
}

// unknown stands for a word that only running would tell.
const unknown = "\x00"

func (r *reader) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	text := r.parts(word.Parts, false)
	if first, ok := word.Parts[0].(*syntax.Lit); ok && text != unknown && (first.Value == "~" || strings.HasPrefix(first.Value, "~/")) {
		text = cmp.Or(r.variables["HOME"], unknown) + text[1:]
	}
	if strings.Contains(text, unknown) {
		return unknown
	}
	return text
}

func (r *reader) parts(parts []syntax.WordPart, quoted bool) (text string) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text += unescape(p.Value, quoted)
		case *syntax.SglQuoted:
			text += p.Value
		case *syntax.DblQuoted:
			text += r.parts(p.Parts, true)
		case *syntax.ParamExp:
			switch {
			case p.Param == nil || p.Exp != nil || p.Repl != nil || p.Slice != nil || p.Index != nil || p.Length || p.Excl:
				return unknown
			case p.Param.Value == "PWD":
				text += cmp.Or(r.dir, unknown)
			default:
				text += cmp.Or(r.variables[p.Param.Value], unknown)
			}
		default:
			return unknown
		}
	}
	return text
}

func unescape(text string, quoted bool) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// fields expands a glob against the files that are there. It spells out one list in braces.
func (r *reader) fields(word *syntax.Word) []string {
	has := func(signs string) bool {
		return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
			literal, ok := part.(*syntax.Lit)
			return ok && strings.ContainsAny(literal.Value, signs)
		})
	}
	text := r.text(word)
	if open, end := strings.Index(text, "{"), strings.Index(text, "}"); has("{") && open < end && strings.Contains(text[open:end], ",") {
		var choices []string
		for choice := range strings.SplitSeq(text[open+1:end], ",") {
			if strings.Count(text, "{") > 1 {
				choices = append(choices, unknown)
			} else {
				choices = append(choices, text[:open]+choice+text[end+1:])
			}
		}
		return choices
	}
	if pattern := r.path(text); has("*?[") && pattern != "" {
		found, _ := filepath.Glob(pattern)
		hidden := func(path string) bool { return filepath.Base(path)[0] == '.' && filepath.Base(pattern)[0] != '.' }
		if found = slices.DeleteFunc(found, hidden); len(found) > 0 {
			return found
		}
	}
	return []string{text}
}

// path is "" for a word whose place is unknown.
func (r *reader) path(word string) string {
	switch {
	case word == "" || word == unknown:
		return ""
	case filepath.IsAbs(word):
		return word
	case r.dir == "":
		return ""
	}
	return r.dir + "/" + word // not cleaned, since a .. may follow a link
}

func (r *reader) write(kind Kind, words ...string) {
	for _, word := range words {
		if path := r.path(word); path != "" {
			r.Writes = append(r.Writes, Write{path, kind})
		}
	}
}

func (r *reader) name(word string) {
	if strings.Contains(word, "/") && !strings.ContainsAny(word, "\n") && r.path(word) != "" {
		r.Named = append(r.Named, r.path(word))
	}
}
