package sandbox

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"proctor/internal/harness/boundary"
	"proctor/internal/project/disk"
)

// seatbeltWrites names two operations that file-write* covers, since a rule for one outranks any for all.
const seatbeltWrites = "file-write* file-write-create file-write-unlink"

// seatbeltBase is what every profile starts with.
//
// The ioctl is TIOCSTI, whose name macOS 14 does not know. The fcntls change a file through a read-only
// descriptor. kern.procargs gives a process's environment. Services act outside the sandbox for whoever
// asks, so only those that ordinary programs need can be looked up.
const seatbeltBase = `(version 1)
(allow default)
(deny ` + seatbeltWrites + ` appleevent-send lsopen job-creation user-preference-write)
(deny signal process-info* process-info-pidinfo)
(allow signal process-info* process-info-pidinfo (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny file-ioctl (ioctl-command 2147578994))
(deny system-fcntl (fcntl-command 80 110))
(deny mach-lookup)
(allow mach-lookup (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.FSEvents")
  (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.logger") (global-name "com.apple.logd") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.cfprefsd.agent") (global-name "com.apple.cfprefsd.daemon")
  (global-name "com.apple.fonts") (global-name "com.apple.FontObjectsServer"))
(allow file-write-data (regex "^/dev/(null|zero|u?random|tty|ptmx|dtracehelper|std(in|out|err)|fd/[0-9]+)$"))
(allow file-write* (regex "^/dev/ttys"))
(deny network-outbound (remote unix-socket))
(allow network-outbound (literal "/private/var/run/syslog"))
`

