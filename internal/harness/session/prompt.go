package session

import (
	"slices"
	"strings"
	"unicode"
)

// MayBePrompt is true of an argument of several words, as in `claude -p "Fix the test"`. Not every language has spaces.
func MayBePrompt(argument string) bool {
	return strings.ContainsFunc(argument, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII })
}

// withoutPrompts moves such arguments to a blob, which an export can leave out and pruning deletes.
func (s *Session) withoutPrompts() (*Session, error) {
	if !slices.ContainsFunc(s.Command, MayBePrompt) {
		return s, nil
	}
	plain := *s
	plain.Command = slices.Clone(s.Command)
	for i, argument := range plain.Command {
		if MayBePrompt(argument) {
			plain.Command[i] = "..."
		}
	}
	var err error
	plain.Prompt, err = s.ledger.PutJSON(s.Command)
	return &plain, err
}
