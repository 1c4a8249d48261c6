package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/pin"
	"proctor/internal/project/disk"
)

func (a *app) approveCommand() *cobra.Command {
	var (
		human humanFlags
		key   string
	)
	cmd := &cobra.Command{
		Use:   "approve contract | changes | dependencies [PATH...] | escalation | blocked | SUBJECT",
		Short: "Approve a changed contract, changed tests or a subject, or lift an escalation (a human act)",
		Long: `Show what would be approved, and ask on the terminal.

  contract      the changes to the contract, the boundary and the files that it names
  changes       all that the integrity checks found; it writes a file to commit
  blocked       clear an agent's "proctor blocked"
  dependencies  let verifiers see the ignored files and dependency folders as they are
                now; or those at the paths, even if they look like build output
  escalation    lift an escalation or a halt; needs --reason
  SUBJECT       what a user-approval check names: a file as it is now,
                or otherwise the whole tree in this cycle`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 && args[0] == contract.SubjectDependencies {
				return nil
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			p, l, err := a.open()
			if err != nil {
				return err
			}
			load := harness.Load
			if args[0] == contract.SubjectContract {
				load = harness.LoadForAgent
			}
			h, err := load(a.harnessOptions(p, l))
			if err != nil {
				return err
			}
			person, err := a.requirePerson(&human, args[0] == contract.SubjectEscalation)
			if err != nil {
				return err
			}
			err = h.RequireApproved()
			switch {
			case args[0] == contract.SubjectContract:
				return a.approveContract(h, person, err)
			case err != nil:
				return err
			case args[0] == contract.SubjectChanges:
				return a.approveChanges(h, person, human.name(), key)
			case args[0] == contract.SubjectBlocked:
				if err = h.Unblock(person); err == nil {
					a.show(approved{[]string{contract.SubjectBlocked}}, func() { a.printf("Cleared.") })
				}
				return err
			case args[0] == contract.SubjectDependencies:
				return a.approveDependencies(h, args[1:], person)
			case args[0] == contract.SubjectEscalation:
				move, err := h.Release(person)
				if err == nil {
					a.show(move, func() { a.printf("Lifted. Work resumes at phase %s.", *move.To) })
				}
				return err
			}
			return a.approveSubject(h, args[0], human.name(), person)
		},
	}
	human.register(cmd)
	cmd.Flags().StringVar(&key, "key", "", "with changes: the SSH key `file` to sign with (default one in ~/.ssh that the contract lists)")
	return cmd
}

type approved struct {
	Approved []string `json:"approved"`
}

func (a *app) approveChanges(h *harness.Harness, person harness.Human, name, key string) error {
	ctx, stop := a.interruptible()
	defer stop()
	ask := person.Confirm
	person.Confirm = func(description string) error {
		stop() // so that Ctrl-C ends the question
		return ask(description)
	}
	done, err := h.ApproveChanges(ctx, person, name, key)
	if err != nil {
		return err
	}
	a.show(done, func() {
		switch {
		case done.File != "":
			a.printf("Approved. Commit %s with the change.", done.File)
		case done.Settled:
			a.printf("Approved.")
		default:
			a.printf("No finding waits for approval.")
		}
		a.printGate(done.Gate, false)
	})
	return nil
}

// approveContract is given what RequireApproved said.
func (a *app) approveContract(h *harness.Harness, person harness.Human, state error) error {
	out := approved{[]string{}}
	changes, changed := errors.AsType[*pin.UnapprovedError](state)
	if !changed {
		if state == nil {
			a.show(out, func() { a.printf("The contract is already approved.") })
		}
		return state
	}
	if err := person.Confirm(changes.Diff + "\nThis makes the version above count, in every worktree."); err != nil {
		return err
	}
	if err := pin.Approve(h.Ledger, h.Project, changes.Parts, person.Actor, person.Reason); err != nil {
		return err
	}
	for _, part := range changes.Parts {
		out.Approved = append(out.Approved, part.Name)
	}
	a.show(out, func() { a.printf("The contract is approved.") })
	return nil
}

func (a *app) approveDependencies(h *harness.Harness, names []string, person harness.Human) error {
	var paths []string
	for _, name := range names {
		// A red run names a file from the root, and a shell completes one from the current folder.
		if here := filepath.Join(a.startDir(name), name); !filepath.IsAbs(name) && disk.Exists(here) {
			name = filepath.Join(disk.Resolve(filepath.Dir(here)), filepath.Base(here))
		}
		paths = append(paths, h.Project.Rel(name))
	}
	if err := h.ApproveIgnored(paths, person); err != nil {
		return err
	}
	a.show(approved{[]string{contract.SubjectDependencies}}, func() { a.printf("Approved. The next verification sees them.") })
	return nil
}

func (a *app) approveSubject(h *harness.Harness, subject, approver string, person harness.Human) error {
	approval, err := h.ProposeApproval(subject)
	if err != nil {
		return err
	}
	approval.Approver, approval.Reason = approver, person.Reason
	description := fmt.Sprintf("This approves %s as it is now (%s). An edit voids the approval.", approval.Subject, approval.File.Short())
	if approval.File == "" {
		description = fmt.Sprintf("This approves %q, which is no file, for the tree as it is now (%s) in cycle %d. Any edit voids the approval.", approval.Subject, approval.Tree.Short(), approval.Cycle)
	}
	if err := person.Confirm(description); err != nil {
		return err
	}
	if err := h.Approve(&approval, person.Actor); err != nil {
		return err
	}
	a.show(approval, func() { a.printf("Approved %s.", approval.Subject) })
	return nil
}
