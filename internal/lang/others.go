package lang

import "proctor/internal/lang/kit"

// others are the languages of which proctor knows too little for a folder.
var others = []*kit.Language{
	{Name: "cs", Files: kit.Files{
		Extensions: []string{".cs"}, HoldsTests: stemEnds("Test", "Tests"),
		SuppressingCode: []string{`#\s*pragma warning disable`}, FunctionMarks: []string{") {", ") =>"},
	}},
	{Name: "php", Files: kit.Files{
		Extensions: []string{".php"}, HoldsTests: stemEnds("Test"), FunctionMarks: []string{"function"},
	}},
	{Name: "swift", Files: kit.Files{
		Extensions: []string{".swift"}, HoldsTests: stemEnds("Tests"), FunctionMarks: []string{"func "},
	}},
	{Name: "ex", Files: kit.Files{
		Extensions: []string{".ex", ".exs"}, HoldsTests: stemEnds("_test"), FunctionMarks: []string{"def "},
	}},
}

func stemEnds(endings ...string) func(file string) bool {
	return func(file string) bool { return kit.StemEnds(file, endings...) }
}
