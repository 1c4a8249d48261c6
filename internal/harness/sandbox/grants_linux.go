package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/harness/sandbox/broker"
	"proctor/internal/project/disk"
)

// sharedTemps are where programs write without asking. In Full mode each is replaced by a private folder.
var sharedTemps = []string{"/tmp", "/var/tmp", "/dev/shm"}

// userServices are sockets without which a program can't look up a user.
var userServices = []string{"/run/systemd/userdb", "/var/lib/sss/pipes"}

// nameServices leaves out those for hosts unless the network is on, since a name that is looked up can carry data.
func (k *keeper) nameServices() []string {
	if k.Network {
		return slices.Concat(userServices, broker.Resolvers)
	}
	return userServices
}

// grants divide a spec's writable places between Landlock and the broker.
type grants struct {
	broker.Options
	brokered bool
	read     []string // readable, although in a hole
	holes    []string // what Landlock must leave unreadable
	private  []string // the sharedTemps that mounts replace
	temp     string   // the command's TMPDIR
}

func (k *keeper) grants(brokered bool) *grants {
	g := &grants{brokered: brokered, read: k.Read, holes: []string{"/dev"}, Options: broker.Options{
		Policy: k.Policy, Hide: k.Hide, Journal: k.journal, Shelf: k.shelf, Offline: !k.Network && k.Mode != Full,
		Sockets: slices.Concat(k.Write, k.nameServices()), Granted: redirections(), Relayed: len(k.Hosts) > 0,
	}}
	guarded := k.guarded()
	if k.Mode == Full {
		g.Apart = !k.Network
		k.grantMounts(g)
		if !k.hasPolicy() || !brokered {
			guarded = nil // the mounts see to it
		}
	} else {
		g.holes = append(g.holes, slices.DeleteFunc(slices.Clone(k.Hide), func(path string) bool { return !disk.Exists(path) })...)
		g.temp = k.shortTemp()
		g.Granted = append(g.Granted, g.temp)
		guarded = append(guarded, g.holes[1:]...)
	}
	for _, dir := range sharedTemps {
		if !disk.Within(dir, k.Write...) && !disk.Within(dir, k.allowed()...) {
			g.Spare = append(g.Spare, k.namedIn(dir, true)...)
		}
	}
	if k.Mode != Full {
		guarded = append(guarded, g.Spare...)
	}
	for _, dir := range slices.Concat(k.Write, sharedTemps) {
		if !disk.Holds(dir, guarded...) {
			g.Granted = append(g.Granted, dir)
		} else if brokered {
			g.Write = append(g.Write, dir)
		}
	}
	places := k.allowed()
	if !brokered {
		places = k.allowedNow()
	}
	for _, place := range places {
		whole := !disk.Holds(place, guarded...) && !disk.Within(place, k.Root) && !k.Policy.MayDenyBelow(place)
		if info, err := os.Stat(place); err == nil && (!brokered || whole && info.IsDir()) && !disk.Within(place, k.Hide...) {
			g.Granted = append(g.Granted, place)
		}
	}
	if k.Mode == Full {
		// The broker is slower than the kernel, and can't bind a socket.
		if i := slices.IndexFunc(g.private, func(dir string) bool { return slices.Contains(g.Granted, dir) }); i >= 0 {
			g.temp = g.private[i]
		}
	}
	for _, place := range slices.Concat(k.allowed(), g.Write) {
		// Landlock knows a file by its inode, so one that is new beside a hole has no rule.
		if info, err := os.Stat(place); disk.Holds(place, g.holes[1:]...) || (err != nil || !info.IsDir()) && disk.Holds(filepath.Dir(place), g.holes[1:]...) {
			g.Loose = append(g.Loose, place)
		}
	}
	return g
}

func (k *keeper) grantMounts(g *grants) {
	for _, dir := range sharedTemps {
		if dir == disk.Resolve(dir) && disk.Exists(dir) && k.Temp != "" && !disk.Within(dir, k.Write...) && !disk.Within(dir, k.allowed()...) && dir != k.Root {
			g.private = append(g.private, dir)
		}
	}
	g.temp = cmp.Or(k.Env["TMPDIR"], "/tmp")
	if len(g.private) > 0 {
		g.temp = g.private[0]
	}
	for _, layer := range k.Layers {
		g.Granted = append(g.Granted, layer.At)
	}
	for _, bind := range k.Binds {
		if bind.Writable {
			g.Granted = append(g.Granted, bind.At)
		}
	}
}

// namedIn returns the entries of dir that hold something which the spec or PATH
// names, and perhaps what the command line or another variable does. They are
// the user's own files, although they lie among temporary ones.
func (k *keeper) namedIn(dir string, anywhere bool) (entries []string) {
	self, _ := os.Executable()
	paths := slices.Concat([]string{k.Root, k.Dir, self, disk.Resolve("/etc/resolv.conf")}, k.Read, k.Write, k.Hide, k.guarded(), k.allowed(),
		k.nameServices(), filepath.SplitList(k.Env["PATH"]))
	if anywhere {
		texts := slices.Clone(k.Argv)
		for name, value := range k.Env {
			if name != "TMPDIR" && name != "OLDPWD" {
				texts = append(texts, value)
			}
		}
		for _, text := range texts {
			paths = append(append(paths, text), strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n:=,;'\"<>|&()", r) })...)
		}
	}
	for _, path := range paths {
		rel, ok := disk.Below(dir, filepath.Clean(path))
		first, _, _ := strings.Cut(rel, "/")
		if entry := filepath.Join(dir, first); ok && first != "" && !slices.Contains(entries, entry) && disk.Exists(entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}
