// Package ini reads INI files as Python's configparser does: setup.cfg, tox.ini and pytest.ini.
// A value continues on the lines that are indented more than its key.
package ini

import "strings"

// A File has sections by name, and a section has values by key.
type File map[string]map[string]string

// Parse reads text. It passes over a line that it can't read, which the file's own tool will explain.
func Parse(text string) File {
	file := File{}
	section := map[string]string{}
	key, keyIndent := "", 0
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch {
		case content == "" || content[0] == '#' || content[0] == ';':
		case key != "" && indent > keyIndent:
			section[key] += "\n" + content
		case content[0] == '[' && strings.Contains(content, "]"):
			name := content[1:strings.LastIndex(content, "]")]
			if file[name] == nil {
				file[name] = map[string]string{}
			}
			section, key = file[name], ""
		case strings.ContainsAny(content, "=:"):
			separator := strings.IndexAny(content, "=:")
			key, keyIndent = strings.TrimSpace(content[:separator]), indent
			section[key] = strings.TrimSpace(content[separator+1:])
		}
	}
	return file
}

// Lines splits a value into its lines, without empty ones and comments.
func Lines(value string) []string {
	var lines []string
	for line := range strings.Lines(value) {
		line, _, _ = strings.Cut(line, " #")
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
