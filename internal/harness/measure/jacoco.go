package measure

import "cmp"

// A jacocoParser reads JaCoCo XML: groups, which nest, hold packages, which hold
// classes with their methods and then source files with their lines.
//
// A line has counts of missed and covered instructions (mi, ci) and branches
// (mb, cb). Where lines lack them, as gcovr's do, or a package lists no method,
// the source file's counters are the finest record there is.
type jacocoParser struct {
	*coverage
	xml xmlScanner

	scope      string // the report or group around the package: modules may repeat a path
	directory  []byte
	hasMethods bool
	filePath   []byte
	className  []byte
	method     []byte
}

func (p *jacocoParser) parse(in *input) error {
	return p.xml.document(in, func() error { return p.group(p.module()) }, "report")
}

// module is the name of the current report or group. A module's own report is
// named as its group in an aggregate report is, so the two merge.
func (p *jacocoParser) module() string { return string(appendName(nil, p.xml.attr("name"))) }

func (p *jacocoParser) group(scope string) error {
	return p.xml.children(func(name []byte) error {
		switch string(name) {
		case "group":
			return p.group(p.module())
		case "package":
			p.scope = scope
			return p.javaPackage()
		}
		return p.xml.skip()
	})
}

func (p *jacocoParser) javaPackage() error {
	p.directory, p.hasMethods = append(p.directory[:0], p.xml.attr("name")...), false
	if len(p.directory) > 0 {
		p.directory = append(p.directory, '/')
	}
	return p.xml.children(func(name []byte) error {
		switch string(name) {
		case "class":
			return p.class()
		case "sourcefile":
			return p.sourceFile()
		}
		return p.xml.skip()
	})
}

func (p *jacocoParser) enterFile(name []byte) error {
	p.filePath = append(append(p.filePath[:0], p.directory...), name...)
	return p.setFile(p.xml.in, p.filePath, p.scope)
}

func (p *jacocoParser) class() error {
	p.className = append(p.className[:0], p.xml.attr("name")...)
	file := p.xml.attr("sourcefilename")
	if len(file) == 0 {
		file = p.className
	}
	if err := p.enterFile(file); err != nil {
		return err
	}
	return p.xml.descendants("method", func() error {
		p.hasMethods = true
		p.method = append(append(p.method[:0], p.className...), 0)
		p.method = append(append(p.method, p.xml.attr("name")...), p.xml.attr("desc")...)
		hit := false
		err := p.xml.descendants("counter", func() error {
			covered, err := p.xml.count("covered")
			if hit = hit || covered > 0; err != nil {
				return err
			}
			return p.xml.skip()
		})
		p.item(functions, hit, p.method)
		return err
	})
}

func (p *jacocoParser) sourceFile() error {
	if err := p.enterFile(p.xml.attr("name")); err != nil {
		return err
	}
	var counters [groupCount]cell
	hasLines := false
	err := p.xml.children(func(name []byte) (err error) {
		switch {
		case string(name) == "line" && len(p.xml.attr("ci"))+len(p.xml.attr("mi")) > 0:
			hasLines = true
			err = p.line()
		case string(name) == "counter":
			switch string(p.xml.attr("type")) {
			case "LINE":
				counters[lines], err = p.share("missed", "covered")
			case "BRANCH":
				counters[branches], err = p.share("missed", "covered")
			case "METHOD":
				counters[functions], err = p.share("missed", "covered")
			}
		}
		if err != nil {
			return err
		}
		return p.xml.skip()
	})
	if !hasLines {
		p.count(lines, counters[lines].total, counters[lines].covered, nil)
		p.count(branches, counters[branches].total, counters[branches].covered, nil)
	}
	if !p.hasMethods {
		p.count(functions, counters[functions].total, counters[functions].covered, nil)
	}
	return err
}

func (p *jacocoParser) line() error {
	number, ok := parseCount(p.xml.attr("nr"))
	if !ok {
		return p.xml.in.errorf("nr=%s is not a line number", excerpt(p.xml.attr("nr")))
	}
	instructions, err := p.share("mi", "ci")
	if err != nil {
		return err
	}
	arms, err := p.share("mb", "cb")
	p.mark(lines, number, instructions.covered > 0)
	p.count(branches, arms.total, arms.covered, nil, number)
	return err
}

func (p *jacocoParser) share(missedAttr, coveredAttr string) (cell, error) {
	missed, missedErr := p.xml.count(missedAttr)
	covered, coveredErr := p.xml.count(coveredAttr)
	return cell{total: missed + covered, covered: covered}, cmp.Or(missedErr, coveredErr)
}
