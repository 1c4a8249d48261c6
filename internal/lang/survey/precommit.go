package survey

import (
	"slices"
	"strings"

	"proctor/internal/lang/precommit"
)

// Hooks lists the hooks that pre-commit runs unasked.
func (s *Survey) Hooks() []precommit.Hook {
	hooks, err := precommit.Parse(s.Read(precommit.File))
	s.NoteUnreadable(precommit.File, err)
	return hooks
}

// ClaimHook records that a verifier stands for a hook.
func (s *Survey) ClaimHook(hook precommit.Hook) { s.claimed["hook "+hook.ID] = true }

// UnclaimedHooks lists the ids of the hooks that no verifier stands for.
func (s *Survey) UnclaimedHooks() []string {
	var ids []string
	for _, hook := range s.Hooks() {
		named := slices.ContainsFunc(s.Plan.Verifiers, func(v *Verifier) bool {
			return v.Ungated == "" && (slices.Contains(v.Run, hook.ID) || v.Name == hook.ID)
		})
		if !named && !s.claimed["hook "+hook.ID] && !slices.Contains(ids, hook.ID) {
			ids = append(ids, hook.ID)
		}
	}
	return ids
}

// AsHook wraps a command so that each run fills in the values of a tool's hook.
// The flags are those of `proctor internal pre-commit`.
func (u *Unit) AsHook(tool string, flags, command []string) []string {
	wrapper := []string{"${PROCTOR}", "internal", "pre-commit", tool}
	if u.Dir != "." {
		up := strings.Repeat("../", strings.Count(u.Dir, "/")+1)
		wrapper = append(wrapper, "--config="+up+precommit.File)
	}
	return slices.Concat(wrapper, flags, []string{"--"}, command)
}
