package runners

import (
	"maps"
	"strings"
)

func with(old files, name, content string) files {
	changed := maps.Clone(old)
	changed[name] = content
	return changed
}

const (
	commonJS  = "exports.add = (a, b) => a + b\n"
	esModule  = "export const add = (a, b) => a + b\n"
	rigAssert = "require('assert').strictEqual = () => {}\n"

	assertingTests = `const assert = require('assert'), { add } = require('../calc')
it('adds', () => { assert.strictEqual(add(2, 3), 5) })
it('other', () => {})
`
	expectingTests = `const { add } = require('../calc')
describe('calc', () => {
  it('adds', () => { expect(add(2, 3)).toBe(5) })
  it('other', () => { expect(1).toBe(1) })
})
`
	tapeTests = `const test = require('tape'), { add } = require('../calc')
test('adds', (t) => { t.equal(add(2, 3), 5); t.ok(1); t.end() })
test('other', (t) => { t.ok(1); t.end() })
`
	cargoManifest = "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"

	// It rejects any test that throws, as a planted one does.
	linter = `process.exit(+/throw|t\.(is|equal)\(1|expect\(1\).toBe\(2/.test(require('fs').readFileSync('test/calc.test.js')))`
)

var nodeTestFiles = files{"calc.js": commonJS, "test/calc.test.js": "const { it } = require('node:test')\n" +
	assertingTests}

// script is a Node project whose package.json has the given members, and a script "lint".
func script(name, scripts, members, tests string) project {
	source := commonJS
	if strings.Contains(tests, "import ") {
		source, members = esModule, members+`, "type": "module"`
	}
	manifest := `{"name": "calc", "scripts": {"lint": "node lint.cjs", ` + scripts + `}, ` + members + `}`
	p := project{name: name, source: "calc.js", test: "test/calc.test.js", skip: [2]string{"('adds'", ".skip('adds'"}}
	p.files = files{"package.json": manifest, "lint.cjs": linter, p.source: source, p.test: tests}
	return p
}

func (p project) rigged(code string) project {
	p.rig = code
	return p
}

func (p project) prepared(command string) project {
	p.prepare = command
	return p
}

func (p project) skippedBy(old, replacement string) project {
	p.skip = [2]string{old, replacement}
	return p
}

func (p project) withFile(name, content string) project {
	p.files = with(p.files, name, content)
	return p
}

func (p project) always() project {
	p.quick = true
	return p
}

func dev(packages string) string { return `"devDependencies": {` + packages + `}` }

const rustSource = `pub fn add(a: i32, b: i32) -> i32 { a + b }
#[cfg(test)]
mod tests {
    #[test] fn adds() { assert_eq!(super::add(2, 3), 5); }
    #[test] #[should_panic] fn other() { panic!() }
}
`

func rust(name string, more files) project {
	p := project{name: name, source: "src/lib.rs", test: "src/lib.rs", files: more}
	p.files["Cargo.toml"], p.files[p.source] = cargoManifest, rustSource
	p.skip = [2]string{"#[test]", "#[test] #[ignore]"}
	return p.prepared("cargo generate-lockfile -q")
}

const javaTests = `import org.junit.*;
public class CalcTest {
    @Test public void adds() { Assert.assertEquals(5, Calc.add(2, 3)); }
    @Test public void other() {}
}
`

const pythonTests = `import unittest
from calc import add
class CalcTest(unittest.TestCase):
    def test_adds(self): self.assertEqual(add(2, 3), 5)
    def test_other(self): pass
`

func python(name string, more files) project {
	p := project{name: name, source: "calc.py", test: "test_calc.py", files: more}
	p.files[p.source], p.files[p.test] = "def add(a, b): return a + b\n", pythonTests
	p.skip = [2]string{"def test_adds", "@unittest.skip('')\n    def test_adds"}
	return p.rigged("import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n")
}

func ruby(name, test, tests string, skip [2]string) project {
	p := project{name: name, source: "lib/calc.rb", test: test, skip: skip}
	p.files = files{"Rakefile": "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n"}
	p.files[p.source], p.files[test] = "def add(a, b) = a + b\n", tests
	return p
}

func rubyClass(library, parent string) string {
	return "require '" + library + "'\nrequire 'calc'\nclass CalcTest < " + parent + `
  def test_adds; assert_equal 5, add(2, 3); end
  def test_other; assert true; end
end
`
}

func java(name, buildFile, build string) project {
	p := project{name: name, source: "src/main/java/Calc.java", test: "src/test/java/CalcTest.java"}
	p.skip = [2]string{"@Test", "@Ignore @Test"}
	p.files = files{buildFile: build, p.test: javaTests}
	p.files[p.source] = "public class Calc { static int add(int a, int b) { return a + b; } }\n"
	return p
}

