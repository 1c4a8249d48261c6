package process

import (
	"bytes"
	"time"

	"golang.org/x/sys/unix"
)

// KillFamily kills a process and its descendants, until none is left to fork.
func KillFamily(leader int, marker string) {
	for range 20 {
		family := findFamily(leader, marker)
		_ = unix.Kill(-leader, unix.SIGKILL)
		if len(family) == 0 {
			return
		}
		for _, pid := range family {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// Descendants lists the living processes below one.
func Descendants(pid int) []int {
	children, _ := survey(func(int, int) bool { return false })
	return withDescendants(children[pid], children)
}

// findFamily lists the living processes that are in the leader's session, carry
// its marker, or descend from one that does.
func findFamily(leader int, marker string) []int {
	children, members := survey(func(pid, session int) bool {
		return session == leader || bytes.Contains(environment(pid), []byte(marker))
	})
	return withDescendants(members, children)
}

func withDescendants(members []int, children map[int][]int) []int {
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i]]...)
	}
	return members
}
