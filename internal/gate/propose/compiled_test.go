package propose

import "testing"

func TestGo(t *testing.T) {
	module, goOnly := goModule(""), tools("go")
	type want = []string
	check(t, []detection{
		{name: "plain", files: module, machine: goOnly, ids: "tests vet?",
			has: want{"go test -json -count=1 -coverprofile=${OUT}/cover.out ./...", "kind: go-test"}, lacks: want{"setup:", "GOWORK", "golangci"}},
		{name: "dependencies", files: module.with(files{"go.mod": "module m\nrequire x v1.0.0\n"}), machine: goOnly,
			ids: "tests vet?", has: want{"setup: [go, list"}},
		{name: "no tests", files: files{"go.mod": "module m", "m.go": "package m"}, machine: goOnly, ids: "tests!"},
		{name: "only a nested module has tests", files: goModule("sub/").with(files{"go.mod": "module top"}), machine: goOnly,
			ids: "sub-tests sub-vet?"},
		{name: "nothing to cover", files: module.with(files{"m.go": "package m\nconst C = 1\nfunc main() {}\n"}), machine: goOnly,
			ids: "tests vet?", lacks: want{"cover.out"}},
		{name: "in the workspace", files: goModule("a/").with(files{"go.work": "use ./a\n"}), machine: goOnly,
			ids: "a-tests a-vet?", lacks: want{"GOWORK"}},
		{name: "outside the workspace", files: goModule("b/").with(files{"go.work": "use ./a\n"}), machine: goOnly,
			ids: "b-tests b-vet?", has: want{`GOWORK: "off"`}},
		{name: "vet in CI", files: module.with(workflow("go vet ./...")), machine: goOnly, ids: "tests vet"},
		{name: "vet in a comment", files: module.with(files{"Makefile": "# go vet ./..."}), machine: goOnly, ids: "tests vet?"},
		{name: "tools merely installed", files: module, machine: tools("go", "golangci-lint", "staticcheck", "govulncheck"),
			ids: "tests vet? lint? staticcheck? audit?", has: want{"network: true", "max_age: 24h"}},
		{name: "golangci configured", files: module.with(files{".golangci.yml": `version: "2"`}),
			machine: tools("go", "golangci-lint --version => golangci-lint has version 2.5.0", "golangci-lint run"), ids: "tests vet? lint"},
		{name: "golangci faults today's code", files: module.with(files{".golangci.yml": `version: "2"`}),
			machine: tools("go", "golangci-lint --version => 2.5.0"), ids: "tests vet? lint?", has: want{"not known to pass"}},
		{name: "golangci of another version", files: module.with(files{".golangci.yml": "linters: {}"}),
			machine: tools("go", "golangci-lint --version => 2.5.0"), ids: "tests vet?", has: want{"another major version"}},
		{name: "tools configured but absent", files: module.with(files{".golangci.yml": "", "staticcheck.conf": ""}), machine: goOnly,
			ids: "tests vet?", has: want{"golangci-lint: it is configured but not installed", "staticcheck: it is configured"}},
		{name: "tool directive", files: module.with(files{"go.mod": "module m\ntool honnef.co/go/tools/cmd/staticcheck\n"}),
			machine: goOnly, ids: "tests vet? staticcheck", has: want{"go tool staticcheck ./..."}},
	})
}

