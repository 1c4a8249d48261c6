package ruby

import "proctor/internal/lang/kit"

var tools = kit.Tools{
	Products: []kit.Product{
		{Name: "vendor", Purpose: kit.Dependencies, Beside: "Gemfile", IfIgnored: true, InstalledBy: `\bbundle install\b`},
	},
	InstallInputs: []string{"Gemfile"},
	Caches: []kit.Cache{
		{Name: "gems", Variable: "GEM_HOME", Markers: []string{"Gemfile"}},
		{
			Name: "bundler", Variable: "BUNDLE_USER_HOME", Path: ".bundle",
			Markers: []string{"Gemfile"}, Links: []string{"config"},
		},
	},
}
