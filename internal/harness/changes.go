package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/consent"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/inspect"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/phrase"
)

// ApprovedChanges is what ApproveChanges did.
type ApprovedChanges struct {
	Approved []consent.Item   `json:"approved"`
	File     string           `json:"file,omitempty"`
	Signed   bool             `json:"signed"`
	Baseline project.ObjectID `json:"baseline,omitempty"` // if it moved
	Settled  bool             `json:"settled,omitempty"`  // edits to tests that were handed over, or had failed
	Gate     *gate.Result     `json:"gate"`
}

// ApproveChanges shows a person every finding that shuts the gate, and asks once. It first runs what is stale.
func (h *Harness) ApproveChanges(ctx context.Context, person Human, name, keyFile string) (*ApprovedChanges, error) {
	at, err := h.Position()
	if err != nil {
		return nil, err
	}
	facts, err := h.freshFacts(ctx, at)
	if err != nil {
		return nil, err
	}
	g := h.gather(at, h.newTree())
	look, err := g.look()
	if err != nil {
		return nil, err
	}
	defer look.Close()
	done := &ApprovedChanges{Approved: []consent.Item{}}
	description := describePending(facts.Integrity, look.Changes(), done)
	if done.Baseline, err = h.nextBaseline(g, look, facts); err != nil {
		return nil, err
	} else if done.Baseline != "" {
		description = describeUnasked(look.EditedTests(), facts.Integrity) + description
		description += fmt.Sprintf("Commit %.12s becomes the baseline, with which later changes are compared.\n", done.Baseline)
	}
	unsettled := describeUnsettled(look, facts.Integrity)
	description = unsettled + description
	done.Settled = unsettled != ""
	if len(done.Approved) > 0 {
		if keyFile, err = h.consentRules().FindKey(keyFile, h.Getenv("HOME")); err != nil {
			return nil, err
		}
		description += fmt.Sprintf("This approves the %s above, for these edits only.", phrase.Count(len(done.Approved), "finding"))
	}
	if description != "" {
		if err := person.Confirm(strings.TrimSpace(description)); err != nil {
			return nil, err
		} else if err := settle(look, done); err != nil {
			return nil, err
		} else if err := h.recordApproval(done, cmp.Or(look.Baseline, new(baseline.Baseline)).Commit, person, name, keyFile); err != nil {
			return nil, err
		}
	}
	result, _, err := h.evaluate(at, h.newTree())
	done.Gate = &result
	return done, err
}

func (h *Harness) freshFacts(ctx context.Context, at workflow.Position) (gate.Facts, error) {
	_, facts, err := h.evaluate(at, h.newTree())
	stale := slices.DeleteFunc(h.verifiersAt(at), func(id string) bool {
		return !isOutdated(facts, id) || !inspect.ChecksRuns(h.Contract, h.Contract.Verifier(id))
	})
	if err != nil || len(stale) == 0 {
		return facts, err
	} else if _, err := h.run(ctx, at, h.newTree(), stale); err != nil || ctx.Err() != nil {
		return facts, cmp.Or(err, errors.New("stopped; nothing was approved"))
	}
	_, facts, err = h.evaluate(at, h.newTree())
	return facts, err
}

func describePending(standings []gate.Standing, changes []baseline.Change, done *ApprovedChanges) string {
	var list, patches strings.Builder
	var related []string
	for _, s := range standings {
		requested := slices.DeleteFunc(slices.Clone(s.Findings), func(f integrity.Finding) bool { return !f.Requested })
		for _, f := range slices.Concat(s.Pending(), requested) {
			// CI knows of no handover, so what concerns one needs no file.
			if item := inspect.ItemOf(s.Result, f); f.Content != "" && s.Handover == "" {
				done.Approved, related = append(done.Approved, item), append(related, f.Related...)
				fmt.Fprintf(&list, "  %s: %s\n", s.Check, strings.Join(strings.Fields(f.String()), " "))
			}
		}
	}
	for _, c := range changes {
		if slices.Contains(related, c.Path) {
			fmt.Fprintf(&patches, "--- %q (%s)\n%s\n", c.Path, c.How(), c.Patch())
		}
	}
	return patches.String() + list.String()
}

