// Package measure turns the reports that test, coverage and analysis tools
// write into metrics.
//
// Make a [Reader] for a kind of report, [Reader.Add] each of its files, and ask
// for the [Result]. The package opens no file itself.
//
// Every reader keeps three rules. It counts the detail records and ignores the
// totals that a report states about itself. It treats a report that is cut off
// as an error, wherever the format lets that be seen. And it streams: the XML,
// JSON and line scanners here keep a bounded part of any one token, which
// encoding/xml and encoding/json cannot do, so memory does not follow the size
// of the input.
package measure

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrNoMatch marks a report that is well-formed but holds nothing to measure.
// Any other error from a Reader means that the report is unparsable, cut off,
// or from a run that did not finish.
var ErrNoMatch = errors.New("nothing to measure")

// Options adjust how a report is read.
type Options struct {
	// Pointer is the RFC 6901 pointer to the number in a json report. If it is
	// empty, the whole document must be a number.
	Pointer string

	// Paths limits a coverage report to the files that match a doublestar glob,
	// by their paths as the report spells them. A leading "!" excludes.
	Paths []string

	// Tree tells apart the source files of a coverage report that share a name.
	Tree Tree

	// CommandFailed says that the runner's own verdict was a failure. A test
	// that failed and then passed is then not taken for a retry that made good.
	CommandFailed bool
	// StrictExit says that the command fails unless each test passes in the end. Where it
	// passed, a failure and then a pass of one name were therefore a retry.
	StrictExit bool

	// OnTest, if set, is called for each test as it is read, so also for tests
	// of a report that then proves to be cut off. For TAP it is called for
	// subtests too, although the metrics count only the top level.
	OnTest func(Test)

	// OnLines, if set, is called for each line or block of a coverage report.
	// The file is valid during the call.
	OnLines func(file []byte, span Span)
}

// A Span is the lines From to To of a source file.
type Span struct {
	From, To int
	Covered  bool
}

// An Outcome is how one test ended.
type Outcome string

// The outcomes of a test. An error is Failed, and a TODO is Skipped.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// A Test is one run of one test.
type Test struct {
	// Name is the same from run to run: the package, suites or class that hold
	// the test, then its own name, joined by " > ". It need not be unique.
	Name    string
	Outcome Outcome
}

// A Result is what a report says.
type Result struct {
	// PerhapsRetried counts the failures that a pass of the same name follows. They count
	// as failed, since nothing shows whether that was a retry or another test.
	PerhapsRetried int
	// Metrics holds unrounded values, by the names that [MetricNames] lists.
	Metrics map[string]float64

	// Failed names the first 50 failed tests or, for SARIF, the first 50 error
	// findings that are not suppressed, as "rule file:line".
	Failed []string

	// Broken says what went wrong with the run itself, outside any test's own
	// verdict: a package that did not build, a crash. Such a run is not a pass,
	// even if tests.failed is 0.
	Broken string
}

// A parser accumulates the files of one report.
type parser interface {
	parse(in *input) error
	result() (Result, error)
}

// A Reader reads one report, which may be spread over several files. It is not
// safe for concurrent use.
type Reader struct {
	format format
	parser parser
	in     input
	files  int
	err    error
}

// NewReader returns a Reader for one of the [Kinds]. It refuses a malformed
// pointer or glob, and one that the kind has no use for.
func NewReader(kind string, opts Options) (*Reader, error) {
	f, ok := formatOf(kind)
	switch {
	case !ok:
		return nil, fmt.Errorf("unknown report kind %q; use one of %s", kind, strings.Join(Kinds(), ", "))
	case opts.Pointer != "" && f.family != valueFamily:
		return nil, fmt.Errorf("a pointer applies only to kind json, not to %s; remove it", kind)
	case len(opts.Paths) > 0 && f.family != coverageFamily:
		return nil, fmt.Errorf("paths apply only to coverage reports, not to %s; remove them", kind)
	}
	p, err := newParser(kind, opts)
	if err != nil {
		return nil, err
	}
	return &Reader{format: f, parser: p}, nil
}

// Add reads one file of the report. Coverage merges by file and line; tests and
// findings add up. The first error is final: later calls and [Reader.Result]
// return it again.
func (r *Reader) Add(src io.Reader) error { return r.AddFile("", src) }

// AddFile is [Reader.Add] for one of several files, whose absolute path shows
// which package its relative paths start from.
func (r *Reader) AddFile(path string, src io.Reader) error {
	if r.err != nil {
		return r.err
	}
	r.files++
	r.in.reset(src)
	r.in.path = path
	err := r.parser.parse(&r.in)

	var syntax *syntaxError
	switch {
	case r.in.failure() != nil:
		r.err = fmt.Errorf("reading the %s report: %w", r.format.kind, r.in.failure())
	case errors.As(err, &syntax):
		r.err = fmt.Errorf("%s report, %w; check that the tool ran to its end and writes %s", r.format.kind, err,
			r.format.expects)
	case err != nil:
		r.err = fmt.Errorf("%s report: %w", r.format.kind, err)
	}
	return r.err
}

// Result returns what the files added so far say. Beside an error, a tap,
// go-test or sarif Result holds the counts seen before it. They explain the
// error and must not be taken as a measurement.
func (r *Reader) Result() (Result, error) {
	if r.files == 0 {
		return Result{}, fmt.Errorf("%s report: %w: it has no file; check where the tool writes it", r.format.kind,
			ErrNoMatch)
	}
	if r.err != nil && !r.format.partial {
		return Result{}, r.err
	}
	res, err := r.parser.result()
	if r.err != nil {
		return res, r.err
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s report: %w", r.format.kind, err)
	}
	return res, nil
}
