package native

import "proctor/internal/lang/kit"

var tools = kit.Tools{
	Products: []kit.Product{{Name: "*", Purpose: kit.Output, Holds: "CMakeCache.txt", IfIgnored: true}},
	Compiled: []string{".o", ".obj", ".a", ".so", ".dylib"},
	Caches:   []kit.Cache{{Name: "ccache", Variable: "CCACHE_DIR", Path: ".cache/ccache", Builds: true}},
}