// describeUnsettled shows what became of the tests that a person handed over, and of those that had failed.
func describeUnsettled(look *inspect.Look, standings []gate.Standing) string {
	var text strings.Builder
	if look.HasLostCopy() {
		fmt.Fprintf(&text, "%v\n", look.Problem)
	}
	for _, c := range look.EditedHandovers() {
		fmt.Fprintf(&text, "--- %q (%s since it was handed over)\n%s\n", c.Path, c.How(), c.Patch())
	}
	for _, s := range standings {
		for _, f := range s.Findings {
			if s.Handover != "" {
				fmt.Fprintf(&text, "  %s: %s\n", s.Check, strings.Join(strings.Fields(f.String()), " "))
			} else if s.Check == integrity.FailedBefore {
				fmt.Fprintf(&text, "%s  %s\n", f.Edit, strings.Join(strings.Fields(f.String()), " "))
			}
		}
	}
	if text.Len() > 0 {
		text.WriteString("This accepts those tests as they are now.\n")
	}
	return text.String()
}

func settle(look *inspect.Look, done *ApprovedChanges) error {
	if !done.Settled {
		return nil
	}
	return look.Settle()
}

// describeUnasked shows the edits to old tests that a new baseline would take in, and that no finding shows.
func describeUnasked(edited []baseline.Change, standings []gate.Standing) (text string) {
	for _, c := range edited {
		if !slices.ContainsFunc(standings, func(s gate.Standing) bool {
			return slices.ContainsFunc(s.Pending(), func(f integrity.Finding) bool { return slices.Contains(f.Related, c.Path) })
		}) {
			text += fmt.Sprintf("--- %q (%s)\n%s\n", c.Path, c.How(), c.Patch())
		}
	}
	return text
}

// nextBaseline is HEAD, if it holds just what the person is looking at, and all of that was checked.
func (h *Harness) nextBaseline(g *gatherer, look *inspect.Look, facts gate.Facts) (project.ObjectID, error) {
	if h.Project.Repo == nil || !h.Contract.NeedsBaseline() {
		return "", nil
	}
	head := h.Project.Repo.Resolve("HEAD")
	whole, unreadable := g.snapshot(tree.Watch{})
	if head == "" || unreadable != nil || look.Baseline != nil && look.Baseline.Commit == head {
		return "", nil //nolint:nilerr // the gate reports it
	}
	if slices.ContainsFunc(facts.Integrity, func(s gate.Standing) bool {
		return slices.ContainsFunc(s.Pending(), func(f integrity.Finding) bool { return f.Content == "" && s.Check != contract.HeldOut })
	}) {
		return "", nil
	}
	// A red run may hide findings. It can still be pinned where no test was taken away, as when a person has added one that fails.
	takesAway := slices.ContainsFunc(look.EditedTests(), func(c baseline.Change) bool { return strings.Contains(c.Patch(), "\n-") })
	for _, v := range h.Contract.Verifiers {
		green := facts.IsFresh(v.ID) && facts.Verifiers[v.ID].Evidence.Status == evidence.OK
		if inspect.ChecksRuns(h.Contract, &v) && !green && takesAway {
			return "", nil
		}
	}
	if holds, err := h.chooser().Holds(head, whole.Manifest); !holds || err != nil {
		return "", err
	}
	return head, nil
}

func (h *Harness) recordApproval(done *ApprovedChanges, from project.ObjectID, person Human, name, keyFile string) (err error) {
	if len(done.Approved) > 0 {
		approval := consent.Approval{By: name, At: ledger.Timestamp(h.Ledger.Now()), Reason: h.Ledger.Redactor.String(person.Reason), Baseline: string(from), Changes: done.Approved}
		if done.File, err = consent.Write(h.Ledger, h.Project, approval, keyFile, person.Actor); err != nil {
			return err
		}
		done.Signed = keyFile != ""
	}
	if done.Baseline != "" {
		if _, err = h.chooser().Pin(done.Baseline, person.Actor); err != nil {
			return err
		}
	}
	if b, err := h.lastBlock(); b == nil {
		return err
	}
	return h.unblock(person)
}
