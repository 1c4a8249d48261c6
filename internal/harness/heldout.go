package harness

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/heldout"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
)

// HoldOut moves test files into the home. One from outside the project is copied, to be laid in the folder to.
func (h *Harness) HoldOut(sources []string, to, verifier string, person Human) ([]heldout.File, error) {
	if verifier != "" && (h.Contract.Verifier(verifier) == nil || !h.Contract.Verifier(verifier).IsCommand()) {
		return nil, fmt.Errorf("the contract has no command %q; %s", verifier, config.Choose(verifier, h.Contract.VerifierIDs()))
	}
	var files []heldout.File
	contents, description := map[string][]byte{}, ""
	for _, source := range sources {
		f, content, err := h.readHeldOut(source, to)
		if err != nil {
			return nil, err
		} else if _, twice := contents[f.Path]; twice {
			return nil, fmt.Errorf("two files would be laid at %s; add them to different folders with --to", f.Path)
		}
		if f.Verifier = verifier; verifier == "" {
			if f.Verifier, err = h.verifierFor(f.Path); err != nil {
				return nil, err
			}
		}
		files, contents[f.Path] = append(files, f), content
		description += fmt.Sprintf("  %s, for verifier %s%s\n", f.Path, f.Verifier, h.fateOf(source))
		if h.Contract.Gate != nil && !slices.ContainsFunc(h.Contract.Checks(), func(c contract.Check) bool { return c.Verifier == f.Verifier }) {
			description += "    No gate checks that verifier, so this file can't turn one red.\n"
		}
	}
	if err := person.Confirm(description + "This keeps these in proctor's home, and lays them over the tree at each verification."); err != nil {
		return nil, err
	}
	for _, f := range files {
		if err := f.Store(h.Project, contents[f.Path]); err != nil {
			return nil, err
		}
	}
	err := heldout.Change(h.Ledger, nil, files, person.Actor, person.Reason)
	for _, source := range sources {
		if err == nil && disk.Within(source, h.Project.Root) {
			err = os.Remove(source)
		}
	}
	return files, err
}

func (h *Harness) fateOf(source string) string {
	if !disk.Within(source, h.Project.Root) {
		return "; an agent can still read " + source
	} else if repo := h.Project.Repo; repo != nil {
		if tracked, _ := repo.Git(h.Project.Root, "ls-files", "--", source); len(tracked) > 0 {
			return "; it leaves the tree, but an agent can still read it in git"
		}
	}
	return "; it leaves the tree"
}

func (h *Harness) readHeldOut(source, to string) (f heldout.File, content []byte, err error) {
	info, err := os.Stat(source)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a file")
	} else if err == nil {
		content, err = os.ReadFile(source)
	}
	if err != nil {
		return f, nil, fmt.Errorf("cannot hold out %s: %w; name files of tests", source, err)
	}
	f = heldout.File{Path: h.Project.Rel(source), Sum: ledger.Sum(content), Executable: info.Mode()&0o100 != 0}
	if to != "" || filepath.IsAbs(f.Path) {
		f.Path = h.Project.Rel(filepath.Join(to, filepath.Base(source)))
	}
	if first, _, _ := strings.Cut(f.Path, "/"); !filepath.IsLocal(f.Path) || first == ".git" || baseline.IsConfiguration(f.Path) || !utf8.ValidString(f.Path) {
		return f, nil, fmt.Errorf("%q is no place for a test; give --to a folder of the project", f.Path)
	}
	return f, content, nil
}

// verifierFor chooses by folder and language, and among those that name their tests if there are any.
func (h *Harness) verifierFor(file string) (string, error) {
	var best []string
	bestRank := -1
	for _, v := range h.Contract.Verifiers {
		language := v.TestLanguage()
		dir := path.Clean(v.Cwd)
		isElsewhere := dir != "." && !strings.HasPrefix(file, dir+"/")
		isOtherLanguage := language != "" && lang.NameOf(file) != "" && lang.NameOf(file) != language
		if !v.IsCommand() || isElsewhere || isOtherLanguage {
			continue
		}
		rank := len(dir)
		if v.NamesTests() {
			rank += 1 << 20
		}
		if strings.Contains(v.ID, "test") {
			rank += 1 << 16
		}
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, v.ID)
		}
	}
	if len(best) != 1 {
		return "", fmt.Errorf("it is unclear which verifier would run %s; give --verifier with one of %s, or --to with its folder", file, strings.Join(h.Contract.VerifierIDs(), ", "))
	}
	return best[0], nil
}

// DropHeldOut stops running some held-out files. Their copies stay in the home.
func (h *Harness) DropHeldOut(paths []string, person Human) (dropped []heldout.File, err error) {
	set, err := heldout.Load(h.Ledger)
	if err != nil {
		return nil, err
	}
	description := ""
	for _, name := range paths {
		i := slices.IndexFunc(set.Files, func(f heldout.File) bool { return f.Path == name })
		if i < 0 {
			return nil, fmt.Errorf("%s is not held out; see `proctor heldout list`", name)
		}
		dropped, description = append(dropped, set.Files[i]), description+"  "+name+"\n"
	}
	if err := person.Confirm(description + "This stops running these held-out files."); err != nil {
		return nil, err
	}
	return dropped, heldout.Change(h.Ledger, paths, nil, person.Actor, person.Reason)
}
