package rust

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"proctor/internal/lang/kit"
)

// Kinds that only the token tree has. Its other nodes are names, strings and literals.
const (
	punctuation kit.Kind = "punctuation"
	group       kit.Kind = "group" // its text is the opening bracket
)

// A lexer follows the chapter "Tokens" of The Rust Reference.
type lexer struct {
	text     string
	at, line int
	// docStart is where the doc comments before the next token begin, or -1.
	// An item that is cut out must take them along, or they would document the next.
	docStart int
	docs     map[*kit.Node]int
}

func newLexer(text string) *lexer {
	return &lexer{text: text, line: 1, docStart: -1, docs: map[*kit.Node]int{}}
}

func (l *lexer) advance(bytes int) {
	end := min(l.at+bytes, len(l.text))
	l.line += strings.Count(l.text[l.at:end], "\n")
	l.at = end
}

// trees reads tokens up to a closing bracket, or to the end of the text if that is "".
func (l *lexer) trees(closing string, depth int) (tokens []*kit.Node, err error) {
	const deepest = 1000
	for {
		l.skipBlanks()
		rest := l.text[l.at:]
		switch {
		case rest == "" && closing == "":
			return tokens, nil
		case rest == "" || depth > deepest:
			return nil, fmt.Errorf("line %d: a %s is missing", l.line, closing)
		case rest[:1] == closing:
			l.advance(1)
			l.docStart = -1
			return tokens, nil
		case strings.ContainsAny(rest[:1], ")]}"):
			return nil, fmt.Errorf("line %d: a %s closes nothing", l.line, rest[:1])
		}
		token := &kit.Node{Line: l.line, Start: l.at}
		if l.docStart >= 0 {
			l.docs[token], l.docStart = l.docStart, -1
		}
		if bracket := strings.Index("([{", rest[:1]); bracket >= 0 {
			l.advance(1)
			token.Kind, token.Text = group, rest[:1]
			token.Children, err = l.trees(")]}"[bracket:bracket+1], depth+1)
		} else {
			err = l.read(token)
		}
		if err != nil {
			return nil, err
		}
		token.End = l.at
		tokens = append(tokens, token)
	}
}

func (l *lexer) skipBlanks() {
	for {
		rest := l.text[l.at:]
		trimmed := strings.TrimLeftFunc(rest, unicode.IsSpace)
		isDoc := strings.HasPrefix(rest, "///") || strings.HasPrefix(rest, "/**")
		if isDoc && l.docStart < 0 {
			l.docStart = l.at
		}
		isShebang := l.at == 0 && strings.HasPrefix(rest, "#!") && !strings.HasPrefix(rest, "#![")
		switch {
		case len(trimmed) < len(rest):
			l.advance(len(rest) - len(trimmed))
		case strings.HasPrefix(rest, "//") || isShebang:
			comment, _, _ := strings.Cut(rest, "\n")
			l.advance(len(comment))
		case strings.HasPrefix(rest, "/*"):
			l.advance(blockCommentLength(rest))
		default:
			return
		}
	}
}

// blockCommentLength allows for comments within comments.
func blockCommentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func wordLength(text string) int {
	isWord := func(r rune) bool { return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	return len(text) - len(strings.TrimLeftFunc(text, isWord))
}

// read reads one token that is not a bracket.
func (l *lexer) read(token *kit.Node) error {
	rest := l.text[l.at:]
	length := wordLength(rest)
	word, after := rest[:length], rest[length:]
	hashes := len(after) - len(strings.TrimLeft(after, "#"))
	isRaw := (word == "r" || word == "br" || word == "cr") && strings.HasPrefix(after[hashes:], `"`)
	switch {
	case isRaw || (word == "" || word == "b" || word == "c") && strings.HasPrefix(after, `"`):
		start := length + hashes + 1
		end := closingQuote(rest, start, `"`+after[:hashes], isRaw)
		if end < 0 {
			return fmt.Errorf("line %d: a string does not end", l.line)
		}
		// Escapes stay as they are written, so the prefix must too.
		token.Kind, token.Text = kit.String, strings.ReplaceAll(rest[start:end], "\r\n", "\n")
		if word != "" {
			token.Text = word + `"` + token.Text
		}
		l.advance(end + 1 + hashes)
		return nil
	case (word == "" || word == "b") && strings.HasPrefix(after, "'"):
		token.Kind, length = kit.Literal, length+characterOrLifetimeLength(after)
	case word == "r" && hashes == 1:
		token.Kind, length = kit.Name, 2+wordLength(after[1:])
	case word != "" && unicode.IsDigit(rune(word[0])):
		token.Kind = kit.Literal
		isIndex := strings.HasSuffix(l.text[:l.at], ".") && !strings.HasSuffix(l.text[:l.at], "..")
		if !isIndex && len(after) > 1 && after[0] == '.' && unicode.IsDigit(rune(after[1])) {
			length += 1 + wordLength(after[1:])
		}
	case word == "true" || word == "false":
		token.Kind = kit.Literal
	case word != "":
		token.Kind = kit.Name
	default:
		token.Kind, length = punctuation, punctuationLength(rest)
	}
	token.Text = rest[:length]
	l.advance(length)
	return nil
}

// closingQuote returns -1 if there is none.
func closingQuote(text string, start int, quote string, isRaw bool) int {
	for i := start; i < len(text); i++ {
		if strings.HasPrefix(text[i:], quote) {
			return i
		}
		if text[i] == '\\' && !isRaw {
			i++
		}
	}
	return -1
}

func characterOrLifetimeLength(text string) int {
	if strings.HasPrefix(text, `'\`) {
		return max(closingQuote(text, 1, "'", false), 0) + 1
	}
	_, size := utf8.DecodeRuneInString(text[1:])
	if strings.HasPrefix(text[1+size:], "'") {
		return size + 2
	}
	return 1 + wordLength(text[1:])
}

// punctuationLength leaves < and > single, since they also bracket generics.
func punctuationLength(text string) int {
	for _, long := range []string{"..=", "::", "->", "=>", "==", "!=", "&&", "||", "..", "+=", "-=", "*=", "/="} {
		if strings.HasPrefix(text, long) {
			return len(long)
		}
	}
	_, size := utf8.DecodeRuneInString(text)
	return size
}
