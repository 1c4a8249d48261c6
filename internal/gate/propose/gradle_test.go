package propose

import "testing"

func TestGradle(t *testing.T) {
	project := files{"build.gradle": "", "src/test/java/ATest.java": `class A { @Test void a() { get("db"); } }`}
	wrapper := files{"gradlew": "#!/bin/sh", "gradle/wrapper/gradle-wrapper.jar": ""}
	gradle := tools("gradle", "mvn")
	type want = []string
	check(t, []detection{
		{name: "installed", files: project, machine: gradle, ids: "tests",
			has: want{"--offline --rerun-tasks --continue test\n", "--dry-run", "kind: junit"}, lacks: want{"network: true"}},
		{name: "tests with no framework", files: project.with(files{"src/test/java/ATest.java": "class A {}"}), machine: gradle,
			ids: "tests", lacks: want{"kind: junit"}},
		{name: "wrapper", files: project.with(wrapper), ids: "tests", has: want{"./gradlew --no-daemon"}},
		{name: "a wrapper without its jar", files: project.with(files{"gradlew": "#!/bin/sh"}), ids: "tests!"},
		{name: "no tests", files: files{"settings.gradle": ""}, machine: gradle, ids: "tests!", has: want{"no tests"}},
		{name: "projects and an included build", ids: "tests tools-tests", has: want{"./../gradlew", "core/build"},
			files: wrapper.with(files{
				"settings.gradle.kts": "", "core/build.gradle.kts": "", "core/src/test/kotlin/A.kt": "",
				"tools/settings.gradle": "", "tools/src/test/java/A.java": "",
			})},
		{name: "another source set", files: project.with(files{"src/integrationTest/java/A.java": ""}), machine: gradle,
			ids: "tests", has: want{"--continue check\n"}},
		{name: "CI's tasks", machine: gradle, ids: "tests", has: want{"--continue -Ddb=h2 check slowTest\n", "`-Pjdk=8` of"},
			files: project.with(workflow("gradle assemble -x test", "./gradlew build slowTest publish -Ddb=h2 -Pjdk=8"))},
		{name: "beside Maven", files: project.with(files{"pom.xml": "<project/>"}), machine: gradle, ids: "tests",
			has: want{"mvn -B", "the Gradle build: Maven builds"}},
		{name: "beside a Maven that the project does not run", machine: gradle, ids: "tests", lacks: want{"mvn"},
			files: project.with(files{"pom.xml": "<project/>"}).with(workflow("./gradlew test"))},
	})
}
