// Package harness is the gate job: the operations that the command line calls.
//
// It does the reading and sealing, and leaves the deciding to its packages:
//
//	contract   what must hold          pin       that it was approved
//	tree       what the code is        verify    running the verifiers
//	measure    reading their reports   evidence  what was seen
//	gate       whether checks pass     workflow  what follows for the phase
//	boundary   who may write where     sandbox   holding a command to that
//	workspace  where it writes instead session   what it did
//	socket     its way to proctor      baseline  what a change is compared with
//	integrity  whether tests were gamed inspect  the runs that show it
//	heldout    tests kept from agents  consent   what a person allowed
//	assistant  what a model is asked   versions  the files around an attempt
//
// Packages drive, handoff, journal and memory are built on it.
package harness

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/harness/boundary"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/pin"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
)

// Options are what a Harness works with.
type Options struct {
	Project  *project.Project
	Ledger   *ledger.Ledger
	Auditor  verify.Auditor
	Environ  []string
	Progress io.Writer
	Base     project.ObjectID // from --base
	Confined bool             // the caller is an agent in the sandbox

	InsideAgent bool // the environment shows that an agent started this process
	underExec   bool // the agent that begins or rests is one that Exec runs
}

// A Harness is a project with its contract.
type Harness struct {
	Options
	Contract *contract.Contract
	Boundary *boundary.Boundary

	boundaryFile *config.Document // nil if there is none
	parts        []pin.Part
	definitions  map[string]ledger.Hash
	programs     map[string]bool
}

// A RefusedError means that the work can't start as things stand. Commands exit 3 on it.
type RefusedError string

func (e RefusedError) Error() string { return string(e) }

// ReadContract parses the project's contract, and trusts nothing about it.
func ReadContract(p *project.Project) (*contract.Contract, *config.Document, error) {
	file, err := onlyFile(p, "workflow")
	if err != nil {
		return nil, nil, err
	} else if file == "" {
		fix := "run `proctor init`, or restore the file"
		if psh := filepath.Join(project.PshDir, "workflow.json"); disk.Exists(p.Abs(psh)) {
			fix = psh + " is not read beside " + project.NativeDir + "/; move it there"
		}
		return nil, nil, config.Faults{{File: p.Rel(filepath.Join(p.Config, "workflow.yaml")), Problem: "there is no contract", Fix: fix}}
	}
	doc, err := p.Load(file)
	if err != nil {
		return nil, nil, err
	}
	c, err := contract.Parse(doc)
	return c, doc, err
}

func onlyFile(p *project.Project, name string) (string, error) {
	files := append(p.ConfigFiles(name), "")
	if len(files) > 2 {
		return "", config.Faults{{File: p.Rel(files[1]), Problem: "it is unclear whether this or " + p.Rel(files[0]) + " counts", Fix: "keep one of them"}}
	} else if files[0] != "" {
		return files[0], nil
	} else if near := nearMiss(p, name); near != "" {
		return "", config.Faults{{File: p.Rel(near), Problem: "is not read under this name", Fix: "rename it to " + name + ".yaml, or remove it"}}
	}
	return "", nil
}

// nearMiss finds a file that was meant to be name, such as Boundary.YAML or boundary.yaml.txt. Passing over one could leave an agent unbounded.
func nearMiss(p *project.Project, name string) string {
	entries, _ := os.ReadDir(p.Config)
	for _, entry := range entries {
		if ending, found := strings.CutPrefix(strings.ToLower(entry.Name()), name); found && !entry.IsDir() &&
			!slices.ContainsFunc(strings.Split(strings.TrimSpace(ending), "."), func(part string) bool {
				return !slices.Contains([]string{"", "yaml", "yml", "json", "jsonc", "json5", "toml", "txt"}, part)
			}) {
			return filepath.Join(p.Config, entry.Name())
		}
	}
	return ""
}

