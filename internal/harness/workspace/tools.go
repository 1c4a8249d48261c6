package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/project/disk"
)

// A tool is a toolchain's cache under the user's home.
type tool struct{ *kit.Cache }

// isWanted reports whether a project in one of the folders needs the cache.
func (t tool) isWanted(dirs ...string) bool {
	for _, dir := range dirs {
		if slices.ContainsFunc(t.Markers, func(marker string) bool { return disk.Exists(filepath.Join(dir, marker)) }) {
			return true
		}
	}
	return len(t.Markers) == 0
}

// usersCache is where the tool would write with this environment, or "".
func (t tool) usersCache(env map[string]string) string {
	home := env["HOME"]
	base := env[t.Variable]
	for _, alias := range t.Aliases {
		base = cmp.Or(base, env[alias])
	}
	if base == "" && t.Setting != nil {
		base = t.Setting(env, t.Variable)
	}
	if t.Property != "" {
		base = ""
	}
	if rest, inCache := strings.CutPrefix(t.Path, ".cache/"); base == "" && inCache && env["XDG_CACHE_HOME"] != "" {
		base = filepath.Join(env["XDG_CACHE_HOME"], rest)
	} else if base == "" && t.Path != "" {
		base = filepath.Join(cmp.Or(home, "/nonexistent"), t.Path)
	}
	if base, _, _ = strings.Cut(base, ":"); !filepath.IsAbs(base) {
		return ""
	}
	return disk.Resolve(filepath.Join(base, t.Part))
}

func (t tool) redirect(env map[string]string, dir string) {
	if t.Property == "" {
		for _, name := range append([]string{t.Variable}, t.Aliases...) {
			env[name] = dir
		}
		return
	}
	env[t.Variable] = strings.TrimSpace(env[t.Variable] + ` "-D` + t.Property + "=" + dir + `"`)
}

// warm lets a private folder start with what the user's cache has.
func (t tool) warm(env map[string]string, users, plain string) {
	if t.Warm != nil {
		t.Warm(env, users)
	}
	if len(t.Links)+len(t.Copies) == 0 {
		return
	}
	// A confined program writes here, so no link that it left may be followed out.
	shared, err := os.OpenRoot(plain)
	if err != nil {
		return
	}
	defer shared.Close()
	_ = shared.MkdirAll(filepath.Join(t.Name, t.Part), 0o755)
	private, err := shared.OpenRoot(filepath.Join(t.Name, t.Part))
	if err != nil {
		return
	}
	defer private.Close()
	for _, pattern := range t.Links {
		names, _ := fs.Glob(os.DirFS(users), pattern)
		for _, name := range names {
			_ = private.Symlink(filepath.Join(users, name), name) // unless it is there
		}
	}
	for _, name := range t.Copies {
		_ = fs.WalkDir(os.DirFS(users), name, func(path string, entry fs.DirEntry, err error) error {
			if err == nil {
				seed(private, path, filepath.Join(users, path), entry)
			}
			return nil
		})
	}
}

// seed copies a small file, which the tool may rewrite, and links to a large one.
func seed(private *os.Root, name, source string, entry fs.DirEntry) {
	if _, err := private.Lstat(name); err == nil {
		return
	}
	if info, err := entry.Info(); entry.IsDir() {
		_ = private.MkdirAll(name, 0o755)
	} else if err != nil || !info.Mode().IsRegular() || info.Size() > 64<<10 && !strings.Contains(name, "index/") {
		_ = private.Symlink(source, name)
	} else if content, err := os.ReadFile(source); err == nil {
		_ = private.WriteFile(name, content, info.Mode().Perm()|0o200)
	}
}
