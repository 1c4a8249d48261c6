// Package shell is all that proctor knows of shell scripts, Make and just.
package shell

import "proctor/internal/lang/kit"

// Language is its entry in package lang's list.
var Language = kit.Language{
	Name:      "sh",
	Files:     files,
	Detection: detection,
	Guard:     guard,
	Syntax:    syntax,
}
