package sandbox

import (
	"slices"
	"strings"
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

	NoHosts string // how to get a mode that can enforce Spec.Hosts; empty if this one can
}

// Reverts reports whether forbidden writes are undone at the end, whoever made them.
func (c Conditions) Reverts() bool { return slices.Contains(c.Gaps, GapReverted) }

// SeesWrites reports whether each write that is refused is also named.
func (c Conditions) SeesWrites() bool { return !c.Reverts() && c.Mode != Seatbelt }

// The gaps, as records name them.
const (
	GapUnconfined   = "unconfined"
	GapReverted     = "reverted-late"
	GapMetadata     = "metadata"
	GapNetwork      = "network"
	GapLoopback     = "host-loopback"
	GapNeighbours   = "neighbours"
	GapSharedTemp   = "shared-temp"
	GapSignals      = "signals"
	GapAbstract     = "abstract-sockets"
	GapSockets      = "unix-sockets"
	GapTruncate     = "truncate"
	GapUnreported   = "unreported"
	GapSurvivors    = "survivors"
	GapSharedCaches = "lasting-caches"
	GapKeychain     = "keychain"

	// These are found by the self-test. GapFailed is followed by the name of a way out.
	GapUntested = "untested"
	GapFailed   = "failed:"
)

// Explain says what a gap lets a confined program do.
func Explain(gap string) string {
	if way, failed := strings.CutPrefix(gap, GapFailed); failed {
		return "it got out in the self-test, by " + way + ", so agents are only watched"
	}
	return map[string]string{
		GapUntested:     "the self-test could not be run, so agents are only watched; check that /tmp can be written",
		GapUnconfined:   "it can read the signing key and credentials, and write outside the project",
		GapReverted:     "a forbidden write in the project lands, and is reverted at the end",
		GapMetadata:     "it can change the mode, times and attributes of files that it may not write",
		GapNetwork:      "the network can't be switched off",
		GapLoopback:     "with the network off it reaches this machine's loopback, and a program that races the check reaches more",
		GapNeighbours:   "it sees other processes and the names in hidden folders, and can write to your other terminals",
		GapSharedTemp:   "it shares /tmp with other programs",
		GapSignals:      "it can signal your other processes",
		GapAbstract:     "it can reach abstract Unix sockets",
		GapSockets:      "a program that races the check can reach Unix sockets that it sees",
		GapTruncate:     "a program that races the check can empty a file that it may not write",
		GapUnreported:   "a forbidden write fails, but is not reported, and an edit made outside meanwhile is not kept",
		GapSurvivors:    "a process that clears its environment and leaves the session outlives the command",
		GapKeychain:     "an agent that may start Claude Code can use your keychain, where that keeps its login",
		GapSharedCaches: "test code can change the verifiers' package caches for later runs",
	}[gap]
}

// Probe asks the kernel, once, by building a sandbox with nothing in it.
var Probe = sync.OnceValue(probe)
