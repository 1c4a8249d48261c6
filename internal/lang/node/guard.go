package node

import (
	"slices"
	"strings"

	"proctor/internal/lang/ini"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
)

var guard = kit.Guard{
	Files: []kit.GuardedFile{
		{Globs: []string{"package.json"}, Read: packageParts},
		{Globs: []string{"bunfig.toml"}, Read: settings.TOMLKeys("test", "preload")},
		{Globs: []string{".npmrc"}, Read: npmrcParts},
		{Globs: []string{"{ts,js}config{,.*}.json"}, Read: typeScriptParts},
		{Globs: []string{"vite.config.*"}, Read: viteParts},
		{Globs: []string{
			"{jest,vitest}.config.*", "{jest,vitest}.*.config.*", "vitest.{workspace,projects}.*", ".mocharc.*",
			"ava.config.*", "karma.conf.*", ".{nycrc,c8rc}{,.*}", "nyc.config.*", ".taprc", "support/jasmine.{json,js,mjs}",
			".eslintrc{,.*}", "eslint.config.*", ".eslintignore", "eslint-suppressions.json", "biome.json{,c}",
			".oxlintrc.json",
		}},
		{Globs: []string{"setupTests.*", "{jest,vitest}[.-]setup.*"}, IsHook: true},
	},
	Loaders:         []string{"package.json", "jest.config.*", "vitest.config.*", "vite.config.*", ".mocharc.*"},
	Loads:           loadedByRunner,
	Checkers:        []string{"eslint", "biome", "oxlint"},
	SnapshotOpening: "exports[`", // Jest and Vitest
}

func npmrcParts(s kit.Source) (kit.Parts, error) {
	found := kit.Parts{}
	// npm takes no notice of indentation, and has its settings outside any section.
	text := "[npm]"
	for line := range strings.Lines(s.Text) {
		text += "\n" + strings.TrimSpace(line)
	}
	for key, value := range ini.Parse(text)["npm"] {
		key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
		if slices.Contains([]string{"script-shell", "node-options", "ignore-scripts"}, key) {
			found.Add(key, value)
		}
	}
	return found, nil
}

func typeScriptParts(s kit.Source) (kit.Parts, error) {
	var document settings.Table
	if err := settings.JSON(s.Text, &document); err != nil {
		return nil, err
	}
	keys := []string{"extends", "include", "exclude", "files"}
	options, _ := document["compilerOptions"].(map[string]any)
	for name := range options {
		if decidesStrictness(strings.ToLower(name)) {
			keys = append(keys, "compilerOptions."+name)
		}
	}
	return document.Pick(keys...), nil
}

func decidesStrictness(option string) bool {
	prefixes := []string{"noimplicit", "noun", "nofallthrough", "noproperty", "allowun", "suppress", "exact", "useunknown"}
	return strings.Contains(option, "strict") || strings.Contains(option, "check") ||
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(option, prefix) })
}
