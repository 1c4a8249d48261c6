package node

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proctor/internal/lang/ini"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/launch"
)

var launcher = kit.Launcher{
	Wrapper: func(words []string, read func(string) string) int {
		return wrapperOf(words, readManifest(read).scripts)
	},
	Script: scriptOf,
	Step:   stepOf,
	Audits: audits,
}

// A manifest is what running a package's scripts depends on.
type manifest struct {
	name, version string
	scripts       map[string]string
	order         []string // of the scripts, which patterns such as test:* follow
}

// readManifest finds no scripts in a broken file, and the package manager then explains what is wrong with it.
func readManifest(read func(string) string) manifest {
	var file struct {
		Name, Version string
		Scripts       json.RawMessage
	}
	_ = json.Unmarshal([]byte(read("package.json")), &file)
	m := manifest{name: file.Name, version: file.Version, scripts: map[string]string{}}
	decoder := json.NewDecoder(bytes.NewReader(file.Scripts))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return m
	}
	for decoder.More() {
		key, _ := decoder.Token()
		var value any
		if decoder.Decode(&value) != nil {
			break
		}
		name, _ := key.(string)
		m.scripts[name], _ = value.(string)
		m.order = append(m.order, name)
	}
	return m
}

func isManager(program string) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program)
}

// wrapperOf counts the words at the front of a command that only start the rest.
func wrapperOf(words []string, scripts map[string]string) int {
	switch program := programOf(words); {
	case program == "cross-env":
		return 1
	case slices.Contains([]string{"npx", "pnpx", "bunx"}, program):
		return afterFlags(words, 1)
	case slices.Contains([]string{"c8", "nyc", "istanbul", "dotenv", "dotenvx", "env-cmd", "xvfb-run"}, program):
		// Their own flags take values in too many ways, so look for what they could start.
		return max(0, slices.IndexFunc(words, func(word string) bool { return isStartable(programOf([]string{word})) }))
	case program == "node":
		at := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "node_modules/") })
		if at > 0 && isStartable(programOf(words[at:])) {
			return at
		}
	case isManager(program):
		return binaryAfterManager(words, scripts)
	}
	return 0
}

func isStartable(program string) bool {
	others := []string{"node", "tsx", "ts-node", "npx", "cross-env", "run-s", "npm-run-all", "react-scripts"}
	return isManager(program) || slices.Contains(others, program) ||
		slices.ContainsFunc(runners, func(r kit.Runner) bool { return r.Starts([]string{program}) })
}

// afterFlags returns the position of the first word from a position on that is no flag, or 0.
func afterFlags(words []string, from int) int {
	for at := from; at < len(words); at++ {
		if !strings.HasPrefix(words[at], "-") {
			return at
		}
		if !slices.Contains(quietFlags, words[at]) {
			break // it may send the command to other packages
		}
	}
	return 0
}

// quietFlags are a package manager's flags that don't change what runs, or where.
var quietFlags = []string{
	"--", "-s", "--silent", "-q", "--quiet", "--if-present", "--no", "--no-install", "-y", "--yes", "--top-level", "-T",
}

// binaryAfterManager finds jest in `npm exec jest`, and in `yarn jest` if no script has that name.
func binaryAfterManager(words []string, scripts map[string]string) int {
	manager, at := programOf(words), afterFlags(words, 1)
	switch {
	case at == 0:
		return 0
	case words[at] == "exec" || words[at] == "x":
		return afterFlags(words, at+1)
	case manager == "npm" || bunTest.Starts(words):
		return 0
	case words[at] == "run":
		at = afterFlags(words, at+1)
	}
	if at > 0 && scripts[words[at]] == "" && isStartable(words[at]) {
		return at
	}
	return 0
}

