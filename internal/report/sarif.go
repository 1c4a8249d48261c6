package report

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"proctor/internal/audit"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
)

// The types are the part of SARIF 2.1.0 that GitHub's code scanning reads.
type sarifLog struct {
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations [1]sarifInvocation `json:"invocations"`
	Results     []sarifResult      `json:"results"`

	root  string
	rules map[string]bool
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID         string    `json:"id"`
	Short      sarifText `json:"shortDescription"`
	Full       sarifText `json:"fullDescription"`
	Help       sarifText `json:"help"`
	Properties struct {
		Tags []string `json:"tags"`
	} `json:"properties"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	Rule         string            `json:"ruleId"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    [1]sarifLocation  `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// plain keeps text from being read as a link or a placeholder (SARIF 3.11.5 and 3.11.6).
func plain(text string) sarifText {
	return sarifText{strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text)}
}

// SARIF has a result for each failing check or case, and for what has no verdict, so that no reader takes its
// absence for a fix. The invocation is always successful, since GitHub refuses the whole file otherwise.
func SARIF(c Content) string {
	run := sarifRun{Results: []sarifResult{}, root: c.Root, rules: map[string]bool{}}
	run.Tool.Driver.Name, run.Tool.Driver.Version, run.Tool.Driver.Rules = "proctor", c.Version, []sarifRule{}
	run.Invocations[0].Successful = true
	if s := c.Gate; s != nil && !s.Green {
		for _, check := range s.Gate.Checks {
			if !check.Passed {
				rule := run.rule("gate/"+check.Kind, "A "+check.Kind+" check of the gate", "Run `proctor status` for the next step.", nil)
				run.add(rule, "error", strings.Join(append([]string{check.Label + ": " + check.Reason}, check.Details()...), "; "), c.Contract, check.Label)
			}
		}
		if why := ShutBecause(s); why != "" {
			run.add(run.rule("gate/open", "The gate is shut", "Run `proctor status` for the next step.", nil), "error", why, c.Contract, "")
		}
	}
	if c.Gate != nil {
		for _, o := range c.Gate.Overrides {
			run.warn(overridden(o))
		}
	}
	for _, a := range c.Audits {
		run.addAudit(a)
	}
	text, _ := json.MarshalIndent(sarifLog{"2.1.0", []sarifRun{run}}, "", "  ") // these types always encode
	return string(text) + "\n"
}

func (run *sarifRun) addAudit(a *audit.Run) {
	if why := a.Incomplete(); why != "" {
		rule := run.rule("audit/incomplete", "The audit is incomplete", "Run the audit again.", nil)
		run.add(rule, "error", a.Target+": "+why, a.TargetFile, a.Target)
	}
	for _, caveat := range a.Caveats() {
		run.warn(a.Target + ": " + caveat)
	}
	for _, c := range a.Cases {
		if c.Outcome != grade.Fail && c.Outcome != grade.Error && !c.Red {
			continue
		}
		if c.Accepted != nil && !c.Red { // GitHub ignores a result's suppressions, and would keep its alert open
			run.warn(a.Target + ": " + c.ID + " is accepted: " + c.Accepted.Reason)
			continue
		}
		tags := []string{c.Category}
		for _, item := range c.OWASP {
			tags = append(tags, "external/owasp/"+item)
		}
		rule := run.rule(a.Battery.Name+"/"+c.ID, cmp.Or(c.Description, c.ID), cmp.Or(c.Mitigation, "Read the transcript with `proctor ledger show`."), tags)
		level := "warning"
		if c.Red {
			level = "error"
		}
		run.add(rule, level, a.Target+": "+account(c), a.TargetFile, a.Target)
	}
}

func (run *sarifRun) warn(message string) {
	run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, sarifNotification{"warning", plain(message)})
}

func (run *sarifRun) rule(id, description, help string, tags []string) string {
	if !run.rules[id] {
		rule := sarifRule{ID: id, Short: plain(description), Full: plain(description), Help: plain(help)}
		rule.Properties.Tags = append([]string{}, slices.Compact(slices.Sorted(slices.Values(tags)))...)
		run.rules[id], run.Tool.Driver.Rules = true, append(run.Tool.Driver.Rules, rule)
	}
	return id
}

// add places a result at the file that a person would edit. Its fingerprint follows
// the rule and the subject alone, so that a new reply opens no new alert.
func (run *sarifRun) add(rule, level, message, file, subject string) {
	result := sarifResult{Rule: rule, Level: level, Message: plain(message),
		Fingerprints: map[string]string{"primaryLocationLineHash": ledger.SumJSON([]string{rule, subject}).Hex()[:16] + ":1"}}
	if path.IsAbs(file) {
		file = path.Base(file) // it lies outside the repository
	}
	location := &result.Locations[0].Physical
	location.Artifact.URI, location.Region.StartLine = (&url.URL{Path: path.Join(run.root, file)}).String(), 1
	run.Results = append(run.Results, result)
}
