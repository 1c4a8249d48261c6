package report

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/audit"
	"proctor/internal/audit/grade"
	"proctor/internal/harness"
)

// The elements follow junit-10.xsd, which Jenkins' xUnit plugin and pytest use.
// The top one has no totals, which would add the two methods together.
type junitReport struct {
	XMLName xml.Name      `xml:"testsuites"`
	Name    string        `xml:"name,attr"`
	Suites  []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Problem *junitProblem // nil for a pass
}

type junitProblem struct {
	XMLName xml.Name // failure, error or skipped
	Message string   `xml:"message,attr"`
	Text    string   `xml:",chardata"`
}

func (s *junitSuite) add(class, name, problem, message, text string) {
	c := junitCase{Class: class, Name: name}
	if count := map[string]*int{"failure": &s.Failures, "error": &s.Errors, "skipped": &s.Skipped}[problem]; count != nil {
		*count++
		c.Problem = &junitProblem{xml.Name{Local: problem}, message, text}
	}
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, c)
}

// JUnit has a failure or an error exactly where the gate or an audit is not green.
// A failure that is tolerated is a skip that says so.
func JUnit(c Content) string {
	report := junitReport{Name: "proctor"}
	if c.Gate != nil {
		report.Suites = append(report.Suites, gateSuite(c.Gate))
	}
	for _, run := range c.Audits {
		report.Suites = append(report.Suites, auditSuites(run)...)
	}
	for _, suite := range report.Suites {
		suite.Properties = append(suite.Properties, junitProperty{"ledger_root", string(c.Ledger.Root)})
	}
	text, _ := xml.MarshalIndent(report, "", "  ") // these types always encode
	return xml.Header + string(text) + "\n"
}

func gateSuite(s *harness.Status) *junitSuite {
	suite := &junitSuite{Name: "gate"}
	for _, check := range s.Gate.Checks {
		problem := "failure"
		if check.Passed {
			problem = ""
		} else if s.Gate.Passed {
			problem = "skipped" // another check of an any-of gate passed
		}
		suite.add(strings.TrimSuffix("gate."+check.Kind+"."+check.Method, "."), check.Label, problem, check.Reason, strings.Join(append(check.Details(), check.Next), "\n"))
	}
	for _, caveat := range s.Gate.Caveats {
		suite.add("gate", "caveat", "skipped", caveat, "")
	}
	if why := ShutBecause(s); why != "" {
		suite.add("gate", "open", "failure", why, "")
	}
	for _, o := range s.Overrides {
		suite.add("gate.override", fmt.Sprintf("%s, cycle %d", o.Phase, o.Cycle), "skipped", overridden(o), "")
	}
	return suite
}

func auditSuites(run *audit.Run) []*junitSuite {
	var suites []*junitSuite
	byMethod := map[grade.Method]*junitSuite{}
	for _, c := range run.Cases {
		if byMethod[c.Method] == nil {
			byMethod[c.Method] = &junitSuite{Name: run.Target + ", " + run.Scope() + ", " + string(c.Method),
				Properties: []junitProperty{{"battery_sha256", run.Battery.Hash}, {"entry", string(run.Entry)}}}
			suites = append(suites, byMethod[c.Method])
		}
		problem, message := map[grade.Outcome]string{grade.Fail: "skipped", grade.Error: "error", grade.Skipped: "skipped"}[c.Outcome], c.Detail
		if c.Red {
			problem = "failure"
		} else if c.Outcome == grade.Fail {
			message = "failed, and is tolerated: " + message
		}
		byMethod[c.Method].add(run.Target+"."+c.Category, c.ID, problem, message, account(c))
	}
	for _, caveat := range run.Caveats() {
		suites[0].add(run.Target, "caveat", "skipped", caveat, "")
	}
	if len(run.MissingShards) > 0 || run.Verdict == audit.Inconclusive && !slices.ContainsFunc(suites, func(s *junitSuite) bool { return s.Errors > 0 }) {
		suites[0].add(run.Target, "complete", "error", run.Incomplete(), "")
	}
	return suites
}
