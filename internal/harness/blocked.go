package harness

import (
	"cmp"
	"errors"
	"fmt"

	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
)

const (
	typeBlocked   = "attempt.blocked"
	typeUnblocked = "attempt.unblocked"
)

type blockage struct {
	evidence.Scope
	Reason string      `json:"reason,omitempty"`
	Tree   ledger.Hash `json:"workspace_hash,omitempty"`
}

type block struct {
	gate.Block
	Tree ledger.Hash `json:"tree"`
}

// blocks holds each worktree's last, until a person has seen to it.
var blocks = ledger.Fold[map[string]block]{Name: "blocks", Version: 1, Types: []string{typeBlocked, typeUnblocked}, Apply: func(all *map[string]block, e ledger.Entry) error {
	var b blockage
	err := e.Decode(&b)
	if *all == nil {
		*all = map[string]block{}
	}
	if delete(*all, b.Worktree); e.Type == typeBlocked {
		(*all)[b.Worktree] = block{gate.Block{Actor: e.Actor, Reason: b.Reason, At: e.Time, Entry: e.Ref.Hash}, b.Tree}
	}
	return err
}}

// Block seals an agent's reason for giving up. It needs no contract, and none that is approved.
func Block(o Options, reason string) (*gate.Block, error) {
	const longest = 4000
	if len(reason) > longest {
		return nil, fmt.Errorf("the reason has %d bytes; say it in %d", len(reason), longest)
	}
	b := blockage{Scope: evidence.Scope{Worktree: o.Project.Worktree()}, Reason: o.Ledger.Redactor.String(reason)}
	if h, err := Load(o); err == nil {
		if at, err := h.Position(); err == nil {
			b.Scope = at.Scope
		}
	}
	if whole, err := anyTree(o).List().Snapshot(tree.Watch{}); err == nil {
		b.Tree = whole.Hash
	}
	entries, err := o.Ledger.Append(ledger.Record{Type: typeBlocked, Body: b})
	if err != nil {
		return nil, err
	}
	return &gate.Block{Actor: entries[0].Actor, Reason: b.Reason, At: entries[0].Time, Entry: entries[0].Ref.Hash, Holds: true}, nil
}

func (o Options) lastBlock() (*block, error) {
	all, err := blocks.Load(o.Ledger)
	if err != nil {
		return nil, err
	} else if b, found := (*all)[o.Project.Worktree()]; found {
		return &b, nil
	}
	return nil, nil
}

// BlockedSince returns a block that was sealed at or after a time, or nil.
func BlockedSince(o Options, timestamp string) (*gate.Block, error) {
	b, err := o.lastBlock()
	if b == nil || b.At < timestamp {
		return nil, err
	}
	b.Holds = b.Tree == TreeHash(o)
	return &b.Block, nil
}

func (g *gatherer) block() (*gate.Block, error) {
	b, err := g.lastBlock()
	if b == nil {
		return nil, err
	}
	whole, _ := g.snapshot(tree.Watch{}) // a verifier's check reports a tree that can't be read
	b.Holds = whole == nil || whole.Hash == b.Tree
	return &b.Block, nil
}

// Unblock notes that a person has seen to the agent's reason.
func (h *Harness) Unblock(person Human) error {
	b, err := h.lastBlock()
	if b == nil {
		return cmp.Or(err, errors.New("nothing is blocked; see `proctor status`"))
	} else if err := person.Confirm(fmt.Sprintf("At %s the agent gave up: %s\nThis clears that. The gate must still pass.", b.At, b.Reason)); err != nil {
		return err
	}
	return h.unblock(person)
}

func (h *Harness) unblock(person Human) error {
	_, err := h.Ledger.Append(ledger.Record{Type: typeUnblocked, Actor: person.Actor, Body: blockage{Scope: evidence.Scope{Worktree: h.Project.Worktree()}, Reason: h.Ledger.Redactor.String(person.Reason)}})
	return err
}
