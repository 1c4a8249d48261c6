package lang

import (
	"path"
	"regexp"
	"slices"
	"testing"

	"proctor/internal/lang/kit"
)

func TestEveryPatternIsSound(t *testing.T) {
	for _, glob := range slices.Concat(Tools().InstallInputs, Tools().ScratchInDependencies) {
		if _, err := path.Match(glob, "name"); err != nil {
			t.Errorf("%s: %v", glob, err)
		}
	}
	for _, p := range Tools().Products {
		if _, err := regexp.Compile(p.InstalledBy); err != nil || (p.Purpose == kit.Dependencies) != (p.InstalledBy != "") {
			t.Errorf("%s is installed by %q: %v", p.Name, p.InstalledBy, err)
		}
	}
}

func TestWhichFilesDecideAnInstall(t *testing.T) {
	for file, want := range map[string]bool{
		"web/package-lock.json": true, "pnpm-lock.yaml": true, "uv.lock": true, "requirements/dev.txt": true,
		"dev-requirements.txt": true, "go.sum": true, "src/lock.py": false, "docs/requirements.md": false,
	} {
		if got := DecidesInstall(file); got != want {
			t.Errorf("%s: got %t", file, got)
		}
	}
}

func TestProductsAreToldByNameNeighbourOrContent(t *testing.T) {
	files := []string{"rs/Cargo.toml", "env/pyvenv.cfg", "env/CACHEDIR.TAG", "any/CMakeCache.txt", "store/CACHEDIR.TAG"}
	for file, want := range map[string]kit.Purpose{
		"a/node_modules": kit.Dependencies, "env": kit.Dependencies, ".yarn/cache": kit.Dependencies,
		"rs/target": kit.Output, "any": kit.Output, "store": kit.Scratch, "a.egg-info": kit.Metadata,
		"target": 0, "deps": 0, "build": 0, ".model_cache": 0,
	} {
		var got kit.Purpose
		if p := ProductAt(file, func(file string) bool { return slices.Contains(files, file) }); p != nil {
			got = p.Purpose
		}
		if got != want {
			t.Errorf("%s: got %d, want %d", file, got, want)
		}
	}
}
