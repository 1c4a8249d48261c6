package jvm

import (
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/survey"
)

// pom is what init reads of a pom.xml. Plug-ins of profiles and of pluginManagement are
// not part of an ordinary build, so they are not here.
type pom struct {
	Modules        []string      `xml:"modules>module"`
	ProfileModules []string      `xml:"profiles>profile>modules>module"`
	Plugins        []mavenPlugin `xml:"build>plugins>plugin"`
	Managed        []mavenPlugin `xml:"build>pluginManagement>plugins>plugin"`
}

type mavenPlugin struct {
	Artifact string   `xml:"artifactId"`
	Goals    []string `xml:"executions>execution>goals>goal"`
	Body     string   `xml:",innerxml"`
}

// A reactor is a Maven project with all its modules.
type reactor struct {
	*survey.Unit
	modules []string
	// plugins has each plug-in of the build, with the goals and settings of all modules.
	plugins, managed map[string]mavenPlugin
}

func detectMaven(s *survey.Survey) {
	var claimed []string
	for _, dir := range s.Packages("pom.xml") {
		// Below src, a pom.xml is an archetype's resource or the input of a test.
		if slices.ContainsFunc(claimed, func(module string) bool {
			return dir == module || survey.Within(dir, path.Join(module, "src"))
		}) {
			continue
		}
		r := reactor{Unit: s.Package("java", dir), plugins: map[string]mavenPlugin{}, managed: map[string]mavenPlugin{}}
		r.load(dir)
		claimed = append(claimed, r.modules...)
		switch maven := r.command(); {
		case !slices.ContainsFunc(r.modules, r.moduleHasTests):
			r.OmitUntested()
		case maven == nil:
			r.LacksToolchain("mvn")
		default:
			r.addVerifiers(maven)
		}
	}
	for _, dir := range s.Packages("settings.gradle", "settings.gradle.kts") {
		if !slices.Contains(claimed, dir) {
			s.Package("java", dir).Omit("the Gradle build", "init does not know Gradle", "add its test command to the contract")
		}
	}
}

func (r *reactor) load(dir string) {
	text := r.Read(path.Join(dir, "pom.xml"))
	if text == "" || slices.Contains(r.modules, dir) {
		return
	}
	r.modules = append(r.modules, dir)
	// The names that matter are ASCII in every encoding that Maven projects use.
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "?")))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var project pom
	_ = decoder.Decode(&project) // Maven explains a broken file on the first run.
	mergePlugins(r.plugins, project.Plugins)
	mergePlugins(r.managed, project.Managed)
	for _, module := range slices.Concat(project.Modules, project.ProfileModules) {
		r.load(path.Join(dir, strings.TrimSuffix(strings.TrimSpace(module), "pom.xml")))
	}
}

func mergePlugins(into map[string]mavenPlugin, plugins []mavenPlugin) {
	for _, p := range plugins {
		name := strings.TrimSpace(p.Artifact)
		into[name] = mavenPlugin{name, slices.Concat(into[name].Goals, p.Goals), into[name].Body + p.Body}
	}
}

// plugin returns a plug-in of the build, with what pluginManagement adds to it.
func (r *reactor) plugin(artifact string) (mavenPlugin, bool) {
	p, ok := r.plugins[artifact]
	if ok {
		p.Goals, p.Body = slices.Concat(p.Goals, r.managed[artifact].Goals), p.Body+r.managed[artifact].Body
	}
	return p, ok
}

func (r *reactor) runsGoal(artifact, goal string) bool {
	p, _ := r.plugin(artifact)
	return slices.Contains(p.Goals, goal)
}

func (r *reactor) moduleHasTests(dir string) bool {
	module := r.Unit.Package("java", dir)
	return len(module.Named(`^src/test/.*\.(java|kt|scala|groovy)$`)) > 0 ||
		strings.Contains(module.Text("pom.xml"), "<testSourceDirectory>")
}

