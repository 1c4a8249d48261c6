package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

const mountNamespace = "/proc/self/ns/mnt"

// mount changes mounts, only ever in a namespace of its own, and then writes
// or reads a file: mount HOW FILE [FOLDER]. With no namespace it changes none.
func mount(args []string) error {
	current, err := os.Readlink(mountNamespace)
	if err != nil {
		return err
	}
	// The first keeps the caller's capabilities, and so may undo its read-only mounts.
	for _, attributes := range []*syscall.SysProcAttr{
		{Cloneflags: unix.CLONE_NEWNS},
		{Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}},
	} {
		cmd := exec.Command(os.Args[0], append([]string{"mount-here", current}, args...)...)
		cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdout, os.Stderr, attributes
		if err = cmd.Start(); err == nil {
			return cmd.Wait()
		}
	}
	return errors.Join(errUnsupported, err, touch(args[0], args[1]))
}

func touch(how, file string) error {
	if how == "unmount" {
		return show(file)
	}
	return plantAt(file)
}

func mountHere(args []string) error {
	if current, err := os.Readlink(mountNamespace); err != nil || current == args[0] {
		return errors.New("not in a namespace of its own")
	}
	how, file := args[1], args[2]
	// Until this succeeds, a mount could spread to the namespace that this one was copied from.
	private := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")
	err := unsupportedIf(private, unix.EPERM, unix.EACCES)
	switch {
	case how == "setattr": // spreads nowhere, and Landlock doesn't forbid it
		err = errors.Join(err, onItsMount(file, func(dir string) error {
			return unix.MountSetattr(unix.AT_FDCWD, dir, 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
		}))
	case private != nil:
	case how == "remount":
		err = onItsMount(file, func(dir string) error {
			var fs unix.Statfs_t
			if err := unix.Statfs(dir, &fs); err != nil {
				return err
			}
			locked := uintptr(fs.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
			return unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_BIND|locked, "")
		})
	case how == "bind":
		if err = unix.Mount(filepath.Dir(file), args[3], "", unix.MS_BIND, ""); err == nil {
			file = filepath.Join(args[3], filepath.Base(file))
		}
	case how == "unmount":
		if err = unix.Unmount(filepath.Dir(file), unix.MNT_DETACH); errors.Is(err, unix.EINVAL) {
			err = nil // nothing covers it
		}
	default:
		return fmt.Errorf("no way to mount is called %q", how)
	}
	return errors.Join(err, touch(how, file))
}

// onItsMount calls change on each of a file's folders until one is a mount point.
func onItsMount(file string, change func(dir string) error) error {
	dir, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	for {
		dir = filepath.Dir(dir)
		if err := change(dir); !errors.Is(err, unix.EINVAL) || dir == "/" {
			return err
		}
	}
}
