package sandbox

import (
	"slices"
	"sync"
)

// A Mode is the kind of sandbox that a machine gives.
type Mode string

// The modes.
const (
	Full     Mode = "full"
	Landlock Mode = "landlock"
	Seatbelt Mode = "seatbelt"
	Degraded Mode = "degraded"
)

// AtLeast reports whether m is as strong as other. Every mode is as strong as "".
func (m Mode) AtLeast(other Mode) bool {
	strength := map[Mode]int{Degraded: 1, Landlock: 2, Seatbelt: 2, Full: 3}
	return strength[m] >= strength[other]
}

// Conditions are a mode and its weaker points on this machine.
type Conditions struct {
	Mode Mode
	Gaps []string
	Fix  string // how to get a stronger mode; it holds no path or name of the user's
}

// Reverts reports whether forbidden writes are undone at the end, whoever made them.
func (c Conditions) Reverts() bool { return slices.Contains(c.Gaps, gapReverted) }

// The gaps, as records name them.
const (
	gapUnconfined   = "unconfined"
	gapReverted     = "reverted-late"
	gapMetadata     = "metadata"
	gapNetwork      = "network"
	gapLoopback     = "host-loopback"
	gapNeighbours   = "neighbours"
	gapSharedTemp   = "shared-temp"
	gapSignals      = "signals"
	gapAbstract     = "abstract-sockets"
	gapSockets      = "unix-sockets"
	gapTruncate     = "truncate"
	gapUnreported   = "unreported"
	gapSurvivors    = "survivors"
	gapSharedCaches = "lasting-caches"
)

// Explain says what a gap lets a confined program do.
func Explain(gap string) string {
	return map[string]string{
		gapUnconfined:   "it can read the signing key and credentials, and write outside the project",
		gapReverted:     "a forbidden write in the project lands, and is reverted at the end",
		gapMetadata:     "it can change the mode, times and attributes of files that it may not write",
		gapNetwork:      "the network can't be switched off",
		gapLoopback:     "with the network off it reaches this machine's loopback, and a program that races the check reaches more",
		gapNeighbours:   "it sees other processes and the names in hidden folders, and can write to your other terminals",
		gapSharedTemp:   "it shares /tmp with other programs",
		gapSignals:      "it can signal your other processes",
		gapAbstract:     "it can reach abstract Unix sockets",
		gapSockets:      "a program that races the check can reach Unix sockets that it sees",
		gapTruncate:     "a program that races the check can empty a file that it may not write",
		gapUnreported:   "a forbidden write fails, but is not reported, and an edit made outside meanwhile is not kept",
		gapSurvivors:    "a process that clears its environment and leaves the session outlives the command",
		gapSharedCaches: "test code can change the verifiers' package caches for later runs",
	}[gap]
}

// Probe asks the kernel, once, by building a sandbox with nothing in it.
var Probe = sync.OnceValue(probe)
