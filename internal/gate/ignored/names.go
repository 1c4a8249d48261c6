package ignored

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/lang"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

func (e *entry) name() string {
	if e.IsDir {
		return e.Path + "/"
	}
	return e.Path
}

// Shown names the entries of which a verifier in the mirror sees any file.
func (v *View) Shown() (names []string) {
	for _, e := range v.entries {
		showsFile := slices.ContainsFunc(e.shown(), func(f file) bool { return !isFolder(f.path) })
		switch {
		case e.kind == overlooked && showsFile:
			names = append(names, "your edit to "+e.name())
		case e.kind == omitted && showsFile, e.kind == embedded && len(e.shown()) > 0:
			names = append(names, e.name())
		}
	}
	for _, link := range v.links {
		names = append(names, link.name())
	}
	return names
}

// All names the entries that a verifier sees if it runs in the project itself, the files of agents first.
func (v *View) All() (names []string) {
	var others []string
	for _, e := range v.entries {
		if e.kind != omitted && e.kind != overlooked {
			continue
		}
		if hidden := e.hiddenFiles(); len(hidden) > 0 && hidden[0].hidden == byAgent {
			names = append(names, hidden[0].path+" (an agent's)")
		} else {
			others = append(others, e.name())
		}
	}
	return append(names, others...)
}

// A Hidden is an entry, or a part of one, that verifiers don't see.
type Hidden struct {
	Path   string `json:"path"`           // of a file in it, where the reason lies with its files
	More   int    `json:"more,omitempty"` // files beside that one
	Rule   string `json:"rule,omitempty"`
	Reason string `json:"reason"`

	// Unshipped says that it is new source code, which its author may believe to be in git.
	Unshipped bool `json:"unshipped,omitempty"`
	// NeedsOwner says that it would be shown if a person vouched for it.
	NeedsOwner bool `json:"-"`
	// Routine says that only tools make it, so that it is seldom missed.
	Routine bool `json:"routine,omitempty"`
}

// Hidden returns all that verifiers don't see, what is most likely to be missed first.
func (v *View) Hidden() (all []Hidden) {
	for _, e := range v.entries {
		h := Hidden{Path: e.name(), Rule: e.Rule, Reason: string(e.hidden), Routine: e.hidden == toolsOwn}
		files := e.hiddenFiles()
		if len(files) > 0 {
			h.Path, h.More = files[0].path, len(files)-1
			h.Reason = string(cmp.Or(e.hidden, files[0].hidden))
		}
		h.NeedsOwner = h.Reason == string(byAgent) || h.Reason == string(unclaimed)
		h.Unshipped = h.NeedsOwner && e.product == nil && lang.Of(h.Path) != nil
		switch {
		case h.Reason == "" || e.kind == bare && v.hasInner(e):
			continue
		case e.kind == bare:
			h.Reason = "git ships no empty folder, and " + strings.Replace(h.Reason, "wrote", "made", 1)
		case e.holdsDependencies() && e.hidden == byAgent:
			h.Path, h.More, h.Reason = e.name(), 0, "an agent wrote "+h.Path
		case e.holdsDependencies() && e.hidden == unclaimed:
			h.Path, h.More, h.Reason = e.name(), 0, h.Path+" has changed since a person vouched for it"
		case e.kind == embedded:
			h.Path, h.Reason, h.Unshipped = e.name(), embeddedReason+h.Reason, true
		case e.kind == overlooked:
			h.Reason, h.Unshipped = overlookedReason+h.Reason, true
		case len(files) > 0 && files[0].persons != nil:
			h.Reason, h.Unshipped = "an agent added to it, so verifiers get only your part", true
		case e.kind == outbound:
			h.Reason = "it is an agent's link out of the repository"
		}
		all = append(all, h)
	}
	slices.SortStableFunc(all, func(a, b Hidden) int { return a.rank() - b.rank() })
	return all
}

// Meets reports whether a path is the hidden one, lies in it, or holds it.
func (h Hidden) Meets(path string) bool {
	own := strings.TrimSuffix(h.Path, "/")
	return disk.Within(path, own) || disk.Within(own, path)
}

func (h Hidden) rank() int {
	switch {
	case h.Unshipped:
		return 0
	case h.Routine:
		return 3
	case h.Reason == string(personal):
		return 2
	}
	return 1
}

// hiddenFiles puts source code first, and folders last.
func (e *entry) hiddenFiles() []file {
	files := slices.DeleteFunc(slices.Clone(e.files), func(f file) bool { return cmp.Or(e.hidden, f.hidden) == "" })
	rank := func(f file) int {
		switch {
		case isFolder(f.path):
			return 2
		case lang.Of(f.path) == nil || f.stamp.Size == 0:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(files, func(a, b file) int { return rank(a) - rank(b) })
	return files
}

// hasInner reports whether another entry lies in a folder, and so says more of it.
func (v *View) hasInner(e *entry) bool {
	i, _ := slices.BinarySearchFunc(v.entries, e.Path+"/", func(e *entry, path string) int { return strings.Compare(e.Path, path) })
	return i < len(v.entries) && strings.HasPrefix(v.entries[i].Path, e.Path+"/")
}

func (h Hidden) String() string {
	text := h.Path
	if h.More > 0 {
		text += " and " + phrase.Count(h.More, "more file")
	}
	if h.Rule != "" {
		return fmt.Sprintf("%s (ignored by %s; %s)", text, h.Rule, h.Reason)
	}
	return fmt.Sprintf("%s (%s)", text, h.Reason)
}

// Holds reports whether a path lies in an entry that a person could have shown, or above one.
func (v *View) Holds(path string) bool {
	return slices.ContainsFunc(v.entries, func(e *entry) bool { return e.meets(path) })
}
