package native

import "strings"

// A cmakeCommand is one call in a file of CMake's language, which cmake-language(7) defines.
// Its name is in small letters, and variables in its arguments are left as they are.
type cmakeCommand struct {
	name string
	args []string
}

func (c cmakeCommand) arg(i int) string {
	if i < len(c.args) {
		return c.args[i]
	}
	return ""
}

func parseCMake(text string) []cmakeCommand {
	var commands []cmakeCommand
	var current cmakeCommand
	depth := 0
	for text != "" {
		var word string
		switch text[0] {
		case ' ', '\t', '\r', '\n':
			text = text[1:]
			continue
		case '#':
			text = afterComment(text[1:])
			continue
		case '(':
			depth++
			text = text[1:]
			continue
		case ')':
			if depth == 1 {
				commands = append(commands, current)
			}
			depth = max(depth-1, 0)
			text = text[1:]
			continue
		default:
			word, text = cutArgument(text)
		}
		if depth == 0 {
			current = cmakeCommand{name: strings.ToLower(word)}
		} else {
			current.args = append(current.args, word)
		}
	}
	return commands
}

func afterComment(text string) string {
	if _, rest, ok := cutBracketed(text); ok {
		return rest
	}
	_, rest, _ := strings.Cut(text, "\n")
	return rest
}

// cutBracketed reads [[text]] or [=[text]=], with any number of equals signs.
func cutBracketed(text string) (inside, rest string, ok bool) {
	afterOpening, opens := strings.CutPrefix(text, "[")
	afterSigns := strings.TrimLeft(afterOpening, "=")
	if !opens || !strings.HasPrefix(afterSigns, "[") {
		return "", text, false
	}
	signs := afterOpening[:len(afterOpening)-len(afterSigns)]
	inside, rest, _ = strings.Cut(afterSigns[1:], "]"+signs+"]")
	return inside, rest, true
}

func cutArgument(text string) (word, rest string) {
	if inside, rest, ok := cutBracketed(text); ok {
		return inside, rest
	}
	var plain strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			plain.WriteByte(text[i])
		case c == '"':
			quoted = !quoted
		case !quoted && strings.IndexByte(" \t\r\n()#", c) >= 0:
			return plain.String(), text[i:]
		default:
			plain.WriteByte(c)
		}
	}
	return plain.String(), ""
}
