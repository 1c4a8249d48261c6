package survey

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"go.yaml.in/yaml/v3"
)

// A Hook is one hook of .pre-commit-config.yaml.
type Hook struct {
	ID, Entry      string
	Args, Stages   []string
	Files, Exclude string
	Dependencies   []string `yaml:"additional_dependencies"`
	PassesFiles    *bool    `yaml:"pass_filenames"`
	// Version is the release of the hook's repository, without a "v". It is empty for a local
	// hook, and for one that is pinned to a commit with no "# frozen: VERSION" beside it.
	Version string `yaml:"-"`
	// Repository is the last name of its repository's address.
	Repository string `yaml:"-"`

	// allFiles and allExclude hold for every hook.
	allFiles, allExclude string
}

// Hooks lists the hooks that pre-commit runs unasked.
func (s *Survey) Hooks() []Hook {
	var config struct {
		Files, Exclude string
		Repos          []struct {
			Repo  string
			Rev   yaml.Node
			Hooks []Hook
		}
	}
	// pre-commit explains a broken file.
	_ = yaml.Unmarshal([]byte(s.Read(".pre-commit-config.yaml")), &config)
	var hooks []Hook
	for _, repo := range config.Repos {
		version := repo.Rev.Value
		if _, frozen, ok := strings.Cut(repo.Rev.LineComment, "frozen:"); ok {
			version = strings.TrimSpace(frozen)
		}
		if !strings.Contains(version, ".") {
			version = ""
		}
		for _, hook := range repo.Hooks {
			hook.Version = strings.TrimPrefix(version, "v")
			hook.Repository = strings.TrimSuffix(path.Base(repo.Repo), ".git")
			hook.allFiles, hook.allExclude = config.Files, config.Exclude
			if !slices.Equal(hook.Stages, []string{"manual"}) {
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

// PinnedHook returns the first hook with one of the ids whose version is known.
func (s *Survey) PinnedHook(ids ...string) (Hook, bool) {
	for _, hook := range s.Hooks() {
		if hook.Version != "" && slices.Contains(ids, hook.ID) {
			return hook, true
		}
	}
	return Hook{}, false
}

// ClaimHook records that a verifier stands for a hook.
func (s *Survey) ClaimHook(hook Hook) { s.claimed["hook "+hook.ID] = true }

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

// HookTargets returns the fewest files and folders that hold just those of the package's
// sources which a hook is given. A folder keeps new files in it checked.
func (u *Unit) HookTargets(hook Hook, sources []string) []string {
	chosen := []func(string) bool{finder(hook.allFiles, true), finder(hook.Files, true)}
	excluded := []func(string) bool{finder(hook.allExclude, false), finder(hook.Exclude, false)}
	var given []string
	mixed := map[string]bool{".": true} // The root would take in virtual environments and the like.
	for _, name := range sources {
		file := path.Join(u.Dir, name)
		if chosen[0](file) && chosen[1](file) && !excluded[0](file) && !excluded[1](file) {
			given = append(given, name)
			continue
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			mixed[dir] = true
		}
	}
	for i := range given {
		for !mixed[path.Dir(given[i])] {
			given[i] = path.Dir(given[i])
		}
	}
	return slices.Compact(given)
}

// finder searches with one of Python's regular expressions. With none, it answers ifEmpty.
func finder(expr string, ifEmpty bool) func(string) bool {
	pattern, err := regexp2.Compile(expr, regexp2.RE2)
	if expr == "" || err != nil {
		return func(string) bool { return ifEmpty }
	}
	pattern.MatchTimeout = time.Second
	return func(file string) bool {
		found, _ := pattern.MatchString(file) // A search that takes too long has found nothing.
		return found
	}
}
