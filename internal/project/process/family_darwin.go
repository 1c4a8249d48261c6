package process

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// survey returns the living processes that are chosen, and the others by their parent.
func survey(choose func(pid, session int) bool) (children map[int][]int, members []int) {
	const zombie = 5 // SZOMB in sys/proc.h
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	children = map[int][]int{}
	for i := range processes {
		pid, parent := int(processes[i].Proc.P_pid), int(processes[i].Eproc.Ppid)
		if pid <= 1 || processes[i].Proc.P_stat == zombie {
			continue
		}
		session, _ := unix.Getsid(pid)
		if choose(pid, session) {
			members = append(members, pid)
		} else {
			children[parent] = append(children[parent], pid)
		}
	}
	return children, members
}

func environment(pid int) []byte {
	text, _ := unix.SysctlRaw("kern.procargs2", pid)
	return text
}
