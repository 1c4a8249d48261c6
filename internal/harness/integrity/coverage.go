package integrity

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// Coverage is what a run measured, and where.
type Coverage struct {
	Lines map[string][]measure.Span // by the report's own paths
	Files []string                  // the tree's
	Dir   string                    // in which the verifier ran
}

// ChangedCoverage names the changed lines that no test ran. Below least, a percentage, they block.
func ChangedCoverage(code []baseline.Change, cover Coverage, least float64) Result {
	spans, languages := cover.byFile(code), map[string]bool{}
	for reported := range cover.Lines {
		languages[lang.NameOf(reported)] = true
	}
	result, total, covered := Result{Check: contract.ChangedCoverage}, 0, 0
	for _, c := range code {
		if c.After == nil || !languages[lang.NameOf(c.Path)] || lang.NameOf(c.Path) == "" {
			continue
		}
		added := slices.DeleteFunc(c.Added(), func(line baseline.Line) bool { return !isCode(line.Text) })
		measured, isMeasured := spans[c.Path]
		if !isMeasured && (!within(c.Path, cover.Dir) || !hasFunctions(c.Path, c.After.Text())) {
			continue
		}
		var missed []baseline.Line
		for _, line := range added {
			known, ran := state(measured, line.Number)
			if ran {
				covered++
			} else if known || !isMeasured {
				missed = append(missed, line)
			}
		}
		if total += len(missed); len(missed) > 0 {
			result.Findings = append(result.Findings, uncovered(c, missed, isMeasured))
		}
	}
	total += covered
	result.Summary = fmt.Sprintf("%d of %s ran", covered, phrase.Count(total, "changed line"))
	for i := range result.Findings {
		result.Findings[i].Advisory = float64(covered)*100 >= least*float64(total)
	}
	return result
}

func within(file, dir string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

func uncovered(c baseline.Change, missed []baseline.Line, isMeasured bool) Finding {
	var texts, ranges []string
	for i, start := 0, 0; i < len(missed); i++ {
		if texts = append(texts, missed[i].Text); i+1 < len(missed) && missed[i+1].Number == missed[i].Number+1 {
			continue
		} else if start == i {
			ranges = append(ranges, fmt.Sprint(missed[i].Number))
		} else {
			ranges = append(ranges, fmt.Sprint(missed[start].Number, "-", missed[i].Number))
		}
		start = i + 1
	}
	message := "no test runs lines "
	if !isMeasured {
		message = "it is not in the coverage report, so no test is seen to run lines "
	}
	if len(missed) == 1 {
		message = strings.Replace(message, "lines", "line", 1)
	}
	return Finding{Subject: c.Path, Message: message + strings.Join(ranges, ", "), File: c.Path, Line: missed[0].Number, Content: ledger.SumJSON(texts), Related: []string{c.Path}}
}

// state takes a line on which one block ends and another starts as run if either was.
func state(spans []measure.Span, line int) (known, ran bool) {
	for _, s := range spans {
		if s.From <= line && line <= s.To {
			known, ran = true, ran || s.Covered
		}
	}
	return known, ran
}

func isCode(line string) bool {
	line = strings.TrimSpace(line)
	return strings.Trim(line, "{}()[];, ") != "" && !slices.ContainsFunc([]string{"//", "#", "/*", "* ", "*/"}, func(mark string) bool { return strings.HasPrefix(line+" ", mark) })
}

// hasFunctions tells a file that was left out of a report from one with nothing to measure.
func hasFunctions(file, text string) bool {
	marks := lang.FilesOf(file).FunctionMarks
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
}

// byFile finds the changed files in the report, whose paths may start anywhere: the file that shares the longest end is meant.
func (cover Coverage) byFile(code []baseline.Change) map[string][]measure.Span {
	namesakes := map[string][]string{}
	for _, c := range code {
		namesakes[path.Base(c.Path)] = nil
	}
	for _, file := range cover.Files {
		if others, wanted := namesakes[path.Base(file)]; wanted {
			namesakes[path.Base(file)] = append(others, file)
		}
	}
	found := map[string][]measure.Span{}
	for _, reported := range slices.Sorted(maps.Keys(cover.Lines)) {
		if files := namesakes[path.Base(reported)]; len(files) > 0 {
			best := slices.MaxFunc(files, func(a, b string) int { return cover.likeness(reported, a) - cover.likeness(reported, b) })
			found[best] = append(found[best], cover.Lines[reported]...)
		}
	}
	return found
}

func (cover Coverage) likeness(reported, file string) int {
	inDir := 0
	if within(file, cover.Dir) {
		inDir = 1
	}
	a, b := strings.Split(reported, "/"), strings.Split(file, "/")
	shared := 0
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	return shared<<16 + inDir<<8 - len(b)
}
