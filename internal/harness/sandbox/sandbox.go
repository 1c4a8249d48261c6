// Package sandbox runs a command within limits that the kernel enforces.
//
// A Starter runs proctor again as the keeper, which stands between the supervisor and
// the command. The keeper builds the sandbox, starts the command in it, and kills
// all that is left when the supervisor says so or dies. Probe says which mode
// this machine gives.
//
//	broker   makes an agent's writes for it, by pattern, on Linux
//	revert   undoes forbidden writes where nothing could stop them
//	aside    what was stopped, and copies of what would be lost
package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/harness/boundary"
	"proctor/internal/project/process"
)

// A Spec is a command and its limits. Whatever it does not name can be read and
// not written. All paths are absolute, with links resolved.
type Spec struct {
	process.Command
	Network bool
	Hosts   []string // without Network, these can be reached all the same

	Root  string   // the project, which no wider grant may cover
	Hide  []string // can't be read
	Read  []string // can, although they lie in Hide
	Write []string // likewise, and can be written; a socket among them can be reached
	Temp  string   // an empty folder for the command's temporary files

	// Only in Full mode.
	Binds  []Bind
	Layers []Layer

	Policy      boundary.Policy // an agent's; it decides all that Write does not
	Aside       string          // the folder of the journal, if there is one
	TooLarge    []string        // files that get no copy before the agent changes them, from the root
	HashProgram bool

	// MayRevert is asked before forbidden writes are undone at the end. If it is nil, they are.
	MayRevert func(paths []string) bool
}

// A Bind shows a file or folder at another path.
type Bind struct {
	From, At string
	Writable bool
}

// A Layer shows folders laid over each other, the first on top. Writes go to Upper.
type Layer struct {
	At       string
	Lower    []string
	Upper    string // on the file system of Spec.Temp; if empty, writes are thrown away
	Optional bool
}

// ErrNoLayers means that this mode or file system can't give the Layers. The command did not start.
var ErrNoLayers = errors.New("folders can't be laid over each other here")

// A StartError means that the sandbox stood, and the command could not start in it.
type StartError string

func (e StartError) Error() string { return string(e) }

func (s *Spec) hasPolicy() bool { return len(s.Policy.Rules) > 0 }

// allowed returns the places that the policy lets the agent write in, wholly or in part.
func (s *Spec) allowed() (places []string) {
	for _, r := range s.Policy.Rules {
		switch {
		case r.Name == boundary.AgentWrite:
			places = append(places, r.Base)
		case r.Allows():
			places = append(places, r.Fixed())
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// allowedNow is allowed, but outside the project it names only what exists and may be written.
func (s *Spec) allowedNow() (places []string) {
	for _, place := range s.allowed() {
		if s.Policy.Check(place).Name != boundary.OutsideProject {
			places = append(places, place)
			continue
		}
		entries, _ := os.ReadDir(place)
		for _, entry := range entries {
			if path := filepath.Join(place, entry.Name()); s.Policy.Check(path).Name == boundary.OutsideWrite {
				places = append(places, path)
			}
		}
	}
	return places
}

// guarded returns the places in which not everything may be written.
func (s *Spec) guarded() []string {
	places := []string{s.Root}
	for _, r := range s.Policy.Rules {
		if !r.Allows() && r.Name != boundary.UnknownAgent {
			places = append(places, r.Fixed())
		}
	}
	return places
}
