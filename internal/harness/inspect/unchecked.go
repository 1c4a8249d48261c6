package inspect

import (
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/integrity"
)

// Unchecked lists the checks against a gamed suite that are off, or can't serve a verifier that runs tests.
// What "exit code only" implies is left out.
func (l *Look) Unchecked(v *contract.Verifier) []string {
	if !l.Contract.RunsTests(v) {
		return nil
	}
	if l.Baseline == nil && l.settings().NeedsBaseline() {
		return []string{gate.Baseline}
	}
	var missing []string
	if v.NamesTests() {
		made := l.checksOf(v)
		if slices.Contains(made, integrity.TestFiles) {
			made = append(made, contract.Replay) // by exit code
		}
		missing = []string{contract.Census, contract.Replay, contract.Tripwire}
		missing = slices.DeleteFunc(missing, func(check string) bool {
			return slices.Contains(made, check)
		})
	}
	if l.settings().Mode(contract.GuardedFiles) == contract.Off {
		missing = append(missing, contract.GuardedFiles)
	}
	return missing
}
