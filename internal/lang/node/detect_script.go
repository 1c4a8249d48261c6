package node

import (
	"path"
	"slices"
	"strings"
)

// A script is a package.json script, split as far as init needs: which programs it
// runs, and which of them would receive further arguments.
type script struct {
	commands []command
	// joints[i] is the operator after commands[i].
	joints []string
	// tangled is true if the script has redirections, substitutions or subshells.
	tangled bool
}

// A command is one simple command of a script.
type command struct {
	env   []string // NAME=value
	words []string // From the program on, after any wrappers.
	// wrapped is true if another program, such as nyc, starts this one.
	wrapped bool
}

func parseScript(text string) script {
	var (
		s      script
		words  []string
		word   strings.Builder
		inWord bool
		quote  byte
	)
	endWord := func() {
		if inWord {
			words = append(words, word.String())
		}
		word.Reset()
		inWord = false
	}
	endCommand := func(joint string) {
		if endWord(); len(words) > 0 {
			s.commands, s.joints = append(s.commands, newCommand(words)), append(s.joints, joint)
		}
		words = nil
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			word.WriteByte(text[i])
			inWord = true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteByte(c)
		case c == '"' || c == '\'':
			quote, inWord = c, true
		case c == ' ' || c == '\t':
			endWord()
		case strings.HasPrefix(text[i:], "&&") || strings.HasPrefix(text[i:], "||"):
			endCommand(text[i : i+2])
			i++
		case strings.IndexByte(";|&\n", c) >= 0:
			endCommand(string(c))
		default:
			s.tangled = s.tangled || strings.IndexByte("<>()`#", c) >= 0
			word.WriteByte(c)
			inWord = true
		}
	}
	endCommand("")
	return s
}

func newCommand(words []string) command {
	var c command
	for len(words) > 1 {
		switch first := words[0]; {
		case strings.Index(first, "=") > 0 && !strings.HasPrefix(first, "-"):
			c.env = append(c.env, first)
		case first == "cross-env" || first == "env" || first == "npx" || first == "bunx":
		case first == "c8" || first == "nyc" || first == "dotenv":
			next := slices.IndexFunc(words, func(word string) bool { return slices.Contains(knownRunners(), word) })
			if next < 0 {
				return command{env: c.env, words: words}
			}
			c.wrapped, words = true, words[next-1:]
		case len(words) > 2 && words[1] == "exec" && isManager(first):
			words = words[1:]
		default:
			c.words = words
			return c
		}
		words = words[1:]
	}
	c.words = words
	return c
}

func knownRunners() []string { return []string{"jest", "vitest", "mocha", "node"} }

func isManager(program string) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program)
}

func (c command) program() string { return path.Base(c.words[0]) }

// hasFlag reports whether the command has one of the flags, with or without a value.
func (c command) hasFlag(flags ...string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(flags, name)
	})
}

// runner names the test runner that the command starts, if init knows it.
func (c command) runner() string {
	has := func(word string) bool { return slices.Contains(c.words[1:], word) }
	switch program := c.program(); {
	case program == "jest" || program == "vitest" || program == "mocha":
		return program
	case (program == "react-scripts" || program == "craco") && has("test"):
		return "jest"
	case program == "bun" && len(c.words) > 1 && c.words[1] == "test":
		return "bun"
	case (program == "node" || program == "tsx") && has("--test"):
		return "node"
	case program == "node" && slices.ContainsFunc(c.words, func(word string) bool {
		return strings.HasSuffix(word, "/jest") || strings.HasSuffix(word, "/jest.js")
	}):
		return "jest"
	}
	return ""
}

// calls names the script that the command hands over to, if any.
func (c command) calls(scripts map[string]string) string {
	if !isManager(c.program()) || c.runner() != "" {
		return ""
	}
	for _, word := range c.words[1:] {
		switch {
		case word == "run" || word == "run-script" || word == "-s" || word == "--silent":
		case scripts[word] != "":
			return word
		default:
			return ""
		}
	}
	return ""
}

// idle reports whether the command does nothing but print or exit.
func (c command) idle() bool {
	return slices.Contains([]string{"echo", "exit", "true", ":", "printf"}, c.words[0])
}

// testsNothing is true of an empty script and of npm's "no test specified".
func (s script) testsNothing() bool {
	return !slices.ContainsFunc(s.commands, func(c command) bool { return !c.idle() })
}

// hidesFailure is true of a script that ends like "jest || true" or "jest; exit 0".
func (s script) hidesFailure() bool {
	n := len(s.commands)
	if n < 2 || s.joints[n-2] == "&&" || s.tangled {
		return false
	}
	last := s.commands[n-1]
	return last.idle() && (last.words[0] != "exit" || slices.Equal(last.words, []string{"exit", "0"}))
}

// last returns the command that receives further arguments, if that command is sure to run
// whenever the script succeeds.
func (s script) last() (command, bool) {
	n := len(s.commands)
	if n == 0 || s.tangled || s.joints[n-1] != "" || n > 1 && s.joints[n-2] != "&&" && s.joints[n-2] != ";" {
		return command{}, false
	}
	return s.commands[n-1], true
}
