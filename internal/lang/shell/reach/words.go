package reach

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fields expands words as a shell does, but leaves globs as they are.
func (s *shell) fields(words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		if list := quotedList(word); list != nil {
			if list.Index == nil {
				fields = append(fields, s.args[1:]...)
			} else {
				fields = append(fields, strings.Fields(s.parameter(list))...)
			}
			continue
		}
		// Only the result of an unquoted expansion is split, so its spaces are marked.
		const gap = "\x00"
		var text strings.Builder
		quoted := false
		for _, part := range word.Parts {
			value := s.part(part, false)
			switch part.(type) {
			case *syntax.ParamExp, *syntax.CmdSubst:
				value = strings.NewReplacer(" ", gap, "\t", gap, "\n", gap).Replace(value)
			default:
				quoted = true
			}
			text.WriteString(value)
		}
		split := strings.FieldsFunc(text.String(), func(r rune) bool { return r == 0 })
		if len(split) == 0 && quoted {
			split = []string{""}
		}
		fields = append(fields, split...)
	}
	return fields
}

// quotedList returns the expansion if the word is "$@" or "${array[@]}", which give several fields.
func quotedList(word *syntax.Word) *syntax.ParamExp {
	quoted, ok := word.Parts[0].(*syntax.DblQuoted)
	if !ok || len(word.Parts) != 1 || len(quoted.Parts) != 1 {
		return nil
	}
	parameter, ok := quoted.Parts[0].(*syntax.ParamExp)
	if !ok || parameter.Param == nil {
		return nil
	}
	index, _ := parameter.Index.(*syntax.Word)
	if parameter.Param.Value == "@" && parameter.Exp == nil || index != nil && index.Lit() == "@" {
		return parameter
	}
	return nil
}

// text expands a word without splitting it.
func (s *shell) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return s.join(word.Parts, false)
}

func (s *shell) join(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(s.part(part, quoted))
	}
	return text.String()
}

func (s *shell) part(part syntax.WordPart, quoted bool) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, quoted)
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return s.join(part.Parts, true)
	case *syntax.ParamExp:
		return s.parameter(part)
	case *syntax.CmdSubst:
		return s.output(part)
	}
	return Unknown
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

func (s *shell) parameter(p *syntax.ParamExp) string {
	if p.Param == nil || p.Length || p.Excl || p.Slice != nil || p.Repl != nil {
		return Unknown
	}
	value, set := s.lookup(p.Param.Value)
	if p.Exp == nil {
		if !set {
			return Unknown
		}
		return value
	}
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if value == "" {
			return s.text(p.Exp.Word)
		}
		return value
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if value == "" {
			value = s.text(p.Exp.Word)
			s.variables[p.Param.Value] = value
		}
		return value
	case syntax.RemSmallSuffix:
		if set && s.text(p.Exp.Word) == "/*" {
			return path.Dir(value)
		}
	}
	return Unknown
}

// output follows a command substitution, and knows the results by which scripts find their own place.
func (s *shell) output(substitution *syntax.CmdSubst) string {
	before := len(s.Commands)
	s.subshell(substitution.Stmts)
	if len(s.Commands) == before {
		return Unknown
	}
	last := s.Commands[len(s.Commands)-1]
	operand := last.Words[len(last.Words)-1]
	switch last.Program() {
	case "pwd":
		return path.Join(Root, last.Dir)
	case "dirname":
		if Known(operand) {
			return path.Dir(operand)
		}
	case "realpath", "readlink":
		return path.Join(Root, Resolve(last.Dir, operand))
	case "which", "command":
		return operand
	case "git":
		if slices.Contains(last.Words, "--show-toplevel") {
			return Root
		}
	}
	return Unknown
}
