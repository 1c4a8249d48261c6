package rust

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".rs"},
}
