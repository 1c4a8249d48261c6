package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
)

// A view is the file system that the command will see. Its mounts are all made
// first, attached to nothing, while their sources are still in sight.
type view struct {
	mounts []mount
	err    error
}

type mount struct {
	fd     int
	at     string
	sealed bool // it becomes read-only once the mount points in it are made
}

func (k *keeper) mount(g *grants) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("mount namespace: %w", err)
	}
	// Layers are slow to make, so that goes on beside the rest.
	layers := make([]func() (int, error), len(k.Layers))
	for i, l := range k.Layers {
		layers[i] = sync.OnceValues(func() (int, error) { return newLayer(l, k.ownTemp(fmt.Sprint("layer-", i))) })
		go layers[i]() //nolint:errcheck // the error is taken below
	}
	v := new(view)
	v.fresh("/proc", "proc")
	v.fresh("/dev/pts", "devpts", "ptmxmode=0666", "mode=0620")
	k.showPrivateFolders(v, g)
	k.showWritable(v, g)
	for i, layer := range k.Layers {
		switch fd, err := layers[i](); {
		case err == nil:
			v.mounts = append(v.mounts, mount{fd: fd, at: layer.At})
		case layer.Optional:
			g.Granted = slices.DeleteFunc(g.Granted, func(path string) bool { return path == layer.At })
			v.bind(layer.Lower[0], layer.At, false)
		default:
			return fmt.Errorf("%w: %w", ErrNoLayers, err)
		}
	}
	for _, b := range k.Binds {
		v.bind(b.From, b.At, b.Writable)
	}
	for _, path := range k.Hide {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			v.empty(path)
		} else if err == nil {
			v.bind(os.DevNull, path, false)
		}
	}
	for _, path := range slices.Concat(k.Read, k.Write) {
		if disk.Within(path, k.Hide...) {
			v.bind(path, path, slices.Contains(k.Write, path))
		}
	}
	return v.attach()
}

// lastingView returns what to put before a path, so that the keeper can still write there when the mounts are in place.
func (k *keeper) lastingView() string {
	if k.Mode != Full {
		return ""
	}
	// Opening a path reports a failure.
	fd, _ := unix.OpenTree(unix.AT_FDCWD, "/", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	return fmt.Sprint("/proc/self/fd/", fd)
}

// showPrivateFolders replaces the folders in which other programs keep their sockets.
func (k *keeper) showPrivateFolders(v *view, g *grants) {
	for _, dir := range g.private {
		if dir == "/dev/shm" {
			v.fresh(dir, "tmpfs", "mode=1777")
			continue
		}
		own := k.ownTemp(strings.ReplaceAll(dir[1:], "/", "-"))
		_ = os.Chmod(own, os.ModeSticky|0o777) // for a root that becomes another user
		v.bind(own, dir, true)
	}
	if disk.Exists("/run") {
		v.empty("/run")
	}
	for _, entry := range slices.Concat(g.Spare, k.namedIn("/run", false)) {
		dir := filepath.Dir(entry)
		if info, err := os.Stat(entry); err == nil && info.Mode().IsRegular() && slices.Contains(g.private, dir) && dir != "/dev/shm" && info.Size() < 1<<20 {
			// A copy, since the command may be about to write it.
			v.note(entry, disk.CopyEntry(disk.Resolve(entry), filepath.Join(k.Temp, strings.ReplaceAll(dir[1:], "/", "-"), filepath.Base(entry))))
			g.Spare = slices.DeleteFunc(g.Spare, func(path string) bool { return path == entry })
		} else if dir == "/run" || slices.Contains(g.private, dir) {
			v.bind(entry, entry, false)
		}
	}
	// The terminal has no name among the new ones, and ttyname(3) needs one.
	if name, _ := os.Readlink("/proc/self/fd/0"); strings.HasPrefix(name, "/dev/pts/") && disk.Exists("/dev/console") {
		v.bind(name, "/dev/console", true)
	}
}

// showWritable exempts from the read-only mounts all that Landlock or the broker may write.
func (k *keeper) showWritable(v *view, g *grants) {
	var places []string
	for _, place := range slices.Concat(k.allowed(), k.Write) {
		// To make a file or save it by rename, its folder must be writable.
		for info, err := os.Stat(place); g.brokered && k.hasPolicy() && !slices.Contains(k.Write, place) && (err != nil || !info.IsDir()); info, err = os.Stat(place) {
			place = filepath.Dir(place)
		}
		if !disk.Within(place, k.Hide...) && !slices.Contains(g.private, place) && place != "/" {
			places = append(places, place)
		}
	}
	slices.Sort(places)
	for i, place := range places {
		// One mount where it can be, since nothing is renamed from one to another.
		if !slices.ContainsFunc(places[:i], func(outer string) bool {
			return disk.Within(place, outer) && !slices.ContainsFunc(v.mounts, func(m mount) bool { return m.at != outer && disk.Within(m.at, outer) && disk.Within(place, m.at) })
		}) {
			v.bind(place, place, true)
		}
	}
}

func (v *view) note(at string, err error) {
	if err != nil && v.err == nil {
		v.err = fmt.Errorf("mount %s: %w", at, err)
	}
}

// bind skips a source that is not there.
func (v *view) bind(from, at string, writable bool) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, from, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) {
		return
	}
	if err == nil && !writable {
		err = makeReadOnly(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	}
	v.note(at, err)
	v.mounts = append(v.mounts, mount{fd: fd, at: at})
}

