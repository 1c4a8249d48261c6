// Package dotenv reads a project's .env files, so that their secrets can be redacted.
//
// It errs towards more: it reads the files that git ignores and those that it ships, and
// gives each value as any common loader would read it.
package dotenv

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/lang"
	"proctor/internal/project"
	"proctor/internal/project/disk"
	"proctor/internal/text"
	"proctor/internal/text/redact"
)

// Is reports whether a path names such a file: .env, .env.local, prod.env, .envrc, or any in .envs/.
func Is(file string) bool {
	file = strings.ToLower(file)
	name := path.Base(file)
	if strings.HasPrefix(name, ".env") || name == ".flaskenv" || strings.HasPrefix(name, ".dev.vars") {
		return true
	}
	inFolder := strings.Contains("/"+file, "/.env/") || strings.Contains("/"+file, "/.envs/")
	return (inFolder || strings.Contains("."+name+".", ".env.")) && !lang.IsCode(file) && !lang.IsProse(file)
}

// IsTemplate reports whether such a file is named as one that is meant to be shipped, as .env.example is.
func IsTemplate(file string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Base(file)), "."), func(part string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist"}, part)
	})
}

// Settings returns those of the project's files, and of the files above it in its repository.
// An agent in a linked worktree can read the main checkout, so its files count too.
func Settings(p *project.Project) (settings []redact.Setting) {
	checkouts := project.Checkouts{p}
	if p.Worktree() != "" {
		isLinked := func(c *project.Project) bool { return c.Worktree() != "" }
		checkouts = append(checkouts, slices.DeleteFunc(p.Checkouts(), isLinked)...)
	}
	for _, checkout := range checkouts {
		files, folderNames := find(checkout)
		// Redacting a name of the project's own would only garble its paths.
		isOwnName := func(s redact.Setting) bool {
			return folderNames[s.Value] || filepath.IsLocal(s.Value) && disk.Exists(checkout.Abs(s.Value))
		}
		for _, file := range files {
			content, _ := disk.ReadUpTo(checkout.Abs(file), 1) // a pipe or a vast file is no such file
			for _, s := range slices.DeleteFunc(Parse(text.Decode(content)), isOwnName) {
				if IsTemplate(file) {
					s.Name = "" // there, words under a secret's name only stand in for one
				}
				settings = append(settings, s)
			}
		}
	}
	return settings
}
