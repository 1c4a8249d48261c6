package launch

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(text), "")
}

// spell writes one line, since the shell of Yarn 2 and later takes no more.
func spell(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node) // a strings.Builder takes all
	return strings.TrimSpace(text.String())
}

// verbatim is a command that is printed as the text that it is given.
func verbatim(text string) *syntax.CallExpr {
	return &syntax.CallExpr{Args: []*syntax.Word{verbatimWord(text)}}
}

func verbatimWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

// Quote makes one word of any text.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,@%+"
	name, value, _ := strings.Cut(text, "=")
	if text != "" && strings.Trim(name+value, plain) == "" && (name == text || strings.HasPrefix(name, "-")) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func quoteAll(argv []string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// words are those of a simple command. They keep their spelling, so that globs and variables still work.
type words struct {
	values []string
	source []*syntax.Word
}

func wordsOf(args []*syntax.Word) words {
	w := words{source: args}
	for _, arg := range args {
		w.values = append(w.values, Value(arg))
	}
	return w
}

// from drops the first words.
func (w words) from(start int) words { return words{w.values[start:], w.source[start:]} }

// spell turns values into words, spelling those that the command had as it did.
func (w words) spell(values []string) []*syntax.Word {
	var spelled []*syntax.Word
	for _, value := range values {
		text := Quote(value)
		if at := slices.Index(w.values, value); at >= 0 {
			text = spell(w.source[at])
			w = words{slices.Concat(w.values[:at], w.values[at+1:]), slices.Concat(w.source[:at], w.source[at+1:])}
		}
		spelled = append(spelled, verbatimWord(text))
	}
	return spelled
}

// Value is a word without its quotes. What only a run could tell, such as a variable, stays as it is written.
func Value(word *syntax.Word) string {
	var value strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value.WriteString(unescape(part.Value, ""))
		case *syntax.SglQuoted:
			value.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				if literal, ok := inner.(*syntax.Lit); ok {
					value.WriteString(unescape(literal.Value, "$`\"\\"))
				} else {
					value.WriteString(spell(inner))
				}
			}
		default:
			value.WriteString(spell(part))
		}
	}
	return value.String()
}

// unescape drops the backslash before each of some characters, or before any if none are given.
func unescape(text, only string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (only == "" || strings.IndexByte(only, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
