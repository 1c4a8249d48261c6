package measure

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
)

// A tapParser reads the Test Anything Protocol, versions 12 to 14. Only points
// at the top level count. Indented ones are subtests, which their parent's point
// sums up. A line that is not TAP, such as npm's banner, is passed over.
type tapParser struct {
	tally
	todo int
	seed maphash.Seed

	onComment func(text []byte) // may be nil

	stream tapStream
	point  tapPoint
	name   []byte
}

// A tapStream is the state of one plan and its points. A file holds several if
// a workspace ran its packages in turn.
type tapStream struct {
	points, planned uint64
	hasPlan         bool
	planIsLast      bool
	numbering       uint64 // 0 if the points' numbers are 1 to n, in any order

	afterPoint bool // a YAML block may start
	yamlIndent int  // of the open block, or 0

	parents        []tapParent
	failedSubtests []string // of the top-level point that is yet to come
}

// A tapParent is a test that has begun and whose subtests are being read.
type tapParent struct {
	indent  int
	name    []byte
	isBrace bool // its point came first, and "}" ends it
}

func (p *tapParser) result() (Result, error) {
	res := p.summary()
	res.Metrics["tests.todo"] = float64(p.todo)
	return res, nil
}

func (p *tapParser) parse(in *input) error {
	p.seed, p.stream = maphash.MakeSeed(), tapStream{}
	for in.more() {
		line, ended := in.readLine()
		text := bytes.TrimLeft(line, " \t")
		indent := len(line) - len(text)
		if len(text) == 0 || p.stream.skipsAsYAML(text, indent) {
			continue
		}
		if err := p.line(in, text, indent, ended); err != nil {
			return err
		}
	}
	if p.stream.yamlIndent > 0 {
		return in.cutOff("inside a test's YAML block")
	}
	return p.stream.finish()
}

func (s *tapStream) skipsAsYAML(text []byte, indent int) bool {
	afterPoint := s.afterPoint
	s.afterPoint = false
	switch {
	case s.yamlIndent == 0:
		if afterPoint && indent > 0 && string(text) == "---" {
			s.yamlIndent = indent
		}
		return s.yamlIndent > 0
	case indent < s.yamlIndent:
		s.yamlIndent = 0
		return false
	case indent == s.yamlIndent && string(text) == "...":
		s.yamlIndent = 0
	}
	return true
}

func (p *tapParser) line(in *input, text []byte, indent int, ended bool) error {
	s := &p.stream
	if p.point.parse(text) {
		if !ended {
			return in.cutOff("in its last line, " + excerpt(text))
		}
		return p.takePoint(in, indent)
	}
	if name, ok := bytes.CutPrefix(text, []byte("# Subtest:")); ok {
		s.leave(indent + 1)
		if n := len(s.parents); n > 1 && s.parents[n-2].indent == indent {
			s.parents = s.parents[:n-1] // a sibling whose point had another name
		}
		return s.enter(in, tapParent{indent: indent, name: appendUnescaped(nil, bytes.TrimSpace(name))})
	}
	switch planned, isPlan := parsePlan(text); {
	case hasPrefixFold(text, "bail out!"):
		return fmt.Errorf("the run stopped with %s; fix that cause and run the tests again", excerpt(text))
	case string(text) == "}":
		if n := len(s.parents); n > 0 && s.parents[n-1].isBrace && s.parents[n-1].indent == indent {
			s.parents = s.parents[:n-1]
		}
	case indent > 0:
	case text[0] == '#' && p.onComment != nil:
		p.onComment(bytes.TrimSpace(text[1:]))
	case bytes.HasPrefix(text, []byte("TAP version ")) && (s.hasPlan || s.points > 0):
		err := s.finish()
		p.stream = tapStream{}
		return err
	case isPlan && s.hasPlan:
		return in.errorf("%s is a second plan", excerpt(text))
	case isPlan:
		s.hasPlan, s.planned, s.planIsLast = true, planned, s.points > 0
	}
	return nil
}

func (p *tapParser) takePoint(in *input, indent int) error {
	s, point := &p.stream, &p.point
	s.afterPoint = true

	// Old producers indent "# Subtest" as they do the children, so a parent at
	// the point's own indent ends here only if it has the point's name.
	s.leave(indent + 1)
	if n := len(s.parents); indent == 0 {
		s.leave(0)
	} else if n > 0 && s.parents[n-1].indent == indent && bytes.Equal(s.parents[n-1].name, point.name) {
		s.parents = s.parents[:n-1]
	}
	p.name = p.name[:0]
	for _, parent := range s.parents {
		p.name = appendNamePart(p.name, parent.name)
	}
	if len(point.name) > 0 {
		p.name = appendNamePart(p.name, point.name)
	} else {
		p.name = appendNamePart(p.name, fmt.Appendf(nil, "test %d", cmp.Or(point.number, s.points+1)))
	}
	p.announce(p.name, point.outcome)

	if point.outcome == Failed {
		s.failedSubtests = appendFailed(s.failedSubtests, p.name)
	}
	if indent == 0 {
		if s.planIsLast {
			return in.errorf("a test follows the closing plan")
		}
		p.countPoint()
	}
	if point.opensBrace {
		return s.enter(in, tapParent{indent: indent, name: bytes.Clone(point.name), isBrace: true})
	}
	return nil
}

func (p *tapParser) countPoint() {
	s, point := &p.stream, &p.point
	s.points++
	if point.number != 0 && point.number != s.points {
		s.numbering += maphash.Comparable(p.seed, point.number) - maphash.Comparable(p.seed, s.points)
	}
	if point.isTodo {
		p.total++
		p.todo++
	} else {
		p.count(point.outcome)
	}
	if point.outcome == Failed {
		room := maxFailed - len(p.failedNames)
		p.failedNames = append(p.failedNames, s.failedSubtests[:min(room, len(s.failedSubtests))]...)
	}
	s.failedSubtests = s.failedSubtests[:0]
}

func (s *tapStream) enter(in *input, parent tapParent) error {
	if len(s.parents) == maxDepth {
		return in.errorf("its subtests are nested more than %d levels deep", maxDepth)
	}
	s.parents = append(s.parents, parent)
	return nil
}

// leave forgets the parents that are indented by indent or more.
func (s *tapStream) leave(indent int) {
	for len(s.parents) > 0 && s.parents[len(s.parents)-1].indent >= indent {
		s.parents = s.parents[:len(s.parents)-1]
	}
}

func (s *tapStream) finish() error {
	switch {
	case !s.hasPlan:
		return fmt.Errorf("it has %d tests and no plan such as 1..N, so it is cut off or is not TAP; "+
			"check that the tool ran to its end and writes TAP", s.points)
	case s.points != s.planned:
		return fmt.Errorf("it plans %d tests and has %d; find out why the run stopped, or fix the plan", s.planned,
			s.points)
	case s.numbering != 0:
		return errors.New("its tests' numbers repeat or leave a gap; check that only one producer writes to it")
	case len(s.parents) > 0 && s.parents[0].isBrace:
		return errors.New("it is cut off inside a block of subtests; check that the tool ran to its end")
	}
	return nil
}