// calledScript returns the script that a package manager's command runs, and the arguments that it gets.
func calledScript(words []string, scripts map[string]string) (name string, args []string) {
	manager, at := programOf(words), afterFlags(words, 1)
	if !isManager(manager) || at == 0 || bunTest.Starts(words) {
		return "", nil
	}
	name = words[at]
	switch {
	case name == "run" || name == "run-script":
		at = afterFlags(words, at+1)
		if at == 0 {
			return "", nil
		}
		name = words[at]
	case name == "t" && manager != "yarn":
		name = "test"
	case manager == "npm" && name != "test":
		return "", nil
	}
	args = words[at+1:]
	if manager == "npm" {
		own, passed := args, []string(nil)
		if dashes := slices.Index(args, "--"); dashes >= 0 {
			own, passed = args[:dashes], args[dashes+1:]
		}
		own = slices.DeleteFunc(slices.Clone(own), func(word string) bool { return slices.Contains(quietFlags, word) })
		if slices.ContainsFunc(own, func(word string) bool { return strings.HasPrefix(word, "-") }) {
			return "", nil // it is a setting of npm's own
		}
		args = slices.Concat(own, passed)
	} else if manager != "pnpm" && len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if scripts[name] == "" {
		return "", nil
	}
	return name, args
}

func scriptOf(words []string, read func(string) string) (kit.Script, bool) {
	program := programOf(words)
	if slices.Contains([]string{"run-s", "run-p", "npm-run-all", "npm-run-all2"}, program) {
		return scriptsInTurn(words, readManifest(read))
	}
	if program == "concurrently" || program == "conc" {
		return commandsInTurn(words, readManifest(read))
	}
	if !isManager(program) {
		return kit.Script{}, false
	}
	m := readManifest(read)
	name, args := calledScript(words, m.scripts)
	if name == "" {
		return kit.Script{}, false
	}
	script := kit.Script{Main: m.scripts[name], Args: args}
	if program == "yarn" && isBerry(read) {
		// Yarn 2 and later have a shell of their own, and run no script before or after.
		script.Shell = func(text string) []string { return []string{words[0], "exec", text} }
		return script, true
	}
	if runsHooks(program, read) {
		script.Before, script.After = m.scripts["pre"+name], m.scripts["post"+name]
	}
	script.Shell = func(text string) []string {
		// Without the unset, a nested npx would take npm's --call for its own.
		const prelude = "unset npm_config_call; " +
			"export npm_lifecycle_event=%s npm_package_name=%s npm_package_version=%s\n"
		text = fmt.Sprintf(prelude, launch.Quote(name), launch.Quote(m.name), launch.Quote(m.version)) + text
		switch program {
		case "npm":
			return []string{words[0], "exec", "--call", text}
		case "bun":
			return []string{words[0], "run", "sh", "-c", text}
		}
		return []string{words[0], "exec", "--", "sh", "-c", text}
	}
	return script, true
}

// isBerry looks for the lock file of Yarn 2 or later, in the package or the workspace around it.
func isBerry(read func(string) string) bool {
	const mostLevels = 6
	for level := range mostLevels {
		if lock := read(strings.Repeat("../", level) + "yarn.lock"); lock != "" {
			return strings.Contains(lock, "\n__metadata:")
		}
	}
	return false
}

// runsHooks reports whether the manager runs the scripts named preNAME and postNAME.
func runsHooks(manager string, read func(string) string) bool {
	settings := ini.Parse("[npm]\n" + read(".npmrc"))["npm"]
	switch manager {
	case "npm":
		return settings["ignore-scripts"] != "true"
	case "pnpm":
		return settings["enable-pre-post-scripts"] != "false"
	}
	return true
}

// scriptsInTurn spells out npm-run-all's list as one call for each script, one after the other.
// With a flag that it does not know, such as --race, it leaves the command alone.
func scriptsInTurn(words []string, m manifest) (kit.Script, bool) {
	harmless := []string{
		"-s", "--serial", "--sequential", "-p", "--parallel", "--silent", "-l", "--print-label", "-n", "--print-name",
		"-c", "--continue-on-error", "--aggregate-output",
	}
	var names []string
	for _, word := range words[1:] {
		if slices.Contains(harmless, word) {
			continue
		}
		matched := scriptsMatching(word, m.order)
		if len(matched) == 0 {
			return kit.Script{}, false
		}
		isListed := func(name string) bool { return slices.Contains(names, name) }
		names = append(names, slices.DeleteFunc(matched, isListed)...)
	}
	if len(names) == 1 {
		name := names[0]
		return kit.Script{Before: m.scripts["pre"+name], Main: m.scripts[name], After: m.scripts["post"+name]}, true
	}
	var calls []string
	for _, name := range names {
		calls = append(calls, launch.Quote(words[0])+" "+launch.Quote(name))
	}
	return kit.Script{Main: strings.Join(calls, " && ")}, len(calls) > 0
}

