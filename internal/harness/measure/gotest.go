package measure

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
)

// namesBudget bounds the bytes spent on the names of packages and tests that
// have not ended.
const namesBudget = 16 << 20

// A goTestParser reads the events of `go test -json`, which `go doc test2json`
// describes. Each pass, fail or skip of a test, subtest, example or fuzz seed is
// one test. Other lines may be mixed in.
type goTestParser struct {
	tally
	json    jsonScanner
	event   goEvent
	seed    maphash.Seed
	name    []byte
	running map[string]*goPackage
	spent   int // of namesBudget
	started int // packages
}

type goEvent struct{ action, pkg, test, importPath, failedBuild []byte }

// A goPackage is a package that has started and not ended.
type goPackage struct {
	running   map[string]int // tests by name, while the budget lasts
	unnamed   uint64         // the sum of the hashes of the others
	run       int            // which of the packages that started it is
	hasFailed bool           // one of its tests has
}

func nameCost(length int) int { return length + 128 }

func (p *goTestParser) result() (Result, error) { return p.summaryWithFlaky(), nil }

func (p *goTestParser) parse(in *input) error {
	p.json.in, p.json.oneLine = in, true
	p.seed, p.running = maphash.MakeSeed(), map[string]*goPackage{}
	defer p.settle()
	sawEvent := false
	for {
		if _, ok := in.skipSpace(); !ok {
			break
		}
		isEvent, err := p.readEvent(in)
		if err == nil && isEvent {
			sawEvent = sawEvent || string(p.event.action) != "build-output"
			err = p.takeEvent(in)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case len(p.running) > 0:
		return in.cutOff(fmt.Sprintf("before the package %s has ended",
			excerpt(slices.Min(slices.Collect(maps.Keys(p.running))))))
	case !sawEvent:
		return in.errorf("it holds no package's events")
	}
	return nil
}

// readEvent consumes an event, or else a line of other output.
func (p *goTestParser) readEvent(in *input) (isEvent bool, err error) {
	in.lineIsRead = false
	if in.rest[0] != '{' {
		// Before Go 1.24 this line was the only sign of a failed build.
		line, _ := in.readLine()
		if bytes.HasPrefix(line, []byte("FAIL\t")) && bytes.HasSuffix(line, []byte(" failed]")) {
			p.breakRun("go test reports " + excerpt(line) + "; run `go vet` on that package to see why")
		}
		return false, nil
	}

	e := &p.event
	*e = goEvent{e.action[:0], e.pkg[:0], e.test[:0], e.importPath[:0], e.failedBuild[:0]}
	looksLikeEvent := false
	p.json.depth = 0
	err = p.json.object(func(key []byte) error {
		switch string(key) {
		case "Time":
			looksLikeEvent = true
		case "Action":
			looksLikeEvent = true
			return p.json.stringInto(&e.action)
		case "Package":
			return p.json.stringInto(&e.pkg)
		case "Test":
			return p.json.stringInto(&e.test)
		case "ImportPath":
			return p.json.stringInto(&e.importPath)
		case "FailedBuild":
			return p.json.stringInto(&e.failedBuild)
		}
		return p.json.skip()
	})
	if err == nil {
		return len(e.action) > 0, nil
	}
	if looksLikeEvent || !in.skipPast("\n") {
		return false, err
	}
	return false, nil
}

func (p *goTestParser) takeEvent(in *input) error {
	e := &p.event
	var outcome Outcome
	switch string(e.action) {
	case "pass":
		outcome = Passed
	case "fail":
		outcome = Failed
	case "skip":
		outcome = Skipped
	case "start":
		if p.running[string(e.pkg)] != nil {
			return in.errorf("the package %s starts again before it has ended", excerpt(e.pkg))
		}
	case "run", "output":
	case "build-fail":
		p.breakBuild(e.importPath)
		return nil
	default:
		return nil
	}

	pkg := p.running[string(e.pkg)]
	if pkg == nil {
		if p.spent += nameCost(len(e.pkg)); p.spent > 2*namesBudget {
			return in.errorf("%d packages have started and not ended", len(p.running))
		}
		p.started++
		pkg = &goPackage{running: map[string]int{}, run: p.started}
		p.running[string(e.pkg)] = pkg
	}
	switch {
	case string(e.action) == "run":
		p.startTest(pkg)
	case outcome != "" && len(e.test) > 0:
		p.endTest(pkg, outcome)
	case outcome != "":
		return p.endPackage(pkg, outcome)
	}
	return nil
}

// isBenchmark reports whether a test is of the kind that has no event for passing.
func isBenchmark(test []byte) bool { return bytes.HasPrefix(test, []byte("Benchmark")) }

func (p *goTestParser) startTest(pkg *goPackage) {
	switch test := p.event.test; {
	case isBenchmark(test):
	case p.spent < namesBudget:
		p.spent += nameCost(len(test))
		pkg.running[string(test)]++
	default:
		pkg.unnamed += maphash.Bytes(p.seed, test)
	}
}

func (p *goTestParser) endTest(pkg *goPackage, outcome Outcome) {
	test := p.event.test
	if n := pkg.running[string(test)]; n > 0 {
		p.spent -= nameCost(len(test))
		if n == 1 {
			delete(pkg.running, string(test))
		} else {
			pkg.running[string(test)]--
		}
	} else if pkg.unnamed != 0 && !isBenchmark(test) {
		pkg.unnamed -= maphash.Bytes(p.seed, test)
	}
	pkg.hasFailed = pkg.hasFailed || outcome == Failed
	p.addTest(pkg, test, outcome)
}

// addTest lets a later run of the package, as `gotestsum --rerun-fails` makes, retry a test.
func (p *goTestParser) addTest(pkg *goPackage, test []byte, outcome Outcome) {
	p.name = appendNamePart(append(p.name[:0], p.event.pkg...), test)
	name := string(p.name)
	p.try(attempt{name: name, outcome: outcome, identity: name, run: pkg.run})
}

func (p *goTestParser) endPackage(pkg *goPackage, outcome Outcome) error {
	e := &p.event
	delete(p.running, string(e.pkg))
	p.spent -= nameCost(len(e.pkg))
	if len(pkg.running) == 0 && pkg.unnamed == 0 {
		switch {
		case outcome != Failed:
		case len(e.failedBuild) > 0:
			p.breakBuild(e.failedBuild)
		case !pkg.hasFailed:
			p.breakRun("the package " + excerpt(e.pkg) + " failed outside any test; " +
				"look for a panic or an exit in its output")
		}
		return nil
	}

	unfinished := slices.Sorted(maps.Keys(pkg.running))
	culprit := "a test"
	if len(unfinished) > 0 {
		culprit = excerpt(unfinished[0])
	}
	if outcome != Failed {
		return fmt.Errorf("the package %s ended while %s was running; look for a call that exits the process",
			excerpt(e.pkg), culprit)
	}
	// A crash or a timeout takes the running tests with it, and they get no event.
	p.breakRun("the package " + excerpt(e.pkg) + " stopped while " + culprit + " was running; " +
		"look for a panic or a timeout in its output")
	for _, test := range unfinished {
		p.spent -= nameCost(len(test)) * pkg.running[test]
		p.addTest(pkg, []byte(test), Failed)
	}
	return nil
}

func (p *goTestParser) breakBuild(importPath []byte) {
	p.breakRun("the package " + excerpt(importPath) + " failed to build; run `go vet` on it to see why")
}
