package measure

import (
	"bytes"
	"slices"
	"strings"
)

// SkippedSubtest ends the name of an entry for one skipped subtest of a test that passed.
const SkippedSubtest = "[skipped subtest]"

// A junitParser reads JUnit XML. Each testcase element is one test, in suites
// that may nest, and the elements inside it tell how it ended. Gradle, gotestsum
// and pytest also write one for each attempt at a test that is retried.
type junitParser struct {
	tally
	xml    xmlScanner
	name   []byte // the full name of the current suite or test
	writer junitWriter
}

// A junitWriter is a group of runners that mean the same by a repeated name.
type junitWriter int

const (
	anyWriter       junitWriter = iota // a repeated name may be a retry
	gotestsumWriter                    // it always is, since Go gives no two tests one name
	pytestWriter                       // it always is, and a failed attempt looks like a pass
	namesakeWriter                     // it never is: JavaScript's runners and Surefire let tests share a name
)

// noteWriter looks at the name of the root or of a suite, which runners fill in with their own.
func (p *junitParser) noteWriter() {
	switch string(p.xml.attr("name")) {
	case "pytest", "pytest tests":
		p.writer = pytestWriter
	case "jest tests", "vitest tests", "bun test", "Mocha Tests":
		p.writer = namesakeWriter
	}
	// Surefire has an element for a retry, and with testFailureIgnore it exits with 0 after a failure.
	if bytes.Contains(p.xml.attr("xsi:noNamespaceSchemaLocation"), []byte("surefire")) {
		p.writer = namesakeWriter
	}
}

func (p *junitParser) parse(in *input) error {
	defer p.settle()
	return p.xml.document(in, func() error {
		p.writer = anyWriter
		p.noteWriter()
		if bytes.HasSuffix(p.xml.open[0], []byte("testsuite")) {
			return p.suite()
		}
		return p.suiteBody(0)
	}, "testsuites", "testsuite")
}

func (p *junitParser) result() (Result, error) { return p.summaryWithFlaky(), nil }

func (p *junitParser) suite() error {
	p.noteWriter()
	outer, own := len(p.name), p.xml.attr("name")
	p.name = appendNamePart(p.name, own)
	err := p.suiteBody(max(outer, len(p.name)-len(own)))
	p.name = p.name[:outer]
	p.settle() // a test of the same name in another suite is another test
	return err
}

// suiteBody reads the inside of a suite whose own name is p.name[nameStart:].
func (p *junitParser) suiteBody(nameStart int) error {
	return p.xml.children(func(element []byte) error {
		switch string(element) {
		case "testsuite":
			return p.suite()
		case "testcase":
			return p.testCase(nameStart)
		case "property":
			if string(p.xml.attr("name")) == "go.version" {
				p.writer = gotestsumWriter
			}
		case "error", "failure":
			p.breakRun("the suite " + excerpt(p.name) + " failed outside any test; see the test runner's output")
			return p.xml.skip()
		}
		return p.suiteBody(nameStart)
	})
}

// A junitCase is what one testcase element says.
type junitCase struct {
	failed, todo, retried bool
	skips                 int
	onlySubtestsSkipped   bool
}

func (p *junitParser) testCase(suiteNameStart int) error {
	outer := len(p.name)
	if class := p.xml.attr("classname"); !bytes.Equal(class, p.name[suiteNameStart:]) {
		p.name = appendNamePart(p.name, class)
	}
	p.name = appendNamePart(p.name, p.xml.attr("name"))
	entry := attempt{name: string(p.name), identity: p.identity(), hidesFailure: p.writer == pytestWriter}
	entry.mayBeNamesake = p.writer == anyWriter && !p.strictExit

	c, err := p.caseBody()
	if err != nil {
		return err
	}
	p.name = p.name[:outer]
	entry.retried = c.retried
	switch {
	case c.failed && !c.todo: // Node reports the failure of a TODO test, yet passes the run
		entry.outcome = Failed
	case c.skips > 0 && !c.onlySubtestsSkipped:
		entry.outcome = Skipped
	default:
		entry.outcome = Passed
	}
	p.try(entry)
	if entry.outcome == Passed {
		for range c.skips {
			p.try(attempt{name: entry.name + SkippedSubtest, outcome: Skipped})
		}
	}
	return nil
}

// identity tells the current testcase from all but other attempts at the same test.
func (p *junitParser) identity() string {
	isNodes := string(p.xml.attr("classname")) == "test" // node:test gives every test this class
	if len(p.xml.attr("name")) == 0 || p.writer == namesakeWriter || isNodes && p.writer != pytestWriter {
		return ""
	}
	parts := []string{string(p.name)}
	for _, name := range []string{"file", "line", "id"} {
		parts = append(parts, string(p.xml.attr(name)))
	}
	return strings.Join(parts, "\x00")
}

func (p *junitParser) caseBody() (junitCase, error) {
	var c junitCase
	// GoogleTest and CTest may tell only in this attribute that a test did not pass.
	status := string(p.xml.attr("status"))
	c.failed = status == "fail" || status == "failed"
	if slices.Contains([]string{"notrun", "disabled", "skipped"}, status) {
		c.skips++
	}
	err := p.xml.children(func(element []byte) error {
		switch string(element) {
		case "failure", "error":
			c.failed = true
		case "skipped":
			c.skips++
			c.todo = string(p.xml.attr("type")) == "todo"
		case "flakyFailure", "flakyError":
			c.retried = true
		case "testcase":
			return p.testCase(len(p.name))
		case "properties":
			return p.xml.descendants("property", func() error {
				// pytest writes a subtest's skip as the test's own. proctor's plugin adds this mark.
				if string(p.xml.attr("name")) == "passed_with_skipped_subtests" {
					c.onlySubtestsSkipped = true
				}
				return p.xml.skip()
			})
		}
		return p.xml.skip()
	})
	return c, err
}
