package reach

import (
	"encoding/json"
	"slices"
	"strings"
)

// packageScript follows `npm run NAME` and its other spellings, with the scripts before and after it.
func (w *walker) packageScript(at scope, manager string, args []string) {
	directories := []string{"--prefix", "-C", "--dir", "--cwd"}
	options := parseOptions(args, directories...)
	at = options.moveTo(at, directories...)
	words := options.rest
	explicit := len(words) > 0 && (words[0] == "run" || words[0] == "run-script")
	if explicit {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	name := words[0]
	// These are the manager's own commands, whatever the scripts are called.
	if !explicit && (manager == "bun" && name == "test" || manager == "npm" && name != "test") {
		return
	}
	var manifest struct{ Scripts map[string]string }
	file, text := w.first(at.dir, "package.json")
	_ = json.Unmarshal([]byte(text), &manifest) // A broken manifest has no scripts to run.
	at, ok := at.enter(file, name)
	if !ok || manifest.Scripts[name] == "" {
		return
	}
	addOnce(&w.TaskFiles, file)
	passed := slices.Concat([]string{"sh"}, words[1:], options.passed)
	w.shell(at, manifest.Scripts["pre"+name], nil)
	w.shell(at, strings.TrimSpace(manifest.Scripts[name])+` "$@"`, passed)
	w.shell(at, manifest.Scripts["post"+name], nil)
}
