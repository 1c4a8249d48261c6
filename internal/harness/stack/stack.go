// Package stack proposes a first contract for a project.
//
// [Detect] reads the project's manifests, asks the machine which tools it has, and
// returns a [Plan]: the verifiers of each package, and what was left out and why.
// [Plan.Contract] turns that into workflow.yaml. Nothing here writes a file or runs
// the project's code.
//
// Each stack has a file of its own, and all follow the same rules:
//
//   - A command is named only if the project has it, or its own setup installs it.
//   - Tests that exist but cannot be run give a verifier that fails and says why.
//     Leaving them out would open the gate on the rest.
//   - A linter gates by default only if the project configured it. One that is merely
//     installed, or that depends on a network service, is written but does not gate.
//   - A coverage threshold is set only where the project declares one.
package stack

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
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
	return []string{"go", "node", "bun", "python", "ruby", "rust", "java", "generic"}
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
func Detect(fsys fs.FS, files []string, machine Machine, options Options) (*Plan, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s := newSurvey(fsys, files, machine, options)
	for _, detector := range []struct {
		stacks []string
		detect func(*survey)
	}{
		{[]string{"go"}, detectGo},
		{[]string{"node", "bun"}, detectNode},
		{[]string{"python"}, detectPython},
		{[]string{"ruby"}, detectRuby},
		{[]string{"rust"}, detectRust},
		{[]string{"java"}, detectMaven},
		{[]string{"generic"}, detectGeneric},
	} {
		if options.Stack == "" || slices.Contains(detector.stacks, options.Stack) {
			detector.detect(s)
		}
	}
	if !s.hasTests() {
		addMissingTests(s)
	}
	addSecretScan(s)
	applyProfile(s)
	s.plan.assignIDs()
	s.plan.chooseIntegrity()
	return s.plan, nil
}

func addMissingTests(s *survey) {
	found := "no tests were found"
	if s.options.Stack != "" {
		found += " for the " + s.options.Stack + " stack"
	}
	s.unit("generic", ".").cannotTest(found, "put your test command under run: in .proctor/workflow.yaml")
}

func addSecretScan(s *survey) {
	u := s.unit("generic", ".")
	configured := u.has(".gitleaks.toml")
	switch {
	case s.machine.Has("gitleaks") && u.has(".git"):
		v := u.add(RoleSecurity, "secrets", "gitleaks", "detect", "--no-banner", "--redact")
		v.MaxAge = scanMaxAge // It reads the history, which changes while the tree does not.
		if !configured {
			v.Ungated = merelyInstalled
		}
	case configured:
		u.omit("gitleaks", "it needs gitleaks and a git repository", "install gitleaks"+thenInit)
	}
}
