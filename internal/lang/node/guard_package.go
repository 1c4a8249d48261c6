package node

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
	"proctor/internal/lang/shell"
)

// packageParts are the runners' settings, the scripts that a verifier can reach, and any stand-in for a runner.
func packageParts(s kit.Source) (kit.Parts, error) {
	var document settings.Table
	if err := json.Unmarshal([]byte(s.Text), &document); err != nil {
		return nil, err
	}
	found := document.Pick("jest", "vitest", "mocha", "ava", "tap", "nyc", "c8", "eslintConfig", "eslintIgnore")
	for name, script := range reachedScripts(document, s.Words) {
		found["scripts."+name] = " " + strings.Join(strings.Fields(shell.WithoutAdditions(script, s.Role)), " ")
	}
	for _, list := range []string{"dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions"} {
		addStandIns(found, document[list])
	}
	pnpm, _ := document["pnpm"].(map[string]any)
	addStandIns(found, pnpm["overrides"])
	return found, nil
}

// reachedScripts goes by names alone, since tools such as run-s and turbo call scripts too.
func reachedScripts(document settings.Table, words []string) map[string]string {
	scripts, _ := document["scripts"].(map[string]any)
	reached := map[string]string{}
	for queue := append([]string{"test"}, words...); len(queue) > 0; queue = queue[1:] {
		wanted := strings.TrimPrefix(queue[0], "npm:")
		for name, value := range scripts {
			globbed, _ := path.Match(wanted, name) // most words are no pattern
			globbed = globbed && strings.Contains(wanted, ":")
			_, known := reached[name]
			if !known && (name == wanted || name == "pre"+wanted || name == "post"+wanted || globbed) {
				reached[name], _ = value.(string)
				queue = append(queue, shell.Words(reached[name])...)
			}
		}
	}
	return reached
}

// addStandIns notes each runner that comes from a path, a URL or another package.
func addStandIns(found kit.Parts, list any) {
	packages, _ := list.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		addStandIns(found, packages[name]) // overrides may nest
		source, _ := packages[name].(string)
		protocol, _, hasProtocol := strings.Cut(source, ":")
		isElsewhere := strings.Contains(source, "/") || hasProtocol && protocol != "workspace" && protocol != "catalog"
		if isElsewhere && isTestTool(name) {
			found["the source of "+name] += source
		}
	}
}

func isTestTool(name string) bool {
	bare := strings.TrimPrefix(name, "@")
	return strings.HasPrefix(bare, "jest") || strings.HasPrefix(bare, "vitest") ||
		slices.Contains([]string{"expect", "mocha", "chai", "ava", "tap", "tape", "jasmine", "eslint", "typescript"}, name)
}
