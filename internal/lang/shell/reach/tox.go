package reach

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"proctor/internal/lang/ini"
)

// toxBase names the environment whose commands all others inherit.
const toxBase = "py"

// toxSettings are tox's environments, by name.
type toxSettings struct {
	file string
	envs map[string]toxEnv
}

type toxEnv struct {
	dir      string
	commands []string
	env      map[string]string
}

func (t toxSettings) names() []string { return slices.Sorted(maps.Keys(t.envs)) }

func (w *walker) loadTox(dir string) toxSettings {
	for _, name := range []string{"tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"} {
		file, text := w.first(dir, name)
		var envs map[string]toxEnv
		if path.Ext(name) == ".toml" {
			envs = toxFromTOML(text)
		} else {
			envs = toxFromINI(text)
		}
		if len(envs) > 0 {
			return toxSettings{file, envs}
		}
	}
	return toxSettings{}
}

func toxFromINI(text string) map[string]toxEnv {
	envs := map[string]toxEnv{}
	for title, section := range ini.Parse(text) {
		name, ok := strings.CutPrefix(title, "testenv:")
		if title == "testenv" {
			name = toxBase
		} else if !ok {
			continue
		}
		env := toxEnv{dir: section["changedir"] + section["change_dir"], env: map[string]string{}}
		env.commands = ToxLines(section["commands"])
		for _, line := range ToxLines(section["setenv"] + section["set_env"]) {
			if variable, value, ok := strings.Cut(line, "="); ok {
				env.env[strings.TrimSpace(variable)] = strings.TrimSpace(value)
			}
		}
		envs[name] = env
	}
	return envs
}

// ToxLines returns the lines of a value in tox.ini, less those that only some environments have.
func ToxLines(value string) []string {
	var lines []string
	for _, line := range ini.Lines(strings.ReplaceAll(value, "\\\n", " ")) {
		first, rest, _ := strings.Cut(line, " ")
		factors, conditional := strings.CutSuffix(first, ":")
		switch {
		case !conditional:
			lines = append(lines, line)
		case strings.HasPrefix(factors, "!") || factors == "test" || factors == "tests":
			lines = append(lines, strings.TrimSpace(rest))
		}
	}
	return lines
}

func toxFromTOML(text string) map[string]toxEnv {
	type table struct {
		// A word is a string, or a table that tox replaces.
		Commands [][]any
		Dir      string         `toml:"change_dir"`
		Env      map[string]any `toml:"set_env"`
	}
	type root struct {
		Base   *table           `toml:"env_run_base"`
		Env    map[string]table `toml:"env"`
		Legacy string           `toml:"legacy_tox_ini"`
	}
	var settings root
	var pyproject struct{ Tool struct{ Tox *root } }
	// tox explains a broken file.
	_ = toml.Unmarshal([]byte(text), &settings)
	_ = toml.Unmarshal([]byte(text), &pyproject)
	if pyproject.Tool.Tox != nil {
		settings = *pyproject.Tool.Tox
	}
	envs := toxFromINI(settings.Legacy)
	add := func(name string, t table) {
		env := toxEnv{dir: t.Dir, env: map[string]string{}}
		for _, command := range t.Commands {
			env.commands = append(env.commands, quoteToxWords(command))
		}
		for variable, value := range t.Env {
			if text, ok := value.(string); ok {
				env.env[variable] = text
			}
		}
		envs[name] = env
	}
	if settings.Base != nil {
		add(toxBase, *settings.Base)
	}
	for name, t := range settings.Env {
		add(name, t)
	}
	return envs
}

func quoteToxWords(words []any) string {
	var quoted []string
	for _, word := range words {
		switch word := word.(type) {
		case string:
			if strings.ContainsAny(word, " \"<>|&;()#") && !strings.HasPrefix(word, "{posargs") {
				word = "'" + word + "'"
			}
			quoted = append(quoted, word)
		case map[string]any:
			defaults, _ := word["default"].([]any)
			quoted = append(quoted, quoteToxWords(defaults))
		}
	}
	return strings.Join(quoted, " ")
}

func (w *walker) tox(at scope, args []string) {
	settings := w.loadTox(at.dir)
	names := strings.Split(strings.Join(parseOptions(args, "-e").all("-e"), ","), ",")
	for _, name := range names {
		inner, ok := at.enter(settings.file, name)
		if settings.file == "" || !ok {
			continue
		}
		addOnce(&w.TaskFiles, settings.file)
		fill := func(text string) string {
			return fillIn(text, "{", "}", func(expression string) string { return toxValue(at.dir, expression) })
		}
		env := settings.envs[name]
		if len(env.commands) == 0 {
			env = settings.envs[toxBase]
		}
		inner.dir = Resolve(at.dir, fill(env.dir))
		for variable, value := range env.env {
			inner = inner.with(variable, fill(value))
		}
		for _, command := range env.commands {
			w.shell(inner, strings.TrimLeft(fill(command), "-! "), nil)
		}
	}
}

func toxValue(dir, expression string) string {
	name, rest, _ := strings.Cut(expression, ":")
	switch strings.ReplaceAll(name, "_", "") {
	case "posargs":
		return rest
	case "env":
		_, fallback, _ := strings.Cut(rest, ":")
		return fallback
	case "envpython":
		return "python"
	case "toxinidir", "toxroot":
		return path.Join(Root, dir)
	case "/":
		return "/"
	}
	return Unknown
}