// Only a command with the network may look up names, since a name can carry data.
const (
	seatbeltOnline = `(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.dnssd.service") (global-name "com.apple.networkd")
  (global-name "com.apple.SecurityServer") (global-name "com.apple.ocspd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.SystemConfiguration.configd"))
`
	seatbeltOffline = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
`
)

// A profile is a text in macOS's sandbox language, in which the last rule that matches decides.
type profile struct{ strings.Builder }

func (p *profile) rule(decision, operations, filter string) {
	fmt.Fprintf(p, "(%s %s %s)\n", decision, operations, filter)
}

func (p *profile) under(decision, operations string, paths ...string) {
	for _, path := range paths {
		p.rule(decision, operations, "(subpath "+seatbeltString(path)+")")
	}
}

// seatbeltProfile returns the spec as a profile.
func (s *Spec) seatbeltProfile(alsoWrite []string) string {
	p := new(profile)
	p.WriteString(seatbeltBase)
	if s.Network {
		p.WriteString(seatbeltOnline)
	} else {
		p.WriteString(seatbeltOffline)
	}
	guarded := slices.Concat(s.guarded(), s.Hide)
	p.shareTemps(guarded)

	// A grant that holds something guarded comes before the rules for that, and any other after them.
	var wide, narrow []string
	for _, path := range slices.Concat(s.Write, alsoWrite) {
		if disk.Holds(path, guarded...) {
			wide = append(wide, path)
		} else {
			narrow = append(narrow, path)
		}
	}
	p.under("allow", seatbeltWrites+" network-outbound", wide...)
	p.under("deny", seatbeltWrites, s.Root)
	// A profile can't tell git from other programs. The baseline distrusts a remote ref that moved meanwhile.
	for _, r := range slices.Backward(s.Policy.ForFetching().Rules) {
		p.follow(r)
	}
	p.guardKeychain(s)
	p.under("deny", seatbeltWrites+" file-read-data file-read-xattr file-link file-clone network-outbound", s.Hide...)
	p.under("allow", "file-read-data file-read-xattr file-clone", s.Read...)
	p.under("allow", seatbeltWrites+" file-read-data file-read-xattr file-link file-clone network-outbound", narrow...)
	p.pin(s.Root, guarded)
	return p.String()
}

// shareTemps spares the entries that hold something guarded, which are the user's own files.
func (p *profile) shareTemps(guarded []string) {
	p.under("allow", seatbeltWrites, "/private/var/folders")
	for _, dir := range []string{"/private/tmp", "/private/var/tmp"} {
		p.under("allow", seatbeltWrites, dir)
		var spared []string
		for _, path := range guarded {
			rel, _ := disk.Below(dir, path)
			first, _, _ := strings.Cut(rel, "/")
			if entry := filepath.Join(dir, first); disk.Within(path, entry) && entry != dir {
				spared = append(spared, entry)
			}
		}
		slices.Sort(spared)
		p.under("deny", seatbeltWrites, slices.Compact(spared)...)
	}
}

// follow adds one of the policy's rules. A denial ignores case, as macOS's file systems do.
func (p *profile) follow(r boundary.Rule) {
	pattern := func(segments []string) string {
		return "(regex " + seatbeltString(expression(r.Base, segments, !r.Allows())) + ")"
	}
	if r.Allows() {
		p.rule("allow", seatbeltWrites+" file-link", pattern(r.Segments))
	} else {
		p.rule("deny", seatbeltWrites+" file-link", pattern(r.Segments))
	}
	// A folder on the way to an allowed file may be made. One on the way to a denied file may not be moved or replaced.
	for end := 1; end < len(r.Segments) && r.Segments[end-1] != "**"; end++ {
		if r.Allows() {
			p.rule("allow", "file-write-create", "(require-all (vnode-type DIRECTORY) "+pattern(r.Segments[:end])+")")
		} else if !strings.Contains(r.Segments[end-1], "*") {
			p.rule("deny", "file-write-create file-write-unlink", pattern(r.Segments[:end]))
		}
	}
}

// guardKeychain hides the user's keychains from all but Claude Code, which keeps its login there.
func (p *profile) guardKeychain(s *Spec) {
	if !filepath.IsAbs(s.Env["HOME"]) {
		return
	}
	home := disk.Resolve(s.Env["HOME"])
	keychains := filepath.Join(home, "Library", "Keychains")
	if s.Policy.Check(filepath.Join(home, ".claude.json")).Name != boundary.OutsideWrite {
		p.under("deny", seatbeltWrites+" file-read-data file-link file-clone", keychains)
		return
	}
	p.under("allow", seatbeltWrites, keychains)
	p.rule("allow", "mach-lookup", `(global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc")`)
}

// pin keeps the root, and each folder above something guarded, in its place. Rules go by path, so
// moving such a folder, or putting a link there, would take what it holds out from under them.
func (p *profile) pin(root string, guarded []string) {
	folders := map[string]bool{root: true}
	for _, path := range guarded {
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		literal := "(literal " + seatbeltString(dir) + ")"
		p.rule("deny", "file-write-unlink", literal)
		p.rule("deny", "file-write-create", "(require-all (vnode-type SYMLINK) "+literal+")")
	}
}

func seatbeltString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// expression is a regular expression for the paths under base that a glob's segments match.
func expression(base string, segments []string, anyCase bool) string {
	text := "^" + regexp.QuoteMeta(strings.TrimSuffix(base, "/"))
	for _, segment := range segments {
		if segment == "**" {
			text += "(/.+)?"
			continue
		}
		text += "/"
		for i := 0; i < len(segment); i++ {
			switch c := segment[i : i+1]; {
			case c == "*":
				text += "[^/]*"
			case c == "?":
				text += "[^/]"
			case c == "[" && strings.Contains(segment[i:], "]"):
				class := segment[i : i+strings.Index(segment[i:], "]")+1]
				text, i = text+strings.Replace(class, "[!", "[^", 1), i+len(class)-1
			case c == `\` && i+1 < len(segment):
				i++
				text += regexp.QuoteMeta(segment[i : i+1])
			case anyCase && (c >= "a" && c <= "z" || c >= "A" && c <= "Z"):
				text += "[" + strings.ToLower(c) + strings.ToUpper(c) + "]"
			default:
				text += regexp.QuoteMeta(c)
			}
		}
	}
	return text + "$"
}
