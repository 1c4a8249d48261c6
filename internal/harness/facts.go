package harness

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"unicode"

	"proctor/internal/gate/ignored"
	"proctor/internal/project"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/inspect"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
	"proctor/internal/text"
	"proctor/schema"
)

// A gatherer collects the facts for one look at the tree.
type gatherer struct {
	*Harness
	facts     gate.Facts
	listing   func() *tree.Listing
	snapshots map[string]*tree.Snapshot // by watch, so that the tree is hashed once
	runs      func() (*evidence.Index, error)
	approvals func() (*approvals, error)
	sight     *ignored.View // nil until a verifier needs it
}

func (h *Harness) gather(at workflow.Position, t *tree.Tree) *gatherer {
	return &gatherer{Harness: h, listing: sync.OnceValue(t.List), snapshots: map[string]*tree.Snapshot{},
		runs:      sync.OnceValues(func() (*evidence.Index, error) { return evidence.Runs.Load(h.Ledger) }),
		approvals: sync.OnceValues(func() (*approvals, error) { return approvalFold.Load(h.Ledger) }),
		facts: gate.Facts{Now: h.Ledger.Now(), Scope: at.Scope, Verifiers: map[string]gate.Verifier{},
			Files: map[string]gate.File{}, Reviews: map[string]gate.Review{}, Approvals: map[string]gate.Approval{}}}
}

// evaluate judges the gate that applies at a position.
func (h *Harness) evaluate(at workflow.Position, t *tree.Tree) (gate.Result, gate.Facts, error) {
	current, always := h.gateAt(at)
	g := h.gather(at, t)
	checks := slices.Concat(current.Checks, always)
	var look *inspect.Look
	var err error
	// The baseline comes first, since it is read while the tree is being listed.
	if slices.ContainsFunc(checks, func(c contract.Check) bool { return contract.ChecksVerifier(c.Kind) }) {
		if look, err = g.look(); err != nil {
			return gate.Result{}, g.facts, err
		}
		defer look.Close()
	}
	for _, check := range checks {
		if err := g.add(check); err != nil {
			return gate.Result{}, g.facts, err
		}
	}
	if look != nil {
		err = g.integrity(look)
	}
	if err == nil {
		g.facts.Block, err = g.block()
	}
	result := gate.Evaluate(current, always, g.facts)
	if at.Phase() != nil {
		result.Hold = at.State.Hold
	}
	return result, g.facts, err
}

func (g *gatherer) add(check contract.Check) (err error) {
	switch {
	case contract.ChecksVerifier(check.Kind):
		for _, v := range g.Contract.WithNeeds([]string{check.Verifier}) {
			if _, known := g.facts.Verifiers[v.ID]; !known && err == nil {
				g.facts.Verifiers[v.ID], err = g.verifier(v)
			}
		}
	case check.Kind == contract.CheckPresence:
		g.facts.Files[check.File] = readFile(g.Project.Abs(check.File))
	case check.Kind == contract.CheckReview:
		g.facts.Reviews[check.File] = readReview(g.Project, check.File)
		g.facts.Files[check.Target] = readFile(g.Project.Abs(check.Target))
	case check.Kind == contract.CheckApproval:
		g.facts.Approvals[check.Subject], err = g.approval(check.Subject)
	}
	return err
}

func (g *gatherer) snapshot(w tree.Watch) (s *tree.Snapshot, err error) {
	key := fmt.Sprintf("%q", w)
	if g.snapshots[key] == nil {
		g.snapshots[key], err = g.listing().Snapshot(w)
	}
	return g.snapshots[key], err
}

func (g *gatherer) verifier(v *contract.Verifier) (gate.Verifier, error) {
	facts := gate.Verifier{Definition: g.definitions[v.ID]}
	for _, need := range g.Contract.WithNeeds(v.Needs) {
		facts.Needs = append(facts.Needs, need.ID)
	}
	now, err := g.snapshot(v.Watched(g.Project.Root))
	if facts.Unreadable = err; facts.Unreadable == nil {
		facts.Tree = now.Hash
	}
	index, err := g.runs()
	if err != nil {
		return facts, err
	}
	run := index.Find(g.facts.Scope.Worktree, v.ID, facts.Definition, facts.Tree)
	if run == nil || now == nil {
		return facts, nil
	}
	facts.Green, facts.Red = run.Green, run.Red
	if facts.Evidence, err = evidence.Read(g.Ledger, run.Ref); err != nil {
		return facts, err
	}
	if run.Tree != now.Hash {
		facts.Changed, err = g.changedSince(run.Tree, now)
	} else if v.IsCommand() || g.programs[v.ID] {
		facts.Changed, err = g.changedInputs(facts.Evidence, now)
	}
	return facts, err
}

func (g *gatherer) changedInputs(e *evidence.Evidence, now *tree.Snapshot) ([]tree.Change, error) {
	then, err := e.ReadInputs(g.Ledger)
	if err == nil && g.sight == nil {
		g.sight, err = g.keeper().Look(g.listing())
	}
	if err != nil {
		return nil, err
	}
	return g.sight.Changed(then, now.Covers), nil
}

func (g *gatherer) changedSince(manifest ledger.Hash, now *tree.Snapshot) (_ []tree.Change, err error) {
	var before []byte
	if manifest != "" {
		before, err = g.Ledger.Blob(manifest)
	}
	return tree.Diff(before, now.Manifest), err
}

func readFile(path string) (f gate.File) {
	stamp, err := disk.StampOf(path)
	if err != nil {
		return gate.File{Err: err}
	} else if !stamp.IsRegular() {
		return gate.File{Err: errors.New("it is not a file")}
	}
	content, err := os.Open(path)
	if err != nil {
		return gate.File{Err: err}
	}
	defer content.Close()
	sum := sha256.New()
	runes := bufio.NewReader(text.NewReader(io.TeeReader(content, sum)))
	for counted := false; ; {
		r, _, err := runes.ReadRune()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return gate.File{Err: err}
		}
		if r == '\n' {
			counted = false
		} else if !counted && !unicode.IsSpace(r) && r != '\ufeff' {
			f.Lines, counted = f.Lines+1, true
		}
	}
	f.Bytes = stamp.Size
	f.Digest = ledger.Hash(fmt.Sprintf("sha256:%x", sum.Sum(nil)))
	return f
}

func readReview(p *project.Project, file string) (r gate.Review) {
	if !disk.Exists(p.Abs(file)) {
		return gate.Review{Missing: true}
	}
	doc, err := p.Load(file)
	if err == nil {
		err = doc.Validate(schema.Named("review")).Err()
	}
	if err == nil {
		err = doc.Decode(&r)
	}
	r.Err = err
	return r
}
