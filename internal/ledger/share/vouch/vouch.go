// Package vouch has third parties vouch for checkpoints, so that even the key's holder can't
// backdate or roll back: a C2SP witness cosigns them, and an RFC 3161 authority stamps them.
// Neither sees an entry.
package vouch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"proctor/internal/ledger"
	"proctor/internal/text/redact"
)

// The types of the entries that hold a Voucher, and an Outage.
const (
	Type       = "ledger.vouched"
	TypeMissed = "ledger.vouch-missed"
)

// The kinds of party.
const (
	KindWitness   = "witness"
	KindTimestamp = "timestamp"
)

// A Party is a witness or a timestamp authority.
type Party interface {
	Kind() string
	// Check returns when the party saw a checkpoint's text.
	Check(checkpoint string, proof []byte) (time.Time, error)

	address() string
	// ask returns its proof of the log's end. The log starts where the party last left it, if it ever did.
	ask(ctx context.Context, l *ledger.Ledger, log *ledger.Log) (*ledger.Log, []byte, error)
}

// A Voucher is a party's word that the log's first entries existed at a time.
type Voucher struct {
	Kind       string       `json:"kind"`
	By         string       `json:"by"`
	At         string       `json:"at"` // by the party's clock
	Size       int64        `json:"size"`
	Checkpoint string       `json:"checkpoint"`
	Proof      ledger.Hash  `json:"proof"` // a blob
	Mark       *ledger.Mark `json:"mark,omitempty"`
}

// An Outage is a party's failure to vouch. The next voucher covers those entries too.
type Outage struct {
	Kind  string `json:"kind"`
	By    string `json:"by"`
	Error string `json:"error"`
}

// A Standing is how far one party has vouched.
type Standing struct {
	Kind    string   `json:"kind"`
	By      string   `json:"by"`
	Newest  *Voucher `json:"newest"`
	Missing string   `json:"missing,omitempty"` // why it has not vouched since
}

func (s Standing) String() string {
	text := s.Kind + " " + s.By + " has vouched for nothing"
	if v := s.Newest; v != nil {
		text = fmt.Sprintf("%s %s vouched for %d entries at %s", s.Kind, s.By, v.Size, v.At)
	}
	if s.Missing != "" {
		text += "; it failed at the last try: " + s.Missing
	}
	return text
}

var standings = ledger.Fold[[]Standing]{Name: "vouchers", Version: 1, Types: []string{Type, TypeMissed}, Apply: func(all *[]Standing, e ledger.Entry) error {
	var body struct {
		Voucher
		Error string `json:"error"`
	}
	err := e.Decode(&body)
	s := standingOf(all, body.Kind, body.By)
	if s.Missing = body.Error; e.Type == Type {
		s.Newest = &body.Voucher
	}
	return err
}}

func standingOf(all *[]Standing, kind, by string) *Standing {
	i := slices.IndexFunc(*all, func(s Standing) bool { return s.Kind == kind && s.By == by })
	if i < 0 {
		i, *all = len(*all), append(*all, Standing{Kind: kind, By: by})
	}
	return &(*all)[i]
}

// Standings lists every party that was ever asked.
func Standings(l *ledger.Ledger) ([]Standing, error) {
	all, err := standings.Load(l)
	if err != nil {
		return nil, err
	}
	return append([]Standing{}, *all...), nil
}

// NeedsVoucher is false for the ledger's own entries, or each voucher would call for another.
func NeedsVoucher(entryType string) bool { return !strings.HasPrefix(entryType, "ledger.") }

// Ask has each party vouch for what is new, and seals the answers. An outage is no error; a witness that knows another history is.
func Ask(ctx context.Context, l *ledger.Ledger, parties []Party) ([]Standing, error) {
	unlock, err := l.Lock("vouch", nil)
	if err != nil {
		return nil, err
	}
	defer unlock()
	known, err := Standings(l)
	if err != nil {
		return nil, err
	}
	var asking sync.WaitGroup
	now, records, errs := make([]Standing, len(parties)), make([][]ledger.Record, len(parties)), make([]error, len(parties))
	for i, p := range parties {
		now[i] = *standingOf(&known, p.Kind(), p.address())
		asking.Go(func() { records[i], errs[i] = askOne(ctx, l, p, &now[i]) })
	}
	asking.Wait()
	_, err = l.Append(slices.Concat(records...)...)
	return now, errors.Join(append(errs, err)...)
}

func askOne(ctx context.Context, l *ledger.Ledger, p Party, s *Standing) ([]ledger.Record, error) {
	var from *ledger.Mark
	if s.Newest != nil {
		from = s.Newest.Mark
	}
	log, err := l.Log(from)
	if err != nil {
		return nil, err
	}
	due := log.Start() == 0 || s.Missing != ""
	if err := log.Each([]string{""}, func(e ledger.Entry, _ []byte) error { due = due || NeedsVoucher(e.Type); return nil }); err != nil || !due {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	v := Voucher{Kind: s.Kind, By: s.By}
	var at time.Time
	log, proof, err := p.ask(ctx, l, log)
	if err == nil {
		v.Checkpoint, _, err = log.Checkpoint(log.Size)
	}
	if err == nil {
		at, err = p.Check(v.Checkpoint, proof)
	}
	if err != nil {
		s.Missing = l.Redactor.String(fmt.Sprintf("%.600s", err))
		if !errors.As(err, new(*ledger.CompromisedError)) {
			err = nil // an outage
		}
		return []ledger.Record{{Type: TypeMissed, Actor: "proctor", Body: Outage{s.Kind, s.By, s.Missing}}}, err
	} else if v.Proof, err = l.Put(redact.Exempt(proof)); err != nil {
		return nil, err
	}
	v.At, v.Size, v.Mark = ledger.Timestamp(at), log.Size, log.Mark()
	s.Newest, s.Missing = &v, ""
	return []ledger.Record{{Type: Type, Actor: "proctor", Body: v, Blobs: []ledger.Hash{v.Proof}}}, nil
}

// client follows no redirect, since proctor contacts only what its user configured.
func client() *http.Client {
	return &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func post(ctx context.Context, url, contentType string, body io.Reader) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, body)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := client().Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, 1<<20))
	return response.StatusCode, answer, err
}