func (r *reactor) command() []string {
	switch wrapped := r.Has("mvnw") && r.Has(".mvn/wrapper/maven-wrapper.properties"); {
	case wrapped && r.Executable("mvnw"):
		return []string{"./mvnw", "-B"}
	case wrapped:
		return []string{"sh", "mvnw", "-B"}
	case r.Machine.Has("mvn"):
		return []string{"mvn", "-B"}
	}
	return nil
}

func (r *reactor) addVerifiers(maven []string) {
	r.Shared.PassEnv, r.Shared.Network = []string{"JAVA_HOME"}, true
	linters := []struct{ artifact, name string }{
		{"maven-checkstyle-plugin", "checkstyle"}, {"spotless-maven-plugin", "spotless"},
		{"maven-pmd-plugin", "pmd"}, {"spotbugs-maven-plugin", "spotbugs"},
	}
	// Integration tests and the checks that the project binds to its build run at verify.
	_, integrates := r.plugin("maven-failsafe-plugin")
	verifies := integrates || r.runsGoal("jacoco-maven-plugin", "check")
	for _, linter := range linters {
		verifies = verifies || r.runsGoal(linter.artifact, "check")
	}
	tests := r.Add(survey.RoleTests, "tests", survey.Join(maven, "clean", "test")...)
	tests.Note("Maven fetches plug-ins as it goes, and without clean it would run stale classes.")
	if verifies {
		tests.Run = survey.Join(maven, "clean", "verify")
	}
	target, reports := "target/", "surefire-reports"
	if len(r.modules) > 1 {
		target = "**/target/"
	}
	if integrates {
		reports = "{surefire,failsafe}-reports"
	}
	if surefire, _ := r.plugin("maven-surefire-plugin"); r.Matches(`<(reportsDirectory|disableXmlReport)>`, surefire.Body) {
		tests.Run = append(tests.Run, "-Dmaven.test.failure.ignore=false")
		tests.Note(survey.ExitCodeOnly)
	} else {
		tests.Report("junit", target+reports+"/TEST-*.xml")
	}
	r.addCoverage(tests, target)
	if _, signs := r.plugin("maven-gpg-plugin"); signs && verifies {
		tests.Run = append(tests.Run, "-Dgpg.skip")
	}
	if strings.Contains(r.Text(".mvn/extensions.xml"), "build-cache") {
		tests.Run = append(tests.Run, "-Dmaven.build.cache.enabled=false")
	}

	// Two runs of Maven in one target directory disturb each other, so they take turns.
	last := tests
	for _, linter := range linters {
		if p, ok := r.plugin(linter.artifact); ok && len(p.Goals) == 0 {
			v := r.Add(survey.RoleLint, linter.name, survey.Join(maven, "compile", linter.name+":check")...)
			v.Needs, last = []*survey.Verifier{last}, v
		}
	}
	if _, ok := r.plugin("dependency-check-maven"); ok {
		r.AddScan(survey.Join(maven, "dependency-check:aggregate", "-DfailBuildOnCVSS=7")...).Needs = []*survey.Verifier{last}
	}
}

func (r *reactor) addCoverage(tests *survey.Verifier, target string) {
	jacoco, _ := r.plugin("jacoco-maven-plugin")
	surefire, _ := r.plugin("maven-surefire-plugin")
	// An argLine that does not include the property drops JaCoCo's agent.
	argLine := r.Find(`(?s)<argLine>(.*?)</argLine>`, surefire.Body+r.managed["maven-surefire-plugin"].Body)
	switch {
	case !slices.Contains(jacoco.Goals, "prepare-agent"):
		r.Omit("coverage", "the build does not run JaCoCo", "add jacoco-maven-plugin with its prepare-agent goal"+survey.ThenInit)
	case r.Matches(`<(outputDirectory|destFile|dataFile|formats|skip|propertyName)>`, jacoco.Body),
		argLine != "" && !strings.Contains(argLine, "{argLine}"):
		r.Omit("coverage", "JaCoCo's settings are not the usual ones", "add its XML report to the verifier's reports")
	default:
		tests.Run = append(tests.Run, "org.jacoco:jacoco-maven-plugin:report")
		tests.Report("jacoco", target+"site/jacoco/jacoco.xml")
	}
}
