// Package propose writes a first contract for a project.
//
// [Detect] has each language of package lang survey the project, and returns a [Plan]:
// the verifiers of each package, and what was left out and why. [Plan.Contract] turns
// that into workflow.yaml. Nothing here writes a file or runs the project's code.
package propose

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"proctor/internal/lang"
	"proctor/internal/lang/survey"
)

// Options say what to plan.
type Options struct {
	// Stack keeps detection to one of [Names]. Empty means all of them.
	Stack string
	// Profile is one of [Profiles]. Empty means one standing gate.
	Profile string
}

// Names lists the stacks that [Options] may name.
func Names() []string {
	var names []string
	for _, language := range lang.All {
		names = append(names, language.Detection.Stacks...)
	}
	return names
}

// Validate refuses a stack or profile that does not exist.
func (o Options) Validate() error {
	if o.Stack != "" && !slices.Contains(Names(), o.Stack) {
		return fmt.Errorf("unknown stack %q: use one of %s", o.Stack, strings.Join(Names(), ", "))
	}
	if o.Profile != "" && !slices.Contains(Profiles(), o.Profile) {
		return fmt.Errorf("unknown profile %q: use one of %s", o.Profile, strings.Join(Profiles(), ", "))
	}
	return nil
}

// Detect plans a contract for the project in fsys. files lists the watched files:
// slash-separated, relative to the root, without those that git ignores.
func Detect(fsys fs.FS, files []string, machine survey.Machine, options Options) (*Plan, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s := survey.New(fsys, files, machine, options.Stack)
	for _, language := range lang.All {
		detection := language.Detection
		if detection.Detect != nil && (options.Stack == "" || slices.Contains(detection.Stacks, options.Stack)) {
			detection.Detect(s)
		}
	}
	if !s.HasTests() {
		addMissingTests(s)
	}
	passSwitches(s)
	addSecretScan(s)
	if ids := s.UnclaimedHooks(); len(ids) > 0 {
		s.Package("generic", ".").Omit("pre-commit's hooks "+survey.Some(ids),
			"they rewrite files, or init does not know them", "add each to the contract in a form that only checks")
	}
	s.OmitUnreadable()
	plan := &Plan{Profile: options.Profile, Plan: s.Plan, Documents: []Document{}}
	applyProfile(s, plan)
	plan.assignIDs()
	plan.chooseIntegrity()
	return plan, nil
}

func addMissingTests(s *survey.Survey) {
	found := "no tests were found"
	if s.OnlyStack != "" {
		found += " for the " + s.OnlyStack + " stack"
	}
	s.Package("generic", ".").CannotTest(found, "put your test command under run: in .proctor/workflow.yaml")
}

func addSecretScan(s *survey.Survey) {
	u := s.Package("generic", ".")
	configured := u.Has(".gitleaks.toml")
	switch {
	case s.Machine.Has("gitleaks") && u.Has(".git"):
		v := u.Add(survey.RoleSecurity, "secrets", "gitleaks", "detect", "--no-banner", "--redact")
		v.MaxAge = survey.ScanMaxAge // It reads the history, which changes while the tree does not.
		if !configured {
			v.Ungated = survey.MerelyInstalled
		}
	case configured:
		u.Omit("gitleaks", "it needs gitleaks and a git repository", "install gitleaks"+survey.ThenInit)
	}
}
