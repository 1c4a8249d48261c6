// Package ruby is all that proctor knows of Ruby.
package ruby

import "proctor/internal/lang/kit"

// Language is its entry in package lang's list.
var Language = kit.Language{
	Name:      "rb",
	Files:     files,
	Tools:     tools,
	Detection: detection,
	Runners:   runners,
	Guard:     guard,
	Syntax:    syntax,
}
