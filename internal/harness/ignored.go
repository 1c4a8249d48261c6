package harness

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/gate/ignored"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/session"
	"proctor/internal/ledger"
)

func handOverIgnored(o Options, list lister) error { return noteIgnored(o, list, ignored.Begins) }

func takeBackIgnored(o Options, list lister) error {
	history, err := session.HistoryOf(o.Ledger, o.Project)
	if err != nil || history.IsRunning() {
		return err // the last of several confined agents ends their turn
	}
	return noteIgnored(o, list, ignored.Rests)
}

func resumeIgnored(o Options, _ lister) error {
	return ignored.Keeper{Project: o.Project, Ledger: o.Ledger}.Resume()
}

// noteIgnored does nothing without a contract. When one comes, the record of confined agents still tells their files.
func noteIgnored(o Options, list lister, moment ignored.Moment) error {
	if o.underExec && o.InsideAgent {
		return nil // the agent that calls `exec` is no person, and works on afterwards
	}
	c, _, invalid := ReadContract(o.Project)
	if invalid != nil {
		c = new(contract.Contract)
		if known, err := (ignored.Keeper{Project: o.Project, Ledger: o.Ledger}).HasNoted(); !known || err != nil {
			return err
		}
	}
	h := &Harness{Options: o, Contract: c}
	_, err := h.keeper().Note(list(), moment)
	return err
}

func (h *Harness) keeper() ignored.Keeper {
	return ignored.Keeper{
		Project:   h.Project,
		Ledger:    h.Ledger,
		Setups:    h.Contract.ConfinedSetups(),
		Unwatched: h.Contract.Unwatched(h.Project.Root),
		Confined:  h.agentWrote(),
	}
}

// ApproveIgnored has verifiers see ignored files as they are now: those at the paths, or else all that are no build output.
func (h *Harness) ApproveIgnored(paths []string, person Human) error {
	keeper, listing := h.keeper(), h.newTree().List()
	view, err := keeper.Note(listing, ignored.Verifying)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if !view.Holds(path) {
			return fmt.Errorf("%s is not an ignored file or folder of the project; name one that a red run says is hidden", path)
		}
	}
	var description strings.Builder
	for _, hidden := range view.Hidden() {
		if len(paths) == 0 && hidden.NeedsOwner || slices.ContainsFunc(paths, hidden.Meets) {
			fmt.Fprintf(&description, "  %s\n", hidden)
		}
	}
	description.WriteString("This lets verifiers see the ignored files and dependency folders as they are now, with any edit " +
		"that an agent made in them. Git won't ship them, so a fresh clone may fail where the gate is green.")
	if err := person.Confirm(description.String()); err != nil {
		return err
	}
	if err := keeper.Approve(listing, paths, person.Actor, person.Reason); err != nil || len(paths) > 0 {
		return err
	}
	approval := session.Approval{Worktree: h.Project.Worktree(), Reason: h.Ledger.Redactor.String(person.Reason)}
	_, err = h.Ledger.Append(ledger.Record{Type: session.TypeApproved, Actor: person.Actor, Body: approval})
	return err
}
