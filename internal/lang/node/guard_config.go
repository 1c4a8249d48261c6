package node

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
)

// viteParts are the `test` settings of a file that also configures the build, with all that they are made of.
func viteParts(s kit.Source) (kit.Parts, error) {
	if s.Parse == nil {
		return settings.Whole(s)
	}
	root, err := s.Parse()
	if err != nil {
		return nil, err
	}
	declarations := declarationsIn(root)
	found := kit.Parts{}
	for n := range root.All() {
		// A bundler's rule has a `test` too, which is a regular expression.
		isSettings := n.Kind == kit.Pair && n.Text == "test" && n.Children[0].Kind != kit.Literal
		isAssigned := n.Kind == kit.Assign && n.Children[0].Has(func(target *kit.Node) bool {
			return (target.Kind == kit.Member || target.Kind == kit.String) && target.Text == "test"
		})
		if !isSettings && !isAssigned {
			continue
		}
		found.Add("test", n.Spell())
		for _, declaration := range kit.Needed(n, declarations) {
			found.Add("test", declaration.Spell())
		}
	}
	return found, nil
}

// declarationsIn finds, by name, the statements that give a variable its value or change it.
func declarationsIn(root *kit.Node) map[string][]*kit.Node {
	declarations := map[string][]*kit.Node{}
	add := func(name string, n *kit.Node) { declarations[name] = append(declarations[name], n) }
	for n := range root.All() {
		switch n.Kind {
		case kit.Function:
			add(n.Text, n)
		case kit.Import:
			for _, binding := range n.Children {
				add(binding.Text, &kit.Node{Kind: kit.Import, Text: n.Text})
			}
		case kit.Define, kit.Assign:
			for target := range n.Children[0].All() {
				if target.Kind == kit.Name {
					add(target.Text, n)
				}
			}
		case kit.File, kit.Block:
			for _, statement := range n.Children {
				if statement.Kind == kit.Call { // such as excluded.push("a")
					receiver, _, _ := strings.Cut(statement.Dotted(), ".")
					add(receiver, statement)
				}
			}
		}
	}
	return declarations
}

// loadingKeys name code that a runner loads beside the tests.
const loadingKeys = `setupFiles setupFilesAfterEnv globalSetup globalTeardown reporters reporter testEnvironment
	environment testResultsProcessor testRunner runner testSequencer preset resolver require file`

// loadedByRunner returns the files that settings have a runner load, and the package scripts that may run.
func loadedByRunner(s kit.Source) (files, scripts []string) {
	var named []string
	if s.Parse != nil {
		root, _ := s.Parse() // the guard reports a file that does not parse, once it changes
		named, files = loadedByCode(root)
	} else {
		var document settings.Table
		if settings.JSON(s.Text, &document) != nil {
			_ = yaml.Unmarshal([]byte(s.Text), &document) // likewise
		}
		if path.Base(s.Path) == "package.json" {
			reached := reachedScripts(document, s.Words)
			for _, name := range slices.Sorted(maps.Keys(reached)) {
				scripts = append(scripts, reached[name])
			}
			document = settings.Table{"jest": document["jest"], "mocha": document["mocha"], "ava": document["ava"]}
		}
		named = loadedByValue(map[string]any(document), false)
	}
	for _, name := range named {
		if strings.ContainsAny(name, "./") {
			files = append(files, path.Join(s.Dir(), strings.TrimPrefix(name, "<rootDir>")))
		}
	}
	return files, scripts
}

// loadedByCode returns the paths under the loading keys, and the imported modules that hold more settings.
func loadedByCode(root *kit.Node) (named, imported []string) {
	declarations := declarationsIn(root)
	for n := range root.All() {
		if n.Kind == kit.Import && strings.HasPrefix(n.Text, "./") && namesSettings(n.Text) {
			imported = append(imported, path.Clean(n.Text))
		}
		if n.Kind != kit.Pair || !slices.Contains(strings.Fields(loadingKeys), n.Text) {
			continue
		}
		for _, value := range append(kit.Needed(n, declarations), n) {
			for inner := range value.All() {
				if inner.Kind == kit.String {
					named = append(named, inner.Text)
				}
			}
		}
	}
	return named, imported
}

func namesSettings(module string) bool {
	return slices.ContainsFunc([]string{"jest", "vitest", "mocha"}, func(runner string) bool {
		return strings.Contains(path.Base(module), runner)
	})
}

func loadedByValue(value any, isLoaded bool) (named []string) {
	switch value := value.(type) {
	case string:
		if isLoaded {
			return []string{value}
		}
	case []any:
		for _, item := range value {
			named = append(named, loadedByValue(item, isLoaded)...)
		}
	case settings.Table:
		return loadedByValue(map[string]any(value), isLoaded)
	case map[string]any:
		for key, item := range value {
			named = append(named, loadedByValue(item, slices.Contains(strings.Fields(loadingKeys), key))...)
		}
	}
	return named
}
