package measure

// A sample is a small report in the shape that a real tool writes.
type sample struct {
	name, kind, text string
	want             string // its metrics, as describe puts them
}

func samples() []sample {
	return []sample{
		{"lcov", "lcov", lcovSample, "branches 1/4, functions 2/3, lines 3/4, statements 3/4"},
		{"lcov 2", "lcov", lcov2Sample, "branches 1/2, functions 1/2, lines 1/2, statements 1/2"},
		{"bun", "lcov", bunSample, "functions 1/2, lines 1/1, statements 1/1"},
		{"cobertura", "cobertura", coberturaSample, "branches 1/2, functions 1/2, lines 2/3, statements 2/3"},
		{"result set", "simplecov", resultSetSample, "branches 2/2, functions 0/1, lines 2/3, statements 2/3"},
		{"coverage.json", "simplecov", simpleCovSample, "branches 1/2, lines 1/2, statements 1/2"},
		{"last run", "simplecov", `{"result": {"line": 87.5, "branch": 50}}`, "branches.pct 50, lines.pct 87.5, statements.pct 87.5"},
		{"go-cover", "go-cover", goCoverSample, "lines 5/6, statements 5/6"},
		{"jacoco", "jacoco", jacocoSample, "branches 1/2, functions 1/2, lines 2/4, statements 2/4"},
		{"jacoco counters", "jacoco", jacocoCountersSample, "branches 1/2, functions 1/1, lines 1/2, statements 1/2"},
		{"istanbul final", "istanbul", istanbulFinalSample, "branches 1/2, functions 1/1, lines 1/2, statements 1/3"},
		{"istanbul summary", "istanbul", istanbulSummarySample, "lines 3/4, statements 4/6"},
		{"json", "json", `{"a": [true, null, {"n": 1}], "n": -12.5e1, "z": "\u00e9\n"}`, "value -125"},
		{"junit", "junit", junitSample, "tests.failed 2, tests.flaky 1, tests.passed 2, tests.skipped 3, tests.total 7"},
		{"tap", "tap", tapSample, "tests.failed 1, tests.passed 1, tests.skipped 1, tests.todo 1, tests.total 4"},
		{"tap with blocks", "tap", tapBlocksSample, "tests.failed 0, tests.passed 2, tests.skipped 0, tests.todo 0, tests.total 2"},
		{"go-test", "go-test", goTestSample, "tests.failed 2, tests.flaky 0, tests.passed 1, tests.skipped 1, tests.total 4"},
		{"jest", "jest", `{"testResults": [{"assertionResults": [{"title": "a", "status": "passed"}]}]}`, "tests.failed 0, tests.flaky 0, tests.passed 1, tests.skipped 0, tests.total 1"},
		{"rspec", "rspec", `{"examples": [{"full_description": "a", "status": "failed"}]}`, "tests.failed 1, tests.passed 0, tests.skipped 0, tests.total 1"},
		{"tape", "tape", tapeSample, "tests.failed 1, tests.passed 1, tests.skipped 1, tests.total 3"},
		{"cargo-test", "cargo-test", cargoSample, "tests.failed 1, tests.passed 1, tests.skipped 1, tests.total 3"},
		{"sarif", "sarif", sarifSample, "findings.error 4, findings.none 1, findings.note 1, findings.suppressed 1, findings.total 7, " +
			"findings.unsuppressed.error 3, findings.unsuppressed.note 1, findings.unsuppressed.warning 1, findings.warning 1"},
	}
}

func (s sample) options() Options {
	if s.kind == "json" {
		return Options{Pointer: "/n"}
	}
	return Options{}
}

const tapeSample = `TAP version 13
# adds
ok 1 should be equal
ok 2 should be equal # SKIP
# drops
not ok 3 should be equal
  ---
    # operator: equal
  ...
ok 4 should be equal
# SKIP later
# only holds others

1..4
`

const lcovSample = `TN:
SF:src/cart.js
FN:1,get
FN:5,9,get
FNDA:3,get
FNDA:0,get
DA:1,3
DA:2,0
DA:2,1e+21
DA:6,-1
BRDA:2,0,0,1
BRDA:2,0,1,0
BRDA:6,1,0,-
BRDA:6,1,1,-
LF:90
LH:90
end_of_record
TN:
SF:test/cart.js
FN:1,pair(a, b)
FNDA:1,pair(a, b)
DA:1,1
end_of_record
`

const lcov2Sample = `# a comment
SF:/src/box.cpp
VER:7
FNL:0,3,5
FNA:0,0,Box<int, int>::get()
FNA:0,2,Box<int, long>::get()
FNL:1,8
FNA:1,0,unused()
BRDA:4,0,f(a, b),2
BRDA:4,e0,f(a, b),-
MCDC:4,2,t,1,0,a
DA:4,2,c2hlY2s
DA:8,0,c2hlY2s
end_of_record
`

const bunSample = "TN:\nSF:a.ts\nFNF:2\nFNH:1\nDA:1,4\nLF:1\nLH:1\nend_of_record\n"

