package ignored

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/tree"
	"proctor/internal/harness/workspace"
	"proctor/internal/project/disk"
)

// An Input is something besides the tree that a run could see. Evidence is bound to its inputs.
type Input struct {
	Path  string `json:"path"`
	Kind  string `json:"kind,omitempty"` // "" for a file or an empty folder
	Sum   string `json:"sum"`
	Read  bool   `json:"read,omitempty"` // or may have been
	Empty bool   `json:"empty,omitempty"`

	Rewritten bool `json:"rewritten,omitempty"` // by the run, or while it went on
	// MayBeBuilt is true of code, and of a file that is named after one of the tree's.
	MayBeBuilt bool `json:"-"`
}

// The other kinds of input.
const (
	dependencies = "dependencies"
	linkTarget   = "link-target"
	ruleFile     = "ignore-rules"
	repository   = "embedded-repository"
	hiddenEdit   = "overlooked-edit"
	personsCopy  = "persons-version"
	besideRoot   = "rest-of-repository"
)

// A Run tells what became of the files that it was shown.
type Run interface {
	MayHaveBeenRead(file string) bool
	WasRewritten(file string) bool
}

// Extras returns what a mirror must have besides the tree, and what it must lack.
func (v *View) Extras() (x workspace.Extras) {
	const largestCopy, largestCopyBesideHidden = 256 << 20, 32 << 20
	x.Staged = workspace.Overlay{}
	for _, e := range v.entries {
		shown := e.shown()
		if e.kind == overlooked {
			if len(shown) == 0 {
				x.Staged[e.Path] = e.staged
			}
			continue
		}
		for _, f := range e.files {
			if f.persons != nil {
				x.Staged[f.path] = f.persons
			}
		}
		var size int64
		var paths []string
		for _, f := range shown {
			size, paths = size+f.stamp.Size, append(paths, f.path)
		}
		if e.kind != omitted && e.kind != bare && (len(shown) == 0 || e.holdsDependencies()) {
			x.LeftOut = append(x.LeftOut, e.Path)
		}
		switch {
		case len(shown) == 0 || e.kind == outbound || e.kind == embedded:
		case e.holdsDependencies():
			x.Dependencies = append(x.Dependencies, workspace.Dependencies{Path: e.Path, Digest: e.digest, Files: paths})
		case e.kind == unwatched:
			x.Unwatched = append(x.Unwatched, slices.DeleteFunc(paths, isFolder)...)
		case size <= largestCopy && len(shown) <= mostFiles:
			x.Files = append(x.Files, paths...)
		case len(shown) == len(e.files) && !v.listing.HasFilesIn(e.Path):
			x.InPlace = append(x.InPlace, e.Path)
		default:
			for _, f := range shown {
				if f.stamp.Size > largestCopyBesideHidden {
					x.InPlace = append(x.InPlace, f.path)
				} else {
					x.Files = append(x.Files, f.path)
				}
			}
		}
	}
	return x
}

func isFolder(path string) bool { return strings.HasSuffix(path, "/") }

func (e *entry) shown() []file {
	if e.hidden != "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.files), func(f file) bool { return f.hidden != "" })
}

// Outputs returns what a run has shown to be its output, and no input, by rewriting it. That is a whole entry
// if the file looks built; a log among data is output alone.
// wasRead reports whether the run may also have read what an earlier run had left there.
func (v *View) Outputs(run Run) (paths []string, wasRead bool) {
	for _, e := range v.entries {
		if e.isChosen || e.holdsDependencies() {
			continue
		}
		outputs := slices.DeleteFunc(e.shown(), func(f file) bool { return !run.WasRewritten(f.path) })
		if len(outputs) > 0 && (!e.IsDir || e.kind == unwatched || v.looksBuilt(outputs)) {
			paths, outputs = append(paths, e.Path), e.shown()
		} else {
			for _, f := range outputs {
				paths = append(paths, f.path)
			}
		}
		for _, f := range outputs {
			wasRead = wasRead || !isFolder(f.path) && run.MayHaveBeenRead(f.path)
		}
	}
	return paths, wasRead
}

// looksBuilt reports whether any of the files is code, or is named after one of the tree's.
func (v *View) looksBuilt(files []file) bool {
	return slices.ContainsFunc(files, func(f file) bool { return isCode(f) || v.stems()[firstWord(f.path)] })
}

func (v *View) indexStems() map[string]bool {
	stems := map[string]bool{}
	for _, file := range v.listing.Files("") {
		stems[firstWord(file)] = firstWord(file) != ""
	}
	return stems
}

// firstWord is a file's name up to its first dot.
func firstWord(file string) string {
	word, _, _ := strings.Cut(path.Base(file), ".")
	return word
}

