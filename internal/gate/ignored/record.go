package ignored

import (
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
	"proctor/internal/text/redact"
)

// Type is the type of the entry that says whose the ignored files are.
const Type = "ignored.noted"

type record struct {
	Worktree string      `json:"worktree,omitempty"`
	Moment   Moment      `json:"moment"`
	Working  bool        `json:"agent_at_work,omitempty"`
	Memory   ledger.Hash `json:"files_sha256"` // a blob
	Reason   string      `json:"reason,omitempty"`

	actor string
}

// memory is what is known of one checkout.
type memory struct {
	Files        map[string]knownFile   `json:"files,omitempty"`
	Dependencies map[string]knownFolder `json:"dependencies,omitempty"`
	Outputs      []string               `json:"outputs,omitempty"` // entries that stay hidden once their sources are gone
	Chosen       []string               `json:"chosen,omitempty"`  // entries that a person named, to be shown

	working bool // an agent has begun, and has not rested
	first   bool // nothing was ever noted, here or in the main checkout
}

// A knownFile has the last content that a person left at a path, and the last that an agent did.
type knownFile struct {
	Persons string `json:"person,omitempty"`
	Agents  string `json:"agent,omitempty"`
	Size    int64  `json:"person_size,omitempty"`

	// These spare reading a file again.
	Stamp disk.Stamp `json:"stamp"`
	Sum   string     `json:"sum"`
}

// records holds each worktree's newest.
var records = ledger.Fold[map[string]record]{Name: "ignored", Version: 1, Types: []string{Type},
	Apply: func(all *map[string]record, e ledger.Entry) error {
		var r record
		err := e.Decode(&r)
		if *all == nil {
			*all = map[string]record{}
		}
		(*all)[r.Worktree] = r
		return err
	}}

// HasNoted reports whether anything is known of the project's ignored files.
func (k Keeper) HasNoted() (bool, error) {
	all, err := records.Load(k.Ledger)
	return err == nil && len(*all) > 0, err
}

// Resume notes that an agent is still at work, although another has rested.
func (k Keeper) Resume() error {
	all, err := records.Load(k.Ledger)
	if err != nil {
		return err
	}
	r, known := (*all)[k.Project.Worktree()]
	if !known || r.Working {
		return nil
	}
	return k.append(record{Moment: worksOn, Working: true, Memory: r.Memory})
}

// recall gives a new worktree the main one's files, since an agent may have made it, and been at work in it.
func (k Keeper) recall() (m memory, err error) {
	all, err := records.Load(k.Ledger)
	if err != nil {
		return m, err
	}
	r, own := (*all)[k.Project.Worktree()]
	if !own {
		r = (*all)[""]
	}
	if r.Memory == "" {
		return memory{first: true}, nil
	}
	err = k.Ledger.BlobJSON(r.Memory, &m)
	m.working = own && r.Working
	if !own {
		m.Dependencies = nil
	}
	return m, err
}

func (k Keeper) seal(r record, m memory) (err error) {
	if r.Memory, err = k.Ledger.Put(redact.Exempt(ledger.JSON(m))); err != nil {
		return err
	}
	return k.append(r)
}

func (k Keeper) append(r record) error {
	r.Worktree = k.Project.Worktree()
	_, err := k.Ledger.Append(ledger.Record{Type: Type, Actor: r.actor, Body: r, Blobs: []ledger.Hash{r.Memory}})
	return err
}