// Load reads the contract and all that it names, without asking whether they
// are approved. It seals nothing.
func Load(o Options) (*Harness, error) {
	c, doc, err := ReadContract(o.Project)
	if err != nil {
		return nil, err
	}
	h := &Harness{Options: o, Contract: c, parts: []pin.Part{pin.Of(pin.Contract, doc)}, definitions: map[string]ledger.Hash{}, programs: map[string]bool{}}
	errs := []error{h.loadBoundary()}
	h.redactCommands()
	for _, v := range c.WithNeeds(c.VerifierIDs()) {
		errs = append(errs, h.define(v))
	}
	return h, config.Join(errs...)
}

// Open is Load for a contract that must be approved. The first use pins it.
func Open(o Options) (*Harness, error) {
	h, err := Load(o)
	if err != nil {
		return nil, err
	}
	return h, h.RequireApproved()
}

// RequireApproved returns a *pin.UnapprovedError if the contract, or anything
// that it names, changed without approval.
func (h *Harness) RequireApproved() error { return pin.Require(h.Ledger, h.Project, h.parts) }

// CheckApproved is RequireApproved without sealing anything.
func (h *Harness) CheckApproved() error { return pin.Check(h.Ledger, h.Project, h.parts) }

func (h *Harness) addPart(name, path string) error {
	for _, part := range h.parts {
		if part.Name == name {
			return nil
		}
	}
	part, err := pin.Read(h.Project, name, path)
	h.parts = append(h.parts, part)
	return err
}

// define hashes all that gives a verifier its meaning. Its needs come first.
func (h *Harness) define(v *contract.Verifier) error {
	definition := struct {
		Verifier *contract.Verifier `json:"verifier"`
		Needs    []ledger.Hash      `json:"needs,omitempty"`
		Audit    ledger.Hash        `json:"audit,omitempty"`
		Sandbox  string             `json:"sandbox,omitempty"`
	}{Verifier: v, Sandbox: h.Contract.RequireSandbox}
	for _, need := range v.Needs {
		definition.Needs = append(definition.Needs, h.definitions[need])
	}
	if v.Review != nil && v.Review.By.APIKeyEnv != "" {
		h.Ledger = h.Ledger.WithRedactor(h.Ledger.Redactor.With(h.Getenv(v.Review.By.APIKeyEnv)))
	} else if v.Audit != "" {
		audit, err := h.Auditor.Describe(v)
		if err != nil {
			return err
		}
		h.programs[v.ID] = audit.Program
		definition.Audit, h.Ledger = audit.Digest, h.Ledger.WithRedactor(h.Ledger.Redactor.With(audit.Secrets...))
		for _, path := range []string{audit.Target, audit.Battery} {
			if path == "" {
				continue
			}
			name := strings.TrimPrefix(h.Project.Rel(path), filepath.Base(h.Project.Config)+"/")
			if err := h.addPart(pin.Audit+name, path); err != nil {
				return err
			}
		}
	}
	h.definitions[v.ID] = ledger.SumJSON(definition)
	return nil
}

// Snapshot hashes the whole tree.
func (h *Harness) Snapshot() (*tree.Snapshot, error) {
	return h.newTree().List().Snapshot(tree.Watch{})
}

func (h *Harness) newTree() *tree.Tree {
	var reports []string
	for i := range h.Contract.Verifiers {
		reports = append(reports, h.Contract.Verifiers[i].ReportsInTree(h.Project.Root)...)
	}
	return tree.New(h.Project, reports)
}

// Position returns where this worktree stands in the phases.
func (h *Harness) Position() (workflow.Position, error) {
	at, err := h.anyPosition()
	if err == nil && at.Scope.Phase != "" && at.Phase() == nil {
		err = RefusedError(fmt.Sprintf("work stands at phase %q, which this contract lacks; restore the phase, or have a person run `proctor cycle --reason TEXT`", at.Scope.Phase))
	}
	return at, err
}

func (h *Harness) anyPosition() (workflow.Position, error) {
	states, err := workflow.States.Load(h.Ledger)
	if err != nil {
		return workflow.Position{}, err
	}
	state := (*states)[h.Project.Worktree()]
	return workflow.Position{Contract: h.Contract, State: &state, Scope: state.Scope(h.Contract, h.Project.Worktree())}, nil
}

func (h *Harness) gateAt(at workflow.Position) (contract.Gate, []contract.Check) {
	return at.Gate(func(v *contract.Verifier) bool { return verify.Applies(h.Project, v) })
}
