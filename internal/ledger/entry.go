package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// MaxLine bounds an entry. Anything large belongs in a blob.
const MaxLine = 1 << 20

// TimeLayout is how every time is sealed, always in UTC.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// The types of the ledger's own entries.
const (
	TypeCreated    = "ledger.created"
	TypeCheckpoint = "ledger.checkpoint"
	TypeRecovered  = "ledger.recovered"
	TypeReanchored = "ledger.reanchored"
	TypeRelinked   = "ledger.relinked"
	TypeRotated    = "ledger.key-rotated"
	TypePulled     = "ledger.pulled"
	TypePruned     = "ledger.pruned"
)

// A Hash is "sha256:" and 64 lower-case hex digits.
type Hash string

const hashPrefix = "sha256:"

// Sum hashes data.
func Sum(data []byte) Hash { return hashOf(sha256.Sum256(data)) }

// JSON spells v, which must be encodable, as the ledger does.
func JSON(v any) []byte {
	data, err := marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// SumJSON hashes JSON(v).
func SumJSON(v any) Hash { return Sum(JSON(v)) }

func hashOf(sum [32]byte) Hash { return Hash(hashPrefix + hex.EncodeToString(sum[:])) }

// Hex drops the prefix.
func (h Hash) Hex() string { return strings.TrimPrefix(string(h), hashPrefix) }

// Short is enough of the hash to name it to a person, or to `ledger show`.
func (h Hash) Short() string { return h.Hex()[:min(12, len(h.Hex()))] }

// A Record is what a caller asks to have sealed.
type Record struct {
	Type   string
	Body   any
	Blobs  []Hash // every blob that the body names, stored or staged; empty ones are dropped
	Staged []Staged
	Actor  string // the ledger's actor if empty

	Conditions *Conditions // the ledger's if nil
}

// An Entry is one line of the trail. The order of the fields is part of the format.
type Entry struct {
	Seq      int64           `json:"seq"`
	Time     string          `json:"time"`
	Type     string          `json:"type"`
	PrevHash Hash            `json:"prev_hash"`
	Actor    string          `json:"actor"`
	Trust    string          `json:"trust"`
	Sandbox  string          `json:"sandbox"`
	Gaps     []string        `json:"sandbox_gaps,omitempty"`
	Body     json.RawMessage `json:"body"`
	Blobs    []Hash          `json:"blobs,omitempty"`

	// Ref is derived from the line and its place, and is not part of it.
	Ref Ref `json:"-"`
	// Order is its place among the entries of all joined logs.
	Order int64 `json:"-"`
}

// A Ref finds an entry again without a search.
type Ref struct {
	Hash   Hash  `json:"hash"` // the line's Merkle leaf hash
	Seq    int64 `json:"seq"`
	Offset int64 `json:"offset"`
	In     Hash  `json:"in,omitempty"` // the blob that holds it, if it is another writer's
}

// Decode reads the body into v.
func (e Entry) Decode(v any) error {
	if err := json.Unmarshal(e.Body, v); err != nil {
		return fmt.Errorf("entry %d (%s) is not in a form that this proctor knows; upgrade proctor: %w", e.Seq, e.Type, err)
	}
	return nil
}

// At is when the entry was sealed.
func (e Entry) At() time.Time {
	at, _ := time.Parse(TimeLayout, e.Time)
	return at
}

// Timestamp formats t for sealing.
func Timestamp(t time.Time) string { return t.UTC().Format(TimeLayout) }

// marshal is json.Marshal without HTML escapes, which would only hinder grep.
func marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

// ParseEntry reads a line, given without its newline, from outside this trail.
func ParseEntry(line []byte) (Entry, error) { return parseEntry(line, 0) }

func parseEntry(line []byte, offset int64) (Entry, error) {
	var e Entry
	err := json.Unmarshal(line, &e)
	e.Ref, e.Order = Ref{Hash: hashOf(leafHash(line)), Seq: e.Seq, Offset: offset}, e.Seq
	return e, err
}

// envelopeField reads type or prev_hash without parsing the line. They come
// before any free text, and hold no escapes.
func envelopeField(line []byte, opening string) []byte {
	_, rest, _ := bytes.Cut(line, []byte(opening))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return value
}

// blobsOf reads the last field without parsing the line.
func blobsOf(line []byte) []Hash {
	const opening = `,"blobs":`
	if !bytes.HasSuffix(line, []byte(`"]}`)) {
		return nil
	}
	var blobs []Hash
	if i := bytes.LastIndex(line, []byte(opening)); i < 0 || json.Unmarshal(line[i+len(opening):len(line)-1], &blobs) != nil {
		return nil
	}
	return blobs
}
