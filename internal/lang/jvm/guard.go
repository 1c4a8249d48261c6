package jvm

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
)

var guard = kit.Guard{
	Files: []kit.GuardedFile{
		{Globs: []string{"pom.xml"}, Read: pomParts},
		{Globs: []string{"*.gradle", "*.gradle.kts"}, Read: gradleParts},
		{Globs: []string{".mvn/{maven,jvm}.config", "junit-platform.properties", "checkstyle{,-suppressions}.xml"}},
	},
}

var checkingTools = []string{"surefire", "failsafe", "jacoco", "checkstyle", "pmd", "spotbugs", "spotless"}

func namesCheckingTool(name string) bool {
	return slices.ContainsFunc(checkingTools, func(tool string) bool { return strings.Contains(name, tool) })
}

// pomParts are the plugins that test or lint, the properties that steer them, and those that they refer to.
func pomParts(s kit.Source) (kit.Parts, error) {
	root, err := settings.XML(s.Text)
	if err != nil {
		return nil, err
	}
	r := pomReader{found: kit.Parts{}, properties: kit.Parts{}}
	r.read(root, "")
	for grown := true; grown; {
		grown = false
		for name, value := range r.properties {
			if r.refersTo(name) {
				r.found[name] = value
				delete(r.properties, name)
				grown = true
			}
		}
	}
	return r.found, nil
}

type pomReader struct {
	found      kit.Parts
	properties kit.Parts // the others
}

func (r pomReader) refersTo(property string) bool {
	for _, text := range r.found {
		if strings.Contains(text, "${"+property+"}") {
			return true
		}
	}
	return false
}

// read takes the place of an element too, since a plugin does nothing in a profile that is not active.
func (r pomReader) read(e *settings.Element, place string) {
	place += "/" + e.Name()
	if e.Name() == "profile" {
		place += e.Child("id").Value() + e.Child("activation").String()
	}
	for _, child := range e.Children {
		artifact := child.Child("artifactId").Value()
		switch name := child.Name(); {
		case name == "plugin" && namesCheckingTool(artifact):
			r.found.Add(artifact, place+withoutVersions(child).String())
		case steersTests(name):
			r.found.Add(name, place+child.String())
		case e.Name() == "properties":
			r.properties.Add(name, place+child.Value())
		default:
			r.read(child, place)
		}
	}
}

func steersTests(name string) bool {
	if strings.HasSuffix(strings.ToLower(name), "version") {
		return false
	}
	prefix, _, isDotted := strings.Cut(name, ".")
	return strings.HasPrefix(name, "maven.test.") || isDotted && slices.Contains(checkingTools, prefix) ||
		slices.Contains([]string{
			"skipTests", "skipITs", "test", "testSourceDirectory", "testFailureIgnore", "groups", "excludedGroups", "argLine",
		}, name)
}

func withoutVersions(e *settings.Element) *settings.Element {
	bare := *e
	bare.Children = nil
	for _, child := range e.Children {
		if child.Name() != "version" {
			bare.Children = append(bare.Children, withoutVersions(child))
		}
	}
	return &bare
}
