// Package share is the evidence that leaves a home:
//
//	export.go  chosen entries, as a bundle     envelope.go  a statement, signed for other tools
//	push.go    this log's audits, to a remote  pull.go      other writers', from it
//
// Below it, bundle is the file format, vouch has the witnesses and timestamps, and remote the storage.
package share

import (
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"proctor/internal/ledger/share/vouch"
)

// Settings are the contract's `ledger`.
type Settings struct {
	Name    string   `json:"name"`
	Remote  string   `json:"remote"`
	Keys    []string `json:"keys"`
	Without []string `json:"without"` // logs that readers pass over

	Witnesses  []struct{ URL, Key string }  `json:"witnesses"`
	Timestamps []struct{ URL, Root string } `json:"timestamps"`
}

// A Fault is a setting that can't be used, under its JSON pointer.
type Fault struct{ Pointer, Problem, Fix string }

// Faults finds what a schema can't.
func (s Settings) Faults() []Fault {
	_, faults := s.parties()
	if s.Name == "" && s.Remote+strings.Join(s.Keys, "") != "" {
		faults = append(faults, Fault{"/name", `"name" is missing`, "add it: a remote's history is found by that name"})
	} else if strings.Trim(s.Name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		faults = append(faults, Fault{"/name", fmt.Sprintf("%q is no name", s.Name), "use lower-case letters, digits and hyphens"})
	}
	if u, err := url.Parse(s.Remote); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") || strings.HasPrefix(s.Remote, "-") {
		faults = append(faults, Fault{"/remote", "it holds a credential, or starts with a hyphen", "name a git remote, or give a plain URL"})
	}
	for i, key := range s.Keys {
		if _, err := note.NewVerifier(key); err != nil {
			faults = append(faults, Fault{fmt.Sprint("/keys/", i), "it is no public key", "copy the line that `proctor ledger key` prints"})
		}
	}
	return faults
}

// Parties are those who vouch for checkpoints.
func (s Settings) Parties() []vouch.Party {
	parties, _ := s.parties()
	return parties
}

func (s Settings) parties() (parties []vouch.Party, faults []Fault) {
	add := func(at, address, member string, p vouch.Party, err error) {
		if u, bad := url.Parse(address); bad != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
			faults = append(faults, Fault{at + "/url", "it is no address, or holds a credential", "write it as https://HOST/PATH"})
		} else if err != nil {
			faults = append(faults, Fault{at + member, err.Error(), "ask its operator for it"})
		} else {
			parties = append(parties, p)
		}
	}
	for i, w := range s.Witnesses {
		witness, err := vouch.NewWitness(w.URL, w.Key)
		add(fmt.Sprint("/witnesses/", i), w.URL, "/key", witness, err)
	}
	for i, t := range s.Timestamps {
		authority, err := vouch.NewAuthority(t.URL, []byte(t.Root))
		add(fmt.Sprint("/timestamps/", i), t.URL, "/root", authority, err)
	}
	return parties, faults
}
