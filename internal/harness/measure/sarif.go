package measure

import (
	"bytes"
	"errors"
	"fmt"
)

// A level is the severity of a finding.
type level byte

const (
	levelUnset level = iota
	levelError
	levelWarning
	levelNote
	levelNone
	levelCount
)

func (l level) String() string { return [...]string{"", "error", "warning", "note", "none"}[l] }

// A sarifParser counts the results of every run in a SARIF 2.1 log.
type sarifParser struct {
	json  jsonScanner
	word  []byte
	runs  int
	rules sarifRules
	found finding

	all, unsuppressed [levelCount]int
	failed            []string
}

// A finding is one result, as far as it has been read.
type finding struct {
	rule       ruleRef
	ruleID     []byte
	level      level
	isFailure  bool // its kind is "fail"
	suppressed bool
	file       []byte
	line       uint64
}

func (f *finding) String() string {
	text := f.ruleID
	if len(f.file) > 0 {
		text = fmt.Appendf(nil, "%s %s", text, f.file)
	}
	if f.line > 0 {
		return fmt.Sprintf("%s:%d", bytes.TrimSpace(text), f.line)
	}
	return string(bytes.TrimSpace(text))
}

func (p *sarifParser) result() (Result, error) {
	metrics := map[string]float64{}
	for l := levelError; l < levelCount; l++ {
		metrics["findings.total"] += float64(p.all[l])
		metrics["findings.suppressed"] += float64(p.all[l] - p.unsuppressed[l])
		metrics["findings."+l.String()] = float64(p.all[l])
		if l != levelNone {
			metrics["findings.unsuppressed."+l.String()] = float64(p.unsuppressed[l])
		}
	}
	res := Result{Metrics: metrics, Failed: p.failed}
	if p.runs == 0 {
		return res, fmt.Errorf("%w: it has no run; check that the tool analysed something", ErrNoMatch)
	}
	return res, nil
}

func (p *sarifParser) parse(in *input) error {
	hasRuns := false
	err := p.json.document(in, func() error {
		return p.json.object(func(key []byte) error {
			switch string(key) {
			case "runs":
				hasRuns = p.json.peek() == '['
				return p.json.optionalArray(func(int) error { return p.run() })
			case "version":
				err := p.json.stringInto(&p.word)
				if bytes.HasPrefix(p.word, []byte("1.")) {
					return in.errorf("it is of version %s", excerpt(p.word))
				}
				return err
			}
			return p.json.skip()
		})
	})
	if err == nil && !hasRuns {
		return in.errorf("it has no list of runs")
	}
	return err
}

func (p *sarifParser) run() error {
	p.runs++
	p.rules.reset()
	hasResults, toolFailed := false, false
	err := p.json.object(func(key []byte) error {
		switch string(key) {
		case "tool":
			return p.tool()
		case "results":
			hasResults = p.json.peek() == '['
			return p.json.optionalArray(func(int) error { return p.finding() })
		case "invocations":
			return p.json.optionalArray(func(int) error {
				return p.json.member("executionSuccessful", func() error {
					toolFailed = toolFailed || p.json.peek() == 'f'
					return p.json.skip()
				})
			})
		}
		return p.json.skip()
	})
	if err != nil {
		return err
	}
	p.settleDeferred()
	switch {
	case toolFailed:
		return errors.New("the tool says that its run failed, so its findings are incomplete; " +
			"see toolExecutionNotifications in the report")
	case !hasResults:
		return errors.New("a run has no list of results, which means that the tool did not analyse; " +
			"see the tool's output")
	}
	return nil
}

func (p *sarifParser) finding() error {
	f := &p.found
	*f = finding{rule: ruleRef{extension: -1, index: -1}, isFailure: true, ruleID: f.ruleID[:0], file: f.file[:0]}
	if err := p.json.object(p.findingMember); err != nil {
		return err
	}
	switch {
	case f.level != levelUnset:
	case !f.isFailure:
		f.level = levelNone
	case !p.rules.areRead:
		return p.deferFinding(f)
	default:
		f.level = p.rules.defaultLevel(p.rules.withID(f.rule, f.ruleID))
	}
	p.count(f.level, f.suppressed, 1)
	if f.level == levelError && !f.suppressed && len(p.failed) < maxFailed {
		p.failed = append(p.failed, f.String())
	}
	return nil
}

func (p *sarifParser) count(l level, suppressed bool, n int) {
	p.all[l] += n
	if !suppressed {
		p.unsuppressed[l] += n
	}
}

func (p *sarifParser) findingMember(key []byte) error {
	f := &p.found
	switch string(key) {
	case "level":
		return p.levelInto(&f.level)
	case "kind":
		err := p.json.stringInto(&p.word)
		f.isFailure = len(p.word) == 0 || string(p.word) == "fail"
		return err
	case "ruleId":
		return p.json.stringInto(&f.ruleID)
	case "ruleIndex":
		return p.indexInto(&f.rule.index)
	case "rule":
		return p.json.optionalObject(p.ruleRefMember)
	case "suppressions":
		return p.json.optionalArray(func(int) error {
			p.word = p.word[:0]
			err := p.json.member("status", func() error { return p.json.stringInto(&p.word) })
			f.suppressed = f.suppressed || len(p.word) == 0 || string(p.word) == "accepted"
			return err
		})
	case "locations":
		return p.json.optionalArray(func(index int) error {
			if index > 0 {
				return p.json.skip()
			}
			return p.json.member("physicalLocation", func() error { return p.json.optionalObject(p.locationMember) })
		})
	}
	return p.json.skip()
}

func (p *sarifParser) ruleRefMember(key []byte) error {
	f := &p.found
	switch {
	case string(key) == "id" && len(f.ruleID) == 0:
		return p.json.stringInto(&f.ruleID)
	case string(key) == "index":
		return p.indexInto(&f.rule.index)
	case string(key) == "toolComponent":
		return p.json.member("index", func() error { return p.indexInto(&f.rule.extension) })
	}
	return p.json.skip()
}

func (p *sarifParser) locationMember(key []byte) error {
	switch string(key) {
	case "artifactLocation":
		return p.json.member("uri", func() error { return p.json.stringInto(&p.found.file) })
	case "region":
		return p.json.member("startLine", func() error {
			if !p.json.atNumber() {
				return p.json.skip()
			}
			text, err := p.json.number()
			p.found.line, _ = parseCount(text)
			return err
		})
	}
	return p.json.skip()
}

func (p *sarifParser) levelInto(dst *level) error {
	if err := p.json.stringInto(&p.word); err != nil {
		return err
	}
	for l := range levelCount {
		if bytes.EqualFold(p.word, []byte(l.String())) {
			*dst = l
			return nil
		}
	}
	return p.json.in.errorf("the level %s is not error, warning, note or none", excerpt(p.word))
}

// indexInto reads an array index. One that is negative or null stands for none.
func (p *sarifParser) indexInto(dst *int) error {
	if c := p.json.peek(); c == 'n' || c == '-' {
		return p.json.skip()
	}
	n, err := p.json.count()
	*dst = int(n)
	return err
}
