package jvm

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"proctor/internal/lang/kit"
)

var runners = []kit.Runner{maven, gradle}

// startsWithGoal spots a build tool, or its wrapper, that is asked for a goal which runs tests.
// The same program may run only a linter, as in `mvn spotless:check`.
func startsWithGoal(tool string, goals ...string) func(words []string) bool {
	runsTests := func(word string) bool {
		return strings.HasSuffix(word, ":test") || slices.Contains(goals, word)
	}
	return func(words []string) bool {
		program := kit.Program(words)
		if program == "sh" || program == "bash" { // for a wrapper that is not executable
			program = kit.Program(words[1:])
		}
		return (program == tool || program == tool+"w") && slices.ContainsFunc(words, runsTests)
	}
}

// mavenChecks switch off the plugins that judge the sources before the tests run.
// One that is missing here costs a project its tripwire, and turns nothing red.
var mavenChecks = []string{
	"-Dcheckstyle.skip", "-Dspotless.check.skip", "-Dpmd.skip", "-Dcpd.skip", "-Dspotbugs.skip", "-Drat.skip",
	"-Dlicense.skip", "-Dfmt.skip", "-Dformatter.skip", "-Dspring-javaformat.skip",
}

var maven = kit.Runner{
	Name:   "maven",
	Starts: startsWithGoal("mvn", "test", "package", "verify", "install"),
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		class, files := plantMethod(c, s, word)
		// Modules that lack the class must not fail. Surefire 2 and 3 spell that differently.
		c = c.WithRunnerArgs("-Dtest="+class, "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
		return kit.Tripwire{Command: c.WithRunnerArgs(mavenChecks...), Files: files, IsGuess: true}
	},
}

var startsGradle = startsWithGoal("gradle", "test", "check", "build")

var gradle = kit.Runner{
	Name:   "gradle",
	Starts: startsGradle,
	// Gradle's report spells a retry as it does two tests of one name, so the exit code has to tell.
	Prepare: func(c kit.Command, in kit.Folders) kit.Command {
		const helper = "strict.gradle"
		if !startsGradle(c.Argv) {
			return c
		}
		return c.WithHelper(helper, gradleStrictExit).With("--init-script", path.Join(in.Helpers, helper))
	},
	StrictExit: true,
	// --tests fails in each project that lacks the class, so the filter is an init script.
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		class, files := plantMethod(c, s, word)
		if len(files) > 0 {
			script := word + ".gradle"
			files[path.Join(c.Dir, script)] = strings.ReplaceAll(gradleFilter, "CLASS", class)
			c = c.WithRunnerArgs("--init-script", script)
		}
		return kit.Tripwire{Command: c, Files: files, IsGuess: true}
	},
}

const gradleStrictExit = `gradle.taskGraph.whenReady { graph ->
  graph.allTasks.findAll { it instanceof AbstractTestTask }.each { it.ignoreFailures = false }
}
`

const gradleFilter = `allprojects {
  tasks.withType(Test).configureEach {
    filter.includeTestsMatching('*CLASS')
    filter.failOnNoMatchingTests = false
  }
}
`

// plantMethod adds a failing method to one class whose tests passed. It takes the file's own
// @Test, so it serves JUnit 4, JUnit 5 and TestNG alike. Java and Kotlin have no parser here:
// if the file's last brace ends no test class, the planting fails on the baseline too and is excused.
func plantMethod(c kit.Command, s kit.Site, word string) (class string, files map[string]string) {
	methods := map[string]string{
		".java": " public void " + word + "() { throw new AssertionError(); }\n",
		".kt":   " fun " + word + "() { throw AssertionError() }\n",
	}
	for _, file := range s.NamedFiles() {
		text, method := s.Read(file), methods[path.Ext(file)]
		annotation, end := testAnnotation(text), strings.LastIndex(text, "}")
		if _, inside := kit.Below(c.Dir, file); inside && method != "" && annotation != "" && end >= 0 {
			return kit.Stem(file), map[string]string{file: text[:end] + "\n" + annotation + method + text[end:]}
		}
	}
	return "", nil
}

// testAnnotation returns @Test as a file spells it, with or without its package; or "".
func testAnnotation(text string) string {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == '(' || unicode.IsSpace(r) }) {
		if word == "@Test" || strings.HasPrefix(word, "@") && strings.HasSuffix(word, ".Test") {
			return word
		}
	}
	return ""
}
