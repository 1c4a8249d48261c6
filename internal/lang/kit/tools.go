package kit

import "os"

// Tools says where a language's tools install, build and cache.
//
// No verdict rests on these lists being whole. A folder that they lack is hashed or hidden like any
// other ignored one, and a cache that they lack is cold.
type Tools struct {
	Products []Product
	Caches   []Cache
	Compiled []string // extensions of what its sources compile to

	// ScratchInDependencies are globs of the names that tools write among their dependencies as they run.
	ScratchInDependencies []string
	// InstallInputs are globs of the last names of the files that decide what is installed.
	InstallInputs []string
	// InstallRunsOwnCode reports whether one of those has the installer run the project's code. It may be nil.
	InstallRunsOwnCode func(name string, content []byte) bool
}

// A Purpose says what a product is for.
type Purpose int

// The purposes of products.
const (
	Dependencies Purpose = iota + 1 // other people's code
	Output                          // a build or a report
	Scratch                         // written unasked, and never missed
	Metadata                        // says what is installed
)

// A Product is a file or folder that tools make in a project.
type Product struct {
	Name    string // its last name, in which one * stands for any text
	Purpose Purpose
	Beside  string // if set, it counts only beside a file of this name
	Holds   string // if set, it counts only with this file in it

	// IfIgnored is for a name that source code has too. It then counts only where git ignores it.
	IfIgnored bool
	// Variable has the tool make it elsewhere.
	Variable string
	// InstalledBy is a regular expression for the setups that fill a folder of dependencies.
	InstalledBy string
	// Checked is for scratch that its tool compares with the source before each use.
	Checked bool
	// Trim removes all from a build folder but the builds of dependencies, which may then be used again.
	// It is given the content of the project's files of the name Beside. If it is nil, nothing is used again.
	Trim func(folder *os.Root, manifests [][]byte) error
}

// A Cache is a folder that some toolchain writes under the user's home.
type Cache struct {
	Name     string
	Variable string   // moves it
	Aliases  []string // other versions' names for Variable
	Property string   // Java's; Variable then holds options
	Path     string   // its default, under the user's home
	Part     string   // the folder in it that is written
	Markers  []string // files of the projects that need it; with none, all do
	Builds   bool     // it holds what the project's own code compiles to

	// HoldsPaths is for a tool that repeats results with the paths of another checkout. The user's is then not read.
	HoldsPaths bool
	// MustBeNamed is for a tool that would choose another folder, on the project's own mount.
	MustBeNamed bool
	// Setting returns where the tool's own settings put it, or "". It may be nil.
	Setting func(env map[string]string, variable string) string
	// Voiding has the files, by name, that keep the tool from repeating a test's result.
	Voiding map[string]string

	// A private folder starts with these parts of the user's.
	Links  []string // globs of what is only read
	Copies []string // folders that are added to
	// Warm has the tool fetch from the user's folder. It may be nil.
	Warm func(env map[string]string, users string)
}
