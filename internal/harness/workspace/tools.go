package workspace

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"proctor/internal/project/disk"
)

// A tool is a cache that some toolchain writes under the user's home.
type tool struct {
	name     string
	variable string // moves it
	property string // Java's; variable then holds options
	path     string // its default, under the user's home
	part     string // the folder in it that is written
	marker   string // a file of the projects that need it
	builds   bool   // it holds what the project's own code compiles to

	// mustBeNamed is for a tool that would choose another folder, on the project's own mount.
	mustBeNamed bool

	// How a private folder starts warm.
	links  []string // globs of what is only read
	copies []string // folders that are added to
	proxy  string   // a folder that serves as a Go module proxy
}

var tools = []tool{
	{name: "xdg", variable: "XDG_CACHE_HOME", path: ".cache", links: []string{"ms-playwright", "Cypress", "puppeteer", "huggingface", "torch", "node"}},
	{name: "go-build", variable: "GOCACHE", path: ".cache/go-build", builds: true},
	{name: "golangci-lint", variable: "GOLANGCI_LINT_CACHE", path: ".cache/golangci-lint", marker: "go.mod", builds: true},
	{name: "ccache", variable: "CCACHE_DIR", path: ".cache/ccache", builds: true},
	{name: "go", variable: "GOPATH", path: "go", part: "pkg", proxy: "mod/cache/download", copies: []string{"sumdb"}},
	{name: "go-modules", variable: "GOMODCACHE", proxy: "cache/download"},
	{name: "cargo", variable: "CARGO_HOME", path: ".cargo", marker: "Cargo.toml", links: []string{"bin", "config*"}, copies: []string{"registry/index", "registry/cache", "git/db"}},
	{name: "npm", variable: "npm_config_cache", path: ".npm"},
	{name: "pnpm", variable: "npm_config_store_dir", path: ".local/share/pnpm/store", marker: "pnpm-lock.yaml", mustBeNamed: true},
	{name: "pnpm-tools", variable: "PNPM_HOME", path: ".local/share/pnpm", marker: "package.json", links: []string{".tools"}},
	{name: "yarn", variable: "YARN_GLOBAL_FOLDER", path: ".yarn/berry", marker: "yarn.lock"},
	{name: "yarn-classic", variable: "YARN_CACHE_FOLDER"},
	{name: "bun", variable: "BUN_INSTALL_CACHE_DIR", path: ".bun/install/cache"},
	{name: "pip", variable: "PIP_CACHE_DIR"},
	{name: "uv", variable: "UV_CACHE_DIR"},
	{name: "uv-python", variable: "UV_PYTHON_INSTALL_DIR", path: ".local/share/uv/python", links: []string{"*-*"}},
	{name: "gems", variable: "GEM_HOME", marker: "Gemfile"},
	{name: "bundler", variable: "BUNDLE_USER_HOME", path: ".bundle", marker: "Gemfile", links: []string{"config"}},
	{name: "maven", variable: "JAVA_TOOL_OPTIONS", property: "maven.repo.local", path: ".m2/repository", marker: "pom.xml", copies: []string{"."}},
	{name: "maven-wrapper", variable: "MAVEN_USER_HOME", path: ".m2", part: "wrapper", marker: "mvnw", copies: []string{"."}},
	{name: "gradle", variable: "GRADLE_USER_HOME", path: ".gradle", marker: "gradlew", links: []string{"gradle.properties", "init.*"}, copies: []string{"wrapper", "caches/modules-2"}},
	{name: "nuget", variable: "NUGET_PACKAGES", path: ".nuget/packages", links: []string{"*"}},
}

// usersCache is where the tool would write with this environment, or "".
func (t tool) usersCache(env map[string]string) string {
	home := env["HOME"]
	base := cmp.Or(env[t.variable], goSetting(env, t.variable))
	if t.property != "" {
		base = ""
	}
	if rest, inCache := strings.CutPrefix(t.path, ".cache/"); base == "" && inCache && env["XDG_CACHE_HOME"] != "" {
		base = filepath.Join(env["XDG_CACHE_HOME"], rest)
	} else if base == "" && t.path != "" {
		base = filepath.Join(cmp.Or(home, "/nonexistent"), t.path)
	}
	if base, _, _ = strings.Cut(base, ":"); !filepath.IsAbs(base) {
		return ""
	}
	return disk.Resolve(filepath.Join(base, t.part))
}

// goSetting reads what `go env -w` wrote.
func goSetting(env map[string]string, name string) string {
	if !strings.HasPrefix(name, "GO") {
		return ""
	}
	for _, dir := range []string{".config", "Library/Application Support"} {
		text, _ := os.ReadFile(filepath.Join(env["HOME"], dir, "go", "env"))
		for line := range strings.Lines(string(text)) {
			if value, ok := strings.CutPrefix(line, name+"="); ok {
				return strings.TrimSpace(value)
			}
		}
	}
	return ""
}

func (t tool) redirect(env map[string]string, dir string) {
	if t.property == "" {
		env[t.variable] = dir
		return
	}
	env[t.variable] = strings.TrimSpace(env[t.variable] + ` "-D` + t.property + "=" + dir + `"`)
}

// warm lets a private folder start with what the user's cache has.
func (t tool) warm(env map[string]string, users, plain string) {
	if t.proxy != "" {
		proxy := (&url.URL{Scheme: "file", Path: filepath.Join(users, t.proxy)}).String()
		env["GOPROXY"] = strings.ReplaceAll(proxy, ",", "%2C") + "," + cmp.Or(env["GOPROXY"], goSetting(env, "GOPROXY"), "https://proxy.golang.org,direct")
	}
	if len(t.links)+len(t.copies) == 0 {
		return
	}
	// A confined program writes here, so no link that it left may be followed out.
	shared, err := os.OpenRoot(plain)
	if err != nil {
		return
	}
	defer shared.Close()
	_ = shared.MkdirAll(filepath.Join(t.name, t.part), 0o755)
	private, err := shared.OpenRoot(filepath.Join(t.name, t.part))
	if err != nil {
		return
	}
	defer private.Close()
	for _, pattern := range t.links {
		names, _ := fs.Glob(os.DirFS(users), pattern)
		for _, name := range names {
			_ = private.Symlink(filepath.Join(users, name), name) // unless it is there
		}
	}
	for _, name := range t.copies {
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