// commandsInTurn spells out concurrently's commands one after the other. With a flag that it does
// not know, such as --kill-others, it leaves them alone: one may be a server that never ends.
func commandsInTurn(words []string, m manifest) (kit.Script, bool) {
	harmless := []string{"-r", "--raw", "-g", "--group", "--no-color", "--timings", "--kill-others-on-fail"}
	words = withoutFlags(words[1:], "-n", "--names", "-c", "--prefix-colors", "-p", "--prefix", "-m", "--max-processes")
	var commands []string
	for _, word := range words {
		manager, pattern, _ := strings.Cut(word, ":")
		switch {
		case slices.Contains(harmless, word):
		case strings.HasPrefix(word, "-") || strings.Contains(word, "$"):
			return kit.Script{}, false
		case isManager(manager):
			calls := shortcutCalls(manager, pattern, m.order)
			if len(calls) == 0 {
				return kit.Script{}, false
			}
			commands = append(commands, calls...)
		default:
			commands = append(commands, "( "+word+"\n)")
		}
	}
	return kit.Script{Main: strings.Join(commands, " && ")}, len(commands) > 0
}

// shortcutCalls expands concurrently's `npm:NAME`, in which one * stands for any text.
// It finds nothing for a name with arguments or exclusions.
func shortcutCalls(manager, pattern string, scripts []string) []string {
	start, end, isWild := strings.Cut(pattern, "*")
	var calls []string
	for _, name := range scripts {
		rest, starts := strings.CutPrefix(name, start)
		if name == pattern || isWild && starts && rest != end && strings.HasSuffix(rest, end) {
			calls = append(calls, manager+" run "+launch.Quote(name))
		}
	}
	return calls
}

// scriptsMatching takes a glob in which ":" stands where a path has "/".
func scriptsMatching(pattern string, names []string) []string {
	asPath := strings.NewReplacer(":", "/", "/", ":").Replace
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		matches, _ := doublestar.Match(asPath(pattern), asPath(name))
		return !matches || path.Base(asPath(pattern)) == "**" && asPath(name) == path.Dir(asPath(pattern))
	})
}

// audits reports whether a command asks the registry for known vulnerabilities.
func audits(words []string) bool {
	program, _, _ := strings.Cut(programOf(words), "@") // as in `npx npm@10 audit`
	if !isManager(program) {
		return slices.Contains([]string{"aud", "audit-ci", "better-npm-audit"}, program)
	}
	rest := strings.Join(words[1:], " ") + " "
	return strings.HasPrefix(rest, "audit ") || strings.HasPrefix(rest, "npm audit ")
}

func stepOf(words []string) kit.Step {
	checkers := []string{
		"eslint", "xo", "standard", "semistandard", "ts-standard", "jshint", "tslint", "oxlint", "biome", "prettier",
		"oxfmt", "dprint", "tsd", "tstyche", "attw", "publint", "knip", "size-limit",
	}
	builders := []string{"babel", "swc", "esbuild", "rollup", "webpack", "tsup", "tsdown", "unbuild", "coffee", "tshy"}
	switch program := programOf(words); {
	case slices.Contains(checkers, program):
		return kit.OnlyChecks
	case slices.Contains([]string{"tsc", "tsgo", "vue-tsc"}, program):
		if hasFlag(words, "--noEmit") {
			return kit.OnlyChecks
		}
		return kit.Builds
	case slices.Contains(builders, program):
		return kit.Builds
	case slices.ContainsFunc(words[1:], namesBuild):
		return kit.Builds
	}
	return kit.UnknownStep
}

// namesBuild is true of the last word in `npm run build:cjs`, `vite build` and `node scripts/compile.js`.
func namesBuild(word string) bool {
	return strings.HasPrefix(path.Base(word), "build") || strings.HasPrefix(path.Base(word), "compile")
}
