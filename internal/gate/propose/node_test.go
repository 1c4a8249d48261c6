package propose

import (
	"fmt"
	"strconv"
	"testing"
)

// nodeProject has one test, a test script, and the given development dependencies.
func nodeProject(test string, dependencies ...string) files {
	listed := `"x": "1"`
	for _, name := range dependencies {
		listed += fmt.Sprintf(`, %q: "1"`, name)
	}
	return files{
		"package.json": `{"scripts": {"test": ` + strconv.Quote(test) + `, "unit": "jest"}, "devDependencies": {` + listed + `}}`,
		"a.test.js":    `const a = require("./a");`,
	}
}

func TestNodeRunners(t *testing.T) {
	npm := tools("npm", "node --version => v20.20.2")
	bun := tools("bun --version => 1.4.4")
	const placeholder = `echo "Error: no test specified" && exit 1`
	type want = []string
	check(t, []detection{
		{name: "jest", files: nodeProject("cross-env A=1 jest --watch", "jest"), machine: npm, ids: "tests",
			has: want{"npm run test -- --ci --watch=false", "kind: jest", "runner: jest", "kind: lcov"}},
		{name: "through another script", files: nodeProject("tsd && npm run unit", "jest"), machine: npm, ids: "tests", has: want{"npm run test -- -- --ci"}},
		{name: "a script that calls itself", files: nodeProject("npm test"), machine: npm, ids: "tests", has: want{"[npm, run, test]"}},
		{name: "runner is not last", files: nodeProject("jest --coverage && tsd", "jest"), machine: npm, ids: "tests",
			has: want{"[npm, run, test]", "{kind: jest, from: runner}", "watch_exclude: [coverage]"}},
		{name: "runner in a pipe", files: nodeProject("jest 2>&1 | tee log", "jest"), machine: npm, ids: "tests", has: want{"[npm, run, test]"}},
		{name: "jest is not a dependency", files: nodeProject("jest"), machine: npm, ids: "tests!", has: want{"runs jest, which is not"}},
		{name: "jest comes with another package", machine: npm, ids: "tests audit?",
			files: nodeProject("jest").with(files{"package-lock.json": `{"packages": {"node_modules/jest": {}}}`})},
		{name: "placeholder", files: nodeProject(placeholder), machine: npm, ids: "tests!"},
		{name: "a script that does nothing", files: nodeProject("echo ok; exit 0"), machine: npm, ids: "tests!"},
		{name: "placeholder beside jest", files: nodeProject(placeholder, "jest"), machine: npm, ids: "tests", has: want{"npm exec --no -- jest --ci"}},
		{name: "no script beside node:test", files: nodeProject("").with(files{"a.test.js": `import "node:test"`}), machine: npm,
			ids: "tests", has: want{"node --test --test-reporter=junit"}, lacks: want{"kind: lcov"}},
		{name: "hidden failure", files: nodeProject("TZ='Asia/Tokyo' jest -t a\\ b || true", "jest"), machine: npm, ids: "tests",
			has: want{`npm exec --no -- jest -t "a b" --ci`, "TZ: Asia/Tokyo"}},
		{name: "hidden failure of an unknown runner", files: nodeProject("sh t.sh; exit 0"), machine: npm, ids: "tests!"},
		{name: "hidden failure in a called script", machine: npm, ids: "tests!", has: want{"succeeds even when"},
			files: files{"package.json": `{"scripts": {"test": "npm run all", "all": "sh t.sh || true"}}`}},
		{name: "an optional step after the tests", machine: npm, ids: "tests",
			files: files{"package.json": `{"scripts": {"test": "sh t.sh && npm run up", "up": "sh up.sh || true"}}`}},
		{name: "a manifest that is no JSON", files: files{"package.json": `{"scripts": {"test": "jest",}}`},
			machine: npm, ids: "tests!", has: want{"what package.json says: it does not parse"}},
		{name: "kept failure", files: nodeProject("sh t.sh || exit 1"), machine: npm, ids: "tests", has: want{"[npm, run, test]"}},
		{name: "runner with no test files", files: files{"package.json": nodeProject("jest --passWithNoTests", "jest")["package.json"]},
			machine: npm, ids: "tests!"},
		{name: "vitest", files: nodeProject("vitest --watch", "vitest"), machine: npm, ids: "tests",
			has: want{"--run", "kind: junit", "add @vitest/coverage-v8"}, lacks: want{"--coverage"}},
		{name: "vitest with istanbul", files: nodeProject("vitest", "vitest", "@vitest/coverage-istanbul"), machine: npm, ids: "tests",
			has: want{"--coverage.enabled --coverage.provider=istanbul"}},
		{name: "mocha under nyc", files: nodeProject("nyc --reporter lcov mocha", "mocha"), machine: npm, ids: "tests",
			has: want{"runner: mocha", "{kind: junit, from: runner}", "watch_exclude: [coverage]"}},
		{name: "node:test", files: nodeProject("node --test"), machine: npm, ids: "tests", has: want{"--experimental-test-coverage"}, lacks: want{"NODE_OPTIONS"}},
		{name: "node:test with paths", files: nodeProject("node --test test/"), machine: npm, ids: "tests",
			has: want{"[npm, run, test]", "NODE_OPTIONS", "kind: junit"}, lacks: want{"kind: lcov"}},
		{name: "node:test with paths and coverage", files: nodeProject("node --test --experimental-test-coverage test/"), machine: npm,
			ids: "tests", has: want{"kind: lcov"}},
		{name: "node:test sets its own options", files: nodeProject("NODE_OPTIONS=-x node --test test/"), machine: npm, ids: "tests",
			has: want{"{kind: junit, from: runner}"}},
		{name: "ava between checks", files: nodeProject("tsd && c8 ava && tsd", "ava"), machine: npm, ids: "tests",
			has: want{"runner: ava", "{kind: tap, from: runner}", "tripwire: block"}},
		{name: "the manager starts the runner", files: nodeProject("yarn jest", "jest"), machine: npm, ids: "tests",
			has: want{"npm run test -- --ci --json"}},
		{name: "the runner starts twice", files: nodeProject("run-s unit && jest e2e", "jest"), machine: npm, ids: "tests",
			has: want{"[npm, run, test]", "{kind: jest, from: runner}"}},
		{name: "two runners", files: nodeProject("mocha && jest", "jest", "mocha"), machine: npm,
			ids: "tests tests-jest", has: want{"runner: mocha", "runner: jest", "{kind: jest, from: runner}"}},
		{name: "concurrently", files: nodeProject(`concurrently -n a,b "npm:un*" tsd`, "jest"), machine: npm, ids: "tests",
			has: want{"{kind: jest, from: runner}"}},
		{name: "a file that loads tape", files: nodeProject("node a.test.js").with(files{"a.test.js": `require("tape")`}),
			machine: npm, ids: "tests", has: want{"{kind: tape, from: runner}"}},
		{name: "a file that loads no runner", files: nodeProject("node a.test.js"), machine: npm, ids: "tests",
			lacks: want{"runner:"}},
		{name: "an audit in the script", files: nodeProject("jest && npx npm@10 audit", "jest"), machine: npm, ids: "tests",
			has: want{"the test script's audit"}, lacks: want{"    network: true"}},
		{name: "an audit beside no runner", files: nodeProject("sh t.sh && npm audit"), machine: npm, ids: "tests",
			has: want{"with the network"}},
		{name: "old node", files: nodeProject("node --test"), machine: tools("npm", "node --version => v18.0.0"), ids: "tests", lacks: want{"kind: junit"}},
		{name: "bun", files: nodeProject("bun test").with(files{"bun.lock": ""}), machine: bun, ids: "tests audit?",
			has: want{"bun run test --reporter=junit", "bun install --frozen-lockfile", "kind: lcov"}},
		{name: "bun decides its own coverage", files: nodeProject("").with(files{"bunfig.toml": `coverageDir = "c"`}), machine: bun,
			ids: "tests", has: want{"bun install --no-save"}, lacks: want{"kind: lcov"}},
		{name: "old bun, chosen", files: nodeProject(""), machine: tools("bun --version => 1.0.1"), stack: "bun", ids: "tests", has: want{"[bun, test]"}},
	})
}

