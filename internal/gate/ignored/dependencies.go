package ignored

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"proctor/internal/lang"
	"proctor/internal/project/disk"
)

// A knownFolder is a folder of dependencies that no setup installs. It has too many files to know each.
type knownFolder struct {
	Persons   string `json:"person,omitempty"` // its digest
	At        int64  `json:"at,omitempty"`     // when it had that
	Manifests string `json:"manifests,omitempty"`
	Agents    string `json:"agent,omitempty"` // the digest that an agent left
}

// decideDependencies shows the folder as the person left it, less what was added since. It hides
// all of it if any of that is changed or gone, since a missing module can turn a test green too.
func (s *survey) decideDependencies(e *entry, moment Moment) {
	if lang.IsInstalledBy(e.product, s.Setups) {
		e.hidden = toolsOwn
		return
	}
	began := time.Now().UnixNano()
	known := s.past.Dependencies[e.Path]
	byConfined := s.listDependencies(e, known.At)
	digest, manifests := digestOf(e.files), s.manifests()
	isAgents := byConfined || s.past.working || digest == known.Agents

	// Whoever changes the manifest has to install, and an unconfined agent could as well write the verifiers' copy.
	installed := known.Manifests != manifests && !byConfined
	if known.Persons == "" {
		installed = !isAgents
	}
	isPersons := moment == Approval || installed || !isAgents && (moment == Begins || moment == firstUse)
	switch {
	case digest == known.Persons && (!byConfined || moment == Approval):
		if moment == Approval {
			known.At = began
		}
		if moment != Verifying { // or an old change of the manifest would excuse any later edit
			known.Manifests = manifests
		}
	case isPersons:
		known = knownFolder{Persons: digest, At: began, Manifests: manifests}
	case isAgents:
		known.Agents = digest
		s.hideChanges(e, known, byAgent)
	default:
		s.hideChanges(e, known, unclaimed)
	}
	s.next.Dependencies[e.Path] = known
	e.digest = known.Persons
}

func (s *survey) hideChanges(e *entry, known knownFolder, why reason) {
	isRewritten := false
	for i, f := range e.files {
		if f.stamp.Ctime <= known.At {
			continue
		}
		// Where the file system keeps no birth time, that is 0.
		if birth := disk.Birth(s.Project.Abs(f.path)); birth > known.At || birth == 0 && !f.stamp.IsDir() {
			e.files[i].hidden = why
		} else if !f.stamp.IsDir() && s.Confined(f.stamp.Ctime) {
			isRewritten = true
		}
	}
	old := slices.DeleteFunc(slices.Clone(e.files), func(f file) bool { return f.hidden != "" })
	if isRewritten || digestOf(old) != known.Persons {
		e.hidden = why
		e.files = slices.DeleteFunc(e.files, func(f file) bool { return f.stamp.Ctime <= known.At })
	}
}

// listDependencies follows the entry itself if that is a link. It reports whether a confined agent changed any of it since a time.
func (s *survey) listDependencies(e *entry, since int64) (byConfined bool) {
	own, _ := disk.OwnStamp(s.Project.Abs(e.Path))
	byConfined = own.IsLink() && own.Ctime > since && s.Confined(own.Ctime)
	root := disk.Resolve(s.Project.Abs(e.Path))
	hasScratch := map[string]bool{}
	_ = filepath.WalkDir(root, func(name string, found fs.DirEntry, _ error) error {
		rel := e.Path + name[len(root):]
		switch {
		case found == nil || e.kind == omitted && s.listing.HasFile(rel):
			return nil
		case name == root || !lang.IsScratchInDependencies(found.Name()):
			stamp, _ := disk.OwnStamp(name)
			e.add(rel, stamp)
			return nil
		}
		hasScratch[filepath.Dir(rel)+"/"] = true
		if found.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return byConfined || slices.ContainsFunc(e.files, func(f file) bool {
		// Tools make scratch at the top, which moves that folder's time. Anywhere else, that could hide a deletion.
		isExcused := f.path == e.Path+"/" && hasScratch[f.path]
		return f.stamp.Ctime > since && !isExcused && s.Confined(f.stamp.Ctime)
	})
}

// digestOf leaves out ctime, which moves when pnpm or uv links another project to the same file.
func digestOf(files []file) string {
	sum := sha256.New()
	for _, f := range files {
		stamp := f.stamp
		stamp.Ctime = 0
		if stamp.IsDir() {
			stamp = disk.Stamp{}
		}
		fmt.Fprintf(sum, "%q %v\n", f.path, stamp)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

// manifests hashes the files that decide what is installed.
func (s *survey) manifests() string {
	sum := sha256.New()
	for _, file := range s.listing.Files("") {
		if lang.DecidesInstall(file) {
			fmt.Fprintf(sum, "%q ", file)
			copyContent(sum, s.Project.Abs(file), disk.Stamp{})
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}