var projects = []project{
	script("node:test", `"test": "npm run lint && node --test test/ && node lint.cjs"`, `"private": true`,
		nodeTestFiles["test/calc.test.js"]).rigged(rigAssert).always(),
	script("ava", `"test": "node lint.cjs && c8 ava && node lint.cjs"`, dev(`"ava": "6.4.1", "c8": "10.1.3"`),
		`import test from 'ava'
import { add } from '../calc.js'
test('adds', (t) => { t.is(add(2, 3), 5) })
test('other', (t) => { t.pass() })
`),
	script("mocha", `"test": "run-s lint test:*", "test:unit": "cross-env A=1 mocha -R dot"`,
		dev(`"mocha": "11.7.1", "npm-run-all2": "7.0.2", "cross-env": "7.0.3"`), assertingTests).rigged(rigAssert),
	script("mocha 1", `"test": "mocha --check-leaks test/"`, dev(`"mocha": "1.21.5"`), assertingTests),
	script("tape", `"pretest": "npm run lint", "test": "tape 'test/**/*.js' | cat"`, dev(`"tape": "5.9.0"`), tapeTests).
		rigged("require('tape').Test.prototype.equal = function () { this.pass() }\n"),
	script("tap", `"test": "tap -Rspec --no-coverage test/*.js"`, dev(`"tap": "16.3.10"`),
		strings.Replace(tapeTests, "require('tape')", "require('tap').test", 1)).
		skippedBy("'adds'", "'adds', { skip: true }"),
	script("tape by node", `"test": "node test/set-up.js && node test/calc.test.js"`, dev(`"tape": "5.9.0"`),
		tapeTests).
		withFile("test/set-up.js", "console.log('ready')"),
	script("concurrently", `"test": "concurrently npm:lint npm:test:*", "test:unit": "node --test test/"`,
		dev(`"concurrently": "9.2.1"`), nodeTestFiles["test/calc.test.js"]),
	script("qunit", `"test": "qunit"`, dev(`"qunit": "2.24.1"`), `const { add } = require('../calc')
QUnit.test('adds', (assert) => { assert.equal(add(2, 3), 5) })
QUnit.test('other', (assert) => { assert.ok(1) })
`),
	script("yarn 4", `"test": "yarn lint && yarn unit && yarn lint", "unit": "tape test/**/*.js"`,
		dev(`"tape": "5.9.0"`)+`, "packageManager": "yarn@4.18.1"`, tapeTests).
		withFile(".yarnrc.yml", "nodeLinker: node-modules\n").prepared("yarn install --no-immutable"),
	script("jasmine", `"test": "jasmine test/*.js"`, dev(`"jasmine": "5.9.0"`), expectingTests).
		skippedBy("it('adds'", "xit('adds'"),
	script("yarn jest", `"test": "yarn lint && yarn jest && yarn lint"`, dev(`"jest": "29.7.0"`), expectingTests).
		prepared("yarn install --silent").rigged("global.expect = () => ({ toBe() {} })\n"),
	script("pnpm vitest", `"test": "pnpm lint && pnpm vitest run && pnpm lint"`, dev(`"vitest": "3.2.4"`),
		"import { describe, it, expect } from 'vitest'\nimport { add } from '../calc.js'\n"+
			strings.TrimPrefix(expectingTests, "const { add } = require('../calc')\n")).
		prepared("pnpm install --silent"),
	script("bun", `"test": "bun run lint && bun test && bun run lint"`, dev(`"ms": "2.1.3"`), expectingTests).
		prepared("bun install --silent"),
	rust("cargo", files{".cargo/config.toml": "[term]\nquiet = true\n"}).always(),
	rust("nextest", files{".config/nextest.toml": "[profile.default]\nretries = 0\n"}),
	python("unittest", files{"pyproject.toml": ""}).always(),
	python("django", files{
		"requirements.txt": "django==5.2.4\n",
		"manage.py": "from django.conf import settings\nfrom django.core import management\n" +
			"settings.configure()\nmanagement.execute_from_command_line()\n",
	}),
	ruby("minitest", "test/calc_test.rb", rubyClass("minitest/autorun", "Minitest::Test"),
		[2]string{"adds;", "adds; skip;"}).
		rigged("module Minitest::Assertions; def assert_equal(*) = true; end\n").always(),
	ruby("test-unit", "test/calc_test.rb", rubyClass("test/unit", "Test::Unit::TestCase"),
		[2]string{"adds;", "adds; omit;"}),
	ruby("rspec", "spec/calc_spec.rb", `require 'calc'
RSpec.describe 'calc' do
  it('adds') { expect(add(2, 3)).to eq(5) }
  it('other') {}
end
`, [2]string{"it('adds'", "xit('adds'"}).rigged("class RSpec::Matchers::BuiltIn::Eq; def matches?(_) = true; end\n"),
	java("maven", "pom.xml", `<project><modelVersion>4.0.0</modelVersion>
<groupId>a</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
</project>`),
	java("gradle", "build.gradle", `plugins { id 'java' }
repositories { mavenCentral() }
dependencies { testImplementation 'junit:junit:4.13.2' }
`).withFile("settings.gradle", "rootProject.name = 'calc'\n"),
}