const coberturaSample = `<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM 'coverage-04.dtd'>
<coverage line-rate="1" lines-valid="50" lines-covered="50">
  <!-- <class filename="commented.py"/> -->
  <sources><source>/work</source></sources>
  <packages><package name="shop"><classes>
    <class name="Cart" filename="shop/cart.py">
      <methods>
        <method name="add" signature="()"><lines><line number="1" hits="1"/><line number="99" hits="0"/></lines></method>
        <method name="drop" signature="()"><lines><line number="3" hits="0"/></lines></method>
      </methods>
      <lines>
        <line number="1" hits="1" branch="true" condition-coverage="50% (1/2)"><conditions><condition number="0"/></conditions></line>
        <line number="2" hits="0"/>
        <line number="3" hits="0"/>
      </lines>
    </class>
    <class name="Inner" filename="shop/cart.py"><lines><line number="2" hits="7"/></lines></class>
  </classes></package></packages>
</coverage>
`

const resultSetSample = `{
"RSpec": {"coverage": {"/app/a.rb": {
  "lines": [1, 0, null, 0],
  "branches": {"[:if, 0, 1, 0, 4, 3]": {"[:then, 1, 2, 2, 2, 5]": 0, "[:else, 2, 4, 2, 4, 5]": 1}},
  "methods": {"[A, :b, 1, 0, 4, 3]": 0}}}, "timestamp": 1},
"Minitest": {"coverage": {"/app/a.rb": {
  "lines": [0, 2, null, 0],
  "branches": {"[:if, 0, 1, 0, 4, 3]": {"[:then, 1, 2, 2, 2, 5]": 2, "[:else, 2, 4, 2, 4, 5]": 0}}}}},
"Old": {"coverage": {"/app/a.rb": [0, 0, null, 0]}}
}`

const simpleCovSample = `{"$schema": "s", "meta": {"simplecov_version": "0.22.0"}, "total": {"lines": {"covered": 9, "total": 9}},
"coverage": {"a.rb": {"lines": [1, "ignored", 0, null], "source": ["x"],
  "branches": [{"type": "then", "coverage": 1}, {"type": "else", "coverage": 0}, {"type": "else", "coverage": "ignored"}]}},
"groups": {"coverage": {"lines": {"covered_percent": 100}}}}`

const goCoverSample = `mode: atomic
example.com/m/a.go:3.14,5.2 2 0
example.com/m/a.go:7.14,9.2 1 0
C:/my dir/b.go:300.14,305.2 3 12
example.com/m/a.go:11.14,11.16 0 1
mode: atomic
example.com/m/a.go:3.14,5.2 2 10
`

const jacocoSample = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
<report name="r"><sessioninfo id="s" start="1" dump="2"/>
<group name="all"><group name="api"><package name="com/shop">
  <class name="com/shop/Cart" sourcefilename="Cart.java">
    <method name="&lt;init&gt;" desc="()V" line="3"><counter type="METHOD" missed="0" covered="1"/></method>
    <method name="add" desc="(I)V" line="5"><counter type="METHOD" missed="1" covered="0"/></method>
    <counter type="METHOD" missed="0" covered="9"/>
  </class>
  <sourcefile name="Cart.java">
    <line nr="3" mi="2" ci="3" mb="1" cb="1"/><line nr="5" mi="4" ci="0" mb="0" cb="0"/>
    <counter type="LINE" missed="0" covered="9"/><counter type="METHOD" missed="0" covered="9"/>
  </sourcefile>
</package></group>
<group name="web"><package name="com/shop"><sourcefile name="Cart.java">
  <line nr="3" mi="1" ci="0"/><line nr="5" mi="0" ci="1"/>
</sourcefile></package></group></group>
<counter type="LINE" missed="0" covered="99"/></report>`

const jacocoCountersSample = `<report><package name=""><sourcefile name="a.c"><line nr="1" mb="1" cb="1"/><line nr="2"/>
<counter type="LINE" missed="1" covered="1"/><counter type="BRANCH" missed="1" covered="1"/><counter type="METHOD" missed="0" covered="1"/>
</sourcefile></package></report>`

const istanbulFinalSample = `{"/app/a.js": {"path": "/app/a.js", "s": {"0": 0, "1": 2, "2": 0},
"statementMap": {
  "0": {"start": {"line": 1, "column": 0}, "end": {"line": 4, "column": null}},
  "1": {"start": {"line": 1, "column": 9}, "end": {"line": 1, "column": 12}},
  "2": {"start": {"line": 3, "column": 0}, "end": {"line": 3, "column": 5}}},
"fnMap": {"0": {"name": "f"}}, "f": {"0": 1}, "branchMap": {"0": {"type": "if"}}, "b": {"0": [1, null]}},
"/app/types.ts": {"data": {"statementMap": {}, "s": {}, "f": {}, "b": {}}}}`

const istanbulSummarySample = `{"total": {"lines": {"total": 9, "covered": 9, "pct": 100}},
"/app/a.js": {"lines": {"total": 3, "covered": 2, "pct": 66.66}, "statements": {"total": 5, "covered": 3}, "branches": {"total": 0, "covered": 0, "pct": "Unknown"}},
"/app/b.js": {"lines": {"total": 1, "covered": 1}, "statements": {"total": 1, "covered": 1}}}`

const junitSample = `
> shop@1.0.0 test
> node --test --test-reporter=junit

