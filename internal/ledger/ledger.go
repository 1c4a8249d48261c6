// Package ledger is the signed, append-only record that both jobs write to.
//
// The trail holds one entry a line. The lines are the leaves of an RFC 6962
// Merkle tree, each batch ends with a signed checkpoint of that tree, and the
// anchor keeps the newest checkpoint away from the trail. Large things are
// blobs, named by their hash. docs/ledger.md gives the format.
//
// Start with Append, Fold and Verify. Whatever a method returns without an
// error has been checked against the signed anchor.
package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"proctor/internal/project/disk"
	"proctor/internal/text/redact"
)

// Format is the version of the trail, blobs and anchor that this package writes.
const Format = 1

// Trust levels, and the sandbox mode of what ran in none.
const (
	TrustWatched     = "watched"
	TrustConfined    = "confined"
	TrustIndependent = "independent"
	SandboxNone      = "none"
)

// Conditions are those under which an entry is made.
type Conditions struct {
	Trust   string   `json:"trust"`
	Sandbox string   `json:"sandbox_mode"`
	Gaps    []string `json:"sandbox_gaps"` // the mode's weaker points on that machine

	SelfTest *SelfTest `json:"self_test,omitempty"` // nil if the mode claims nothing; an entry has its failures as gaps
}

// A SelfTest is how a machine's sandbox did when proctor tried to get out of it.
type SelfTest struct {
	Tried  int      `json:"tried"`  // ways out; none if the test could not be run
	Failed []string `json:"failed"` // those that were open
}

// Passed reports whether ways were tried, and all were closed.
func (t *SelfTest) Passed() bool { return t.Tried > 0 && len(t.Failed) == 0 }

// Unconfined are the conditions of what ran in no sandbox.
func Unconfined() Conditions {
	return Conditions{Trust: TrustWatched, Sandbox: SandboxNone, Gaps: []string{}}
}

// Options say which ledger to open, and as whom.
type Options struct {
	Home       string
	Project    string // its ID
	SigningKey string // takes the place of the home's key
	Actor      string
	Redactor   redact.Redactor
	Conditions func() Conditions // Unconfined if nil
	Now        func() time.Time  // the real clock if nil
}

// A Ledger is one project's record. It is safe for concurrent use, also by
// many processes. Nothing is created until the first write.
type Ledger struct {
	Options
	key     *atomic.Pointer[key]
	pulled  *atomic.Pointer[pulledBlob] // the last that was read
	storing *storing

	// fail lets tests break each step of a write.
	fail func(step string) error
}

type storing struct {
	sync.Mutex
	claim *os.File // held from the first blob on
}

// Open returns the ledger that o names.
func Open(o Options) *Ledger {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Conditions == nil {
		o.Conditions = Unconfined
	}
	return &Ledger{Options: o, key: new(atomic.Pointer[key]), pulled: new(atomic.Pointer[pulledBlob]), storing: new(storing), fail: func(string) error { return nil }}
}

// WithRedactor returns the same ledger, writing through r.
func (l *Ledger) WithRedactor(r redact.Redactor) *Ledger {
	view := *l
	view.Redactor = r
	return &view
}

func (l *Ledger) projectDir() string { return filepath.Join(l.Home, "projects", l.Project) }
func (l *Ledger) trailPath() string  { return filepath.Join(l.Dir(), "trail.jsonl") }
func (l *Ledger) anchorPath() string { return filepath.Join(l.Home, "anchors", l.Project) }

// Dir is the folder of the trail and the blobs.
func (l *Ledger) Dir() string { return filepath.Join(l.projectDir(), "ledger") }

// Exists reports whether anything of this ledger is on the disk.
func (l *Ledger) Exists() bool { return disk.Exists(l.anchorPath()) || disk.Exists(l.Dir()) }

func (l *Ledger) lock() (unlock func(), err error) {
	return disk.Lock(filepath.Join(l.Home, "locks", l.Project), nil)
}

// Lock makes a read-decide-append sequence exclusive among all who use the same
// name. If it must wait, it first calls waiting, which may be nil.
func (l *Ledger) Lock(name string, waiting func()) (unlock func(), err error) {
	return disk.Lock(filepath.Join(l.Home, "locks", l.Project+"-"+fileName(name)), waiting)
}

// fileName turns any text, such as a target's id, into a safe name.
func fileName(text string) string { return Sum([]byte(text)).Hex()[:24] }

// A CompromisedError means that the ledger is not what proctor signed.
// Commands exit 4 on it.
type CompromisedError struct {
	Problem  string `json:"problem"`             // one word, such as entry-edited
	FirstBad int64  `json:"first_bad,omitempty"` // a seq; 0 if none can be known
	Detail   string `json:"detail"`

	// Next is set if the fault is not in this home's files, but in a bundle, a remote, or what a witness has seen.
	Next string `json:"next,omitempty"`
}

func (e *CompromisedError) Error() string {
	if e.Next != "" {
		return e.Detail + "\n" + e.Next
	}
	return fmt.Sprintf("the ledger is compromised: %s\nNothing more is written to it. Restore proctor's home from a backup, or have a person run `proctor ledger reanchor --reason TEXT`", e.Detail)
}

func compromised(problem string, firstBad int64, format string, args ...any) *CompromisedError {
	return &CompromisedError{Problem: problem, FirstBad: firstBad, Detail: fmt.Sprintf(format, args...)}
}