func TestNodeTools(t *testing.T) {
	project := func(manifest string, more files) files {
		return files{"package.json": `{` + manifest + `}`, "a.test.js": ""}.with(more)
	}
	locked := files{"package-lock.json": "{}"}
	const jest = `"devDependencies": {"jest": "1", "eslint": "1", "typescript": "1"}`
	npm := tools("npm")
	type want = []string
	check(t, []detection{
		{name: "npm", files: project(jest, files{"package-lock.json": "", ".npmrc": "_authToken=${NPM_TOKEN}"}), machine: npm,
			ids: "tests audit?", has: want{"npm install --no-save", "pass_env: [NPM_TOKEN]", "# - {kind: verifier, verifier: audit, metric: critical, max: 0}"}},
		{name: "pnpm", files: project(jest, files{"pnpm-lock.yaml": ""}), machine: tools("npm", "pnpm"), ids: "tests audit?",
			has: want{"pnpm install --frozen-lockfile", "pnpm exec jest"}},
		{name: "pnpm is missing", files: project(jest, files{"pnpm-lock.yaml": ""}), machine: npm, ids: "tests!"},
		{name: "two lock files", files: project(jest, files{"yarn.lock": "", "package-lock.json": ""}), machine: npm, ids: "tests audit?", lacks: want{"yarn"}},
		{name: "yarn 1", files: project(jest, files{"yarn.lock": ""}), machine: tools("yarn"), ids: "tests audit?",
			has: want{"yarn install --frozen-lockfile", "success_exit_codes: [0, 2, 4, 6]"}},
		{name: "yarn 4", files: project(jest+`, "packageManager": "yarn@4.1.0"`, files{"yarn.lock": ""}), machine: tools("yarn --version => 4.1.0"),
			ids: "tests audit?", has: want{"yarn install --immutable", "yarn npm audit"}},
		{name: "yarn 1 for a yarn 4 project", files: project(jest, files{".yarnrc.yml": ""}), machine: tools("yarn --version => 1.22.22"), ids: "tests!"},
		{name: "configuration files", files: project(jest, files{"eslint.config.js": "", "tsconfig.json": `{"compilerOptions": {"incremental": true,}}`}).with(locked), machine: npm,
			ids: "tests lint types? audit?", has: want{"-- eslint .", "-- tsc --noEmit", "**/*.tsbuildinfo"}},
		{name: "tsc in a script", files: project(jest+`, "scripts": {"build": "tsc"}`, files{"tsconfig.json": "{}"}).with(locked),
			machine: npm, ids: "tests types audit?"},
		{name: "no lock file", files: project(jest+`, "scripts": {"lint": "eslint .", "build": "tsc"}`, files{"tsconfig.json": "{}"}),
			machine: npm, ids: "tests lint? types?", has: want{"no lock file pins"}},
		{name: "project references", files: project(jest, files{"tsconfig.json": `{"references": []}`}), machine: npm, ids: "tests"},
		{name: "scripts", files: project(jest+`, "scripts": {"lint": "eslint --cache .", "type-check": "turbo run types"}`, locked), machine: npm,
			ids: "tests lint types audit?", has: want{".eslintcache", "TURBO_FORCE"}},
		{name: "lint rewrites", files: project(jest+`, "scripts": {"lint": "npm run x", "x": "eslint --fix ."}`, files{"eslint.config.js": ""}),
			machine: npm, ids: "tests", has: want{"rewrites files"}},
		{name: "lint has a twin that looks", files: project(jest+`, "scripts": {"lint": "eslint --fix", "lint:check": "eslint"}`, locked),
			machine: npm, ids: "tests lint audit?", has: want{"npm run lint:check"}},
		{name: "linter is not a dependency", files: project(jest+`, "scripts": {"lint": "xo"}`, nil), machine: npm, ids: "tests", has: want{"runs xo"}},
	})
}

