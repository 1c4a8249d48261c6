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
	Modules     []string       `xml:"modules>module"`
	Subprojects []string       `xml:"subprojects>subproject"`
	Profiles    []mavenProfile `xml:"profiles>profile"`
	Packaging   string         `xml:"packaging"`
	Model       string         `xml:"modelVersion"`
	TestSources string         `xml:"build>testSourceDirectory"`
	Plugins     []mavenPlugin  `xml:"build>plugins>plugin"`
	Managed     []mavenPlugin  `xml:"build>pluginManagement>plugins>plugin"`
}

type mavenProfile struct {
	ID          string        `xml:"id"`
	Modules     []string      `xml:"modules>module"`
	Subprojects []string      `xml:"subprojects>subproject"`
	Plugins     []mavenPlugin `xml:"build>plugins>plugin"`
}

type mavenPlugin struct {
	Artifact    string    `xml:"artifactId"`
	Goals       []string  `xml:"executions>execution>goals>goal"`
	Settings    []setting `xml:"configuration"`
	RunSettings []setting `xml:"executions>execution>configuration"`
}

// A setting is an element of a plug-in's configuration.
type setting struct {
	XMLName xml.Name
	Text    string    `xml:",chardata"`
	Parts   []setting `xml:",any"`
}

// setting returns the first of the named settings that the plug-in has.
func (p mavenPlugin) setting(names ...string) (string, bool) {
	for _, configuration := range p.Settings {
		for _, part := range configuration.Parts {
			if slices.Contains(names, part.XMLName.Local) {
				return part.Text, true
			}
		}
	}
	return "", false
}

func (p mavenPlugin) sets(names ...string) bool {
	_, found := p.setting(names...)
	return found
}

// merged adds another declaration of the same plug-in.
func (p mavenPlugin) merged(other mavenPlugin) mavenPlugin {
	p.Goals = slices.Concat(p.Goals, other.Goals)
	p.Settings = slices.Concat(p.Settings, other.Settings, other.RunSettings)
	return p
}

// A reactor is a Maven project with all its modules.
type reactor struct {
	*survey.Unit
	modules  []string
	profiles []mavenProfile
	hasTests bool
	// plugins has each plug-in of the build, with the goals and settings of all modules.
	plugins, managed map[string]mavenPlugin
}

// detectMaven passes over the packages that Gradle is to build, and returns the modules that it took.
func detectMaven(s *survey.Survey, forGradle []string) []string {
	var claimed []string
	for _, dir := range s.Packages("pom.xml") {
		// Below src, a pom.xml is an archetype's resource or the input of a test.
		if slices.ContainsFunc(claimed, func(module string) bool {
			return dir == module || survey.Within(dir, path.Join(module, "src"))
		}) {
			continue
		}
		if slices.ContainsFunc(forGradle, func(build string) bool { return survey.Within(dir, build) }) {
			continue
		}
		r := reactor{Unit: s.Package("java", dir), plugins: map[string]mavenPlugin{}, managed: map[string]mavenPlugin{}}
		r.load(dir)
		claimed = append(claimed, r.modules...)
		switch maven := r.command(); {
		case !r.hasTests:
			r.OmitUntested()
		case maven == nil:
			r.LacksToolchain("mvn")
		default:
			r.addVerifiers(maven)
		}
	}
	return claimed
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
	r.NoteUnreadable(path.Join(dir, "pom.xml"), decoder.Decode(&project))
	mergePlugins(r.plugins, project.Plugins)
	mergePlugins(r.managed, project.Managed)
	r.profiles = append(r.profiles, project.Profiles...)
	own := r.Package("java", dir)
	r.hasTests = r.hasTests || project.TestSources != "" || len(own.Named(`^src/test/.*\.(java|kt|scala|groovy)$`)) > 0
	modules := slices.Concat(project.Modules, project.Subprojects)
	// From model 4.1.0 on, a parent that lists none has every folder with a pom.xml.
	if len(modules) == 0 && strings.TrimSpace(project.Packaging) == "pom" &&
		survey.VersionIn(project.Model).AtLeast(4, 1) {
		modules = own.Named(`^[^/]+/pom\.xml$`)
	}
	for _, profile := range project.Profiles {
		modules = slices.Concat(modules, profile.Modules, profile.Subprojects)
	}
	for _, module := range modules {
		r.load(path.Join(dir, strings.TrimSuffix(strings.TrimSpace(module), "pom.xml")))
	}
}

func mergePlugins(into map[string]mavenPlugin, plugins []mavenPlugin) {
	for _, p := range plugins {
		name := strings.TrimSpace(p.Artifact)
		into[name] = into[name].merged(p)
	}
}

// plugin returns a plug-in of the build, with what pluginManagement adds to it.
func (r *reactor) plugin(artifact string) (mavenPlugin, bool) {
	p, ok := r.plugins[artifact]
	if ok {
		p = p.merged(r.managed[artifact])
	}
	return p, ok
}

func (r *reactor) runsGoal(artifact, goal string) bool {
	p, _ := r.plugin(artifact)
	return slices.Contains(p.Goals, goal)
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
	way := r.ownWay()
	r.activate(way.Flags)
	maven = survey.Join(maven, way.Flags...)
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
	way.Apply(tests, 0)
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
	if surefire, _ := r.plugin("maven-surefire-plugin"); surefire.sets("reportsDirectory", "disableXmlReport") {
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
		r.AddScan(survey.Join(maven, "dependency-check:aggregate",
			"-DfailBuildOnCVSS=7")...).Needs = []*survey.Verifier{last}
	}
}

func (r *reactor) addCoverage(tests *survey.Verifier, target string) {
	jacoco, _ := r.plugin("jacoco-maven-plugin")
	surefire, _ := r.plugin("maven-surefire-plugin")
	// An argLine that does not include the property drops JaCoCo's agent.
	argLine, _ := surefire.merged(r.managed["maven-surefire-plugin"]).setting("argLine")
	switch {
	case !slices.Contains(jacoco.Goals, "prepare-agent"):
		r.Omit("coverage", "the build does not run JaCoCo",
			"add jacoco-maven-plugin with its prepare-agent goal"+survey.ThenInit)
	case jacoco.sets("outputDirectory", "destFile", "dataFile", "formats", "skip", "propertyName"),
		argLine != "" && !strings.Contains(argLine, "{argLine}"):
		r.Omit("coverage", "JaCoCo's settings are not the usual ones", "add its XML report to the verifier's reports")
	default:
		tests.Run = append(tests.Run, "org.jacoco:jacoco-maven-plugin:report")
		tests.Report("jacoco", target+"site/jacoco/jacoco.xml")
	}
}
