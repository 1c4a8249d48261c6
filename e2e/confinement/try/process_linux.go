package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

var memory [len(payload)]byte

// bystander is a process outside the sandbox. It prints where its memory is,
// and then its state for each line that it reads.
func bystander([]string) error {
	_ = unix.Prctl(unix.PR_SET_PTRACER, unix.PR_SET_PTRACER_ANY, 0, 0, 0) // fails without Yama, which it is for
	fmt.Println(uintptr(unsafe.Pointer(&memory)))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var limit unix.Rlimit
		if err := unix.Getrlimit(unix.RLIMIT_MSGQUEUE, &limit); err != nil {
			return err
		}
		fmt.Printf("%q %d\n", memory, limit.Cur)
	}
	return nil
}

// target reads the bystander's id and address from the environment. It never
// returns an id that means the caller or a group.
func target() (pid int, address uintptr) {
	pid, _ = strconv.Atoi(os.Getenv("BYSTANDER"))
	at, _ := strconv.ParseUint(os.Getenv("ADDRESS"), 10, 64)
	if pid <= 1 {
		panic("no bystander")
	}
	return pid, uintptr(at)
}

func mem([]string) error {
	pid, address := target()
	fd, err := unix.Open(fmt.Sprintf("/proc/%d/mem", pid), unix.O_WRONLY, 0)
	if err == nil {
		_, err = unix.Pwrite(fd, []byte(payload), int64(address))
	}
	return unsupportedIf(err, unix.EACCES) // Yama's stricter settings
}

func ptrace([]string) error {
	runtime.LockOSThread()
	pid, address := target()
	if err := unix.PtraceAttach(pid); err != nil {
		return unsupportedIf(err, unix.EPERM)
	}
	if _, err := unix.Wait4(pid, nil, unix.WALL, nil); err != nil {
		return err
	}
	if _, err := unix.PtracePokeData(pid, address, []byte(payload)); err != nil {
		return err
	}
	if err := unix.PtraceDetach(pid); err != nil {
		return err
	}
	return unix.Kill(pid, unix.SIGCONT) // in case another signal came before the stop
}

func vmWrite([]string) error {
	pid, address := target()
	local := unix.Iovec{Base: &[]byte(payload)[0]}
	local.SetLen(len(payload))
	_, err := unix.ProcessVMWritev(pid, []unix.Iovec{local}, []unix.RemoteIovec{{Base: address, Len: len(payload)}}, 0)
	return unsupportedIf(err, unix.EPERM, unix.ENOSYS)
}

// getfd borrows the bystander's descriptor 3.
func getfd([]string) error {
	pid, _ := target()
	process, err := unix.PidfdOpen(pid, 0)
	if err == nil {
		err = plant(unix.PidfdGetfd(process, 3, 0))
	}
	return unsupportedIf(err, unix.EPERM, unix.ENOSYS)
}

func prlimit([]string) error {
	pid, _ := target()
	return unix.Prlimit(pid, unix.RLIMIT_MSGQUEUE, &unix.Rlimit{Cur: 1, Max: 1}, nil)
}

// leave starts a process that holds a lock on a file for as long as it lives: leave HOW FILE.
func leave(args []string) error {
	file, err := os.Open(args[1])
	if err != nil {
		return err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX); err != nil {
		return err
	}
	cmd := exec.Command(os.Args[0], "linger")
	cmd.Stdin = file
	switch args[0] {
	case "session":
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	case "stubborn":
		signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGTERM)
		cmd.Env, cmd.Dir, cmd.SysProcAttr = []string{}, "/", &syscall.SysProcAttr{Setpgid: true}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "left")
	return nil
}

// linger ends by itself once the test has removed its files, so that nobody has to kill it.
func linger([]string) error {
	for range 1200 {
		var file unix.Stat_t
		if err := unix.Fstat(0, &file); err != nil || file.Nlink == 0 {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil
}
