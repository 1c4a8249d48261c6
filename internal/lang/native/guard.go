package native

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
)

var guard = kit.Guard{
	Files: []kit.GuardedFile{
		{Globs: []string{"CTestCustom.{cmake,ctest}{,.in}", ".clang-tidy"}},
		{Globs: []string{"CMakeLists.txt", "*.cmake"}, Read: cmakeParts},
		{Globs: []string{"CMakePresets.json"}, Read: settings.JSONKeys("testPresets")},
	},
}

// cmakeParts are the tests that a file registers, how CTest judges them, and what would compile assertions out.
// Variables are not expanded, and functions not followed; the census sees a test that goes missing that way.
func cmakeParts(s kit.Source) (kit.Parts, error) {
	commands := parseCMake(s.Text)
	var tests []string
	for _, c := range commands {
		if c.name == "add_test" {
			tests = append(tests, c.testName())
		}
	}
	found := kit.Parts{}
	for _, c := range commands {
		text := fmt.Sprintf("%s %q", c.name, c.args)
		switch {
		case c.name == "add_test":
			found.AddNew("test "+c.testName(), text)
		case c.name == "set_tests_properties" || c.name == "set_property" && c.arg(0) == "TEST":
			names, properties := c.testProperties()
			for _, name := range names {
				switch {
				case len(properties) == 0 || s.Role(name) == kit.NewTest:
				case slices.Contains(tests, name):
					found.AddNew("test "+name, fmt.Sprintf("%q", properties))
				default:
					found.Add("test "+name, fmt.Sprintf("%q", properties))
				}
			}
		case c.name == "enable_testing" || c.name == "include" && c.arg(0) == "CTest":
			found.AddNew("testing is enabled", "yes")
		case strings.HasSuffix(c.name, "_discover_tests") || c.name == "gtest_add_tests":
			found.AddNew("the tests of "+c.arg(0), text)
		case (c.name == "set" || c.name == "option") && steersCTest(c.arg(0)):
			found.Add(c.arg(0), text)
		case slices.ContainsFunc(c.args, definesNDEBUG) && c.name != "remove_definitions":
			found.Add("NDEBUG", text)
		case c.name == "add_executable" || c.name == "target_sources":
			for _, source := range c.args {
				if strings.Contains(source, ".") && s.Role(source) == kit.OldTest {
					found.AddNew(source+" is built", "yes")
				}
			}
		}
	}
	for name, text := range found { // a second mention changes nothing
		found[name] = strings.Join(slices.Compact(strings.Split(text, "\n")), "\n")
	}
	return found, nil
}

func (c cmakeCommand) testName() string {
	if c.arg(0) == "NAME" {
		return c.arg(1)
	}
	return c.arg(0)
}

// testProperties leaves out those that can't turn a failure into a pass.
func (c cmakeCommand) testProperties() (tests, properties []string) {
	keyword := slices.IndexFunc(c.args, func(arg string) bool { return arg == "PROPERTIES" || arg == "PROPERTY" })
	if keyword < 0 {
		return nil, nil
	}
	isKeyword := func(arg string) bool { return arg == "TEST" || arg == "APPEND" }
	tests = slices.DeleteFunc(slices.Clone(c.args[:keyword]), isKeyword)
	harmless := []string{"TIMEOUT", "LABELS", "COST", "PROCESSORS", "RUN_SERIAL", "RESOURCE_LOCK", "DEPENDS"}
	for pair := range slices.Chunk(c.args[keyword+1:], 2) {
		if !slices.Contains(harmless, pair[0]) {
			properties = append(properties, pair...)
		}
	}
	return tests, properties
}

func steersCTest(variable string) bool {
	return strings.HasPrefix(variable, "CTEST_") || slices.Contains([]string{
		"BUILD_TESTING", "CMAKE_BUILD_TYPE", "CMAKE_CTEST_ARGUMENTS", "CMAKE_TEST_LAUNCHER", "CMAKE_CROSSCOMPILING_EMULATOR",
	}, variable)
}

func definesNDEBUG(arg string) bool {
	return arg == "NDEBUG" || strings.Contains(arg, "DNDEBUG") || strings.Contains(arg, ":NDEBUG")
}