func TestRust(t *testing.T) {
	crate := func(dir string) files {
		return files{dir + "Cargo.toml": "[package]\nname = \"c\"\n", dir + "src/lib.rs": "#[test]\nfn t() {}\n"}
	}
	cargo := tools("cargo")
	all := tools("cargo", "cargo-nextest", "cargo nextest", "cargo-llvm-cov", "cargo llvm-cov",
		"cargo-clippy", "cargo clippy", "cargo-audit", "cargo audit")
	type want = []string
	check(t, []detection{
		{name: "plain", files: crate(""), machine: cargo, ids: "tests",
			has: want{"cargo test --workspace --no-fail-fast", "{kind: cargo-test, from: stdout}"}, lacks: want{"--locked"}},
		{name: "old cargo, lock file", files: crate("").with(files{"Cargo.lock": ""}), machine: tools("cargo"), ids: "tests",
			has: want{"cargo fetch --locked", "cargo test --workspace --locked"}},
		{name: "ignored lock file", files: crate("").with(files{"!Cargo.lock": ""}), machine: cargo, ids: "tests", lacks: want{"--locked"}},
		{name: "no cargo", files: crate(""), ids: "tests!"},
		{name: "no tests", files: crate("").with(files{"src/lib.rs": "#[cfg(test)]\nmod tests {}"}), machine: cargo, ids: "tests!"},
		{name: "workspace", machine: cargo, ids: "tests tools-x-tests", files: crate("crates/a/").with(crate("tools/x/")).
			with(files{"Cargo.toml": "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"tools\"]\n"})},
		{name: "tools merely installed", files: crate(""), machine: all, ids: "tests coverage? lint? audit?", lacks: want{"nextest"}},
		{name: "rustup's stand-in for clippy", files: crate("").with(files{"clippy.toml": "", ".config/nextest.toml": ""}),
			machine: tools("cargo", "cargo-clippy"), ids: "tests", has: want{"clippy: it is configured but", "cargo test"}},
		{name: "tools in use", machine: all, ids: "tests doctests lint audit?", files: crate("").with(files{
			"src/doc.rs": "/// ```\n", "justfile": "ci:\n  cargo llvm-cov nextest\n  cargo clippy\n",
			".config/nextest.toml": "[profile.ci.junit]\npath = \"j.xml\"\n",
		}), has: want{"cargo llvm-cov nextest --workspace", "target/nextest/ci/j.xml", "kind: lcov"}},
		{name: "nextest with no report", files: crate("").with(files{".config/nextest.toml": ""}), machine: all,
			ids: "tests coverage? lint? audit?", has: want{"--no-tests=fail", "{kind: junit, from: runner}"}},
	})
}

func TestMaven(t *testing.T) {
	project := func(plugins string) files {
		return files{
			"pom.xml":                  `<?xml version="1.0" encoding="ISO-8859-1"?><project><name>` + "\xe9&oslash;" + `</name><build><plugins>` + plugins + `</plugins></build></project>`,
			"src/test/java/ATest.java": "",
		}
	}
	plugin := func(artifact, goal, body string) string {
		body = "<configuration>" + body + "</configuration>"
		if goal != "" {
			body += "<executions><execution><goals><goal>" + goal + "</goal></goals></execution></executions>"
		}
		return "<plugin><artifactId>" + artifact + "</artifactId>" + body + "</plugin>"
	}
	jacoco, mvn := plugin("jacoco-maven-plugin", "prepare-agent", ""), tools("mvn")
	wrapper := files{"mvnw": "#!/bin/sh", ".mvn/wrapper/maven-wrapper.properties": ""}
	type want = []string
	check(t, []detection{
		{name: "plain", files: project("").with(files{"src/it/x/pom.xml": "<project/>", "src/it/x/src/test/A.java": ""}), machine: mvn,
			ids: "tests", has: want{"mvn -B clean test\n", `"target/surefire-reports/TEST-*.xml"`}, lacks: want{"jacoco:", "kind: jacoco"}},
		{name: "no maven", files: project(""), ids: "tests!"},
		{name: "no tests", files: files{"pom.xml": "<project/>"}, machine: mvn, ids: "tests!"},
		{name: "wrapper", files: project("").with(wrapper), ids: "tests", has: want{"./mvnw -B"}},
		{name: "wrapper that lost its mode", files: project("").with(wrapper).with(files{"mvnw": ""}), ids: "tests", has: want{"sh mvnw -B"}},
		{name: "jacoco", files: project(jacoco), machine: mvn, ids: "tests", has: want{"jacoco-maven-plugin:report", "kind: jacoco"}},
		{name: "argLine drops the agent", machine: mvn, ids: "tests", lacks: want{"kind: jacoco"},
			files: project(jacoco + plugin("maven-surefire-plugin", "", "<argLine>-Xmx1g</argLine>"))},
		{name: "reports moved", machine: mvn, ids: "tests", lacks: want{"kind: junit"},
			files: project(plugin("maven-surefire-plugin", "", "<reportsDirectory>x</reportsDirectory>"))},
		{name: "modules", machine: mvn, ids: "tests", has: want{"**/target/surefire-reports"}, lacks: want{"kind: jacoco"}, files: files{
			"pom.xml": "<project><modules><module>a</module><module>.</module></modules><profiles><profile><build><plugins>" +
				jacoco + "</plugins></build></profile></profiles></project>",
			"a/pom.xml": "<project/>", "a/src/test/java/ATest.java": "",
		}},
		{name: "integration tests", machine: mvn, ids: "tests", has: want{"clean verify -Dgpg.skip -Dmaven.build.cache.enabled=false", "{surefire,failsafe}"},
			files: project(plugin("maven-failsafe-plugin", "verify", "") + plugin("maven-gpg-plugin", "sign", "")).
				with(files{".mvn/extensions.xml": "maven-build-cache-extension"})},
		{name: "linters take turns", machine: mvn, ids: "tests spotless audit?", has: want{"needs: [tests]", "needs: [spotless]", "clean verify"},
			files: project(plugin("spotless-maven-plugin", "", "") + plugin("maven-checkstyle-plugin", "check", "") + plugin("dependency-check-maven", "", ""))},
		{name: "subprojects", machine: mvn, ids: "tests", has: want{"**/target/surefire-reports"}, files: files{
			"pom.xml":   "<project><subprojects><subproject>a</subproject></subprojects></project>",
			"a/pom.xml": "<project/>", "a/src/test/java/ATest.java": "",
		}},
		{name: "subprojects that Maven 4 finds itself", machine: mvn, ids: "tests", files: files{
			"pom.xml":   "<project><modelVersion>4.1.0</modelVersion><packaging>pom</packaging></project>",
			"a/pom.xml": "<project/>", "a/src/test/java/ATest.java": "",
		}},
	})
}

