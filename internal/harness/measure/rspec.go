package measure

import (
	"bytes"
	"errors"
)

// An rspecParser reads what `rspec --format json` writes.
type rspecParser struct {
	tally
	json jsonScanner
}

func (p *rspecParser) result() (Result, error) { return p.summary(), nil }

func (p *rspecParser) parse(in *input) error {
	found := false
	err := p.json.document(in, func() error {
		return p.json.object(func(key []byte) error {
			switch string(key) {
			case "examples":
				found = true
				return p.json.array(func(int) error { return p.example() })
			case "summary":
				return p.json.member("errors_outside_of_examples_count", p.errorsOutside)
			}
			return p.json.skip()
		})
	})
	if err == nil && !found {
		return errors.New("it has no examples; have RSpec write it with --format json")
	}
	return err
}

func (p *rspecParser) errorsOutside() error {
	count, err := p.json.count()
	if count > 0 {
		p.breakRun("an error occurred outside of examples; see RSpec's output")
	}
	return err
}

func (p *rspecParser) example() error {
	var file, description, status []byte
	err := p.json.object(func(key []byte) error {
		switch string(key) {
		case "file_path":
			return p.json.stringInto(&file)
		case "full_description":
			return p.json.stringInto(&description)
		case "status":
			return p.json.stringInto(&status)
		}
		return p.json.skip()
	})
	p.add(appendNamePart(bytes.TrimPrefix(file, []byte("./")), description), outcomeNamed(status))
	return err
}
