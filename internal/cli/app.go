package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"proctor/internal/gate/dotenv"
	"proctor/internal/gate/ignored"
	"proctor/internal/harness"
	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/text/redact"
)

// An app is one run of the command line.
type app struct {
	stdin          *os.File
	stdout, stderr io.Writer

	root        string // --root
	json        bool   // --json
	printedJSON bool
	noted       []string // the notes that were printed
	driving     bool     // this is `proctor run`, whose agents are confined
	independent bool     // the contract comes from --base

	// For a command that runs within another: an MCP tool, a hook, or a call from a sandbox.
	ctx         context.Context
	client      string // the agent's program
	rootDefault string
	caller      *caller // nil unless this is a supervisor, running a command for its agent
}

// startDir is where a path on the command line starts: the current folder, or
// --root if only that has the path.
func (a *app) startDir(path string) string {
	dir, _ := os.Getwd()
	if a.caller != nil {
		dir = a.caller.dir
	}
	if _, err := os.Stat(path); err != nil && a.root != "" {
		dir, _ = filepath.Abs(a.root)
	}
	return dir
}

// homeLedger belongs to no project. It serves for what the home keeps for all of them.
func homeLedger() *ledger.Ledger {
	home, _ := project.Home() // with none, nothing is kept
	return ledger.Open(ledger.Options{Home: home, SigningKey: os.Getenv("PROCTOR_SIGNING_KEY")})
}

func (a *app) conditions() ledger.Conditions {
	c := harness.Conditions(homeLedger(), sandbox.Probe(), a.caller != nil || a.driving)
	if a.independent {
		c.Trust = ledger.TrustIndependent
	}
	return c
}

func (a *app) actor() string {
	switch {
	case a.caller != nil:
		return "agent:" + a.caller.agent
	case a.client != "":
		return "agent:" + a.client
	case markedAgent() != "":
		return "agent:" + markedAgent()
	}
	return "cli"
}

func (a *app) openLedger(home, id string) *ledger.Ledger {
	return ledger.Open(ledger.Options{Home: home, Project: id, SigningKey: os.Getenv("PROCTOR_SIGNING_KEY"),
		Actor: a.actor(), Conditions: a.conditions, Redactor: redact.FromEnv(os.Environ())})
}

// ledgerOf returns the project's ledger, which keeps out the secrets of its .env files.
func (a *app) ledgerOf(p *project.Project) *ledger.Ledger {
	l := a.openLedger(p.Home, p.ID)
	settings := func() []redact.Setting { return dotenv.Settings(p) }
	return l.WithRedactor(l.Redactor.WithSource(settings).Tagging(ignored.Tagger(p)))
}

// findProject can't be led to another project by an agent's --root.
func (a *app) findProject() (*project.Project, error) {
	if a.caller != nil {
		return project.At(a.caller.root)
	}
	return project.Find(cmp.Or(a.root, a.rootDefault, "."))
}

// openUnchecked is for the commands that examine or repair a ledger.
func (a *app) openUnchecked() (*project.Project, *ledger.Ledger, error) {
	p, err := a.findProject()
	if err != nil {
		return nil, nil, err
	}
	return p, a.ledgerOf(p), nil
}

// open returns the project and its ledger, which is intact.
func (a *app) open() (*project.Project, *ledger.Ledger, error) {
	p, l, err := a.openUnchecked()
	if err != nil {
		return nil, nil, err
	}
	return p, l, a.checkLedger(p, l)
}

func (a *app) checkLedger(p *project.Project, l *ledger.Ledger) error {
	if _, err := l.Check(); err != nil || p.Known() {
		return err
	}
	if old := p.MovedFrom(); old != nil && !l.Exists() && a.openLedger(p.Home, old.ID).Exists() {
		if old.Certain {
			// Starting afresh would let a move shed the pinned contract.
			return harness.RefusedError(fmt.Sprintf("this project was moved from %s, and its ledger is still filed there; have a person run `proctor ledger relink`", old.Path()))
		}
		a.notef("A project with this history was at %s. If it moved here, `proctor ledger relink` reconnects its ledger.", old.Path())
	}
	if err := p.RecordPlace(); err != nil {
		return fmt.Errorf("cannot write to proctor's home: %w; free some space, or set PROCTOR_HOME to a writable folder", err)
	}
	return nil
}

func (a *app) harnessOptions(p *project.Project, l *ledger.Ledger) harness.Options {
	return harness.Options{Project: p, Ledger: l, Auditor: auditor{a, p, l}, Environ: os.Environ(), Progress: a.stderr,
		Confined: a.caller != nil, InsideAgent: markedAgent() != ""}
}

// openHarness returns the project with its approved contract.
func (a *app) openHarness() (*harness.Harness, error) {
	p, l, err := a.open()
	if err != nil {
		return nil, err
	}
	return harness.Open(a.harnessOptions(p, l))
}
