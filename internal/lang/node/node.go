// Package node is all that proctor knows of JavaScript and TypeScript.
package node

import "proctor/internal/lang/kit"

// Language is its entry in package lang's list.
var Language = kit.Language{
	Name:      "js",
	Files:     files,
	Tools:     tools,
	Detection: detection,
	Runners:   runners,
	Launcher:  launcher,
	Guard:     guard,
	Syntax:    syntax,
}
