package reach

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

var justfileNames = []string{"justfile", "Justfile", ".justfile", "JUSTFILE"}

// A justfile has the variables and recipes of one file. Only a variable that is a string is known.
type justfile struct {
	variables map[string]string
	exported  []string
	aliases   map[string]string
	recipes   []*recipe
}

type recipe struct {
	name                     string
	parameters, dependencies []string
	body                     []string
}

func (r *recipe) needsArguments() bool {
	return slices.ContainsFunc(r.parameters, func(parameter string) bool {
		return !strings.Contains(parameter, "=") && !strings.HasPrefix(parameter, "*")
	})
}

func parseJustfile(text string) justfile {
	j := justfile{variables: map[string]string{}, aliases: map[string]string{}}
	var current *recipe
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		if line == "" || line[0] == ' ' || line[0] == '\t' {
			if current != nil && strings.TrimSpace(line) != "" {
				current.body = append(current.body, strings.TrimSpace(line))
			}
			continue
		}
		current = nil
		words := justWords(line)
		colon := slices.Index(words, ":")
		switch assigns := slices.Index(words, ":="); {
		case assigns == 2 && len(words) == 4 && words[0] == "alias":
			j.aliases[words[1]] = words[3]
		case assigns > 0 && words[0] != "set":
			name := words[assigns-1]
			j.variables[name] = justString(strings.Join(words[assigns+1:], " "))
			if words[0] == "export" {
				j.exported = append(j.exported, name)
			}
		case colon > 0 && line[0] != '[':
			current = &recipe{name: strings.TrimPrefix(words[0], "@"), parameters: words[1:colon],
				dependencies: words[colon+1:]}
			j.recipes = append(j.recipes, current)
		}
	}
	return j
}

// justWords splits a line at spaces and colons, but not within quotes, and drops its comment.
func justWords(line string) []string {
	var words []string
	for line = strings.TrimSpace(line); line != "" && line[0] != '#'; line = strings.TrimSpace(line) {
		end := 0
		for end < len(line) && strings.IndexByte(" \t:", line[end]) < 0 {
			if strings.IndexByte("\"'`", line[end]) >= 0 {
				end += strings.IndexByte(line[end+1:], line[end]) + 1
			}
			end++
		}
		if strings.HasPrefix(line, ":=") {
			end = 2
		}
		end = max(end, 1)
		words, line = append(words, line[:end]), line[end:]
	}
	return words
}

func justString(expression string) string {
	for _, quote := range []string{`"`, "'"} {
		if parts := strings.Split(expression, quote); len(parts) == 3 && parts[0]+parts[2] == "" {
			return parts[1]
		}
	}
	return Unknown
}

func (w *walker) just(at scope, args []string) {
	options := parseOptions(args, "-f", "--justfile", "-d", "--working-directory")
	file, text := w.first(at.dir, slices.Concat(options.all("-f", "--justfile"), justfileNames)...)
	j := parseJustfile(text)
	if len(j.recipes) == 0 {
		return
	}
	addOnce(&w.TaskFiles, file)
	at.dir = path.Dir(file)
	for _, name := range j.exported {
		at = at.with(name, j.variables[name])
	}
	words := slices.Concat(options.rest, options.passed)
	if len(words) == 0 {
		words = []string{j.recipes[0].name}
	}
	for len(words) > 0 {
		words = w.justRecipe(at, file, j, words)
	}
}

// justRecipe follows the recipe that words start with, and returns the words that are not its arguments.
func (w *walker) justRecipe(at scope, file string, j justfile, words []string) []string {
	name, args := cmp.Or(j.aliases[words[0]], words[0]), words[1:]
	i := slices.IndexFunc(j.recipes, func(r *recipe) bool { return r.name == name })
	at, ok := at.enter(file, name)
	if i < 0 || !ok || w.exhausted() {
		return args
	}
	r := j.recipes[i]
	values := map[string]string{"justfile_directory()": path.Join(Root, at.dir), "just_executable()": "just"}
	for _, parameter := range r.parameters {
		name, value, hasDefault := strings.Cut(strings.TrimLeft(parameter, "*+$"), "=")
		taken := min(1, len(args))
		if parameter[0] == '*' || parameter[0] == '+' {
			taken = len(args)
		}
		if taken > 0 {
			value = strings.Join(args[:taken], " ")
		} else if hasDefault {
			value = justString(value)
		}
		values[name], args = value, args[taken:]
	}
	for _, dependency := range r.dependencies {
		w.justRecipe(at, file, j, []string{strings.Trim(dependency, "()")})
	}
	var lines []string
	for _, line := range r.body {
		lines = append(lines, fillIn(strings.TrimLeft(line, "@-"), "{{", "}}", func(expression string) string {
			if value, ok := values[expression]; ok {
				return value
			}
			if value, ok := j.variables[expression]; ok {
				return value
			}
			return Unknown
		}))
	}
	// A recipe with a #! line is one script. In any other, each line has a shell of its own.
	if script := strings.Join(lines, "\n"); !IsShellScript(script) {
		return args
	} else if strings.HasPrefix(script, "#!") {
		lines = []string{script}
	}
	for _, line := range lines {
		w.shell(at, line, nil)
	}
	return args
}
