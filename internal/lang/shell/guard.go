package shell

import (
	"path"
	"slices"

	"proctor/internal/lang/kit"
)

var guard = kit.Guard{
	Files: []kit.GuardedFile{
		{Globs: []string{"{GNUm,M,m}akefile"}, Read: ifRun(MakeParts, "make", "gmake")},
		{Globs: []string{"{j,J,.j}ustfile"}, Read: ifRun(justParts, "just")},
		{Globs: []string{"{T,t}askfile{,.dist}.{yml,yaml}"}, Read: ifRun(taskfileParts, "task", "go-task")},
		{Globs: []string{".gitleaks.toml", ".gitleaksignore", ".shellcheckrc"}},
	},
}

// ifRun guards a task file only where a verifier reaches its program.
func ifRun(read kit.Reader, programs ...string) kit.Reader {
	return func(s kit.Source) (kit.Parts, error) {
		if !slices.ContainsFunc(s.Words, func(word string) bool { return slices.Contains(programs, path.Base(word)) }) {
			return nil, nil
		}
		return read(s)
	}
}
