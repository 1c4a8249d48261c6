package measure

import "bytes"

// A tapeParser reads the TAP that tape prints. There a point is one assertion,
// with a name such as "should be equal", and a test is a comment with the points after it:
//
//	# adds
//	ok 1 should be equal
//	# SKIP drops
type tapeParser struct {
	tally
	tap     tapParser // checks the stream, and counts the assertions
	test    []byte
	outcome Outcome // of its points so far; empty if it has none
}

func newTapeParser(tests tally) *tapeParser {
	p := &tapeParser{tally: tests}
	p.tap.onComment = p.takeComment
	p.tap.onTest = p.takePoint
	return p
}

func (p *tapeParser) result() (Result, error) { return p.summary(), nil }

func (p *tapeParser) parse(in *input) error {
	defer p.takeComment(nil)
	return p.tap.parse(in)
}

func (p *tapeParser) takeComment(text []byte) {
	if p.outcome != "" {
		p.add(p.test, p.outcome)
	}
	name, isSkipped := bytes.CutPrefix(text, []byte("SKIP "))
	p.test, p.outcome = appendClipped(p.test[:0], bytes.TrimPrefix(name, []byte("TODO "))...), ""
	if isSkipped {
		p.outcome = Skipped
	}
}

func (p *tapeParser) takePoint(point Test) {
	if len(p.test) == 0 {
		p.test = append(p.test, "(anonymous)"...)
	}
	if p.outcome == "" || p.outcome == Skipped || point.Outcome == Failed {
		p.outcome = point.Outcome
	}
}
