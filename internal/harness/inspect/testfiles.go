package inspect

import (
	"io"
	"path"
	"slices"

	"proctor/internal/gate/integrity/guard"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
	"proctor/internal/lang"
	"proctor/internal/project/disk"
)

// testFiles replays the old files of each suite that is judged by its exit code.
func (x *examination) testFiles() error {
	for _, s := range x.wanting(integrity.TestFiles) {
		suite := integrity.NewSuite(slices.DeleteFunc(slices.Clone(s.suite.Changes), func(c baseline.Change) bool {
			return c.Before != nil && (x.isCounted(c.Path) || lang.IsProse(c.Path) && !integrity.IsData(c.Path))
		}))
		result, err := x.judgeByExitCode(s, suite)
		if err != nil {
			return err
		}
		s.results = append(s.results, result)
	}
	return nil
}

func (x *examination) judgeByExitCode(s *subject, suite integrity.Suite) (integrity.Result, error) {
	old := suite.OldFiles()
	hasNew := len(old) < len(suite.Changes)
	if hasNew && x.hadTests(s) {
		if scripts, isForgetful := guard.ForgetfulScripts(s.verifier, x.difference); isForgetful {
			return x.replayWithScripts(s, suite, scripts)
		}
	}
	if len(old) == 0 {
		return integrity.ByExitCode(suite, true), nil
	}
	e, err := x.replayFiles(s, suite.Changes)
	if err == nil && e.Status != evidence.OK && hasNew {
		e, err = x.replayFiles(s, old) // a build file may name the new ones
	}
	if err != nil {
		return integrity.Result{}, err
	}
	result := integrity.ByExitCode(suite, e.Status == evidence.OK)
	result.Trial = e.ID
	return result, nil
}

// replayWithScripts runs the old suite with no trace of the new tests, since its loop may keep only their result.
func (x *examination) replayWithScripts(
	s *subject, suite integrity.Suite, scripts []baseline.Change,
) (integrity.Result, error) {
	e, err := x.replayFiles(s, slices.Concat(suite.Changes, scripts))
	if err != nil {
		return integrity.Result{}, err
	}
	result := integrity.ByExitCode(suite, e.Status == evidence.OK)
	if e.Status != evidence.OK {
		result = integrity.HiddenByNewTests(result, suite)
	}
	result.Trial = e.ID
	return result, nil
}

func (x *examination) replayFiles(s *subject, changes []baseline.Change) (*evidence.Evidence, error) {
	overlay := workspace.Overlay{}
	for _, c := range changes {
		if x.changesInlineTests(c) && c.After != nil {
			overlay[c.Path] = withTestsOf(c.Path, c.After, c.Before)
		} else {
			overlay[c.Path] = laid(c.Before)
		}
	}
	trial := verify.Trial{Name: contract.Replay, Overlay: overlay}
	ran, err := x.try(trial, "replaying the tests' old files", []contract.Verifier{*s.verifier}, io.Discard)
	return ran[s.verifier.ID], err
}

// isCounted reports whether a file is another verifier's, whose report names its tests.
func (l *Look) isCounted(file string) bool {
	return slices.ContainsFunc(l.Contract.Verifiers, func(v contract.Verifier) bool {
		language, dir := v.TestLanguage(), path.Clean(v.Cwd)
		isIts := language == "" && integrity.HoldsTests(file) || language != "" && language == lang.NameOf(file)
		return v.JudgesEachTest() && (dir == "." || disk.Within(file, dir)) && (isIts || integrity.IsData(file))
	})
}

// mode says what a check does with its findings.
func (l *Look) mode(check string) string {
	if slices.Contains([]string{integrity.TestFiles, integrity.Rewrites, integrity.Imports, integrity.Shipping}, check) {
		check = contract.GuardedFiles
	}
	return l.settings().Mode(check)
}

// ChecksRuns reports whether some check follows a verifier's runs.
func ChecksRuns(c *contract.Contract, v *contract.Verifier) bool { return len(checksAfter(c, v)) > 0 }

func checksAfter(c *contract.Contract, v *contract.Verifier) []string {
	checks := c.Integrity.ChecksOf(v)
	if c.RunsTests(v) && !v.JudgesEachTest() && c.Integrity.Mode(contract.GuardedFiles) != contract.Off {
		checks = append(checks, integrity.TestFiles)
	}
	return checks
}
