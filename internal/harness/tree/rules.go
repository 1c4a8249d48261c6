package tree

import (
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// This file finds the ignore rules that apply to a walk.

// readIgnores reads a .gitignore unless it is a link, which git doesn't follow either.
func (w *walker) readIgnores(name string) (file, []ignoreRule) {
	w.consult(w.abs(name))
	stamp, _ := disk.OwnStamp(w.abs(name))
	if !stamp.IsRegular() {
		return file{}, nil
	}
	text, err := disk.ReadUpTo(w.abs(name), 4)
	w.noteUnreadable(name, err)
	return file{path: name, stamp: stamp, rules: true, hidden: true}, parseIgnores(string(text))
}

// excludes returns the rules that a checkout has besides its .gitignore files, for paths from its top.
// at is its path with a final slash, or "" for the one that holds the root.
func (w *walker) excludes(repo *project.Repo, at string) (ig *ignores) {
	files := w.tree.excludesOf(repo)
	w.consult(files.Settings...)
	for _, source := range []struct {
		path, name string
		global     bool
	}{
		{files.Global, "your global ignore file", true},
		{files.Local, at + ".git/info/exclude", false},
	} {
		w.consult(source.path, disk.Resolve(source.path))
		text, _ := disk.ReadUpTo(source.path, 4) // git passes over one that it can't read
		rules := parseIgnores(string(text))
		if len(rules) == 0 {
			continue
		}
		ig = &ignores{rules: rules, source: source.name, global: source.global, strip: at, parent: ig}
		if at == "" {
			w.noteRuleFile(source.name, rules)
		}
	}
	return ig
}

func (w *walker) noteRuleFile(name string, rules []ignoreRule) {
	var lines []string
	for _, rule := range rules {
		lines = append(lines, rule.text)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ruleFiles = append(w.ruleFiles, RuleFile{name, ledger.SumJSON(lines)})
}

// parentIgnores returns the rules from above the root. A project that they
// ignore as a whole is not that repository's, and gets none.
func (w *walker) parentIgnores() *ignores {
	p := w.tree.project
	if p.Repo == nil {
		return nil
	}
	fromTop := w.excludes(p.Repo, "")
	if p.Repo.Top == p.Root {
		return fromTop
	}
	sub, _ := filepath.Rel(p.Repo.Top, p.Root)
	steps := strings.Split(sub, "/")
	fromRoot := fromTop.below(sub + "/")
	var files []file
	for i, step := range steps {
		f, rules := w.readIgnores(strings.Repeat("../", len(steps)-i) + ignoreName)
		if f.rules {
			files = append(files, f)
			above := strings.Join(append(slices.Clone(steps[:i]), ""), "/")
			fromTop = &ignores{rules: rules, strip: above, parent: fromTop}
			fromRoot = &ignores{rules: rules, source: f.path, prefix: strings.Join(steps[i:], "/") + "/", parent: fromRoot}
		}
		if fromTop.ignored(strings.Join(steps[:i+1], "/"), step, true) {
			return nil
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, files...)
	return fromRoot
}

// below returns the same rules for paths that start in a folder, which is given with a final slash.
func (ig *ignores) below(dir string) *ignores {
	if ig == nil {
		return nil
	}
	moved := *ig
	moved.prefix, moved.parent = dir, ig.parent.below(dir)
	return &moved
}

// excludesOf asks git once for each checkout.
func (t *Tree) excludesOf(repo *project.Repo) project.Excludes {
	if known, ok := t.excludes.Load(repo.GitDir); ok {
		return known.(project.Excludes)
	}
	files := repo.Excludes()
	t.excludes.Store(repo.GitDir, files)
	return files
}
