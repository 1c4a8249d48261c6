package harness

import (
	"fmt"
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/internal/text/redact"
)

const typeApproval = "human.approval"

// An Approval is a person's consent to a file's content or, if the subject is
// no file, to the whole tree in one cycle.
type Approval struct {
	Subject  string      `json:"subject"`
	File     ledger.Hash `json:"subject_sha256,omitempty"`
	Tree     ledger.Hash `json:"workspace_hash,omitempty"`
	Cycle    int         `json:"cycle,omitempty"`
	Approver string      `json:"approver"`
	Reason   string      `json:"reason,omitempty"`

	Entry    ledger.Hash `json:"entry,omitempty"` // not in the sealed body
	manifest []byte
}

// approvals holds each subject's approvals, oldest first.
type approvals map[string][]Approval

var approvalFold = ledger.Fold[approvals]{Name: "approvals", Version: 1, Types: []string{typeApproval},
	Apply: func(all *approvals, e ledger.Entry) error {
		a := Approval{Entry: e.Ref.Hash}
		if *all == nil {
			*all = approvals{}
		}
		err := e.Decode(&a)
		(*all)[a.Subject] = append((*all)[a.Subject], a)
		return err
	}}

// binding returns what approving the subject now would be bound to.
func (g *gatherer) binding(subject string) (Approval, error) {
	a := Approval{Subject: subject}
	if stamp, _ := disk.StampOf(g.Project.Abs(subject)); stamp.IsRegular() {
		file := readFile(g.Project.Abs(subject))
		a.File = file.Digest
		return a, file.Err
	}
	whole, err := g.snapshot(tree.Watch{})
	if err == nil {
		a.Tree, a.Cycle, a.manifest = whole.Hash, g.facts.Scope.Cycle, whole.Manifest
	}
	return a, err
}

func (g *gatherer) approval(subject string) (gate.Approval, error) {
	all, err := g.approvals()
	if err != nil || len((*all)[subject]) == 0 {
		return gate.Approval{}, err
	}
	now, unreadable := g.binding(subject)
	if unreadable != nil {
		return gate.Approval{Lapsed: "stale: " + unreadable.Error()}, nil //nolint:nilerr // it fails the check, not the command
	}
	given := (*all)[subject]
	for _, a := range slices.Backward(given) {
		if a.File == now.File && a.Tree == now.Tree && a.Cycle == now.Cycle {
			return gate.Approval{Entry: a.Entry, IsFile: a.File != ""}, nil
		}
	}
	switch last := given[len(given)-1]; {
	case now.File != "":
		return gate.Approval{Lapsed: "stale: " + subject + " changed since it was approved"}, nil
	case last.File != "":
		return gate.Approval{Lapsed: "stale: " + subject + " was deleted since it was approved"}, nil
	case last.Cycle != now.Cycle:
		return gate.Approval{Lapsed: "stale: it was approved in another cycle"}, nil
	default:
		before, err := g.Ledger.Blob(last.Tree)
		return gate.Approval{Lapsed: "stale: the tree changed since it was approved: " + tree.Describe(tree.Diff(before, now.manifest))}, err
	}
}

// ProposeApproval returns what a person would be approving. name must be a
// subject of the contract, however its path is spelled.
func (h *Harness) ProposeApproval(name string) (Approval, error) {
	var subjects []string
	for _, check := range h.Contract.Checks() {
		if check.Kind == contract.CheckApproval {
			subjects = append(subjects, check.Subject)
		}
	}
	i := slices.IndexFunc(subjects, func(subject string) bool { return h.Project.Rel(subject) == h.Project.Rel(name) })
	if i < 0 {
		return Approval{}, fmt.Errorf("no check asks for an approval of %q; %s", name, config.Choose(name, append(subjects, contract.SubjectContract)))
	}
	at, err := h.Position()
	if err != nil {
		return Approval{}, err
	}
	return h.gather(at, h.newTree()).binding(subjects[i])
}

// Approve seals a proposal that a person confirmed.
func (h *Harness) Approve(a *Approval, actor string) error {
	if a.Tree != "" {
		if _, err := h.Ledger.Put(redact.Exempt(a.manifest)); err != nil {
			return err
		}
	}
	a.Reason = h.Ledger.Redactor.String(a.Reason)
	entries, err := h.Ledger.Append(ledger.Record{Type: typeApproval, Actor: actor, Body: a, Blobs: []ledger.Hash{a.Tree}})
	if err == nil {
		a.Entry = entries[0].Ref.Hash
	}
	return err
}
