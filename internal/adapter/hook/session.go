package hook

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A session is what the hooks remember between events.
type session struct {
	Root      string      `json:"root"` // where it began; "" if that was outside any project
	Checkouts []*checkout `json:"checkouts"`

	Task      string `json:"task"`  // its first prompt
	Phase     string `json:"phase"` // when the turn began
	TurnBegan string `json:"turn_began"`
	SentBack  int    `json:"sent_back"`
	Prompted  bool   `json:"prompted"` // a person has given it something to do
	Edited    bool   `json:"edited"`   // the agent itself has written a file since its last stop
	Planning  bool   `json:"planning"` // it is known to be in plan mode
}

// checkout returns nil for one that the session has not been to.
func (s *session) checkout(root string) *checkout {
	i := slices.IndexFunc(s.Checkouts, func(c *checkout) bool { return c.Root == root })
	if i < 0 {
		return nil
	}
	return s.Checkouts[i]
}

func sessionFile(home string, e Event) string {
	return filepath.Join(home, "sessions", ledger.Sum([]byte(e.Client + " " + e.Session)).Hex()[:24])
}

func readSession(path string) *session {
	s := new(session)
	text, _ := os.ReadFile(path)
	if json.Unmarshal(text, s) != nil { // one that is missing or damaged starts afresh
		return new(session)
	}
	return s
}

// RootOf returns the root at which an event's agent started, or "".
func RootOf(home string, e Event) string {
	if e.Session == "" || e.startsAfresh() {
		return ""
	}
	return readSession(sessionFile(home, e)).Root
}

// Visited returns the root of some project in which an event's agent has worked, or "".
func Visited(home string, e Event) string {
	for _, c := range readSession(sessionFile(home, e)).Checkouts {
		if disk.Exists(c.Root) {
			return c.Root
		}
	}
	return ""
}

func sessionPath(p *project.Project, e Event) string {
	e.Session = cmp.Or(e.Session, p.Root)
	return sessionFile(p.Home, e)
}

// openSession holds a lock, since a client may run hooks side by side. release saves the session.
func openSession(p *project.Project, e Event) (_ *session, release func(), err error) {
	path := sessionPath(p, e)
	unlock, err := disk.Lock(path+".lock", nil)
	if err != nil {
		return nil, nil, err
	}
	s := readSession(path)
	if e.startsAfresh() {
		s = new(session)
	}
	if len(s.Checkouts) == 0 {
		forgetOldSessions(filepath.Dir(path))
	}
	if !e.Visiting {
		s.Root = p.Root
	}
	return s, func() {
		_ = disk.WriteCache(path, ledger.JSON(s))
		unlock()
	}, nil
}

func forgetOldSessions(dir string) {
	const kept = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(entry.Name()) == "" && time.Since(info.ModTime()) > kept {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
			_ = os.Remove(filepath.Join(dir, entry.Name()+".lock"))
		}
	}
}
