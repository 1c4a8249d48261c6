// Package settings reads the formats that tools' settings are written in, for the languages' guards.
package settings

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"proctor/internal/lang/ini"
	"proctor/internal/lang/kit"
	"proctor/internal/project/config"
)

// A Table is a JSON or TOML document. It has whatever keys its tool allows.
type Table map[string]any

// JSON reads a document, which may have comments and trailing commas, into v.
func JSON(text string, v any) error {
	plain, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, v)
}

// Pick takes values by their dotted keys. A null counts, and an absent key does not.
func (t Table) Pick(keys ...string) kit.Parts {
	found := kit.Parts{}
	for _, key := range keys {
		var value any = map[string]any(t)
		present := true
		for step := range strings.SplitSeq(key, ".") {
			table, _ := value.(map[string]any)
			value, present = table[step]
		}
		if present {
			found[key] = Spell(value)
		}
	}
	return found
}

// Spell writes a value with its keys in order.
func Spell(value any) string {
	text, err := json.Marshal(value)
	if err != nil { // TOML has infinite numbers
		return fmt.Sprint(value)
	}
	return string(text)
}

// JSONKeys guards some values of a JSON file.
func JSONKeys(keys ...string) kit.Reader {
	return func(s kit.Source) (kit.Parts, error) {
		var document Table
		err := JSON(s.Text, &document)
		return document.Pick(keys...), err
	}
}

// TOMLKeys guards some values of a TOML file.
func TOMLKeys(keys ...string) kit.Reader {
	return func(s kit.Source) (kit.Parts, error) {
		var document Table
		err := toml.Unmarshal([]byte(s.Text), &document)
		return document.Pick(keys...), err
	}
}

// INISections guards the sections whose names start with one of the prefixes.
func INISections(prefixes ...string) kit.Reader {
	return func(s kit.Source) (kit.Parts, error) {
		found := kit.Parts{}
		for name, section := range ini.Parse(s.Text) {
			if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
				found["["+name+"]"] = Spell(section)
			}
		}
		return found, nil
	}
}

// Whole guards all of a file but its layout and comments. Its extension says how to read it.
func Whole(s kit.Source) (kit.Parts, error) {
	text, err := withoutLayout(s)
	return kit.Parts{kit.Whole: "file " + text}, err
}

func withoutLayout(s kit.Source) (string, error) {
	var value any
	switch path.Ext(s.Path) {
	case ".json", ".jsonc":
		err := JSON(s.Text, &value)
		return Spell(value), err
	case ".toml":
		err := toml.Unmarshal([]byte(s.Text), &value)
		return Spell(value), err
	case ".ini", ".cfg", ".coveragerc", ".flake8", ".pylintrc":
		return Spell(ini.Parse(s.Text)), nil
	case ".xml":
		root, err := XML(s.Text)
		return root.String(), err
	case ".yml", ".yaml":
		if document, err := config.Parse(s.Path, []byte(s.Text)); err == nil {
			return string(document.Canonical()), nil
		}
		// It may have a tool's own tags, or be a template, so its lines must do.
	}
	if s.Parse != nil {
		root, err := s.Parse()
		return root.Spell(), err
	}
	return significantLines(s.Text), nil
}

// significantLines serves a format that has no parser here. It drops only blank lines and whole lines of comment.
func significantLines(text string) string {
	var kept []string
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		isDirective := strings.HasPrefix(line, "#!") || strings.Contains(line, "coding") || strings.Contains(line, "#{")
		if trimmed != "" && (trimmed[0] != '#' || isDirective) {
			kept = append(kept, strings.TrimRight(line, " \t\n"))
		}
	}
	return strings.Join(kept, "\n")
}
