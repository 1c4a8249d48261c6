package measure

import "errors"

// A simpleCovParser reads SimpleCov's three files:
//
//	.resultset.json  {SUITE: {"coverage": {FILE: ...}}}
//	coverage.json    {"meta": ..., "coverage": {FILE: ...}}
//	.last_run.json   {"result": {"line": PERCENT, "branch": PERCENT}}
//
// A file is an array with a count, null or "ignored" for each line, or an object
// with such an array as "lines", beside "branches" and "methods".
type simpleCovParser struct {
	*coverage
	json     jsonScanner
	files    int
	percents map[string]float64 // of .last_run.json
}

func (p *simpleCovParser) parse(in *input) error {
	p.files++
	err := p.json.document(in, func() error { return p.json.object(p.topMember) })
	switch {
	case err != nil || p.percents == nil:
		return err
	case p.files > 1 || p.firstPath != "":
		return errors.New("the percentages of .last_run.json cannot be merged with other coverage; " +
			"read .resultset.json or coverage.json")
	case !p.filter.isEmpty():
		return errors.New(".last_run.json names no files for paths to match; read .resultset.json or coverage.json")
	}
	return nil
}

func (p *simpleCovParser) result() (Result, error) {
	pct, ok := p.percents["lines.pct"]
	if !ok {
		return p.coverage.result()
	}
	p.percents["statements.pct"] = pct
	return Result{Metrics: p.percents}, nil
}

func (p *simpleCovParser) topMember(key []byte) error {
	switch name := string(key); {
	case p.json.peek() != '{', name == "meta", name == "total", name == "groups", name == "errors":
		return p.json.skip()
	case name == "coverage":
		return p.json.object(p.file)
	case name == "result":
		return p.json.object(p.lastRun)
	}
	return p.json.member("coverage", func() error { return p.json.object(p.file) })
}

func (p *simpleCovParser) lastRun(key []byte) error {
	var metric string
	switch string(key) {
	case "line":
		metric = "lines.pct"
	case "covered_percent":
		if _, ok := p.percents["lines.pct"]; ok {
			return p.json.skip()
		}
		metric = "lines.pct"
	case "branch":
		metric = "branches.pct"
	case "method":
		metric = "functions.pct"
	default:
		return p.json.skip()
	}
	if p.json.null() {
		return nil
	}
	pct, err := p.json.float()
	if err != nil {
		return err
	}
	if pct < 0 || pct > 100 {
		return p.json.in.errorf("%s is %v, which is not a percentage from 0 to 100", key, pct)
	}
	if p.percents == nil {
		p.percents = map[string]float64{}
	}
	p.percents[metric] = pct
	return nil
}

func (p *simpleCovParser) file(path []byte) error {
	if err := p.setFile(p.json.in, path, ""); err != nil {
		return err
	}
	if p.json.peek() == '[' {
		return p.json.array(p.line)
	}
	return p.json.object(func(key []byte) error {
		switch string(key) {
		case "lines":
			return p.json.optionalArray(p.line)
		case "branches":
			return p.items(branches)
		case "methods":
			return p.items(functions)
		}
		return p.json.skip()
	})
}

func (p *simpleCovParser) line(index int) error {
	hit, relevant, err := p.hits()
	if relevant {
		p.mark(lines, uint64(index)+1, hit)
	}
	return err
}

func (p *simpleCovParser) hits() (hit, relevant bool, err error) {
	if p.json.null() || p.json.in.accept(`"ignored"`) {
		return false, false, nil
	}
	hit, err = p.json.hits()
	return hit, true, err
}

// items reads branches or methods. coverage.json lists them as objects with a
// "coverage". A result set maps Ruby's description of each to its count, with
// the branches under their condition.
func (p *simpleCovParser) items(g group) error {
	if p.json.peek() == '[' {
		return p.json.array(func(index int) error {
			return p.json.member("coverage", func() error {
				hit, relevant, err := p.hits()
				if relevant {
					p.mark(g, uint64(index), hit)
				}
				return err
			})
		})
	}
	return p.json.optionalObject(func(description []byte) error {
		if p.json.peek() == '{' {
			return p.items(g)
		}
		hit, relevant, err := p.hits()
		if relevant {
			p.item(g, hit, description)
		}
		return err
	})
}
