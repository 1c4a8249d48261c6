package harness

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/gate/ignored"
	"proctor/internal/harness/session"
	"proctor/internal/ledger"
)

func (s *shift) handOverIgnored() error { return s.noteIgnored(ignored.Begins) }
func (s *shift) takeBackIgnored() error { return s.noteIgnored(ignored.Rests) }

func (s *shift) resumeIgnored() error {
	return ignored.Keeper{Project: s.Project, Ledger: s.Ledger}.Resume()
}

// noteIgnored does nothing before there is a contract. The record of confined agents then still tells their files.
func (s *shift) noteIgnored(moment ignored.Moment) error {
	if s.isAgentsOwnExec() {
		return nil
	}
	keeper := s.harness().keeper()
	if s.contract == nil {
		known, err := keeper.HasNoted()
		if !known || err != nil {
			return err
		}
	}
	last := lastActivity(s.Project)
	keeper.Idle = func(file string, at int64) bool { return last.wasIdle(s.Project.Abs(file), at) }
	_, err := keeper.Note(s.list(), moment)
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
