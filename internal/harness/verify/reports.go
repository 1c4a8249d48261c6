package verify

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/measure"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

const (
	mostFailedNames = 50
	longestName     = 300
)

// stamps maps report files to their state.
type stamps map[string]disk.Stamp

// reportFiles finds the files that a report's path or glob names now.
func (j *job) reportFiles(r contract.Report) stamps {
	// Only the contract's own text is a glob, not the folders that it is joined to.
	base, pattern := doublestar.SplitPattern(strings.ReplaceAll(r.File, "${", "$\x00"))
	base = j.expand(strings.ReplaceAll(base, "$\x00", "${"))
	if !filepath.IsAbs(base) {
		base = filepath.Join(j.Project.Abs(j.verifier.Cwd), base)
	}
	base = j.onDisk(filepath.Clean(base))
	names, _ := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithNoFollow())
	found := stamps{}
	for _, name := range append(names, pattern) {
		file := filepath.Join(base, name)
		stamp, err := disk.StampOf(file)
		if err == nil && stamp.IsRegular() && j.mayRead(file) {
			found[file] = stamp
		}
	}
	return found
}

// stampReports notes the reports that earlier runs left.
func (j *job) stampReports() stamps {
	earlier := stamps{}
	for _, r := range j.verifier.AllReports() {
		if r.File != "" {
			maps.Copy(earlier, j.reportFiles(r))
		}
	}
	return earlier
}

// writtenByRun returns the report's files that are new or rewritten.
func (j *job) writtenByRun(r contract.Report, earlier stamps) ([]string, *evidence.Problem) {
	if r.FromRunner() {
		return j.runnerReports()
	}
	found := j.reportFiles(r)
	var files []string
	for _, path := range slices.Sorted(maps.Keys(found)) {
		// chmod moves ctime alone, and writes nothing.
		was, now := earlier[path], found[path]
		if was.Mtime != now.Mtime || was.Inode != now.Inode || was.Size != now.Size {
			files = append(files, path)
		}
	}
	switch {
	case len(files) > 0:
		return files, nil
	case len(found) > 0:
		return nil, problemf(evidence.ReportMissing,
			"%s is left from an earlier run; this run did not write it. Make the command write it every time", r.File)
	}
	return nil, problemf(evidence.ReportMissing,
		"the command did not write %s; make it do so, or correct the report's file", r.File)
}

// readReports turns the run's reports into metrics, or into the reason why it is red.
func (j *job) readReports(stdout string, earlier stamps) {
	e, reports := &j.evidence, j.verifier.AllReports()
	for len(reports) > 0 {
		first := reports[0]
		var group, rest []contract.Report
		for i, r := range reports {
			if i == 0 || first.Joins(r) {
				group = append(group, r)
			} else {
				rest = append(rest, r)
			}
		}
		reports = rest
		if problem := j.readGroup(group, stdout, earlier); problem != nil {
			e.Fail(problem.Reason, problem.Message)
		}
	}
	if name := j.verifier.ValueMetric(); name != "" {
		if value, ok := e.Metrics[name]; ok {
			e.Value = &value
		} else if slices.Contains(j.verifier.MetricNames(), name) {
			e.Fail(evidence.NoMatch, "the report holds no "+name+"; have the tool measure it")
		} else {
			e.Fail(evidence.ConfigError, fmt.Sprintf("a %s report has no %s; choose another metric",
				j.verifier.Extract.Kind, name))
		}
	}
}

func (j *job) readGroup(group []contract.Report, stdout string, earlier stamps) *evidence.Problem {
	var files, sources []string
	for _, r := range group {
		if r.FromStdout() {
			files, sources = append(files, stdout), append(sources, "stdout")
			continue
		}
		written, problem := j.writtenByRun(r, earlier)
		if problem != nil {
			return problem
		}
		files, sources = append(files, written...), append(sources, cmp.Or(r.File, "the runner's output"))
	}
	r, source := group[0], strings.Join(sources, ", ")
	sum := sha256.New()
	runner := j.verifier.TestRunner()
	options := measure.Options{
		Pointer: r.Pointer, Paths: r.Paths, Tree: j.sources(), CommandFailed: *j.evidence.ExitCode != 0,
		StrictExit: runner != nil && runner.StrictExit && runner.Starts(j.verifier.Run),
	}
	result, err := Measure(r.Kind, j.listen(options), slices.Compact(slices.Sorted(slices.Values(files))), sum)
	for _, name := range result.Failed[:min(len(result.Failed), mostFailedNames-len(j.evidence.Failed))] {
		name = j.plainName(name)
		j.evidence.Failed = append(j.evidence.Failed, strings.ToValidUTF8(name[:min(len(name), longestName)], ""))
	}
	j.evidence.Broken = cmp.Or(j.evidence.Broken, result.Broken)
	if err != nil {
		if measure.NamesTests(r.Kind) {
			j.evidence.Broken = cmp.Or(j.evidence.Broken, "its report is cut off or unreadable")
		}
		reason := evidence.ParseFailed
		if errors.Is(err, measure.ErrNoMatch) {
			reason = evidence.NoMatch
		}
		return problemf(reason, "the %s report in %s gives no result: %v", r.Kind, source, err)
	}
	j.evidence.Reports = append(j.evidence.Reports, evidence.Report{
		Kind: r.Kind, Source: source, Files: len(files), SHA256: ledger.Hash(fmt.Sprintf("sha256:%x", sum.Sum(nil))),
	})
	if j.evidence.Metrics == nil {
		j.evidence.Metrics = map[string]float64{}
	}
	for name, value := range result.Metrics {
		j.evidence.Metrics[r.MetricName(name)] = value
	}
	bounded := j.Contract.Bounds(j.verifier.ID, r.MetricName("tests.failed"), r.MetricName("tests.passed"))
	return disbelieve(r, result, *j.evidence.ExitCode, bounded)
}

