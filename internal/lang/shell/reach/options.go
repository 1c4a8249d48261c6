package reach

import (
	"path"
	"slices"
	"strings"
)

// options are a command's arguments, with the flags apart from the rest.
type options struct {
	values map[string][]string
	rest   []string
	// passed are the arguments after "--".
	passed []string
}

// parseOptions takes the flags out of args. Those in valued have a value.
func parseOptions(args []string, valued ...string) options {
	o := options{values: map[string][]string{}}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			o.passed = args[i+1:]
			return o
		case !strings.HasPrefix(arg, "-"):
			o.rest = append(o.rest, arg)
			continue
		case !joined && slices.Contains(valued, arg) && i+1 < len(args):
			i++
			value = args[i]
		case len(arg) > 2 && arg[1] != '-' && slices.Contains(valued, arg[:2]):
			name, value = arg[:2], strings.TrimPrefix(arg[2:], "=")
		}
		o.values[name] = append(o.values[name], value)
	}
	return o
}

func (o options) all(names ...string) []string {
	var values []string
	for _, name := range names {
		values = append(values, o.values[name]...)
	}
	return values
}

func (o options) has(names ...string) bool { return len(o.all(names...)) > 0 }

// moveTo returns the scope in the directory that the flags name, if they do.
func (o options) moveTo(at scope, names ...string) scope {
	for _, dir := range o.all(names...) {
		at.dir = Resolve(at.dir, dir)
	}
	return at
}

// A wrapper is a program that starts the rest of its command line.
type wrapper struct {
	words string
	// valued lists its flags that have a value, and operands counts what else comes before the command.
	valued   string
	operands int
}

var wrappers = []wrapper{
	{words: "env", valued: "-u --unset"},
	{words: "cross-env"},
	{words: "exec"},
	{words: "time"},
	{words: "nohup"},
	{words: "sudo", valued: "-u -g"},
	{words: "nice", valued: "-n"},
	{words: "timeout", valued: "-k -s", operands: 1},
	{words: "xvfb-run", valued: "-s -n"},
	{words: "npx", valued: "-p --package"},
	{words: "uvx", valued: "--with --from --python -p"},
	{words: "uv run", valued: "--with --with-requirements --extra --group --only-group --python -p --package --resolution"},
	{words: "poetry run"},
	{words: "pipenv run"},
	{words: "pdm run"},
	{words: "bundle exec"},
}

// unwrap takes wrappers off a command, and moves the variables that they set into its scope.
func unwrap(at scope, words []string) (scope, []string) {
	for len(words) > 1 {
		name, value, assigns := strings.Cut(words[0], "=")
		if assigns && isName(name) {
			at, words = at.with(name, value), words[1:]
			continue
		}
		if dashes := slices.Index(words, "--"); words[0] == "${PROCTOR}" && dashes > 0 {
			words = words[dashes+1:] // as in `proctor internal pre-commit ruff -- ruff check`
			continue
		}
		i := slices.IndexFunc(wrappers, func(w wrapper) bool {
			return w.words == path.Base(words[0]) || w.words == path.Base(words[0])+" "+words[1]
		})
		if i < 0 {
			break
		}
		words = wrappers[i].strip(words)
	}
	return at, words
}

func (w wrapper) strip(words []string) []string {
	next := len(strings.Fields(w.words))
	for next < len(words) && strings.HasPrefix(words[next], "-") {
		if slices.Contains(strings.Fields(w.valued), words[next]) {
			next++
		}
		next++
	}
	return words[min(next+w.operands, len(words)):]
}

// isName reports whether text could name a variable.
func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
}

// fillIn replaces each part of text between the two marks by its value.
func fillIn(text, opening, closing string, value func(expression string) string) string {
	var filled strings.Builder
	for filled.Len() < maxWord {
		before, rest, found := strings.Cut(text, opening)
		expression, after, closed := strings.Cut(rest, closing)
		if !found || !closed {
			return filled.String() + text
		}
		filled.WriteString(before + value(strings.TrimSpace(expression)))
		text = after
	}
	return Unknown
}
