package jvm

import (
	"errors"
	"slices"
	"strings"
	"text/scanner"
	"unicode"

	"proctor/internal/lang/kit"
)

// A Gradle script is a Groovy or Kotlin program, and there is no parser for either. So it is only split into
// statements, by its tokens and brackets. A statement is guarded if it names tests or a checking tool.
// What a plugin or another statement does to the tests without naming them is not seen.

// A gradleStatement is a list of tokens.
type gradleStatement []string

func gradleParts(s kit.Source) (kit.Parts, error) {
	tokens, err := gradleTokens(s.Text)
	if err != nil {
		return nil, err
	}
	found := kit.Parts{}
	return found, addGradleStatements(found, "", tokens)
}

func gradleTokens(text string) (tokens []string, err error) {
	var s scanner.Scanner
	s.Init(strings.NewReader(text))
	s.Mode = scanner.ScanIdents | scanner.ScanComments | scanner.SkipComments
	s.Whitespace &^= 1 << '\n' // a line's end ends a statement
	s.Error = func(_ *scanner.Scanner, message string) { err = errors.New(message) }
	for token := s.Scan(); token != scanner.EOF && err == nil; token = s.Scan() {
		if token != '"' && token != '\'' {
			tokens = append(tokens, s.TokenText())
			continue
		}
		value, length, closed := cutGradleString(text[s.Offset:])
		if !closed {
			return nil, errors.New("a string does not end")
		}
		for end := s.Offset + length; s.Pos().Offset < end; {
			s.Next()
		}
		tokens = append(tokens, `"`+value+`"`)
	}
	return tokens, err
}

// cutGradleString reads the string that text starts with, in single or triple quotes.
func cutGradleString(text string) (value string, length int, closed bool) {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for i := len(quote); i < len(text); i++ {
		if strings.HasPrefix(text[i:], quote) {
			return text[len(quote):i], i + len(quote), true
		}
		if text[i] == '\\' && len(quote) == 1 {
			i++
		}
	}
	return "", 0, false
}

func splitGradleStatements(tokens []string) ([]gradleStatement, error) {
	var statements []gradleStatement
	var current gradleStatement
	depth := 0
	for i, token := range tokens {
		switch token {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth > 0 || token != "\n" && token != ";" {
			current = append(current, token)
			continue
		}
		goesOn := i+1 < len(tokens) && slices.Contains([]string{".", "{", "else"}, tokens[i+1]) ||
			len(current) > 0 && slices.Contains([]string{",", "=", ".", "+"}, current[len(current)-1])
		if !goesOn && len(current) > 0 {
			statements, current = append(statements, current), nil
		}
	}
	if depth != 0 {
		return nil, errors.New("its brackets do not match")
	}
	if len(current) > 0 {
		statements = append(statements, current)
	}
	return statements, nil
}

func addGradleStatements(found kit.Parts, within string, tokens []string) error {
	statements, err := splitGradleStatements(tokens)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		opening := slices.Index(statement, "{")
		isBlock := opening > 0 && statement[len(statement)-1] == "}"
		switch head := statement[0]; {
		case slices.Contains([]string{"dependencies", "repositories", "plugins", "import", "include", "buildscript"}, head):
		case !slices.ContainsFunc(statement, namesTests) || statement.isVersion():
		case isBlock && !slices.ContainsFunc(statement[:opening], namesTests) && statement.isOneBlock(opening):
			inner := within + statement[:opening].String() + " "
			if err := addGradleStatements(found, inner, statement[opening+1:len(statement)-1]); err != nil {
				return err
			}
		default:
			found.Add("the settings of tests and checks", within+statement.withoutDependencies().String())
		}
	}
	return nil
}

// isOneBlock is false of `if (a) { b } else { c }`.
func (s gradleStatement) isOneBlock(opening int) bool { return s.closing(opening) == len(s)-1 }

func (s gradleStatement) closing(opening int) int {
	depth := 0
	for i := opening; i < len(s); i++ {
		switch s[i] {
		case "{":
			depth++
		case "}":
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(s) - 1
}

// withoutDependencies drops such a block from within a test suite's.
func (s gradleStatement) withoutDependencies() (kept gradleStatement) {
	for i := 0; i < len(s); i++ {
		if s[i] == "dependencies" && i+1 < len(s) && s[i+1] == "{" {
			i = s.closing(i + 1)
		} else {
			kept = append(kept, s[i])
		}
	}
	return kept
}

// isVersion is true of `val junitVersion = "5"` and the like.
func (s gradleStatement) isVersion() bool {
	equals := slices.Index(s, "=")
	return equals > 0 && equals == len(s)-2 && strings.HasSuffix(strings.ToLower(s[equals-1]), "version")
}

func (s gradleStatement) String() string {
	isLayout := func(token string) bool { return token == "\n" || token == ";" }
	return strings.Join(slices.DeleteFunc(slices.Clone(s), isLayout), " ")
}

// namesTests looks at the words of a name such as integrationTest. Of a string, it takes only one that is a name.
func namesTests(token string) bool {
	token = strings.Trim(token, `":`)
	if strings.ContainsAny(token, " .:") {
		return false
	}
	var spaced strings.Builder
	for _, letter := range token {
		if unicode.IsUpper(letter) || !unicode.IsLetter(letter) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(letter) {
			spaced.WriteRune(unicode.ToLower(letter))
		}
	}
	return slices.ContainsFunc(strings.Fields(spaced.String()), func(word string) bool {
		return slices.Contains(checkingTools, word) ||
			slices.Contains([]string{"test", "tests", "testing", "check", "failures", "detekt", "ktlint", "kover"}, word)
	})
}
