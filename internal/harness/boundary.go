package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/harness/boundary"
	"proctor/internal/harness/pin"
	"proctor/internal/harness/workspace"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
)

const boundaryPart = "boundary"

// loadBoundary reads the boundary file, or takes the default, and adds it to what must be approved.
func (h *Harness) loadBoundary() error { return cmp.Or(h.readBoundary(), h.parseBoundary()) }

func (h *Harness) readBoundary() error {
	h.Boundary = boundary.Default()
	file, err := onlyFile(h.Project, boundaryPart)
	if file == "" {
		h.parts = append(h.parts, pin.Absent(boundaryPart, h.Project.Rel(filepath.Join(h.Project.Config, boundaryPart))))
		return err
	}
	if h.boundaryFile, err = h.Project.Load(file); err != nil {
		return err
	}
	h.parts = append(h.parts, pin.Of(boundaryPart, h.boundaryFile))
	return nil
}

func (h *Harness) parseBoundary() error {
	if h.boundaryFile == nil {
		return nil
	}
	b, err := boundary.Parse(h.boundaryFile)
	if err == nil {
		h.Boundary = b
	}
	return err
}

// LoadForAgent is Load for work that needs no contract. Contract is nil if there is none.
func LoadForAgent(o Options) (*Harness, error) {
	if file, err := onlyFile(o.Project, "workflow"); file != "" || err != nil {
		return Load(o)
	}
	h := &Harness{Options: o}
	// Deleting the contract must not shed the sandbox mode that it requires.
	pinned, err := pin.HasContract(o.Ledger)
	if pinned {
		h.parts = append(h.parts, pin.Absent(pin.Contract, o.Project.Rel(filepath.Join(o.Project.Config, pin.Contract))))
	}
	return h, cmp.Or(err, h.loadBoundary())
}

// BoundaryFile is relative to the root, or "" if there is none.
func (h *Harness) BoundaryFile() string {
	if h.boundaryFile == nil {
		return ""
	}
	return h.boundaryFile.Name
}

// Getenv reads the caller's environment.
func (o Options) Getenv(name string) string {
	for _, pair := range o.Environ {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// ChooseAgent returns the agent that applies if the caller names id, or none.
func (h *Harness) ChooseAgent(id string) (string, error) {
	if id = h.Boundary.Choose(cmp.Or(id, h.Getenv("PROCTOR_AGENT"), h.Getenv("PSH_AGENT"))); id == "" {
		return "", RefusedError("the boundary has several agents and no default_agent; set that, or PROCTOR_AGENT, or give --agent, to one of " + strings.Join(h.Boundary.IDs(), ", "))
	}
	return id, nil
}

// Policy returns an agent's rules. program is its command, or "" for any.
func (h *Harness) Policy(agent, program string) boundary.Policy {
	self, _ := os.Executable()
	return h.Boundary.Policy(agent, boundary.Setting{Project: h.Project, Getenv: h.Getenv, Program: program, Self: self,
		Private: []string{disk.Resolve(h.Project.Home), workspace.Base(h.Project)}})
}

// Widen lets an agent write what a glob matches, once a person has confirmed it.
func (h *Harness) Widen(agent, glob string, person Human) (added bool, err error) {
	path, doc := filepath.Join(h.Project.Config, "boundary.yaml"), h.boundaryFile
	known, exists := h.Boundary.Agents[agent]
	if doc != nil {
		if path = h.Project.Abs(doc.Name); slices.Contains(known.Write, glob) {
			return false, nil
		}
	} else if doc, err = config.Parse(h.Project.Rel(path), []byte("agents:\n  "+boundary.DefaultAgent+":\n    write: [\"**\"]\n    network: true\n")); err != nil {
		return false, err
	}
	text, err := doc.Append(config.Pointer("agents", agent, "write"), glob)
	if err != nil {
		return false, err
	}
	widened, err := config.Parse(doc.Name, text)
	if err != nil {
		return false, err
	}
	part := pin.Of(boundaryPart, widened)
	if _, err := boundary.Parse(widened); err != nil {
		return false, err
	}
	description := fmt.Sprintf("This lets agent %s write %s, in %s.", agent, glob, doc.Name)
	if !exists {
		description += " The agent is new, and has no network."
	}
	if err := person.Confirm(description); err != nil {
		return false, err
	}
	if err := pin.Approve(h.Ledger, h.Project, []pin.Part{part}, person.Actor, person.Reason); err != nil {
		return false, err
	}
	mode := os.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return true, disk.WriteFile(disk.Resolve(path), text, mode)
}

// LoadBoundary reads only the boundary. In place of one that is not approved, it gives the last that was.
func LoadBoundary(o Options) (*Harness, error) {
	h := &Harness{Options: o}
	invalid := h.readBoundary()
	if invalid == nil && h.boundaryFile != nil && pin.IsNewest(o.Ledger, h.parts[0]) {
		h.Boundary = new(boundary.Boundary)
		return h, h.boundaryFile.Decode(h.Boundary) // every edit waits for this, and the schema would be a fifth of it
	}
	if invalid = cmp.Or(invalid, h.parseBoundary()); invalid == nil {
		if trusted, err := pin.Trusts(o.Ledger, o.Project, h.parts[0]); trusted || err != nil {
			return h, err
		}
	}
	text, known, err := pin.LastApproved(o.Ledger, boundaryPart)
	h.Boundary = boundary.Default()
	if !known {
		return h, cmp.Or(err, invalid)
	} else if err != nil || text == nil {
		return h, err
	}
	if h.boundaryFile, err = config.Parse("the approved boundary.yaml", text); err == nil {
		h.Boundary, err = boundary.Parse(h.boundaryFile)
	}
	return h, err
}