// sources shows a coverage report's reader the files that the command saw.
func (j *job) sources() measure.Tree {
	byLastName := sync.OnceValue(func() map[string][]string {
		files := map[string][]string{}
		for _, file := range j.Tree.List().Files("") {
			files[filepath.Base(file)] = append(files[filepath.Base(file)], file)
		}
		return files
	})
	has := func(file string) bool {
		if !filepath.IsAbs(file) {
			file = filepath.Join(j.Project.Abs(j.verifier.Cwd), file)
		}
		_, err := os.Lstat(j.onDisk(file))
		return err == nil
	}
	hasSeveral := func(ending string) bool {
		found := 0
		for _, file := range byLastName()[filepath.Base(ending)] {
			if strings.HasSuffix(file, "/"+ending) {
				found++
			}
		}
		return found > 1
	}
	return measure.Tree{Has: has, HasSeveral: hasSeveral}
}

// Measure reads the files of one report, and copies the bytes that it reads to seen.
func Measure(kind string, options measure.Options, files []string, seen io.Writer) (measure.Result, error) {
	reader, err := measure.NewReader(kind, options)
	if err != nil {
		return measure.Result{}, err
	}
	for _, path := range files {
		f, err := os.Open(path)
		if err != nil {
			return measure.Result{}, err
		}
		where := "" // a lone file has no other to be told from
		if len(files) > 1 {
			where, _ = filepath.Abs(path)
		}
		err = reader.AddFile(where, io.TeeReader(f, seen))
		err = errors.Join(err, f.Close())
		if err != nil {
			partial, _ := reader.Result()
			if len(files) > 1 {
				err = fmt.Errorf("%s: %w", filepath.Base(path), err)
			}
			return partial, err
		}
	}
	return reader.Result()
}

// disbelieve finds what makes a readable report no pass. A contract that accepts
// a failing exit code tolerates failed tests only if it has a bound on them.
func disbelieve(r contract.Report, result measure.Result, exitCode int, bounded bool) *evidence.Problem {
	total, hasTests := result.Metrics["tests.total"]
	failed, value := result.Metrics["tests.failed"], result.Metrics["value"]
	switch {
	case result.Broken != "":
		return problemf(evidence.Contradiction,
			"the command exited with %d, but its report says that the run broke: %s", exitCode, result.Broken)
	case failed > float64(result.PerhapsRetried) && exitCode == 0:
		return problemf(evidence.Contradiction,
			"the command exited with 0, but its report has %v failed of %v tests", failed, total)
	case failed > 0 && exitCode == 0 && !bounded:
		return problemf(evidence.Contradiction,
			"%v of %v tests failed, and then one of the same name passed, which may "+
				"be another test; have the runner write a retry as flakyFailure, or give the gate a check on tests.failed",
			failed, total)
	case failed > 0 && !bounded:
		return problemf(evidence.CommandFailed,
			"%v of %v tests failed; to tolerate some, give the gate a check on tests.failed", failed, total)
	case hasTests && failed+result.Metrics["tests.passed"] == 0:
		return problemf(evidence.NoTests,
			"no test ran (%v skipped), which proves nothing; add a test, or check the runner's filters", total)
	case (isPercentage(r.Name) || isPercentage(r.Pointer)) && (value < 0 || value > 100):
		return problemf(evidence.ParseFailed, "%v at %s is no percentage; it must be from 0 to 100", value, r.Pointer)
	}
	return nil
}

func problemf(reason, format string, args ...any) *evidence.Problem {
	return &evidence.Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func isPercentage(name string) bool {
	return slices.ContainsFunc([]string{"pct", "percent", "percentage", "percent_covered"}, func(ending string) bool {
		return strings.HasSuffix(strings.ToLower(name), ending)
	})
}
