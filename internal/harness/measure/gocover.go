package measure

import "bytes"

// A goCoverParser reads a Go coverage profile: a "mode:" line, then a line for
// each block,
//
//	FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT
//
// With -coverpkg a block appears once for each test binary, and profiles that
// were concatenated repeat the mode line.
type goCoverParser struct{ *coverage }

func (p *goCoverParser) parse(in *input) error {
	sawMode := false
	for in.more() {
		line, ended := in.readLine()
		switch {
		case len(line) == 0:
		case !ended:
			return in.cutOff("in its last line, " + excerpt(line))
		case isModeLine(line):
			sawMode = true
		case !sawMode:
			return in.errorf("found %s where \"mode: set\", count or atomic should be", excerpt(line))
		default:
			if err := p.block(in, line); err != nil {
				return err
			}
		}
	}
	if !sawMode {
		return in.errorf("it is empty")
	}
	return nil
}

func isModeLine(line []byte) bool {
	return string(line) == "mode: set" || string(line) == "mode: count" || string(line) == "mode: atomic"
}

func (p *goCoverParser) block(in *input, line []byte) error {
	colon := bytes.LastIndexByte(line, ':')
	rest := line[colon+1:]
	var fields [5]uint64
	valid := colon > 0
	for i, separator := range []byte(".,.  ") {
		field, after, _ := bytes.Cut(rest, []byte{separator})
		n, ok := parseCount(field)
		fields[i], rest, valid = n, after, valid && ok
	}
	hit, ok := parseHits(rest)
	if !valid || !ok {
		return in.errorf("%s is not a block", excerpt(line))
	}
	if err := p.setFile(in, line[:colon], ""); err != nil {
		return err
	}
	startLine, startColumn, endLine, endColumn, size := fields[0], fields[1], fields[2], fields[3], fields[4]
	var covered uint64
	if hit {
		covered = size
	}
	if size > 0 {
		p.announce(startLine, endLine, hit)
	}
	// Go counts statements; as lines, they are reported under both names.
	p.count(lines, size, covered, nil, startLine, startColumn, endLine-startLine, endColumn)
	return nil
}
