// Package lang lists the languages that proctor knows, and answers questions about all of them.
//
// A language is one folder here, which fills in a [kit.Language], and one line in [All].
// Nothing outside this folder should name a language's files, folders or tools.
package lang

import (
	"path"
	"slices"

	"proctor/internal/lang/golang"
	"proctor/internal/lang/jvm"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/native"
	"proctor/internal/lang/node"
	"proctor/internal/lang/python"
	"proctor/internal/lang/ruby"
	"proctor/internal/lang/rust"
	"proctor/internal/lang/shell"
)

// All is in the order in which `proctor init` tries them. The shell is its fallback, so it comes after the rest.
var All = slices.Concat([]*kit.Language{
	&golang.Language,
	&node.Language,
	&python.Language,
	&ruby.Language,
	&rust.Language,
	&jvm.Language,
	&native.Language,
	&shell.Language,
}, others)

// Of returns the language of a source file, or nil.
func Of(file string) *kit.Language {
	extension := path.Ext(file)
	for _, language := range All {
		if slices.Contains(language.Files.Extensions, extension) {
			return language
		}
	}
	return nil
}

// NameOf is the name of a source file's language, or "".
func NameOf(file string) string {
	if language := Of(file); language != nil {
		return language.Name
	}
	return ""
}
