// Package kit has the parts that a language is described with. Each folder beside it
// fills in one [Language], and package lang lists them.
package kit

// A Language is all that proctor knows of one language and its tools. Any part but Name and Files may be empty.
type Language struct {
	Name      string
	Files     Files
	Tools     Tools
	Detection Detection
	Runners   []Runner
	Launcher  Launcher
	Guard     Guard
	Syntax    Syntax
}
