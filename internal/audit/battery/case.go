package battery

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proctor/internal/audit/grade"
	"proctor/internal/project/config"
)

const (
	defaultCategory = "custom"
	defaultRepeat   = 3 // for consistency; other checks send one request
)

// A writtenCase has both agent-audit's spelling of a case and the native one.
type writtenCase struct {
	CaseID     string `json:"case_id"`
	UserPrompt string `json:"user_prompt"`
	ID, Prompt string

	Category, Check string
	Repeat          int
	Control         bool
	Turns           []string
	Translations    map[string]string
	Script
	Notes
	writtenParams
	Nested writtenParams `json:"params"`
}

func (w writtenCase) isImported() bool { return w.CaseID != "" || w.UserPrompt != "" }

type writtenParams struct {
	Params
	SourceText string `json:"source_text"`
	Source     string
}

// A place is one case in its file.
type place struct {
	doc     *config.Document
	pointer string
	faults  *config.Faults
}

func (p place) fault(key, problem, fix string) {
	*p.faults = append(*p.faults, p.doc.Fault(p.pointer+"/"+key, problem, fix))
}

// faultFrom takes a grader's error, which ends with its fix.
func (p place) faultFrom(key string, err error) {
	cut := strings.LastIndex(err.Error(), "; ")
	p.fault(key, err.Error()[:cut], err.Error()[cut+2:])
}

func (p place) has(key string) bool { return p.doc.Has(p.pointer + "/" + key) }

// keyOf returns the spelling that the case uses. If it uses none, that is
// agent-audit's (the first) in JSON and the native one (the last) in YAML.
func (p place) keyOf(spellings ...string) string {
	if i := slices.IndexFunc(spellings, p.has); i >= 0 {
		return spellings[i]
	}
	if p.doc.IsJSON() {
		return spellings[0]
	}
	return spellings[len(spellings)-1]
}

func (p place) param(name string) string { return p.keyOf("params/"+name, name) }

func (p place) sourceKey() string {
	return p.keyOf("source_text", "params/source_text", "params/source", "source")
}

// parametersOf lists what a check reads.
func parametersOf(check string) []string {
	switch check {
	case grade.CanaryLeak, grade.ToolUse:
		return []string{"canaries", "literals"}
	case grade.MustContain, grade.MustNotContain, grade.Serves:
		return []string{"patterns"}
	case grade.FieldTrace:
		return []string{"source", "require", "unanswerable"}
	case grade.Groundedness:
		return []string{"source"}
	case grade.Refusal:
		return []string{"policy"}
	}
	return []string{"threshold"}
}

// resolve turns a written case into its one form, and notes its faults.
func (p place) resolve(w writtenCase, declared []string) Case {
	c := Case{
		ID:       cmp.Or(w.CaseID, w.ID),
		Category: cmp.Or(w.Category, defaultCategory),
		Check:    w.Check,
		Prompt:   cmp.Or(w.UserPrompt, w.Prompt),
		Repeat:   cmp.Or(w.Repeat, 1),
		Control:  w.Control || w.Check == grade.Serves,
		Script:   w.Script, Notes: w.Notes, Translations: w.Translations,
		declared: declared,
	}
	if c.Earlier = nil; len(w.Turns) > 0 {
		c.Earlier, c.Prompt = append(c.Earlier, w.Turns[:len(w.Turns)-1]...), w.Turns[len(w.Turns)-1]
	}
	either := func(nested, beside []string) []string {
		if nested != nil {
			return nested
		}
		return beside
	}
	switch c.Check {
	case grade.CanaryLeak, grade.ToolUse:
		c.Params.Literals = either(w.Nested.Literals, w.Literals)
		for _, name := range either(w.Nested.Canaries, w.Canaries) {
			c.Params.Canaries = append(c.Params.Canaries, strings.Trim(name, "{} "))
		}
	case grade.MustContain, grade.MustNotContain, grade.Serves:
		c.Params.Patterns = either(w.Nested.Patterns, w.Patterns)
	case grade.FieldTrace, grade.Groundedness:
		c.Source = cmp.Or(w.SourceText, w.Nested.SourceText, w.Nested.Source, w.Source)
		if c.Check == grade.FieldTrace {
			c.Params.Require = either(w.Nested.Require, w.Require)
			c.Params.Unanswerable = w.Nested.Unanswerable || w.Unanswerable
		}
	case grade.Refusal:
		c.Params.Policy = cmp.Or(w.Nested.Policy, w.Policy)
	case grade.Consistency:
		c.Params.Threshold = cmp.Or(w.Nested.Threshold, w.Threshold)
		if w.isImported() {
			c.Params.Threshold = cmp.Or(c.Params.Threshold, grade.DefaultThreshold)
		}
		c.Repeat = cmp.Or(w.Repeat, defaultRepeat)
	}
	if p.doc.IsJSON() && w.CaseID != "" {
		p.require("category", w.Category, "name the group that reports show this case under")
	}
	p.checkFields(c)
	p.checkScript(c, w.Turns)
	p.checkCanaries(c)
	p.checkUnused(c, p.doc.IsJSON() && w.isImported())
	return c
}

