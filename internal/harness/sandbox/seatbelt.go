package sandbox

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proctor/internal/harness/boundary"
)

// seatbeltProfile returns the spec in macOS's sandbox language, in which the last rule that matches decides.
func (s *Spec) seatbeltProfile(alsoWrite []string) string {
	var p strings.Builder
	rule := func(decision, operations, filter string) {
		fmt.Fprintf(&p, "(%s %s %s)\n", decision, operations, filter)
	}
	under := func(decision, operations string, paths ...string) {
		for _, path := range paths {
			rule(decision, operations, "(subpath "+seatbeltString(path)+")")
		}
	}
	p.WriteString(`(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation signal)
(allow signal (target same-sandbox))
(deny file-ioctl (ioctl-command TIOCSTI))
(allow file-write-data (subpath "/dev"))
(allow file-write* (subpath "/private/tmp") (subpath "/private/var/tmp") (subpath "/private/var/folders") (regex "^/dev/ttys"))
(deny network-outbound (remote unix-socket))
(allow network-outbound (literal "/private/var/run/mDNSResponder") (literal "/private/var/run/syslog"))
`)
	if !s.Network {
		p.WriteString(`(deny network-outbound (remote ip "*:*"))` + "\n" + `(allow network-outbound (remote ip "localhost:*"))` + "\n")
	}
	under("deny", "file-write*", s.Root)
	for _, r := range slices.Backward(s.Policy.Rules) {
		if pattern := "(regex " + seatbeltString(expression(r.Base, r.Segments, r.Name == boundary.DenyAlways)) + ")"; r.Allows() {
			rule("allow", "file-write*", pattern)
		} else {
			rule("deny", "file-write*", pattern)
		}
		// A folder on the way to an allowed file may be made. One on the way to a denied file may not be moved or replaced.
		for end := 1; end < len(r.Segments) && r.Segments[end-1] != "**"; end++ {
			if folder := "(regex " + seatbeltString(expression(r.Base, r.Segments[:end], false)) + ")"; r.Allows() {
				rule("allow", "file-write-create", "(require-all (vnode-type DIRECTORY) "+folder+")")
			} else if !strings.Contains(r.Segments[end-1], "*") {
				rule("deny", "file-write-create file-write-unlink", folder)
			}
		}
	}
	under("deny", "file-read-data file-write*", s.Hide...)
	under("allow", "file-read-data", s.Read...)
	under("allow", "file-read-data file-write* network-outbound", slices.Concat(s.Write, alsoWrite)...)
	return p.String()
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
			case anyCase && c >= "a" && c <= "z":
				text += "[" + c + strings.ToUpper(c) + "]"
			default:
				text += regexp.QuoteMeta(c)
			}
		}
	}
	return text + "$"
}
