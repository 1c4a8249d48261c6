// Package python is all that proctor knows of Python.
package python

import "proctor/internal/lang/kit"

// Language is its entry in package lang's list.
var Language = kit.Language{
	Name:      "py",
	Files:     files,
	Tools:     tools,
	Detection: detection,
	Runners:   runners,
	Guard:     guard,
	Syntax:    syntax,
}
