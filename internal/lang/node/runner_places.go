package node

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// placesForTripwire chooses among the files whose tests ran. It takes those that load the changed code,
// since each file may run in a world of its own, or else the first.
func placesForTripwire(c kit.Command, s kit.Site, live []string) []string {
	const most = 8
	live = slices.DeleteFunc(slices.Clone(live), func(file string) bool {
		_, inside := kit.Below(c.Dir, file)
		return !inside
	})
	var places []string
	for _, file := range s.Changed {
		if len(places) == most || !slices.Contains(s.Sources, file) {
			continue
		}
		if test := firstToLoad(s, file, live); test != "" && !slices.Contains(places, test) {
			places = append(places, test)
		}
	}
	if len(places) == 0 {
		return live[:min(1, len(live))]
	}
	return places
}

// firstToLoad returns a test file that is the module, or seems to import it within a few steps; or "".
// A wrong guess only moves the tripwire to another file.
func firstToLoad(s kit.Site, module string, tests []string) string {
	const mostSteps, mostFiles = 4, 3000
	modules := []string{module}
	for range mostSteps {
		for _, test := range tests {
			if loadsAny(test, s.Read(test), modules) {
				return test
			}
		}
		if len(s.Sources) > mostFiles {
			break
		}
		var importers []string
		for _, file := range s.Sources {
			if loadsAny(file, s.Read(file), modules) {
				importers = append(importers, file)
			}
		}
		modules = importers
	}
	return ""
}

func loadsAny(file, text string, modules []string) bool {
	for _, module := range modules {
		name := kit.Stem(module)
		signs := []string{"/" + name + ".", "/" + name + `"`, "/" + name + "'"}
		if name == "index" {
			signs = append(signs, `.'`, `."`, "/"+path.Base(path.Dir(module)))
		}
		isInText := func(sign string) bool { return strings.Contains(text, sign) }
		if file == module || slices.ContainsFunc(signs, isInText) {
			return true
		}
	}
	return false
}
