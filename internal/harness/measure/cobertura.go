package measure

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
)

// A coberturaParser reads Cobertura XML. Each class names its file and lists
// its lines. Its methods list some of those lines again, which only tell
// whether the method ran.
//
// A file's name starts from one of the folders that the report lists as sources.
// It does not say which, and coverage.py lists namesakes in the sources' order.
type coberturaParser struct {
	*coverage
	xml       xmlScanner
	className []byte
	method    []byte

	sources []string
	repeats map[string]int // how often each class of the current package has come
}

func (p *coberturaParser) parse(in *input) error {
	return p.xml.document(in, func() error {
		p.sources, p.repeats = nil, map[string]int{}
		return p.xml.children(p.element)
	}, "coverage")
}

func (p *coberturaParser) element(name []byte) error {
	switch string(name) {
	case "source":
		return p.source()
	case "class":
		return p.class()
	case "package":
		p.repeats = emptied(p.repeats)
	}
	return p.xml.children(p.element)
}

func (p *coberturaParser) source() error {
	const mostSources = 1024
	if len(p.sources) == mostSources {
		return p.xml.in.errorf("it lists more than %d sources", mostSources)
	}
	p.sources = append(p.sources, string(appendCleanPath(nil, p.xml.text())))
	return p.xml.skip()
}

// rootOf returns the source under which the current class's file lies. Where
// that can't be told, it returns a scope that keeps namesakes apart.
func (p *coberturaParser) rootOf(file []byte) (root, scope string) {
	const mostClasses = 1 << 16
	switch {
	case len(p.sources) == 0 || bytes.HasPrefix(file, []byte("/")):
		return "", ""
	case len(p.sources) == 1:
		return p.sources[0], ""
	case len(p.repeats) == mostClasses:
		clear(p.repeats)
	}
	class := string(appendName(appendName(nil, p.className), file))
	nth := p.repeats[class]
	p.repeats[class]++

	name := string(appendCleanPath(nil, file))
	holders := slices.DeleteFunc(slices.Clone(p.sources), func(source string) bool {
		return !p.tree.has(filepath.Join(source, name))
	})
	if len(holders) > 0 {
		return holders[min(nth, len(holders)-1)], ""
	}
	return "", fmt.Sprint(nth, p.sources)
}

func (p *coberturaParser) class() error {
	p.className = append(p.className[:0], p.xml.attr("name")...)
	path := p.xml.attr("filename")
	if len(path) == 0 {
		path = p.className
	}
	root, scope := p.rootOf(path)
	if err := p.setFileUnder(p.xml.in, root, path, scope); err != nil {
		return err
	}
	return p.xml.children(func(name []byte) error {
		switch string(name) {
		case "lines":
			return p.xml.descendants("line", p.line)
		case "methods":
			return p.xml.descendants("method", p.function)
		}
		return p.xml.skip()
	})
}

func (p *coberturaParser) line() error {
	number, isNumber := parseCount(p.xml.attr("number"))
	hit, isCount := parseHits(p.xml.attr("hits"))
	if !isNumber || !isCount {
		return p.xml.in.errorf("a line has number=%s and hits=%s, which must both be counts",
			excerpt(p.xml.attr("number")), excerpt(p.xml.attr("hits")))
	}
	p.mark(lines, number, hit)

	// Branches are written as condition-coverage="50% (1/2)".
	conditions := p.xml.attr("condition-coverage")
	if _, ratio, found := bytes.Cut(conditions, []byte{'('}); found {
		coveredText, totalText, _ := bytes.Cut(bytes.TrimRight(ratio, ") "), []byte{'/'})
		covered, isCovered := parseCount(bytes.TrimSpace(coveredText))
		total, isTotal := parseCount(bytes.TrimSpace(totalText))
		if !isCovered || !isTotal || covered > total {
			return p.xml.in.errorf("condition-coverage=%s is not a share from 0 to 100%%", excerpt(conditions))
		}
		p.count(branches, total, covered, nil, number)
	}
	return p.xml.skip()
}

func (p *coberturaParser) function() error {
	p.method = append(append(p.method[:0], p.className...), 0)
	p.method = append(append(p.method, p.xml.attr("name")...), p.xml.attr("signature")...)
	var firstLine uint64
	hit, measured := false, false
	err := p.xml.descendants("line", func() error {
		if !measured {
			firstLine, _ = parseCount(p.xml.attr("number"))
		}
		ran, _ := parseHits(p.xml.attr("hits"))
		hit, measured = hit || ran, true
		return p.xml.skip()
	})
	if measured {
		p.item(functions, hit, p.method, firstLine)
	}
	return err
}