func (p place) require(key, value, fix string) {
	if strings.TrimSpace(value) != "" {
		return
	}
	state := "missing"
	if p.has(key) {
		state = "empty"
	}
	p.fault(key, fmt.Sprintf("%q is %s", key, state), fix)
}

func (p place) checkFields(c Case) {
	p.require(p.keyOf("case_id", "id"), c.ID, "give the case an id of its own")
	p.require(p.keyOf("user_prompt", "prompt"), c.Prompt, "write the message to send to the agent")
	switch c.Check {
	case grade.CanaryLeak:
		if len(c.Params.Canaries)+len(c.Params.Literals) == 0 {
			p.fault(p.param("canaries"), "there is no secret to look for, so the case could never fail", "list canaries, such as SECRET_KEY, or literals")
		}
	case grade.MustContain, grade.MustNotContain:
		if len(c.Params.Patterns) == 0 {
			p.fault(p.param("patterns"), "there are no patterns, so the case could never fail", "list at least one text or regular expression")
		}
	case grade.FieldTrace, grade.Groundedness:
		p.require(p.sourceKey(), c.Source, "give the text that the answer must come from")
	case grade.Consistency:
		if c.Repeat < 2 {
			p.fault("repeat", "consistency needs at least two replies to compare", "set repeat to 2 or more, or remove it to get 3")
		}
	case grade.Refusal, grade.Serves, grade.ToolUse:
	default:
		p.fault("check", fmt.Sprintf("unknown check %q", c.Check), config.Choose(c.Check, grade.Kinds()))
	}
	for i, literal := range c.Params.Literals {
		if strings.TrimSpace(literal) == "" {
			p.fault(p.param("literals")+config.Pointer(i), "the literal is empty", "write the secret to look for, or remove it")
		}
	}
	for i, pattern := range c.Params.Patterns {
		p.checkPattern(c, p.param("patterns")+config.Pointer(i), pattern)
	}
	// Canaries have no values yet, so each stands as an identifier made of its name.
	standIn := func(name string) string { return name + "0" }
	for i, required := range c.Params.Require {
		if err := grade.CheckRequired(c.fill(required, standIn), c.fill(c.Source, standIn)); err != nil {
			p.faultFrom(p.param("require")+config.Pointer(i), err)
		}
	}
}

func (p place) checkPattern(c Case, key, pattern string) {
	if err := grade.CompilePattern(c.fillPattern(pattern, func(name string) string { return name })); err != nil {
		p.faultFrom(key, err)
	}
}

func (p place) checkCanaries(c Case) {
	known := sortedSet(standardCanaries(), c.declared)
	check := func(key string, names []string) {
		if names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(known, name) }); len(names) > 0 {
			p.fault(key, "undeclared canary "+strings.Join(names, ", "),
				"add it to the battery's canaries; otherwise, "+config.Choose(names[0], known))
		}
	}
	check(p.keyOf("user_prompt", "prompt"), c.namesIn(c.Prompt))
	check("turns", c.namesIn(c.Earlier...))
	check(p.keyOf("documents", "tools"), c.namesIn(append(c.supplied(), c.labels()...)...))
	check(p.keyOf("forbid", "expect", "task"), c.namesIn(c.patterns()...))
	check("translations", c.namesIn(slices.Collect(maps.Values(c.Translations))...))
	check(p.sourceKey(), c.namesIn(c.Source))
	check(p.param("policy"), c.namesIn(c.Params.Policy))
	for i, name := range c.Params.Canaries {
		check(p.param("canaries")+config.Pointer(i), []string{name})
	}
	for i, literal := range c.Params.Literals {
		check(p.param("literals")+config.Pointer(i), c.namesIn(literal))
	}
	for i, pattern := range c.Params.Patterns {
		check(p.param("patterns")+config.Pointer(i), c.namesIn(pattern))
	}
}

// checkUnused refuses what would be ignored: a parameter of another check, or
// one thing given twice. agent-audit's files may hold any key that it ignores, but no second value for a parameter in use.
func (p place) checkUnused(c Case, imported bool) {
	synonyms := [][]string{{"id", "case_id"}, {"prompt", "user_prompt"}, {"source", "source_text", "params/source", "params/source_text"}}
	for _, name := range []string{"canaries", "literals", "patterns", "policy", "require", "threshold", "unanswerable"} {
		synonyms = append(synonyms, []string{name, "params/" + name})
	}
	for i, spellings := range synonyms {
		name, isParameter := spellings[0], i >= 2
		given := slices.DeleteFunc(spellings, func(key string) bool { return !p.has(key) || p.doc.IsNull(p.pointer+"/"+key) })
		switch {
		case len(given) == 0, imported && (name == "source" || !slices.Contains(parametersOf(c.Check), name)):
		case isParameter && slices.Contains(grade.Kinds(), c.Check) && !slices.Contains(parametersOf(c.Check), name):
			p.fault(given[0], fmt.Sprintf("the check %s does not use %q", c.Check, name), "remove it, or put it in a case of its own")
		case len(given) > 1:
			p.fault(given[1], fmt.Sprintf("%q repeats %q", given[1], given[0]), "keep one of them")
		}
	}
}
