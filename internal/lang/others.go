package lang

import "proctor/internal/lang/kit"

// others are the languages of which proctor knows too little for a folder.
var others = []*kit.Language{
	{Name: "cs", Files: kit.Files{Extensions: []string{".cs"}}},
	{Name: "php", Files: kit.Files{Extensions: []string{".php"}}},
	{Name: "swift", Files: kit.Files{Extensions: []string{".swift"}}},
	{Name: "ex", Files: kit.Files{Extensions: []string{".ex", ".exs"}}},
}