func TestGeneric(t *testing.T) {
	makeOnly := tools("make")
	type want = []string
	check(t, []detection{
		{name: "make test", files: files{"Makefile": "all: x\ntest: t\nt: t.c\n", "t.c": ""}, machine: makeOnly, ids: "tests",
			has: want{"make --always-make test", `watch_exclude: [t, "**/*.o"]`}},
		{name: "make check", files: files{"Makefile": "lint check: ; true\n"}, machine: makeOnly, ids: "tests", has: want{"--always-make check"}},
		{name: "a target that only prints", files: makeTest("@echo see the README"), machine: makeOnly, ids: "tests!"},
		{name: "the target that runs the tests", machine: makeOnly, ids: "tests", has: want{"--always-make check"},
			files: files{"Makefile": "test: t.c\n\t$(CC) -o $@ $<\ncheck: test\n\t./test\n"}},
		{name: "a target that only lints", machine: makeOnly, ids: "tests", has: want{"run: [./test.sh]"},
			files: files{"Makefile": "check:\n\tshellcheck a\n", "test.sh": "#!/bin/sh\n./a"}},
		{name: "a test program that nothing runs", files: files{"Makefile": "test: t.c\n\t$(CC) -o $@ $<\n"}, machine: makeOnly,
			ids: "tests", has: want{"make --always-make test && ./test", "watch_exclude: [test]"}},
		{name: "a Makefile among the tests", files: files{"tests/Makefile": "all: t\n\t./t\nt:\n"}, machine: makeOnly, ids: "tests",
			has: want{"make --always-make -C tests", "[tests/t]"}},
		{name: "bats", files: makeTest("bats test"), machine: makeOnly, ids: "tests", has: want{"kind: tap"}},
		{name: "a variable is no target", files: files{"Makefile": "test := 1\n"}, machine: makeOnly, ids: "tests!"},
		{name: "generated source", files: files{"Makefile": ".PHONY: test\ntest: gen.h\ngen.h: gen.in\n", "gen.h": "x"},
			machine: makeOnly, ids: "tests", has: want{"run: [make, test]"}, lacks: want{"watch_exclude"}},
		{name: "a binary that was built before", files: files{"Makefile": "test: t\nt:\n", "t": "\x00"}, machine: makeOnly, ids: "tests",
			has: want{"--always-make", "watch_exclude: [t]"}},
		{name: "no make", files: files{"Makefile": "test:\n"}, ids: "tests!", has: want{"make is not installed"}},
		{name: "just", files: files{"justfile": "test *args:\n  x\n"}, machine: tools("just"), ids: "tests", has: want{"[just, test]"}},
		{name: "script", files: files{"script/test": "#!/bin/sh"}, ids: "tests", has: want{"[script/test]"}},
		{name: "script that is not executable", files: files{"test.sh": "exit 0"}, machine: tools("sh"), ids: "tests", has: want{"[sh, ./test.sh]"}},
		{name: "a stack covers the root", files: goModule("").with(files{"Makefile": "test:\n"}), machine: tools("go", "make"), ids: "tests vet?"},
		{name: "packages cover it", files: goModule("a/").with(files{"Makefile": "test:\n"}), machine: tools("go", "make"),
			ids: "a-tests a-vet?", has: want{"--stack generic"}},
		{name: "the root has tests of its own", files: goModule("a/").with(files{"Makefile": "test:\n", "tests/t.c": ""}),
			machine: tools("go", "make"), ids: "a-tests a-vet? tests"},
	})
}
