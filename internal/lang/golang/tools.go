package golang

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"proctor/internal/lang/kit"
)

var tools = kit.Tools{
	Products: []kit.Product{
		{Name: "vendor", Purpose: kit.Dependencies, Beside: "go.mod", IfIgnored: true, InstalledBy: `\bgo mod vendor\b`},
	},
	InstallInputs: []string{"go.mod", "go.sum"},
	Caches: []kit.Cache{
		{
			Name: "go-build", Variable: "GOCACHE", Path: ".cache/go-build", Builds: true, Setting: setting,
			// This is what `go clean -testcache` writes, with the year 2200 for the present.
			Voiding: map[string]string{"testexpire.txt": "7258118400000000000\n"},
		},
		{
			Name: "golangci-lint", Variable: "GOLANGCI_LINT_CACHE", Path: ".cache/golangci-lint",
			Markers: []string{"go.mod"}, Builds: true, HoldsPaths: true,
		},
		{
			Name: "go", Variable: "GOPATH", Path: "go", Part: "pkg", Setting: setting,
			Copies: []string{"sumdb"}, Warm: serveModules("mod/cache/download"),
		},
		{Name: "go-modules", Variable: "GOMODCACHE", Setting: setting, Warm: serveModules("cache/download")},
	},
}

// setting reads what `go env -w` wrote.
func setting(env map[string]string, variable string) string {
	for _, dir := range []string{".config", "Library/Application Support"} {
		text, _ := os.ReadFile(filepath.Join(env["HOME"], dir, "go", "env"))
		for line := range strings.Lines(string(text)) {
			if value, ok := strings.CutPrefix(line, variable+"="); ok {
				return strings.TrimSpace(value)
			}
		}
	}
	return ""
}

// serveModules makes a folder of the user's cache the first module proxy.
func serveModules(folder string) func(env map[string]string, users string) {
	return func(env map[string]string, users string) {
		local := (&url.URL{Scheme: "file", Path: filepath.Join(users, folder)}).String()
		others := cmp.Or(env["GOPROXY"], setting(env, "GOPROXY"), "https://proxy.golang.org,direct")
		env["GOPROXY"] = strings.ReplaceAll(local, ",", "%2C") + "," + others
	}
}
