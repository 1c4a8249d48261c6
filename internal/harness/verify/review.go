package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/cost"
	"proctor/internal/gate/ignored"
	"proctor/internal/harness/assistant"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/tree"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/llm"
	"proctor/internal/project/disk"
)

func (j *job) runReview(ctx context.Context) error {
	e, review := &j.evidence, j.verifier.Review
	read := j.document
	if review.Diff {
		read = j.change
	}
	material, err := read()
	switch {
	case errors.As(err, new(*ledger.CompromisedError)):
		return err
	case err != nil:
		e.Fail(evidence.Unreadable, err.Error())
	case len(material) > assistant.LongestMaterial:
		e.Fail(evidence.ConfigError, fmt.Sprintf("there is more than %d KiB to review; split it, or narrow watch", assistant.LongestMaterial>>10))
	case material == "":
		e.Warnings = append(e.Warnings, "nothing differs from the baseline, so no model was asked")
	default:
		return j.score(ctx, material)
	}
	return nil
}

func (j *job) score(ctx context.Context, material string) error {
	e, review := &j.evidence, j.verifier.Review
	limited, cancel := context.WithTimeout(ctx, j.verifier.Timeout())
	defer cancel()
	model := assistant.Model{Assistant: *review.By, Ledger: j.Ledger, Getenv: func(name string) string { value, _ := j.lookupEnv(name); return value },
		Use: cost.Use{Agent: "review:" + j.verifier.ID, Phase: j.Scope.Phase, Worktree: j.Scope.Worktree}}
	s, err := model.Review(limited, review, material)
	switch e.Stdout, e.Review = s.Transcript, s.Entry; {
	case errors.As(err, new(*ledger.CompromisedError)):
		return err
	case err != nil && ctx.Err() != nil:
		e.Fail(evidence.Interrupted, "proctor was stopped")
	case err != nil:
		e.Fail(evidence.ReviewUnfinished, llm.Plain(err))
		if llm.Plain(err) != err.Error() {
			e.Failed = []string{err.Error()} // like the findings, it stays out of a CI summary
		}
	default:
		e.Value, e.Metrics = &s.Score, map[string]float64{contract.ScoreMetric: s.Score, contract.FindingsMetric: float64(len(s.Findings))}
		for _, f := range s.Findings[:min(len(s.Findings), mostFailedNames)] {
			e.Failed = append(e.Failed, f.String())
		}
		if s.Score < review.MinScore {
			e.Fail(evidence.ReviewFailed, fmt.Sprintf("%s scored it %g, below the minimum of %g", s.Model, s.Score, review.MinScore))
		}
	}
	return nil
}

// document reads only what the evidence is bound to, so no link leads to a file that the agent may not read.
func (j *job) document() (string, error) {
	name := filepath.Clean(j.verifier.Review.File)
	for entry := range tree.Entries(j.snapshot.Manifest) {
		if entry.Path != name {
			continue
		}
		f, _, err := disk.OpenRegular(j.Project.Abs(name))
		if err != nil {
			return "", fmt.Errorf("%s can't be read as an ordinary file: %w", name, err)
		}
		defer f.Close()
		content, err := io.ReadAll(io.LimitReader(f, assistant.LongestMaterial+1))
		if err == nil && len(content) <= assistant.LongestMaterial && ledger.Sum(content).Hex() != entry.Sum {
			err = &baseline.MovingError{Path: name}
		} else if err == nil && strings.TrimSpace(string(content)) == "" {
			err = fmt.Errorf("%s is empty; write it", name)
		}
		return "File " + name + ":\n" + string(content), err
	}
	return "", fmt.Errorf("%s is missing, or git ignores it; write it", name)
}

// privateAmong returns the changed files that no model may see. Code that would ship unseen is an error.
func (j *job) privateAmong(b *baseline.Baseline, changes []baseline.Change) (map[string]ignored.Privacy, error) {
	var files []string
	for _, c := range changes {
		files = append(files, c.Path)
	}
	private, err := j.Ignored.Private(b.Commit, "", files)
	names := slices.Sorted(maps.Keys(private))
	for _, file := range names {
		if lang.IsCode(file) && !private[file].MayShip() {
			return nil, fmt.Errorf("%s is code that your git would not add, so no model may see it; have git ignore it again. "+
				"If it should ship, correct .gitignore, and have a person run `proctor approve dependencies`", file)
		}
	}
	if len(names) > 0 {
		warning := fmt.Sprintf("the model saw only the name of what your git would not add: %.300s", strings.Join(names, ", "))
		j.evidence.Warnings = append(j.evidence.Warnings, warning)
	}
	return private, err
}

// change is the watched files' difference from the baseline.
func (j *job) change() (string, error) {
	b, err := j.Baseline()
	if err != nil {
		return "", err
	} else if b == nil {
		return "", errors.New("there is no commit to compare with; make one")
	}
	compare, err := b.Load(j.Project, j.Ledger)
	if err != nil {
		return "", err
	}
	d := compare(j.snapshot.Manifest)
	defer d.Close()
	changes := slices.DeleteFunc(slices.Clone(d.Changes), func(c baseline.Change) bool {
		return !j.snapshot.Covers(c.Path) || baseline.IsConfiguration(c.Path)
	})
	private, err := j.privateAmong(b, changes)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	var unseen []string
	for _, c := range changes {
		if private[c.Path] != 0 {
			fmt.Fprintf(&text, "File %q was %s, and is not shown, since git would not have added that.\n", c.Path, c.How())
		} else if text.Len() <= assistant.LongestMaterial {
			fmt.Fprintf(&text, "File %q was %s:\n%s\n", c.Path, c.How(), c.Patch())
			if c.After != nil && !c.IsText() {
				unseen = append(unseen, c.Path)
			}
		}
	}
	if len(unseen) > 0 {
		j.evidence.Warnings = append(j.evidence.Warnings, fmt.Sprintf("the model saw only the name of what is not text, or is over 4 MiB: %.300s", strings.Join(unseen, ", ")))
	}
	j.evidence.Baseline = string(b.Commit)
	return text.String(), d.Err()
}
