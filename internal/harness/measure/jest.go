package measure

import "errors"

// A jestParser reads what `jest --json` writes: a result for each file, which holds one for each test.
type jestParser struct {
	tally
	json jsonScanner
}

type jestTest struct {
	name        []byte
	outcome     Outcome
	invocations uint64
}

func (p *jestParser) result() (Result, error) { return p.summaryWithFlaky(), nil }

func (p *jestParser) parse(in *input) error {
	found := false
	err := p.json.document(in, func() error {
		return p.json.member("testResults", func() error {
			found = true
			return p.json.array(func(int) error { return p.file() })
		})
	})
	if err == nil && !found {
		return errors.New("it has no testResults; have Jest write it with --json")
	}
	return err
}

// file holds its tests back, since its name comes after them.
func (p *jestParser) file() error {
	var name, status []byte
	var tests []jestTest
	spent, anyFailed := 0, false
	err := p.json.object(func(key []byte) error {
		switch string(key) {
		case "name":
			return p.json.stringInto(&name)
		case "status":
			return p.json.stringInto(&status)
		case "assertionResults":
			return p.json.array(func(int) error {
				test, err := p.test()
				if spent += nameCost(len(test.name)); spent > 4*namesBudget {
					return p.json.in.errorf("one file has too many tests")
				}
				tests, anyFailed = append(tests, test), anyFailed || test.outcome == Failed
				return err
			})
		}
		return p.json.skip()
	})
	for _, test := range tests {
		p.add(appendNamePart(name[:len(name):len(name)], test.name), test.outcome)
		if test.outcome == Passed && test.invocations > 1 {
			p.flaky++
		}
	}
	if string(status) == "failed" && !anyFailed {
		p.breakRun("the file " + excerpt(name[max(0, len(name)-60):]) + " failed outside any test; see Jest's output")
	}
	return err
}

func (p *jestParser) test() (test jestTest, err error) {
	var title, status, part []byte
	err = p.json.object(func(key []byte) error {
		switch string(key) {
		case "title":
			return p.json.stringInto(&title)
		case "status":
			return p.json.stringInto(&status)
		case "invocations":
			var err error
			test.invocations, err = p.json.count()
			return err
		case "ancestorTitles":
			return p.json.optionalArray(func(int) error {
				err := p.json.stringInto(&part)
				test.name = appendNamePart(test.name, part)
				return err
			})
		}
		return p.json.skip()
	})
	test.name, test.outcome = appendNamePart(test.name, title), outcomeNamed(status)
	return test, err
}

// outcomeNamed takes pending, todo, disabled and all that is unknown for a skip.
func outcomeNamed(status []byte) Outcome {
	if outcome := Outcome(status); outcome == Passed || outcome == Failed {
		return outcome
	}
	return Skipped
}
