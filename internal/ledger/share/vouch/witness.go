package vouch

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"

	"proctor/internal/ledger"
)

// A Witness cosigns a checkpoint only if it extends the last that it saw; see c2sp.org/tlog-witness.
type Witness struct {
	url string
	cosigner
}

// A cosigner is a note.Verifier for c2sp.org/tlog-cosignature.
type cosigner struct {
	name string
	key  ed25519.PublicKey
}

const (
	plainKey     = 1
	cosigningKey = 4
	timeBytes    = 8
)

// NewWitness takes its verifier key, of either Ed25519 type. Only asking needs the URL.
func NewWitness(url, key string) (*Witness, error) {
	fields := strings.SplitN(strings.TrimSpace(key), "+", 3)
	raw, err := base64.StdEncoding.DecodeString(fields[len(fields)-1])
	if err != nil || len(fields) != 3 || len(raw) != 1+ed25519.PublicKeySize || raw[0] != plainKey && raw[0] != cosigningKey {
		return nil, errors.New("it is not a witness's Ed25519 key, written as NAME+ID+BASE64")
	}
	return &Witness{url, cosigner{fields[0], raw[1:]}}, nil
}

func (c cosigner) Name() string { return c.name }

func (c cosigner) KeyHash() uint32 {
	sum := sha256.Sum256(append(append([]byte(c.name), '\n', cosigningKey), c.key...))
	return binary.BigEndian.Uint32(sum[:])
}

func (c cosigner) Verify(text, signature []byte) bool {
	return len(signature) == timeBytes+ed25519.SignatureSize &&
		ed25519.Verify(c.key, fmt.Appendf(nil, "cosignature/v1\ntime %d\n%s", binary.BigEndian.Uint64(signature), text), signature[timeBytes:])
}

// Kind is KindWitness.
func (*Witness) Kind() string { return KindWitness }

func (w *Witness) address() string { return w.url }

// Check takes a cosigned note.
func (w *Witness) Check(checkpoint string, proof []byte) (time.Time, error) {
	n, err := note.Open(proof, note.VerifierList(w.cosigner))
	if err != nil || n.Text != checkpoint {
		return time.Time{}, fmt.Errorf("the checkpoint has no cosignature by the key of %s; check that key", w.name)
	}
	signature, _ := base64.StdEncoding.DecodeString(n.Sigs[0].Base64)
	return time.Unix(int64(binary.BigEndian.Uint64(signature[4:])), 0), nil // after the key's ID
}

func (w *Witness) ask(ctx context.Context, l *ledger.Ledger, log *ledger.Log) (*ledger.Log, []byte, error) {
	old := log.Start()
	for range 3 {
		status, answer, signed, err := w.submit(ctx, log, old)
		switch {
		case err != nil:
			return nil, nil, err
		case status == http.StatusOK:
			return log, append([]byte(signed), answer...), nil
		case status == http.StatusUnprocessableEntity:
			return nil, nil, w.knowsBetter(fmt.Sprintf("other entries than the first %d of this ledger", old))
		case status == http.StatusForbidden || status == http.StatusNotFound:
			key, _ := l.PublicKey()
			return nil, nil, fmt.Errorf("it does not know this log (HTTP %d); have its operator add the origin %s with the key %s", status, log.Origin, key)
		}
		if old, err = strconv.ParseInt(strings.TrimSpace(string(answer)), 10, 62); status != http.StatusConflict || err != nil || old < 0 {
			return nil, nil, fmt.Errorf("it answered with HTTP %d: %.100q", status, answer)
		} else if log, err = l.Log(nil); err != nil {
			return nil, nil, err
		} else if old > log.Size {
			return nil, nil, w.knowsBetter(fmt.Sprintf("%d entries, and this ledger has %d", old, log.Size))
		}
	}
	return nil, nil, errors.New("it keeps naming another size; see whether a copy of this home is in use")
}

func (w *Witness) submit(ctx context.Context, log *ledger.Log, old int64) (status int, answer []byte, signed string, err error) {
	proof, err := log.Consistency(old, log.Size)
	if err == nil {
		_, signed, err = log.Checkpoint(log.Size)
	}
	if err != nil {
		return 0, nil, "", err
	}
	lines := []string{fmt.Sprint("old ", old)}
	for _, hash := range proof {
		lines = append(lines, hash.String())
	}
	status, answer, err = post(ctx, strings.TrimSuffix(w.url, "/")+"/add-checkpoint", "text/plain; charset=utf-8", strings.NewReader(strings.Join(lines, "\n")+"\n\n"+signed))
	return status, answer, signed, err
}

func (w *Witness) knowsBetter(what string) error {
	return &ledger.CompromisedError{Problem: "witness-disagrees", Detail: fmt.Sprintf("the ledger was rolled back or forked: witness %s has cosigned %s", w.url, what),
		Next: "Restore the newest copy of proctor's home. If there is none, a person can start a new log with `proctor ledger key --rotate`"}
}
