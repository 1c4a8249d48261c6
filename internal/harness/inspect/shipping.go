package inspect

import (
	"bytes"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// Git's modes.
const (
	plainMode   = 0o100644
	programMode = 0o100755
	linkMode    = 0o120000
)

// A clone is how the changed files would differ in a fresh clone at another path.
type clone struct {
	overlay workspace.Overlay
	why     map[string]string
}

func (c clone) differs(file string, as *workspace.File, why string) {
	c.overlay[file], c.why[file] = as, why
}

// shipping runs the verifiers again on the files as a clone would have them. Mostly there is no difference, and no run.
func (x *examination) shipping() error {
	if x.difference == nil || x.Project.Repo == nil || x.mode(integrity.Shipping) == contract.Off {
		return nil
	}
	c := clone{workspace.Overlay{}, map[string]string{}}
	present := slices.DeleteFunc(slices.Clone(x.changes), func(change baseline.Change) bool { return change.After == nil })
	x.findOwnPath(c, present)
	x.findLineEnds(c, present)
	x.findLostModes(c, present)
	x.findSubmoduleEdits(c)
	if len(c.overlay) == 0 {
		return nil
	}
	var verifiers []contract.Verifier
	for _, s := range x.subjects {
		if s.evidence.Status == evidence.OK && s.verifier.IsCommand() {
			verifiers = append(verifiers, *s.verifier)
		}
	}
	trial := verify.Trial{Name: integrity.Shipping, Overlay: c.overlay}
	ran, err := x.try(trial, "running on the files as a clone would have them", verifiers, io.Discard)
	for _, s := range x.subjects {
		if e := ran[s.verifier.ID]; e != nil && s.evidence.Status == evidence.OK && e.Status == evidence.Error {
			s.results = append(s.results, integrity.FailsInAClone(c.why))
		}
	}
	return err
}

// findOwnPath leaves out texts if the root is one such as /app, which a route or a word may hold by chance,
// or if the baseline names it too, as it does where the checkout lies at the path of deployment.
func (x *examination) findOwnPath(c clone, changes []baseline.Change) {
	top := x.Project.Repo.Top
	isExpected := sync.OnceValue(func() bool {
		if x.Baseline == nil {
			return false
		}
		_, notFound := x.Project.Repo.Git(top, "grep", "--quiet", "--fixed-strings", "-I", "-e", top+"/", string(x.Baseline.Commit), "--")
		return notFound == nil
	})
	for _, change := range changes {
		isLink := change.After.Mode == linkMode
		if !isLink && (strings.Count(top, "/") < 2 || !change.IsText()) {
			continue
		}
		content := change.After.Read()
		if !bytes.Contains(content, []byte(top+"/")) || strings.Contains(change.Before.Text(), top+"/") || !isLink && isExpected() {
			continue
		}
		elsewhere := bytes.ReplaceAll(content, []byte(top+"/"), []byte(top+"-elsewhere/"))
		c.differs(change.Path, &workspace.File{Content: elsewhere, Mode: change.After.Mode},
			"has this checkout's own path in it; use a relative one")
	}
}

func (l *Look) findLineEnds(c clone, changes []baseline.Change) {
	withCR := map[string]*baseline.Version{}
	for _, change := range changes {
		if change.IsText() && bytes.Contains(change.After.Read(), []byte("\r\n")) {
			withCR[change.Path] = change.After
		}
	}
	converts := false
	for file, about := range l.listFiles(withCR, "--eol", "--others") {
		if version := withCR[file]; version != nil && losesCR(about) {
			converts = true
			c.differs(file, withLF(version), "loses its carriage returns in git; if it needs them, mark it `-text` in .gitattributes")
		}
	}
	if converts {
		l.convertUnchanged(c)
	}
}

// convertUnchanged has the other files lose their carriage returns too, since no clone has a mixture.
func (l *Look) convertUnchanged(c clone) {
	for file, about := range l.lsFiles("--eol") {
		if _, isChanged := c.overlay[file]; isChanged || !losesCR(about) {
			continue
		}
		if version := l.difference.Before(file); version != nil {
			c.overlay[file] = withLF(version)
		}
	}
}

// losesCR reads a record such as "i/lf w/crlf attr/text=auto", for the index, the file and its attributes.
func losesCR(about string) bool {
	says := func(word string) bool { return strings.Contains(about, word) }
	staysAsAdded := says("text=auto") && (says("i/crlf") || says("i/mixed"))
	return (says("w/crlf") || says("w/mixed")) && says("attr/text") && !says("eol=crlf") && !staysAsAdded
}

func withLF(version *baseline.Version) *workspace.File {
	return &workspace.File{Content: bytes.ReplaceAll(version.Read(), []byte("\r\n"), []byte("\n")), Mode: version.Mode}
}

func (l *Look) findLostModes(c clone, changes []baseline.Change) {
	programs := map[string]*baseline.Version{}
	for _, change := range changes {
		if change.After.Mode == programMode && (change.Before == nil || change.Before.Mode != programMode) {
			programs[change.Path] = change.After
		}
	}
	if len(programs) == 0 {
		return
	}
	seesModes, _ := l.Project.Repo.Git(l.Project.Root, "config", "--type=bool", "core.fileMode") // it is true if unset
	if strings.TrimSpace(string(seesModes)) != "false" {
		return
	}
	staged := l.listFiles(programs, "--stage")
	for file, version := range programs {
		if !strings.HasPrefix(staged[file], "100755") {
			c.differs(file, &workspace.File{Content: version.Read(), Mode: plainMode},
				"is not executable in git, since core.fileMode is off; run `git add --chmod=+x` on it")
		}
	}
}

// listFiles returns what `git ls-files` says of each of the files.
func (l *Look) listFiles(files map[string]*baseline.Version, flags ...string) map[string]string {
	const perCommand = 500
	about := map[string]string{}
	for some := range slices.Chunk(slices.Sorted(maps.Keys(files)), perCommand) {
		maps.Copy(about, l.lsFiles(slices.Concat(flags, []string{"--"}, some)...))
	}
	return about
}

func (l *Look) lsFiles(args ...string) map[string]string {
	about := map[string]string{}
	out, _ := l.Project.Repo.Git(l.Project.Root, append([]string{"ls-files", "-z", "--cached"}, args...)...) // the listing reports a fault
	for record := range strings.SplitSeq(string(out), "\x00") {
		said, file, _ := strings.Cut(record, "\t")
		about[file] = said
	}
	return about
}

// findSubmoduleEdits takes back what is not committed in a submodule, which no commit of the project's can ship.
func (l *Look) findSubmoduleEdits(c clone) {
	if !disk.Exists(filepath.Join(l.Project.Repo.Top, ".gitmodules")) {
		return
	}
	for _, o := range l.listing.Omitted() {
		dir := path.Dir(o.Path)
		if o.Cause != tree.AsGit || o.IsDir || dir == "." {
			continue
		}
		if repo := project.RepoAt(l.Project.Abs(dir)); repo != nil {
			l.findEditsIn(c, repo, dir)
		}
	}
}

func (l *Look) findEditsIn(c clone, submodule *project.Repo, dir string) {
	const largest = 64 << 20
	// Without an answer, there is nothing to take back.
	status, _ := submodule.Git(submodule.Top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")
	objects := submodule.Objects()
	defer objects.Close()
	top, _ := objects.TreeOf(submodule.Resolve("HEAD"))
	for record := range strings.SplitSeq(strings.TrimSuffix(string(status), "\x00"), "\x00") {
		inner := record[min(len(record), len("XY ")):]
		file := path.Join(dir, inner)
		if inner == "" || strings.HasPrefix(record, "??") && !l.listing.HasFile(file) {
			continue
		}
		var committed *workspace.File
		if entry, err := objects.Find(top, inner); err == nil {
			content, _ := objects.Blob(entry.ID, largest)
			committed = &workspace.File{Content: content, Mode: entry.Mode}
		}
		c.differs(file, committed, "is changed in the submodule "+dir+"; commit it there, and push that commit")
	}
}
