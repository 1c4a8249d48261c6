package rust

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"proctor/internal/lang/kit"
	"proctor/internal/text"
)

var tools = kit.Tools{
	Products: []kit.Product{
		{Name: "target", Purpose: kit.Output, Beside: "Cargo.toml", Variable: "CARGO_TARGET_DIR", Trim: trimTarget},
		{Name: "vendor", Purpose: kit.Dependencies, Beside: "Cargo.toml", IfIgnored: true, InstalledBy: `\bcargo vendor\b`},
	},
	Compiled: []string{".rlib"},
	Caches: []kit.Cache{{
		Name: "cargo", Variable: "CARGO_HOME", Path: ".cargo", Markers: []string{"Cargo.toml"},
		Links: []string{"bin", "config*"}, Copies: []string{"registry/index", "registry/cache", "git/db"},
	}},
}

// trimTarget leaves what Cargo needs to skip the dependencies. Without their fingerprints, it builds the project's
// own packages anew. Programs and other files that a test could find by their path are removed.
func trimTarget(target *os.Root, manifests [][]byte) error {
	own := packageNames(manifests)
	return fs.WalkDir(target.FS(), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == "." {
			return err
		}
		parent := path.Base(path.Dir(file))
		switch {
		case parent == ".fingerprint" || parent == "build":
			unit := entry.Name()[:max(0, strings.LastIndex(entry.Name(), "-"))] // it is NAME-HASH
			if !slices.Contains(own, unit) {
				return skip(entry)
			}
		case !entry.IsDir():
			if file == "CACHEDIR.TAG" || file == ".rustc_info.json" {
				return nil
			}
		case entry.Name() == "deps" || entry.Name() == "incremental":
			return fs.SkipDir
		case entry.Name() == ".fingerprint" || entry.Name() == "build" || holdsProfile(target, file):
			return nil
		}
		if err := target.RemoveAll(file); err != nil {
			return err
		}
		return skip(entry)
	})
}

// holdsProfile reports whether a folder is a profile's, such as debug, or lies just above one, as a target's does.
func holdsProfile(target *os.Root, dir string) bool {
	folder, err := fs.Sub(target.FS(), dir)
	if err != nil {
		return false
	}
	here, _ := fs.Glob(folder, ".fingerprint")
	below, _ := fs.Glob(folder, "*/.fingerprint")
	return len(here)+len(below) > 0
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func packageNames(manifests [][]byte) (names []string) {
	for _, content := range manifests {
		var manifest struct{ Package struct{ Name string } }
		if toml.Unmarshal([]byte(text.Decode(content)), &manifest) == nil { // else Cargo reports it
			names = append(names, manifest.Package.Name)
		}
	}
	return names
}
