package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"proctor/internal/project/config"
)

const remoteRefs = "refs/remotes/"

// Upstream is the tip of the remote's default branch, as last fetched. Only the
// ref is taken on trust: all that is read is checked against the id it holds.
type Upstream struct {
	Ref     string
	Branch  string // the ref that Ref leads to
	commit  ObjectID
	project *Project
}

// Upstream returns nil if the project has no remote default branch.
func (p *Project) Upstream() *Upstream {
	if p.Repo == nil {
		return nil
	}
	// One process spares twelve where there is no remote.
	if refs, err := p.Repo.Git(p.Root, "for-each-ref", "--count=1", "--format=%(refname)", remoteRefs); err == nil && len(refs) == 0 {
		return nil
	}
	for _, remote := range []string{"origin", "upstream"} {
		for _, branch := range []string{"HEAD", "main", "master"} {
			ref := remoteRefs + remote + "/" + branch
			target, err := p.Repo.remoteTarget(ref)
			if err == nil {
				// show-ref takes exact names only; rev-parse would also accept a local branch of this name.
				_, err = p.Repo.Git(p.Root, "show-ref", "--verify", "--quiet", target)
			}
			if errors.Is(err, errNotRemote) || exitCode(err) == 1 {
				continue
			} else if err != nil {
				return nil // or deleting the tip's object would promote the next branch
			}
			id, err := p.Repo.Git(p.Root, "show-ref", "--verify", "--hash", target)
			if err != nil {
				return nil
			}
			return &Upstream{Ref: ref, Branch: target, commit: ObjectID(strings.TrimSpace(string(id))), project: p}
		}
	}
	return nil
}

// Tip returns the commit of a ref by its full name, or "".
func (r *Repo) Tip(ref string) ObjectID {
	id, _ := r.Git(r.Top, "show-ref", "--verify", "--hash", ref)
	return ObjectID(strings.TrimSpace(string(id)))
}

var errNotRemote = errors.New("the ref leads out of " + remoteRefs)

// remoteTarget follows a symbolic ref one step at a time, since whoever can
// commit can redirect any step that lies among the local branches.
func (r *Repo) remoteTarget(ref string) (string, error) {
	const maxSteps, notSymbolic, badUsage = 5, 1, 129
	for range maxSteps {
		out, err := r.Git(r.Top, "symbolic-ref", "--quiet", "--no-recurse", ref)
		if exitCode(err) == badUsage { // git before 2.39 tells only where the chain ends
			out, err = r.Git(r.Top, "symbolic-ref", "--quiet", ref)
		}
		if exitCode(err) == notSymbolic {
			return ref, nil
		} else if err != nil {
			return "", err
		}
		if ref = strings.TrimSuffix(string(out), "\n"); !strings.HasPrefix(ref, remoteRefs) {
			break
		}
	}
	return "", errNotRemote
}

// exitCode returns -1 unless err tells of a program's exit.
func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// Read returns the content of a root-relative file of at most config.MaxBytes.
func (u *Upstream) Read(file string) ([]byte, error) {
	objects := u.project.Repo.Objects()
	defer objects.Close()
	entry, err := u.find(objects, u.abs(file))
	if err != nil {
		return nil, u.failed(file, err)
	} else if !entry.IsBlob() {
		return nil, u.failed(file, errors.New("not a file"))
	}
	data, err := objects.Blob(entry.ID, config.MaxBytes)
	if err != nil {
		return nil, u.failed(file, err)
	}
	return data, nil
}

// List returns the root-relative paths of what a root-relative folder holds. A
// folder that is not there holds nothing.
func (u *Upstream) List(dir string) ([]string, error) {
	objects := u.project.Repo.Objects()
	defer objects.Close()
	folder, err := u.find(objects, u.abs(dir))
	if errors.Is(err, fs.ErrNotExist) || err == nil && !folder.IsTree() {
		return nil, nil
	} else if err != nil {
		return nil, u.failed(dir, err)
	}
	entries, err := objects.Tree(folder.ID)
	if err != nil {
		return nil, u.failed(dir, err)
	}
	rel, err := filepath.Rel(u.project.Root, u.abs(dir))
	if err != nil {
		return nil, u.failed(dir, err)
	}
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = path.Join(filepath.ToSlash(rel), entry.Name)
	}
	return paths, nil
}

// abs allows for Project.Rel, which leaves a path outside the root absolute.
func (u *Upstream) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(u.project.Root, name)
}

func (u *Upstream) find(objects *Objects, abs string) (TreeEntry, error) {
	rel, err := filepath.Rel(u.project.Repo.Top, abs)
	if err != nil || !filepath.IsLocal(rel) {
		return TreeEntry{}, errors.New("outside the repository")
	}
	tree, err := objects.TreeOf(u.commit)
	if err != nil {
		return TreeEntry{}, err
	}
	return objects.Find(tree, filepath.ToSlash(rel))
}

func (u *Upstream) failed(name string, err error) error {
	return fmt.Errorf("reading %s from %s: %w", name, u.Ref, err)
}

// Commit is the id that the upstream ref holds.
func (u *Upstream) Commit() ObjectID { return u.commit }
