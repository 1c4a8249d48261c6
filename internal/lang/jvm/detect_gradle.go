package jvm

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

// gradleBuilds lists the directories where Gradle starts: each with settings, and each with
// a build script that no other surrounds.
func gradleBuilds(s *survey.Survey) []string {
	var builds []string
	for _, dir := range s.Packages("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts") {
		surrounded := slices.ContainsFunc(builds, func(outer string) bool { return survey.Within(dir, outer) })
		isInput := slices.Contains(strings.Split(dir, "/"), "src") || path.Base(dir) == "buildSrc"
		if !surrounded || !isInput && s.Package("java", dir).Has("settings.gradle", "settings.gradle.kts") {
			builds = append(builds, dir)
		}
	}
	return builds
}

// fetchScript is an init script that has a dry run download what the real one will need.
// It is lenient, since the real run explains a missing dependency better.
const fetchScript = `gradle.projectsEvaluated { g -> g.rootProject.allprojects { p ->
p.configurations.toList().findAll { it.canBeResolved }.each { c ->
try { c.incoming.artifactView { it.lenient(true) }.files.files } catch (ignored) {} } } }
gradle.taskGraph.whenReady { graph -> graph.allTasks.each { task ->
try { task.inputs.properties; task.inputs.files.files } catch (ignored) {} } }`

func detectGradle(u *survey.Unit, builds []string) {
	sources := u.Own(`\.(java|kt|groovy|scala)$`, builds)
	tests := u.Filter(sources, `(^|/)(src/\w*[tT]est|tests?)/`)
	gradle := gradleCommand(u)
	if len(tests) == 0 {
		u.OmitUntested()
		return
	}
	if gradle == nil {
		u.LacksToolchain("gradle")
		return
	}
	way := u.Ways(survey.WayReader{
		Read:    func(c reach.Command, inCI bool) (survey.Way, bool) { return readGradle(u, c, inCI, tests) },
		Sources: tests,
	})[0]
	tasks := way.Paths
	if len(tasks) == 0 {
		// Source sets such as integrationTest or jvmTest have tasks of their own, which check reaches.
		tasks = []string{"test"}
		if len(u.Filter(tests, `(^|/)src/\w+Test/`)) > len(u.Filter(tests, `(^|/)src/androidTest/`)) {
			tasks = []string{"check"}
		}
	}
	// A daemon would outlive the sandbox, and a saved configuration would skip the init script.
	gradle = survey.Join(gradle, "--no-daemon", "--console=plain", "-Dorg.gradle.configuration-cache=false")
	args := survey.Join(way.Flags, tasks...)
	const script = "${OUT}/fetch.gradle"
	v := u.Add(survey.RoleTests, "tests",
		slices.Concat(gradle, []string{"--offline", "--rerun-tasks", "--continue"}, args)...)
	v.Setup = [][]string{
		{"sh", "-c", `printf '%s\n' "$1" >"$2"`, "sh", fetchScript, script},
		slices.Concat(gradle, []string{"--quiet", "--dry-run", "--init-script", script}, args),
	}
	v.PassEnv = []string{"JAVA_HOME", "GRADLE_USER_HOME", "ANDROID_HOME"}
	v.Note("Setup downloads what the tasks need. " +
		"Without --rerun-tasks, Gradle could take an earlier result for this one.")
	// Tests that are a program with a main method write no report.
	if u.AnyContains(tests, `junit|testng|spock|kotest|kotlin\.test|scalatest|jqwik|@Test\b`) {
		v.Report("junit", "**/test-results/**/TEST-*.xml")
	} else {
		v.Note(survey.ExitCodeOnly)
	}
	way.Apply(v, 0)
	u.Writes(".gradle")
	u.WritesGlob("**/.kotlin")
	for _, module := range gradleModules(u, sources) {
		u.Package(u.Stack, path.Join(u.Dir, module)).Writes("build")
	}
	if u.Has("buildSrc") {
		u.Writes("buildSrc/.gradle")
	}
	u.Omit("coverage", "init does not read Gradle's scripts", "add JaCoCo's task and its XML report to the verifier")
}

// gradleModules lists the directories that may get a build folder.
func gradleModules(u *survey.Unit, sources []string) []string {
	modules := []string{"."}
	for _, script := range u.Named(`(^|/)build\.gradle(\.kts)?$`) {
		modules = append(modules, path.Dir(script))
	}
	for _, source := range sources {
		if module, _, found := strings.Cut(source, "/src/"); found {
			modules = append(modules, module)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(modules)))
}

// gradleCommand takes the nearest wrapper, since that pins Gradle's version.
func gradleCommand(u *survey.Unit) []string {
	for dir, up := u.Dir, ""; ; dir, up = path.Dir(dir), up+"../" {
		owner := u.Package(u.Stack, dir)
		if owner.Has("gradlew") && owner.Has("gradle/wrapper/gradle-wrapper.jar") {
			if !owner.Executable("gradlew") {
				return []string{"bash", up + "gradlew"}
			}
			return []string{"./" + up + "gradlew"}
		}
		if dir == "." {
			break
		}
	}
	if u.Machine.Has("gradle") {
		return []string{"gradle"}
	}
	return nil
}

// readGradle puts the tasks that test into the way's paths.
func readGradle(u *survey.Unit, c reach.Command, inCI bool, tests []string) (survey.Way, bool) {
	var way survey.Way
	if c.Program() != "gradle" && c.Program() != "gradlew" || c.Dir != u.Dir {
		return way, false
	}
	for _, flag := range survey.ParseFlags(c.Words[1:], "-x --exclude-task -P -D --tests --warning-mode") {
		task := strings.ToLower(flag.Value[strings.LastIndex(flag.Value, ":")+1:])
		isTest := (strings.HasPrefix(task, "test") || strings.HasSuffix(task, "test") ||
			strings.HasSuffix(task, "tests")) &&
			!strings.HasPrefix(task, "connected")
		switch {
		case flag.In("-x --exclude-task") && (task == "test" || task == "check"):
			return way, false
		case flag.In("-x --exclude-task"):
			way.Keep(flag)
		case flag.In("-P -D"):
			keepProperty(u, &way, flag, inCI, tests)
		case flag.Name != "" || !reach.Known(task):
		case task == "build" || task == "check":
			way.Paths = append(way.Paths, flag.Value[:len(flag.Value)-len(task)]+"check")
		case isTest:
			way.Paths = append(way.Paths, flag.Value)
		}
	}
	way.Paths = slices.Compact(way.Paths)
	return way, len(way.Paths) > 0
}

// keepProperty keeps one of CI's properties only if a test reads it: most choose a JDK or a
// service that the job has, and this machine may not.
func keepProperty(u *survey.Unit, way *survey.Way, flag survey.Flag, inCI bool, tests []string) {
	name, _, _ := strings.Cut(flag.Value, "=")
	joined := survey.Flag{Name: flag.Name + flag.Value}
	if !inCI || u.Mention(tests, name) {
		way.Keep(joined)
	} else {
		way.Drop(joined)
	}
}