func TestNodeWorkspaces(t *testing.T) {
	workspace := files{
		"package.json":     `{"workspaces": {"packages": ["p/*"]}, "scripts": {"test": "npm test --workspaces", "lint": "sh l.sh"}, "devDependencies": {"jest": "1"}}`,
		"p/a/a.test.js":    "",
		"p/b/b.test.js":    "",
		"p/a/src/a.js":     "",
		"p/a/package.json": `{"name": "a", "main": "src/a.js", "scripts": {"test": "jest", "build": "tsc"}}`,
		"p/b/package.json": `{"name": "b", "scripts": {"test": "jest"}, "dependencies": {"a": "*"}}`,
		"p/c/package.json": `{"name": "c"}`,
	}
	npm := tools("npm")
	type want = []string
	check(t, []detection{
		{name: "each member", files: workspace, machine: npm, ids: "p-a-tests p-b-tests lint?", has: want{"setup_cwd: .", "package in p/c: it has no tests"}},
		{name: "a member imports build output", machine: npm, ids: "p-a-tests p-a-build p-b-tests lint?",
			files: workspace.with(files{"p/a/package.json": `{"name": "a", "exports": "./dist/a.js", "scripts": {"test": "jest", "build": "tsc"}}`}),
			has:   want{"needs: [p-a-build]", "watch_exclude: [p/a/dist]"}},
		{name: "a cycle of builds", machine: npm, ids: "p-b-build p-a-tests p-a-build p-b-tests lint?", files: workspace.with(files{
			"p/a/package.json": `{"name": "a", "main": "out", "scripts": {"test": "jest", "build": "tsc"}, "dependencies": {"b": "*"}}`,
			"p/b/package.json": `{"name": "b", "main": "out", "scripts": {"test": "jest", "build": "tsc"}, "dependencies": {"a": "*"}}`,
		})},
		{name: "the root runs them all", machine: npm, ids: "tests", files: workspace.with(files{
			"package.json":     `{"workspaces": ["p/*"], "scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`,
			"p/a/package.json": "{}", "p/b/package.json": "{}",
		})},
		{name: "a root script that would only repeat them", machine: npm, ids: "p-a-tests p-b-tests",
			files: workspace.with(files{"package.json": `{"workspaces": ["p/*"], "scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`})},
		{name: "pnpm leaves one out", machine: tools("pnpm", "npm", "jest"), ids: "p-a-tests p-b-tests", files: workspace.with(files{
			"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - ./p/*\n  - '!p/b'\n",
		}), has: want{"cwd: p/a\n    setup: [pnpm", "cwd: p/b\n    setup:\n      - [rm", "[npm, install"}},
	})
}
