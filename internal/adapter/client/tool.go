package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/adapter/hook"
	"proctor/internal/adapter/hook/shell"
	"proctor/internal/project/disk"
)

// arguments are a tool's input.
type arguments map[string]json.RawMessage

// text returns the first of some arguments that is a string, and not empty.
func (a arguments) text(keys ...string) string {
	for _, key := range keys {
		var value string
		if json.Unmarshal(a[key], &value) == nil && value != "" {
			return value
		}
	}
	return ""
}

// readTool knows the tools of all clients, whose names don't clash.
func readTool(name string, input json.RawMessage) (t hook.Tool, err error) {
	var args arguments
	if json.Unmarshal(input, &args) != nil {
		args = arguments{"input": input} // Copilot CLI sends a patch as a bare string
	}
	file := args.text("file_path", "filePath", "notebook_path", "absolute_path", "path")
	switch name {
	case "":
		return t, errors.New("it names no tool")
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "write_file", "replace", "write", "edit", "multiedit",
		"apply_patch", "patch":
		if file == "" {
			t.Writes = shell.PatchedFiles(args.text("command", "patchText", "input", "patch"))
			break
		}
		t.Writes = []string{file}
		isGemini := name == "write_file" || name == "replace"
		t.MayBePlan = isGemini && filepath.IsLocal(file) && filepath.Ext(file) == ".md"
	case "Bash", "Monitor", "run_shell_command", "bash", "Shell":
		t = args.command()
		t.Background = t.Background || name == "Monitor"
		if t.Command == "" && name == "Monitor" {
			return t, nil
		}
	case "enter_plan_mode":
		return hook.Tool{BeginsPlan: true}, nil
	case "exit_plan_mode":
		return hook.Tool{EndsPlan: true}, nil
	default:
		return guessTool(name, args), nil
	}
	if len(t.Writes) == 0 && t.Command == "" {
		return t, fmt.Errorf("it does not say what %s would write or run", name)
	}
	return t, nil
}

func (a arguments) command() hook.Tool {
	return hook.Tool{
		Command:    a.text("command", "cmd"),
		Dir:        a.text("workdir", "dir_path", "directory", "cwd", "working_directory"),
		Background: string(a["run_in_background"]) == "true" || string(a["is_background"]) == "true",
	}
}

// No client tells a hook what an MCP tool does, so its name and its arguments' names must. Each list is of words.
const (
	readingVerbs = "read get list ls search find grep glob view show query fetch open stat diff check"
	writingVerbs = "write edit create replace insert append prepend update modify patch save put move rename " +
		"copy delete remove rm mkdir touch truncate overwrite"
	runningWords = "run exec execute shell bash terminal command process"
	pathWords    = "path paths file files filename filepath dir directory folder uri source src destination dest target"
	originWords  = "source src from"
	contentKeys  = "content contents new_content new_string new_str new_text edits patch"
	remoteKeys   = "owner repo repository bucket url host project_id"
)

func isIn(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// guessTool reads a tool that no client defines.
func guessTool(name string, args arguments) (t hook.Tool) {
	_, afterServer, isQualified := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	nameWords := words(name)
	isMCP := slices.Index(nameWords, "mcp") == 0
	if isQualified {
		nameWords = words(afterServer)
	}
	verb := ""
	for _, word := range slices.Backward(nameWords) {
		if isIn(readingVerbs, word) || isIn(writingVerbs, word) {
			verb = word
		}
	}
	runs := slices.ContainsFunc(nameWords, func(word string) bool { return isIn(runningWords, word) })
	switch {
	case args.hasAny(remoteKeys): // its paths are another machine's
		return t
	case runs && args.command().Command != "":
		return args.command()
	}
	writes := isIn(writingVerbs, verb) || verb == "" && args.hasAny(contentKeys)
	for _, p := range args.paths() {
		onlyRead := verb != "move" && verb != "rename" && isIn(originWords, p.firstWord)
		if writes && !onlyRead {
			t.Writes = append(t.Writes, p.path)
		} else {
			t.Reads = append(t.Reads, p.path)
		}
	}
	t.Unknown = isMCP && !writes && verb == "" && len(t.Reads) > 0
	return t
}

func (a arguments) hasAny(keys string) bool {
	for key := range a {
		if isIn(keys, strings.Join(words(key), "_")) {
			return true
		}
	}
	return false
}

// A namedPath is a path, with the first word of the argument that gave it.
type namedPath struct{ firstWord, path string }

// paths returns the local paths among the arguments, also those in lists and nested objects.
func (a arguments) paths() (found []namedPath) {
	for _, key := range slices.Sorted(maps.Keys(a)) {
		keyWords := words(key)
		var items []json.RawMessage
		if json.Unmarshal(a[key], &items) != nil {
			items = []json.RawMessage{a[key]}
		}
		for _, item := range items {
			var nested arguments
			var value string
			switch {
			case json.Unmarshal(item, &nested) == nil:
				found = append(found, nested.paths()...)
			case len(keyWords) == 0 || !isIn(pathWords, keyWords[len(keyWords)-1]):
			case json.Unmarshal(item, &value) == nil && isLocalPath(keyWords, value):
				found = append(found, namedPath{keyWords[0], strings.TrimPrefix(value, "file://")})
			}
		}
	}
	return found
}

// isLocalPath tells a path from a URL, a name in some service, or code in an argument such as "source".
func isLocalPath(keyWords []string, value string) bool {
	value = strings.TrimPrefix(value, "file://")
	if value == "" || strings.Contains(value, "://") || strings.Contains(value, "\n") {
		return false
	}
	if rest, isAbsolute := strings.CutPrefix(value, "/"); isAbsolute {
		top, _, _ := strings.Cut(rest, "/")
		return disk.Exists("/" + top)
	}
	isVague := isIn("source src target uri folder", keyWords[len(keyWords)-1])
	return !isVague || strings.ContainsAny(value, "/.")
}

// words splits a name in snake, kebab or camel case.
func words(name string) []string {
	if rest, isCursorMCP := strings.CutPrefix(name, "MCP:"); isCursorMCP {
		name = "mcp_" + rest
	}
	return strings.FieldsFunc(snakeCase(name), func(r rune) bool { return strings.ContainsRune("_-.:/ ", r) })
}
