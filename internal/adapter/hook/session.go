package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A session is what the hooks remember between events. Losing it costs a repeated message.
type session struct {
	Root   string           `json:"root"`
	Commit project.ObjectID `json:"commit"` // HEAD when it began

	Old      []string `json:"old"`      // failures that were there then
	Judged   []string `json:"judged"`   // verifiers of which that is known
	Reminded []string `json:"reminded"` // old failures that have sent it back
	Told     []string `json:"told"`     // evidence that it knows to be stale

	Task      string      `json:"task"`  // its first prompt
	Phase     string      `json:"phase"` // when the turn began
	TurnBegan string      `json:"turn_began"`
	TurnTree  ledger.Hash `json:"turn_tree"`
	SentBack  int         `json:"sent_back"`
}

func sessionFile(home string, e Event) string {
	return filepath.Join(home, "sessions", ledger.Sum([]byte(e.Client + " " + e.Session)).Hex()[:24])
}

func readSession(path string) (s session) {
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, &s) // one that is missing or damaged starts afresh
	return s
}

// RootOf returns the root at which an event's agent started, or "".
func RootOf(home string, e Event) string {
	if e.Session == "" || e.Kind == Start && !e.Resumed {
		return ""
	}
	return readSession(sessionFile(home, e)).Root
}

// openSession holds a lock, since a client may run hooks side by side. release saves the session.
func openSession(p *project.Project, e Event) (_ *session, release func(), err error) {
	if e.Session == "" {
		e.Session = p.Root
	}
	path := sessionFile(p.Home, e)
	unlock, err := disk.Lock(path+".lock", nil)
	if err != nil {
		return nil, nil, err
	}
	s := readSession(path)
	if s.Root != p.Root || e.Kind == Start && !e.Resumed {
		if s = (session{Root: p.Root}); p.Repo != nil && (e.Kind == Start || e.Kind == Prompt) {
			s.Commit = p.Repo.Resolve("HEAD")
		}
		forgetOldSessions(filepath.Dir(path))
	}
	return &s, func() {
		_ = disk.WriteCache(path, ledger.JSON(s))
		unlock()
	}, nil
}

func forgetOldSessions(dir string) {
	const kept = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == "" && time.Since(info.ModTime()) > kept {
			_, _ = os.Remove(filepath.Join(dir, entry.Name())), os.Remove(filepath.Join(dir, entry.Name()+".lock"))
		}
	}
}
