// Package jvm is all that proctor knows of Java and the other languages that Maven and Gradle build.
package jvm

import "proctor/internal/lang/kit"

// Language is its entry in package lang's list.
var Language = kit.Language{
	Name:      "jvm",
	Files:     files,
	Tools:     tools,
	Detection: detection,
	Runners:   runners,
	Guard:     guard,
	Syntax:    syntax,
}
