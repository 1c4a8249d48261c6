// Package golang is all that proctor knows of Go.
package golang

import "proctor/internal/lang/kit"

// Language is its entry in package lang's list.
var Language = kit.Language{
	Name:      "go",
	Files:     files,
	Tools:     tools,
	Detection: detection,
	Runners:   runners,
	Guard:     guard,
	Syntax:    syntax,
}
