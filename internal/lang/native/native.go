// Package native is all that proctor knows of C and C++.
package native

import "proctor/internal/lang/kit"

// Language is its entry in package lang's list.
var Language = kit.Language{
	Name:      "c",
	Files:     files,
	Tools:     tools,
	Detection: detection,
	Runners:   []kit.Runner{plainC},
	Guard:     guard,
	Syntax:    syntax,
}
