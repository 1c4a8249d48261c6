// Package bundle is the file in which entries leave a home, with what proves them: a tar archive,
// and after it a signed note over its every byte. docs/proofs.md gives the format.
package bundle

import (
	"encoding/base64"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"proctor/internal/ledger"
)

// Format is the version that this package writes.
const Format = 1

// The archive's members.
const (
	headerFile     = "bundle.json"
	checkpointFile = "checkpoint"
	entriesFile    = "entries.jsonl"
	proofsFile     = "proofs.jsonl"
)

func blobFile(h ledger.Hash) string { return "blobs/" + h.Hex() + ".gz" }

func sealText(sum []byte) string {
	return "proctor bundle\n" + base64.StdEncoding.EncodeToString(sum) + "\n"
}

// A Header says what a bundle holds.
type Header struct {
	Format    int           `json:"format"`
	CreatedAt string        `json:"created_at"`
	Entries   int64         `json:"entries"`
	Runs      []ledger.Hash `json:"runs,omitempty"` // the entries that were asked for
	LeftOut   int           `json:"blobs_left_out"`
	Prompts   int           `json:"entries_with_prompts_left_out,omitempty"`
	Vouchers  []Voucher     `json:"vouchers,omitempty"`
	History   *History      `json:"history,omitempty"`
}

// A Voucher is a third party's word that the log's first entries existed.
type Voucher struct {
	Kind        string         `json:"kind"`
	By          string         `json:"by"`
	Size        int64          `json:"size"`
	Consistency tlog.TreeProof `json:"consistency"` // from there to the bundle's checkpoint
	Checkpoint  string         `json:"checkpoint"`  // a member, with the text that was vouched for
	Proof       string         `json:"proof"`       // a member: a cosigned note, or a TimeStampResp
}

// History marks a bundle that was pushed. It has all that its log shares from one size to its checkpoint's.
type History struct {
	Name        string         `json:"name"`
	From        int64          `json:"from"`
	Consistency tlog.TreeProof `json:"consistency"`
	After       []string       `json:"after,omitempty"`
	Withheld    int            `json:"withheld,omitempty"` // entries that held a canary, or text of a reply
}

type inclusion struct {
	Index int64            `json:"index"`
	Path  tlog.RecordProof `json:"path"`
}

// Altered is the error for a bundle that is not what its signer wrote.
func Altered(problem, format string, args ...any) error {
	return &ledger.CompromisedError{Problem: problem, Detail: "the bundle does not verify: " + fmt.Sprintf(format, args...),
		Next: "Believe nothing in it. Check the key with its owner, and ask for the bundle again"}
}
