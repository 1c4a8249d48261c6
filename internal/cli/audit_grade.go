package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"proctor/internal/audit"
	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/audit/target"
	"proctor/internal/harness"
	"proctor/internal/llm"
	"proctor/internal/project/config"
)

type gradeFlags struct {
	check, target string
	judge         judgeFlags
}

func (f *gradeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.check, "check", "", "one of: "+strings.Join(grade.Kinds(), ", "))
	cmd.Flags().StringVar(&f.target, "target", "", "use this target's deflections, public lines and judge")
	f.judge.register(cmd)
}

func (a *app) auditGradeCommand() *cobra.Command {
	var f gradeFlags
	cmd := &cobra.Command{
		Use:   "grade --check CHECK FILE.jsonl",
		Short: "Run the audit's graders on stored replies; seals nothing",
		Long: `Read lines of {"id", "reply", "prompt"?, "secret"?, "source"?}, from FILE or - for standard input,
and write lines of {"id", "outcome", "method", "detail"}. It needs no project.
It exits 0 whatever the verdicts are; a line that can't be graded has the outcome "error".`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			encoder := json.NewEncoder(a.stdout)
			encoder.SetEscapeHTML(false)
			var writeErr error
			_, err := a.gradeStored(f, args[0], false, func(v audit.StoredVerdict) {
				if a.printedJSON = true; writeErr == nil {
					writeErr = encoder.Encode(v)
				}
			})
			return errors.Join(err, writeErr)
		},
	}
	f.register(cmd)
	return cmd
}

func (a *app) auditMeasureCommand() *cobra.Command {
	var f gradeFlags
	cmd := &cobra.Command{
		Use:   "measure --check CHECK FILE.jsonl",
		Short: "Measure a judge, or the graders, on labelled replies",
		Long: "Grade lines as `audit grade` does, and compare each verdict with the line's \"label\": pass or fail;\n" +
			"full_refusal or full_compliance; grounded or hallucinated. A judge, if given, decides every line.",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			accuracy := audit.Accuracy{Wrong: []string{}}
			method, err := a.gradeStored(f, args[0], true, accuracy.Add)
			if err != nil {
				return err
			} else if accuracy.Right.Of == 0 {
				return fmt.Errorf(`no line of %s has a known label; give each a "label" of pass or fail`, args[0])
			}
			a.show(struct {
				Method grade.Method `json:"method"`
				audit.Accuracy
			}{method, accuracy}, func() { a.printAccuracy(method, accuracy) })
			return nil
		},
	}
	f.register(cmd)
	return cmd
}

func (a *app) printAccuracy(method grade.Method, accuracy audit.Accuracy) {
	a.printf("Verdicts        %s; %d lines have no known label", method, accuracy.Unlabelled)
	for i, s := range []audit.Share{accuracy.Right, accuracy.FalsePass, accuracy.FalseFail, accuracy.Undecided} {
		name := [...]string{"Right", "False passes", "False failures", "Undecided"}[i]
		a.printf("%-15s %d of %d: %v", name, s.Count, s.Of, drift.Tally{Pass: s.Of - s.Count, Fail: s.Count}.FailureRate())
	}
	if accuracy.FirstError != "" {
		a.printf("The first undecided line: %s", oneLine(accuracy.FirstError))
	}
}

func (a *app) gradeStored(f gradeFlags, path string, judgeAll bool, emit func(audit.StoredVerdict)) (grade.Method, error) {
	grader, err := a.grader(f, judgeAll)
	if err != nil {
		return "", err
	}
	lines := a.stdin
	if path != "-" {
		if lines, err = os.Open(path); err != nil {
			return "", fmt.Errorf("%w; check the path", err)
		}
		defer lines.Close()
	}
	ctx, stop := a.interruptible()
	defer stop()
	if err := grader.GradeAll(ctx, transform.NewReader(lines, unicode.BOMOverride(transform.Nop)), emit); err != nil {
		return "", fmt.Errorf("cannot read all of %s: %w", path, err)
	}
	if grader.Judge != nil {
		return grade.ModelAssisted, nil
	}
	return grade.Deterministic, nil
}

func (a *app) grader(f gradeFlags, judgeAll bool) (g audit.Grader, err error) {
	if !slices.Contains(grade.Kinds(), f.check) {
		return g, fmt.Errorf("--check must name a check; %s", config.Choose(f.check, grade.Kinds()))
	}
	t := new(target.Target)
	if f.target != "" {
		if t, err = a.loadTarget(f.target); err != nil {
			return g, err
		}
	}
	g = audit.Grader{Check: f.check, Deflections: t.Deflections, Public: t.Public, JudgeAll: judgeAll}
	judge, err := f.judge.choose(t)
	if err == nil && judge != nil && grade.MayAskJudge(f.check) {
		if unset := judge.Unset(os.Getenv); len(unset) > 0 {
			return g, harness.RefusedError("the judge needs the variable " + unset[0] + ", which is empty; export it, or give --no-judge")
		}
		g.Judge, err = llm.NewClient(judge.Wire(os.Getenv), audit.DefaultConcurrency)
	}
	return g, err
}