// Stamp is that of a file which is shown, as it was hashed.
func (v *View) Stamp(path string) disk.Stamp { return v.stamps()[path] }

func (v *View) indexStamps() map[string]disk.Stamp {
	stamps := map[string]disk.Stamp{}
	for _, e := range v.entries {
		for _, f := range e.shown() {
			stamps[f.path] = f.stamp
		}
	}
	return stamps
}

// Inputs returns those of a run, as far as it watches them.
func (v *View) Inputs(run Run, watches func(path string) bool) []Input {
	inputs := slices.DeleteFunc(v.inputs(), func(in Input) bool {
		return in.Kind != ruleFile && !watches(strings.TrimSuffix(in.Path, "/"))
	})
	for i, in := range inputs {
		if in.Kind == "" && !isFolder(in.Path) {
			inputs[i].Read, inputs[i].Rewritten = run.MayHaveBeenRead(in.Path), run.WasRewritten(in.Path)
			inputs[i].MayBeBuilt = inputs[i].Read && v.looksBuilt([]file{{path: in.Path, stamp: v.Stamp(in.Path)}})
		}
	}
	return inputs
}

func (v *View) inputs() (inputs []Input) {
	for _, e := range v.entries {
		switch {
		case e.holdsDependencies() && e.hidden == "":
			inputs = append(inputs, Input{Path: e.Path, Kind: dependencies, Sum: e.digest, Read: true})
		case e.kind == embedded && len(e.shown()) == 0: // the tree's hash does not say that it was hidden
			inputs = append(inputs, Input{Path: e.Path, Kind: repository, Sum: "hidden", Read: true})
		case e.kind == overlooked && len(e.shown()) == 0:
			inputs = append(inputs, Input{Path: e.Path, Kind: hiddenEdit, Sum: "hidden", Read: true})
		case e.kind == omitted || e.kind == bare:
			for _, f := range e.shown() {
				inputs = append(inputs, Input{Path: f.path, Sum: f.sum, Empty: f.stamp.Size == 0})
			}
			for _, f := range e.files {
				if f.persons != nil {
					inputs = append(inputs, Input{Path: f.path, Kind: personsCopy, Sum: f.personsSum, Read: true})
				}
			}
		}
	}
	for _, f := range v.rules {
		inputs = append(inputs, Input{Path: f.Name, Kind: ruleFile, Sum: f.Sum.Short(), Read: true})
	}
	return slices.Concat(inputs, v.links, v.beside())
}

// Changed returns how the present differs from a run's inputs. Of a file that the run did not read,
// it could know only that it was there; so an editor or a server may go on writing to that.
func (v *View) Changed(then []Input, watches func(path string) bool) (changes []tree.Change) {
	type key struct{ path, kind string }
	now := map[key]Input{}
	for _, in := range v.Inputs(readsAll{}, watches) {
		now[key{in.Path, in.Kind}] = in
	}
	for _, was := range then {
		is, isShown := now[key{was.Path, was.Kind}]
		delete(now, key{was.Path, was.Kind})
		if how := v.compare(was, is, isShown); how != "" {
			changes = append(changes, tree.Change{Path: was.name(), How: how})
		}
	}
	for _, added := range now {
		changes = append(changes, tree.Change{Path: added.name(), How: "added"})
	}
	slices.SortFunc(changes, func(a, b tree.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// compare says in a word what has become of an input, or is "".
func (v *View) compare(was, is Input, isShown bool) string {
	if was.Kind != "" {
		if is.Sum != was.Sum {
			return "changed"
		}
		return ""
	}
	if was.Rewritten && !was.Read {
		return ""
	}
	file := v.project.Abs(was.Path)
	stamp, err := disk.OwnStamp(file)
	switch {
	case err != nil:
		return "removed"
	case isFolder(was.Path):
		return ""
	case was.Empty != (stamp.Size == 0), was.Read && v.hasher.sum(file, stamp) != was.Sum:
		return "changed"
	case was.Read && !isShown:
		return "now hidden"
	}
	return ""
}

// MayBeOldBuild reports whether the run read an ignored file that could be code, or made from an older tree.
func (in Input) MayBeOldBuild() bool { return in.MayBeBuilt && !in.Rewritten }

func (in Input) name() string {
	switch in.Kind {
	case linkTarget:
		return "the target of " + in.Path
	case hiddenEdit:
		return "git's flag on " + in.Path
	case besideRoot:
		return "the rest of the repository"
	}
	return in.Path
}

// readsAll stands for a run of which nothing is known.
type readsAll struct{}

func (readsAll) MayHaveBeenRead(string) bool { return true }
func (readsAll) WasRewritten(string) bool    { return false }
