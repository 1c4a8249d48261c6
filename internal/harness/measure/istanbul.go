package measure

import "errors"

// An istanbulParser reads two files that map paths to their coverage.
//
// In coverage-summary.json a file has a total and a covered count for each
// group. In coverage-final.json it has execution counts by id for statements
// ("s"), functions ("f") and the arms of branches ("b"). Its lines are those on
// which "statementMap" says that a statement starts, and one is covered if any
// such statement ran.
type istanbulParser struct {
	*coverage
	json       jsonScanner
	statements statementTable

	sawSummary, sawFinal bool
}

func (p *istanbulParser) parse(in *input) error {
	err := p.json.document(in, func() error { return p.json.object(p.file) })
	if err == nil && p.sawSummary && p.sawFinal {
		return errors.New("a summary cannot be merged with coverage-final.json; name only one of them")
	}
	return err
}

func (p *istanbulParser) file(path []byte) error {
	if string(path) == "total" {
		return p.json.skip()
	}
	if err := p.setFile(p.json.in, path, ""); err != nil {
		return err
	}
	err := p.json.object(p.fileMember)
	p.statements.drain(func(line uint64, hit bool) { p.mark(lines, line, hit) })
	return err
}

func (p *istanbulParser) fileMember(key []byte) error {
	switch string(key) {
	case "data": // some versions of Jest serialise the wrapper too
		return p.json.object(p.fileMember)
	case "statementMap":
		return p.byID(p.statementStart)
	case "s":
		return p.byID(p.statementCount)
	case "f":
		return p.byID(func(id uint64) error {
			hit, err := p.json.hits()
			p.mark(functions, id, hit)
			return err
		})
	case "b":
		return p.byID(func(id uint64) error {
			return p.json.array(func(arm int) error {
				hit, err := p.json.hits()
				p.item(branches, hit, nil, id, uint64(arm))
				return err
			})
		})
	}
	for g := range groupCount {
		if string(key) == g.String() {
			return p.summary(g)
		}
	}
	return p.json.skip()
}

func (p *istanbulParser) summary(g group) error {
	p.sawSummary = true
	var sum cell
	err := p.json.object(func(key []byte) (err error) {
		switch string(key) {
		case "total":
			sum.total, err = p.json.count()
		case "covered":
			sum.covered, err = p.json.count()
		default:
			err = p.json.skip()
		}
		return err
	})
	if err == nil && sum.covered > sum.total {
		return p.json.in.errorf("%s has %d %s covered of %d, which is over 100%%", excerpt(p.path), sum.covered, g,
			sum.total)
	}
	p.count(g, sum.total, sum.covered, nil)
	return err
}

func (p *istanbulParser) byID(each func(id uint64) error) error {
	p.sawFinal = true
	return p.json.object(func(key []byte) error {
		id, ok := parseCount(key)
		if !ok || id >= maxStatements {
			return p.json.in.errorf("%s is not an id below %d", excerpt(key), maxStatements)
		}
		return each(id)
	})
}

func (p *istanbulParser) statementStart(id uint64) error {
	return p.json.member("start", func() error {
		return p.json.member("line", func() error {
			if p.json.null() {
				return nil
			}
			line, err := p.json.count()
			if line > lineMask {
				return p.json.in.errorf("%d is too large for a line number", line)
			}
			p.statements.set(id, hasLine|uint32(line))
			return err
		})
	})
}

func (p *istanbulParser) statementCount(id uint64) error {
	hit, err := p.json.hits()
	p.mark(statements, id, hit)
	if hit {
		p.statements.set(id, wasHit)
	}
	return err
}

const (
	maxStatements = 1 << 24 // in one source file
	pageSize      = 1 << 8

	hasLine  = 1 << 31
	wasHit   = 1 << 30
	lineMask = wasHit - 1
)

// A statementTable joins one file's statements to their counts, which may come
// in either order, in four bytes a statement.
type statementTable struct {
	pages map[uint64]*statementPage
	pool  []*statementPage // those in pages, then spare ones
}

type statementPage [pageSize]uint32

func (t *statementTable) set(id uint64, bits uint32) {
	page := t.pages[id/pageSize]
	if page == nil {
		if t.pages == nil {
			t.pages = map[uint64]*statementPage{}
		}
		if len(t.pages) == len(t.pool) {
			t.pool = append(t.pool, new(statementPage))
		}
		page = t.pool[len(t.pages)]
		t.pages[id/pageSize] = page
	}
	page[id%pageSize] |= bits
}

// drain visits each statement that has a line, and empties the table.
func (t *statementTable) drain(visit func(line uint64, hit bool)) {
	for _, page := range t.pool[:len(t.pages)] {
		for _, entry := range page {
			if entry&hasLine != 0 {
				visit(uint64(entry&lineMask), entry&wasHit != 0)
			}
		}
		*page = statementPage{}
	}
	t.pages = emptied(t.pages)
}