func makeReadOnly(dir int, path string, flags uint) error {
	return unix.MountSetattr(dir, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func (v *view) fresh(at, kind string, options ...string) {
	fd, err := newFileSystem(kind, options...)
	v.note(at, err)
	v.mounts = append(v.mounts, mount{fd: fd, at: at})
}

func (v *view) empty(at string) {
	v.fresh(at, "tmpfs", "mode=0755")
	v.mounts[len(v.mounts)-1].sealed = true
}

func newFileSystem(kind string, options ...string) (int, error) {
	context, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(context)
	for _, option := range options {
		if key, value, ok := strings.Cut(option, "="); ok {
			err = errors.Join(err, unix.FsconfigSetString(context, key, value))
		} else {
			err = errors.Join(err, unix.FsconfigSetFlag(context, key))
		}
	}
	if err = errors.Join(err, unix.FsconfigCreate(context)); err != nil {
		return -1, err
	}
	attributes := unix.MOUNT_ATTR_NOSUID
	if kind == "proc" {
		attributes |= unix.MOUNT_ATTR_NODEV | unix.MOUNT_ATTR_NOEXEC
	}
	return unix.Fsmount(context, unix.FSMOUNT_CLOEXEC, attributes)
}

func newLayer(l Layer, scratch string) (int, error) {
	work := scratch
	if l.Upper == "" {
		work, l.Upper = filepath.Join(scratch, "work"), filepath.Join(scratch, "upper")
	}
	err := errors.Join(os.MkdirAll(work, 0o700), os.MkdirAll(l.Upper, 0o755))
	// By descriptor, since the options can't hold every path.
	var names []string
	for _, dir := range append([]string{work, l.Upper}, l.Lower...) {
		fd, openErr := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err = errors.Join(err, openErr); err != nil {
			return -1, err
		}
		defer unix.Close(fd)
		names = append(names, fmt.Sprint("/proc/self/fd/", fd))
	}
	// volatile spares a sync of the whole disk at the end.
	return newFileSystem("overlay", "userxattr", "volatile", "workdir="+names[0], "upperdir="+names[1], "lowerdir="+strings.Join(names[2:], ":"))
}

// attach makes all else read-only, and puts the mounts in place, outer ones first.
func (v *view) attach() error {
	v.note("/", makeReadOnly(unix.AT_FDCWD, "/", unix.AT_RECURSIVE))
	v.mounts = append(v.mounts, mount{fd: -1, at: "/dev/pts/ptmx"})
	slices.SortStableFunc(v.mounts, func(a, b mount) int { return strings.Count(a.at, "/") - strings.Count(b.at, "/") })
	for _, m := range v.mounts {
		if v.err != nil {
			return v.err
		} else if m.fd < 0 {
			// Where /dev/ptmx is a mount of its own, it would lead to the old terminals.
			_ = unix.Mount(m.at, "/dev/ptmx", "", unix.MS_BIND, "")
		} else if err := m.attach(); !m.sealed || !errors.Is(err, unix.EROFS) { // what is out of sight needs no hiding
			v.note(m.at, err)
		}
	}
	for _, m := range v.mounts {
		if m.sealed {
			v.note(m.at, makeReadOnly(m.fd, "", unix.AT_EMPTY_PATH))
		}
	}
	return v.err
}

func (m mount) attach() error {
	move := func() error {
		return unix.MoveMount(m.fd, "", unix.AT_FDCWD, m.at, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err := move(); !errors.Is(err, unix.ENOENT) {
		return err
	}
	var stat unix.Stat_t
	err := unix.Fstat(m.fd, &stat)
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		err = errors.Join(err, os.MkdirAll(m.at, 0o755))
	} else {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(m.at), 0o755), os.WriteFile(m.at, nil, 0o600))
	}
	if err != nil {
		return err
	}
	return move()
}
