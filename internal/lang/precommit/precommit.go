// Package precommit reads .pre-commit-config.yaml, so that a verifier can run a linter as its
// hook does: that version, with those arguments, on those files.
//
// A contract holds none of the three. It wraps the linter's command in `proctor internal
// pre-commit`, which fills them in on each run. See [Hook.Fill].
package precommit

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"go.yaml.in/yaml/v3"
)

// File is the name of pre-commit's settings, at the project's root.
const File = ".pre-commit-config.yaml"

// A Hook is one hook of the settings.
type Hook struct {
	ID, Entry      string
	Args, Stages   []string
	Files, Exclude string
	Dependencies   []string `yaml:"additional_dependencies"`
	PassesFiles    *bool    `yaml:"pass_filenames"`
	// Version is the release of the hook's repository, without a "v". It is empty for a local
	// hook, and for one that is pinned to a commit with no "# frozen: VERSION" beside it.
	Version string `yaml:"-"`

	// repository is the last name of its repository's address.
	repository string
	// allFiles and allExclude hold for every hook.
	allFiles, allExclude string
}

// Parse lists the hooks that pre-commit runs unasked.
func Parse(text string) ([]Hook, error) {
	var config struct {
		Files, Exclude string
		Repos          []struct {
			Repo  string
			Rev   yaml.Node
			Hooks []Hook
		}
	}
	if err := yaml.Unmarshal([]byte(text), &config); err != nil {
		return nil, err
	}
	var hooks []Hook
	for _, repo := range config.Repos {
		for _, hook := range repo.Hooks {
			hook.Version = versionOf(repo.Rev)
			hook.repository = strings.TrimSuffix(path.Base(repo.Repo), ".git")
			hook.allFiles, hook.allExclude = config.Files, config.Exclude
			if !slices.Equal(hook.Stages, []string{"manual"}) {
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks, nil
}

func versionOf(rev yaml.Node) string {
	version := rev.Value
	if _, frozen, ok := strings.Cut(rev.LineComment, "frozen:"); ok {
		version = strings.TrimSpace(frozen)
	}
	if !strings.Contains(version, ".") {
		return ""
	}
	return strings.TrimPrefix(version, "v")
}

// Pinned returns the first hook that runs a tool at a known version. Only the tool's own
// repository and its mirrors count, since their releases have the tool's numbers.
func Pinned(hooks []Hook, tool string) (Hook, bool) {
	ids := []string{tool, tool + "-check", tool + "-full"}
	repositories := []string{tool, "mirrors-" + tool, tool + "-pre-commit", tool + "-python"}
	for _, hook := range hooks {
		if hook.Version != "" && slices.Contains(ids, hook.ID) && slices.Contains(repositories, hook.repository) {
			return hook, true
		}
	}
	return Hook{}, false
}

// Chooses returns a test of whether the hook is given a file, named from the project's root.
func (h Hook) Chooses() func(file string) bool {
	inAll, inOwn := finder(h.allFiles, true), finder(h.Files, true)
	outOfAll, outOfOwn := finder(h.allExclude, false), finder(h.Exclude, false)
	return func(file string) bool {
		return inAll(file) && inOwn(file) && !outOfAll(file) && !outOfOwn(file)
	}
}

// finder searches with one of Python's regular expressions. With none, it answers ifEmpty.
func finder(expr string, ifEmpty bool) func(string) bool {
	pattern, err := regexp2.Compile(expr, regexp2.RE2)
	if expr == "" || err != nil {
		return func(string) bool { return ifEmpty }
	}
	pattern.MatchTimeout = time.Second
	return func(file string) bool {
		found, err := pattern.MatchString(file)
		if err != nil {
			return ifEmpty // The search took too long, so the file is checked.
		}
		return found
	}
}

// What [Hook.Fill] replaces. The first two may be part of a word.
const (
	Version      = "{version}"
	Major        = "{major}"
	Dependencies = "{dependencies}"
	Args         = "{args}"
	Files        = "{files}"
)

// Fill puts the hook's values into a command. It drops arguments that would rewrite files.
func (h Hook) Fill(command, files []string) []string {
	major, _, _ := strings.Cut(h.Version, ".")
	numbers := strings.NewReplacer(Version, h.Version, Major, major)
	var filled []string
	for _, word := range command {
		switch word {
		case Dependencies:
			filled = append(filled, h.Dependencies...)
		case Args:
			filled = append(filled, slices.DeleteFunc(slices.Clone(h.Args), fixes)...)
		case Files:
			if h.PassesFiles == nil || *h.PassesFiles {
				filled = append(filled, files...)
			}
		default:
			filled = append(filled, numbers.Replace(word))
		}
	}
	return filled
}

func fixes(arg string) bool {
	return arg == "--fix" || arg == "--fix-only" || strings.HasSuffix(arg, "-fix") || strings.HasSuffix(arg, "-fixes")
}
