package redact

import (
	"path"
	"slices"
	"strings"
)

// WithCommand also removes what a command line gives as a credential, as with `--token VALUE`,
// `--token=VALUE` or `TOKEN=VALUE`. A word may be a script. The program may print the values too.
func (r Redactor) WithCommand(argv ...string) Redactor {
	return r.WithSettings(credentialsIn(argv, deepest)...)
}

// deepest bounds the scripts within scripts, as in ssh HOST 'sh -c "..."'.
const deepest = 3

// passwordFlags are the letters that mean a password only after a certain program or subcommand.
var passwordFlags = map[string]string{"mysql": "-p", "mysqldump": "-p", "mysqladmin": "-p", "mariadb": "-p",
	"mongosh": "-p", "sshpass": "-p", "login": "-p", "sqlcmd": "-P", "redis-cli": "-a"}

func credentialsIn(words []string, depth int) (found []Setting) {
	add := func(name, value string) {
		isVariable := strings.HasPrefix(value, "${") || depth < deepest && strings.HasPrefix(value, "$")
		// The others are a file, or the next flag.
		isLiteral := value != "" && !isVariable && !strings.ContainsAny(value[:1], "<~") && !strings.HasPrefix(value, "./") &&
			!strings.HasPrefix(value, "--") && !strings.HasPrefix(value, "{{") && (value[0] != '-' || !isOrdinary(value))
		if isLiteral && namesSecret(name, value) {
			found = append(found, Setting{name, value})
		}
	}
	passwordFlag := ""
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		hasSpace := strings.ContainsAny(word, " \t\n")
		switch {
		case hasSpace && (i == 0 || slices.Contains([]string{"-c", "-ec", "-lc"}, words[i-1])): // a script
		case strings.ContainsAny(name, " \t\n"):
			if header, text, ok := strings.Cut(word, ": "); ok && !strings.Contains(header, " ") {
				add(header, text)
			}
		case passwordFlag != "" && word == passwordFlag:
			add("password", value)
		case passwordFlag != "" && strings.HasPrefix(word, passwordFlag):
			add("password", word[len(passwordFlag):])
		case name == "-H" || name == "--header":
			header, text, _ := strings.Cut(value, ":")
			add(header, strings.TrimSpace(text))
		case name == "--user" || name == "--proxy-user" || strings.HasPrefix(word, "-u"):
			if strings.HasPrefix(word, "-u") && word != "-u" {
				value = word[len("-u"):]
			}
			user, password, isPair := strings.Cut(value, ":")
			if isPair && password == "" && !isOrdinary(user) {
				add("token", user)
			} else if !isSmallNumber(password) { // or it is a group
				add("password", password)
			}
		case joined || strings.HasPrefix(word, "-"):
			add(name, value)
			if inner, innerValue, ok := strings.Cut(value, "="); ok && joined { // --env=TOKEN=VALUE
				add(inner, innerValue)
			}
		case passwordFlags[path.Base(word)] != "":
			passwordFlag = passwordFlags[path.Base(word)]
		}
		if depth > 0 && hasSpace {
			for _, command := range commandsOf(word) {
				found = append(found, credentialsIn(command, depth-1)...)
			}
		}
	}
	return found
}

// commandsOf splits text as a shell would. It never fails, since the text may be no script.
func commandsOf(text string) [][]string {
	commands := [][]string{nil}
	var word []byte
	endWord := func() {
		if len(word) > 0 {
			last := &commands[len(commands)-1]
			*last, word = append(*last, string(word)), nil
		}
	}
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			if text[i] != '\n' {
				word = append(word, text[i])
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '"' || c == '\'':
			quote = c
		case c == ' ' || c == '\t':
			endWord()
		case strings.IndexByte("\n;&|<>()`", c) >= 0:
			endWord()
			commands = append(commands, nil)
		default:
			word = append(word, c)
		}
	}
	endWord()
	return commands
}
