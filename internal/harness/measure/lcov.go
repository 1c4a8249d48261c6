package measure

import (
	"bytes"
	"hash/maphash"
)

// maxSectionFunctions bounds what is remembered of one section's functions.
const maxSectionFunctions = 1 << 17

// An lcovParser reads a tracefile, as geninfo(1) describes it. A section runs
// from SF:PATH to end_of_record, and these of its records count:
//
//	DA:LINE,COUNT[,CHECKSUM]
//	BRDA:LINE,[e]BLOCK,BRANCH,COUNT      COUNT is "-" if the block never ran
//	FN:LINE[,END],NAME  FNDA:COUNT,NAME
//	FNL:INDEX,LINE[,END]  FNA:INDEX,COUNT,NAME      since LCOV 2.2
type lcovParser struct {
	*coverage
	seed    maphash.Seed
	section lcovSection
}

type lcovSection struct {
	isOpen bool

	// Functions may share a name, so the nth FNDA of a name goes with its nth FN.
	named   map[uint64]namedFunctions // by the name's hash
	indexed map[uint64][2]uint64      // the first and last line of each FNL

	// Bun writes FNF and FNH, and no record for each function.
	hasFunctions           bool
	statedFound, statedHit uint64
}

type namedFunctions struct{ declared, counted uint64 }

func (p *lcovParser) parse(in *input) error {
	p.seed = maphash.MakeSeed()
	announced := false // a TN record promises a section
	for in.more() {
		line, ended := in.readLine()
		line = bytes.TrimSpace(line)
		tag, value, isRecord := bytes.Cut(line, []byte{':'})
		var err error
		switch {
		case len(line) == 0 || line[0] == '#':
		case string(line) == "end_of_record":
			announced = false
			err = p.endSection(in)
		case !ended:
			err = in.cutOff("in its last line, " + excerpt(line))
		case !isRecord || !isLCOVTag(tag):
			err = in.errorf("%s is not a record", excerpt(line))
		case string(tag) == "TN":
			announced = p.firstPath != ""
		case string(tag) == "SF" || string(tag) == "KF":
			err = p.beginSection(in, value)
		case !p.section.isOpen:
			err = in.errorf("%s is outside any SF section", excerpt(line))
		case !p.record(tag, value):
			err = in.errorf("the record %s is malformed", excerpt(line))
		}
		if err != nil {
			return err
		}
	}
	if p.section.isOpen || announced {
		return in.cutOff("before end_of_record")
	}
	return nil
}

func isLCOVTag(tag []byte) bool {
	for _, c := range tag {
		if c < 'A' || c > 'Z' {
			return false
		}
	}
	return len(tag) > 0
}

func (p *lcovParser) beginSection(in *input, path []byte) error {
	if p.section.isOpen {
		return in.errorf("the section for %s has no end_of_record", excerpt(p.path))
	}
	p.section = lcovSection{isOpen: true, named: emptied(p.section.named), indexed: emptied(p.section.indexed)}
	return p.setFile(in, path, "")
}

// emptied reuses a small map. Clearing a large one would cost its full size each time.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	if m == nil || len(m) > 1024 {
		return map[K]V{}
	}
	clear(m)
	return m
}

func (p *lcovParser) endSection(in *input) error {
	s := &p.section
	if s.isOpen && !s.hasFunctions {
		if s.statedHit > s.statedFound {
			return in.errorf("%s has %d functions covered of %d, which is over 100%%", excerpt(p.path), s.statedHit,
				s.statedFound)
		}
		p.count(functions, s.statedFound, s.statedHit, nil)
	}
	s.isOpen = false
	return nil
}

// record takes one record of a section, and reports whether it is well-formed.
func (p *lcovParser) record(tag, value []byte) (ok bool) {
	first, rest := cutComma(value)
	number, isNumber := parseCount(first)
	switch string(tag) {
	case "DA":
		count, _ := cutComma(rest)
		hit, ok := parseHits(count)
		p.mark(lines, number, hit)
		return isNumber && ok
	case "BRDA":
		return isNumber && p.branch(number, rest)
	case "FN":
		if end, name := cutComma(rest); len(name) > 0 {
			if _, isEnd := parseCount(end); isEnd {
				rest = name
			}
		}
		p.namedFunction(rest, true, false)
	case "FNDA":
		hit, ok := parseHits(first)
		p.namedFunction(rest, false, hit)
		return ok
	case "FNL":
		return isNumber && p.functionLines(number, rest)
	case "FNA":
		count, _ := cutComma(rest)
		hit, ok := parseHits(count)
		span, declared := p.section.indexed[number]
		p.item(functions, hit, nil, span[0], span[1])
		return isNumber && ok && declared
	case "FNF":
		p.section.statedFound = number
	case "FNH":
		p.section.statedHit = number
	}
	return true
}

func (p *lcovParser) branch(line uint64, rest []byte) bool {
	// The branch may be an expression with commas of its own.
	comma := bytes.LastIndexByte(rest, ',')
	if comma < 0 {
		return false
	}
	hit, ok := false, true
	if count := rest[comma+1:]; string(count) != "-" {
		hit, ok = parseHits(count)
	}
	p.item(branches, hit, rest[:comma], line)
	return ok
}

func (p *lcovParser) namedFunction(name []byte, isDeclaration, hit bool) {
	s := &p.section
	s.hasFunctions = true
	if len(s.named) >= maxSectionFunctions {
		clear(s.named)
	}
	// An overlong line is cut at another place in FN than in FNDA.
	name = name[:min(len(name), maxLine/2)]
	hash := maphash.Bytes(p.seed, name)
	seen := s.named[hash]
	nth := seen.counted % max(seen.declared, 1)
	if isDeclaration {
		nth = seen.declared
		seen.declared++
	} else {
		seen.counted++
	}
	s.named[hash] = seen
	p.item(functions, hit, name, nth)
}

func (p *lcovParser) functionLines(index uint64, rest []byte) bool {
	s := &p.section
	s.hasFunctions = true
	if len(s.indexed) >= maxSectionFunctions {
		clear(s.indexed)
	}
	startText, endText := cutComma(rest)
	start, ok := parseCount(startText)
	end, _ := parseCount(endText)
	s.indexed[index] = [2]uint64{start, end}
	p.item(functions, false, nil, start, end)
	return ok
}

func cutComma(text []byte) (before, after []byte) {
	before, after, _ = bytes.Cut(text, []byte{','})
	return before, after
}
