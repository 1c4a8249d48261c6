// Package rust is all that proctor knows of Rust.
package rust

import "proctor/internal/lang/kit"

// Language is its entry in package lang's list.
var Language = kit.Language{
	Name:      "rs",
	Files:     files,
	Tools:     tools,
	Detection: detection,
	Runners:   runners,
	Guard:     guard,
	Syntax:    syntax,
}
