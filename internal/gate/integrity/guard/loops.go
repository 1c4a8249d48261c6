package guard

import (
	"slices"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/lang/shell"
	"proctor/internal/lang/shell/reach"
)

// ForgetfulScripts reports whether a verifier has a loop in which a new test could hide an old one's failure.
// If so, it also returns the changes to the scripts and task files that the verifier reaches.
func ForgetfulScripts(v *contract.Verifier, d *baseline.Difference) (changed []baseline.Change, isForgetful bool) {
	_, now := sidesOf(d)
	r := reach.Project(now.text).Follow(v.Cwd, withRoot(v.Run)...)
	if !slices.ContainsFunc(r.ShellTexts, shell.HasForgetfulLoop) {
		return nil, false
	}
	files := slices.Concat(r.TaskFiles, newWalk(now, r).harness)
	for _, c := range d.Changes {
		if c.Before != nil && slices.Contains(files, c.Path) {
			changed = append(changed, c)
		}
	}
	return changed, true
}
