package lang

import "proctor/internal/lang/kit"

// others are the languages of which proctor knows too little for a folder.
var others = []*kit.Language{
	{Name: "cs", Files: kit.Files{Extensions: []string{".cs"}}, Tools: kit.Tools{
		Compiled: []string{".dll"},
		Caches:   []kit.Cache{{Name: "nuget", Variable: "NUGET_PACKAGES", Path: ".nuget/packages", Links: []string{"*"}}},
	}},
	{Name: "php", Files: kit.Files{Extensions: []string{".php"}}, Tools: kit.Tools{
		Products: []kit.Product{
			{Name: "vendor", Purpose: kit.Dependencies, IfIgnored: true, InstalledBy: `\bcomposer install\b`},
		},
		InstallInputs: []string{"composer.json"},
	}},
	{Name: "swift", Files: kit.Files{Extensions: []string{".swift"}}, Tools: kit.Tools{
		Products: []kit.Product{{Name: "Pods", Purpose: kit.Dependencies, IfIgnored: true, InstalledBy: `\bpod install\b`}},
	}},
	{Name: "ex", Files: kit.Files{Extensions: []string{".ex", ".exs"}}, Tools: kit.Tools{
		Products: []kit.Product{
			{Name: "deps", Purpose: kit.Dependencies, Beside: "mix.exs", IfIgnored: true, InstalledBy: `\bmix deps\.get\b`},
		},
		Compiled:      []string{".beam"},
		InstallInputs: []string{"mix.exs"},
	}},
}