<?xml version="1.0" encoding="utf-8"?>
<?xml-stylesheet href="a.xsl"?>
<testsuites name="all" tests="99" failures="0">
  <testcase name="café &amp; &#x74;ea" classname="test"/>
  <testsuite name="shop.CartTest">
    <properties><property name="a" value='say "b" > c'/></properties>
    <testcase name="adds" classname="shop.CartTest"><flakyFailure message="once"/></testcase>
    <testcase name="drops" classname="shop.CartTest"><skipped/><failure>at &lt;top></failure>
      <system-out>` + "\x1b[31m\x00\xff" + ` &nbsp; <![CDATA[</testcase><testcase name="fake"/>]]]></system-out>
    </testcase>
    <testsuite name="inner">
      <testcase name="errs" classname="Other"><error/></testcase>
      <testcase name="later"><skipped type="todo"/><failure/></testcase>
    </testsuite>
    <testcase name="skips"><skipped/></testcase>
    <testcase name="DISABLED_off" status="notrun"/>
  </testsuite>
</testsuites>
`

const tapSample = `
> shop@1.0.0 test
> node --test

TAP version 13
# Subtest: Queue\#skip
ok 1 - Queue\#skip
  ---
  duration_ms: 1.5
  ...
# Subtest: cart
    # Subtest: adds
    ok 1 - adds # time=3ms
    # Subtest: inner
        # Subtest: drops
        not ok 1 - drops
          ---
          error: |-
            ok 9 - fake
            ...
            Bail out!
          ...
        1..1
    not ok 2 - inner
    1..2
not ok 2 - cart
okay, that was a log line
ok 3 # Skipped: no network
not ok 4 - later # TODO
1..4
`

const tapBlocksSample = `TAP version 13
1..2
ok 1 - Queue#skip
ok 2 - a.test.ts # time=9.1ms {
    1..1
    ok 1 - cart # time=2ms {
        1..1
        ok 1 - adds # time=1ms
    }
}
`

const goTestSample = `go: downloading example.com/dep v1.0.0
{"ImportPath":"m/a","Action":"build-output","Output":"# a linker's warning\n"}
{"Time":"2026-01-01T00:00:00Z","Action":"start","Package":"m/a"}
{"Action":"run","Package":"m/a","Test":"TestA"}
{"Action":"run","Package":"m/a","Test":"TestA/\u003cx\u003e_\ud83d\ude00"}
{"Action":"pause","Package":"m/a","Test":"TestA/\u003cx\u003e_\ud83d\ude00"}
{"level":"info","msg":"a log line"}
{1 2} printed by a test
{"Action":"output","Package":"m/a","Test":"TestA","Output":"{\"Action\":\"pass\"}\n"}
{"Action":"fail","Package":"m/a","Test":"TestA/\u003cx\u003e_\ud83d\ude00","Elapsed":0}
{"Action":"fail","Package":"m/a","Test":"TestA","Elapsed":0.01}
{"Action":"run","Package":"m/a","Test":"TestB"}
{"Action":"skip","Package":"m/a","Test":"TestB"}
{"Action":"run","Package":"m/a","Test":"Example"}
{"Action":"pass","Package":"m/a","Test":"Example"}
{"Action":"run","Package":"m/a","Test":"BenchmarkC"}
{"Action":"fail","Package":"m/a","Elapsed":0.02}
`

const sarifSample = `{"version": "2.1.0", "runs": [
{"results": [
   {"ruleId": "E1/sub", "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.go"}, "region": {"startLine": 3}}}, {}]},
   {"ruleId": "E1", "suppressions": [{"status": "rejected"}, {"kind": "inSource"}]},
   {"ruleId": "E1", "kind": "pass"},
   {"ruleId": "unknown", "ruleIndex": -1, "suppressions": [{"status": "underReview"}]}],
 "tool": {"driver": {"rules": [{"id": "E1", "defaultConfiguration": {"level": "error"}}]}}},
{"tool": {"driver": {"rules": [{"id": "N", "defaultConfiguration": {"level": "note"}}]},
          "extensions": [{"rules": [{"id": "X", "defaultConfiguration": {"level": "error"}}]}]},
 "invocations": [{"executionSuccessful": true}],
 "results": [
   {"ruleId": "other", "ruleIndex": 0.0, "suppressions": null},
   {"rule": {"id": "X", "index": 0, "toolComponent": {"index": 0}}},
   {"ruleId": "N", "level": "error", "locations": [{"physicalLocation": {"artifactLocation": {"uri": "b.go"}}}]}]}
]}`
