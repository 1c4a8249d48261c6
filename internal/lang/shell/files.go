package shell

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".sh"},
}
