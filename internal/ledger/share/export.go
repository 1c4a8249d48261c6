package share

import (
	"cmp"
	"io"
	"slices"
	"time"

	"proctor/internal/ledger"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/ledger/share/vouch"
)

// An Export says what goes into a bundle.
type Export struct {
	Runs          []ledger.Hash
	Entries       map[ledger.Hash]bool // nil for all
	NoTranscripts bool
	Lookout       io.Writer // is shown each entry and blob that leaves; it may be nil

	// Prompts, if set, names an entry's prompts that are no transcript: its blobs, or the entry itself.
	Prompts func(ledger.Entry) (blobs []ledger.Hash, inEntry bool)
}

// Write returns the bundle's header.
func (x Export) Write(l *ledger.Ledger, out io.Writer) (*bundle.Header, error) {
	log, err := l.Log(nil)
	if err != nil {
		return nil, err
	}
	w, err := bundle.NewWriter(l, log, log.Size)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	w.Runs = x.Runs
	lookout := cmp.Or(x.Lookout, io.Discard)
	covered := map[string]int64{} // by party
	var seqs []int64              // of the entries so far that need a voucher
	err = log.Each([]string{""}, func(e ledger.Entry, line []byte) error {
		if e.Type == vouch.Type {
			if err := addVoucher(l, w, e, seqs, covered); err != nil {
				return err
			}
		}
		if x.Entries != nil && !x.Entries[e.Ref.Hash] && e.Type != ledger.TypeReanchored {
			return nil
		}
		prompts, inEntry := x.prompts(e)
		if inEntry {
			w.Prompts++
			return nil
		}
		if vouch.NeedsVoucher(e.Type) {
			seqs = append(seqs, e.Seq)
		}
		if _, err := lookout.Write(line); err != nil {
			return err
		}
		return w.Add(e, line, func(blob ledger.Hash) bool {
			return !x.NoTranscripts || !e.IsBulky(blob) && !slices.Contains(prompts, blob)
		})
	})
	for _, blob := range w.Blobs() {
		if err == nil {
			err = l.CopyBlob(lookout, blob)
		}
	}
	if err == nil {
		err = w.Finish(out)
	}
	return &w.Header, err
}

func (x Export) prompts(e ledger.Entry) (blobs []ledger.Hash, inEntry bool) {
	if !x.NoTranscripts || x.Prompts == nil {
		return nil, false
	}
	return x.Prompts(e)
}

// addVoucher takes only one that is its party's first for some entry, which is the one that dates it.
func addVoucher(l *ledger.Ledger, w *bundle.Writer, e ledger.Entry, seqs []int64, covered map[string]int64) error {
	var v vouch.Voucher
	if err := e.Decode(&v); err != nil {
		return err
	}
	if next, _ := slices.BinarySearch(seqs, covered[v.Kind+v.By]+1); next == len(seqs) || seqs[next] > v.Size {
		return nil
	}
	covered[v.Kind+v.By] = v.Size
	proof, err := l.Blob(v.Proof)
	if err != nil {
		return err
	}
	return w.Vouch(v.Kind, v.By, v.Checkpoint, v.Size, proof, map[string]string{vouch.KindWitness: ".note", vouch.KindTimestamp: ".tsr"}[v.Kind])
}

// A Dating is a voucher that was checked against a party whom the reader trusts.
type Dating struct {
	Kind string `json:"kind"`
	Size int64  `json:"size"`
	At   string `json:"at"`
}

// Date requires that each party vouches for every entry of the bundle that needs it.
func Date(b *bundle.Bundle, parties []vouch.Party) (datings []Dating, err error) {
	var newest int64
	err = b.Each(func(e ledger.Entry, _ []byte) error {
		if vouch.NeedsVoucher(e.Type) {
			newest = e.Seq
		}
		return nil
	})
	for _, p := range parties {
		covered := int64(0)
		for _, v := range b.Vouchers {
			text, _ := b.Member(v.Checkpoint)
			proof, _ := b.Member(v.Proof)
			if at, err := p.Check(string(text), proof); err == nil {
				covered, datings = max(covered, v.Size), append(datings, Dating{p.Kind(), v.Size, ledger.Timestamp(at.Truncate(time.Second))})
			}
		}
		if covered < max(newest, 1) && err == nil {
			return nil, bundle.Altered("not-vouched", "the %s that you named vouches for its log's first %d entries, and it has entry %d", p.Kind(), covered, newest)
		}
	}
	return datings, err
}
