package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// survey returns the living processes that are chosen, and the others by their parent.
func survey(choose func(pid, session int) bool) (children map[int][]int, members []int) {
	entries, _ := os.ReadDir("/proc")
	children = map[int][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// proc_pid_stat(5): pid (name) state ppid pgrp session
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		var state string
		var parent, group, session int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group, &session); err != nil || state == "Z" {
			continue
		}
		if choose(pid, session) {
			members = append(members, pid)
		} else {
			children[parent] = append(children[parent], pid)
		}
	}
	return children, members
}

func environment(pid int) []byte {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return text
}
