package node

import (
	"encoding/json"
	"slices"

	"proctor/internal/lang/kit"
	"proctor/internal/text"
)

const (
	installs     = `\b(npm|pnpm|yarn|bun)( install| ci| i\b|\n| --frozen| --immutable)`
	yarnInstalls = `\byarn\b`
)

var tools = kit.Tools{
	Products: []kit.Product{
		{Name: "node_modules", Purpose: kit.Dependencies, InstalledBy: installs},
		{Name: "bower_components", Purpose: kit.Dependencies, IfIgnored: true, InstalledBy: `\bbower\b`},
		{Name: ".pnp.*", Purpose: kit.Dependencies, IfIgnored: true, InstalledBy: yarnInstalls},
		{Name: ".yarn", Purpose: kit.Dependencies, IfIgnored: true, InstalledBy: yarnInstalls},
		{Name: ".nyc_output", Purpose: kit.Output},
		{Name: ".next", Purpose: kit.Output, IfIgnored: true},
		{Name: ".turbo", Purpose: kit.Output, IfIgnored: true},
		{Name: "*.tsbuildinfo", Purpose: kit.Output, IfIgnored: true},
		{Name: ".eslintcache", Purpose: kit.Scratch, IfIgnored: true},
	},
	ScratchInDependencies: []string{".cache", ".tmp", ".vite*", "install-state.gz"},
	Compiled:              []string{".map", ".wasm", ".node"},
	InstallInputs: []string{
		"package.json", "*.lock.json", "*-lock.json", "*.lock.yaml", "*-lock.yaml", "bun.lockb", "npm-shrinkwrap.json",
		".npmrc", ".yarnrc*", "pnpm-workspace.yaml", ".pnpmfile.cjs",
	},
	InstallRunsOwnCode: installRunsOwnCode,
	Caches: []kit.Cache{
		{Name: "npm", Variable: "npm_config_cache", Path: ".npm"},
		{
			Name: "pnpm", Variable: "npm_config_store_dir", Aliases: []string{"pnpm_config_store_dir"},
			Path: ".local/share/pnpm/store", Markers: []string{"pnpm-lock.yaml"}, MustBeNamed: true,
		},
		{
			Name: "pnpm-tools", Variable: "PNPM_HOME", Path: ".local/share/pnpm",
			Markers: []string{"package.json"}, Links: []string{".tools"},
		},
		{Name: "yarn", Variable: "YARN_GLOBAL_FOLDER", Path: ".yarn/berry", Markers: []string{"yarn.lock"}},
		{Name: "yarn-classic", Variable: "YARN_CACHE_FOLDER"},
		{Name: "bun", Variable: "BUN_INSTALL_CACHE_DIR", Path: ".bun/install/cache"},
	},
}

func installRunsOwnCode(name string, content []byte) bool {
	var manifest struct{ Scripts map[string]string }
	if name != "package.json" || json.Unmarshal([]byte(text.Decode(content)), &manifest) != nil {
		return false // the installer reports a fault
	}
	hooks := []string{
		"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare", "dependencies",
	}
	harmless := []string{"", "husky", "husky install", "patch-package", "simple-git-hooks", "lefthook install"}
	return slices.ContainsFunc(hooks, func(hook string) bool { return !slices.Contains(harmless, manifest.Scripts[hook]) })
}
