package native

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".c", ".h", ".cc", ".cpp", ".hpp"},
}
