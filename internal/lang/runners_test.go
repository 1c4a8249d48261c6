package lang

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestRunnerIn(t *testing.T) {
	for command, want := range map[string]string{
		"npx --no jest --ci":               "jest",
		"node node_modules/mocha/mocha.js": "mocha",
		"node --test --test-reporter tap":  "node",
		"uv run python -m pytest":          "pytest",
		"python manage.py test":            "unittest",
		"cargo +stable test --workspace":   "cargo",
		"cargo llvm-cov nextest":           "nextest",
		"./mvnw -B clean verify":           "maven",
		"./gradlew --offline :app:test":    "gradle",
		"bundle exec rspec":                "rspec",
		"mvn -B spotless:check":            "",
		"cargo clippy --tests":             "",
		"bats --formatter tap test":        "",
		"npm test":                         "",
	} {
		got := ""
		if runner := RunnerIn(strings.Fields(command)); runner != nil {
			got = runner.Name
		}
		if got != want {
			t.Errorf("%s starts %q, want %q", command, got, want)
		}
	}
}

func TestEveryRunnerIsInTheSchemaAndTheManual(t *testing.T) {
	for file, quote := range map[string]string{"../../schema/workflow.schema.json": `"`, "../../docs/reports.md": "`"} {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, runner := range Runners() {
			if !bytes.Contains(text, []byte(quote+runner.Name+quote)) {
				t.Errorf("%s does not name %s", file, runner.Name)
			}
		}
	}
}
