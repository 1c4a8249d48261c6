package ledger

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/sumdb/note"

	"proctor/internal/project/disk"
)

// A key is an Ed25519 signer in the signed-note encoding.
type key struct {
	name, private string
	seed          []byte

	file     string   // the text that it was read from
	outgoing *key     // the key before it, until a rotation has reached every ledger
	retired  []string // public keys, the newest first, which vouch only for what precedes a newer key's checkpoint

	// The curve's tables take 2 ms to build, which most readers of a ledger can do without.
	pair func() keyPair
}

type keyPair struct {
	signer   note.Signer
	verifier note.Verifier
	public   string
	err      error
}

// KeyPath is the file of the private key.
func (l *Ledger) KeyPath() string { return filepath.Join(l.Home, "key") }

// PublicKey returns the verifier key, creating the pair if there is none.
func (l *Ledger) PublicKey() (string, error) {
	k, err := l.loadKey(true)
	if err != nil {
		return "", err
	}
	return k.pair().public, nil
}

// loadKey returns fs.ErrNotExist if there is no key and create is false. With create,
// the key can sign, and is the file's present one.
func (l *Ledger) loadKey(create bool) (*key, error) {
	if k := l.key.Load(); k != nil && !create {
		return k, nil
	}
	return l.readKey(create)
}

func (l *Ledger) readKey(create bool) (*key, error) {
	text, source := l.SigningKey, "PROCTOR_SIGNING_KEY"
	if text == "" {
		source = l.KeyPath()
		if create && !disk.Exists(source) {
			if err := createKey(source); err != nil {
				return nil, fmt.Errorf("cannot create the signing key: %w; set PROCTOR_HOME to a writable folder", err)
			}
		}
		data, err := os.ReadFile(source)
		if err != nil {
			return nil, fmt.Errorf("cannot read the signing key: %w", err)
		}
		text = string(data)
	}
	k, err := l.key.Load(), error(nil)
	if k == nil || k.file != text {
		k, err = parseKeyFile(text)
	}
	if err == nil && create {
		err = k.pair().err
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a signing key; it should start with PRIVATE+KEY+, as the file `key` of proctor's home does", source)
	}
	l.key.Store(k)
	return k, nil
}

// parseKeyFile takes the private key; during a rotation, the one before it; then the retired public keys.
func parseKeyFile(text string) (*key, error) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	k, err := parseKey(strings.TrimSpace(first))
	if err != nil {
		return nil, err
	}
	k.file, k.retired = text, strings.Fields(rest)
	if len(k.retired) > 0 && strings.HasPrefix(k.retired[0], "PRIVATE+") {
		k.outgoing, err = parseKey(k.retired[0])
		k.retired = k.retired[1:]
	}
	return k, err
}

func createKey(path string) error {
	private, _, err := NewSigningKey()
	if err != nil {
		return err
	}
	if err := disk.CreateFile(path, []byte(private+"\n"), 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// parseKey takes PRIVATE+KEY+name+id+base64(type, seed).
func parseKey(encoded string) (*key, error) {
	fields := strings.SplitN(encoded, "+", 5)
	raw, err := base64.StdEncoding.DecodeString(fields[len(fields)-1])
	if err != nil || len(fields) != 5 || len(raw) != 1+ed25519.SeedSize {
		return nil, errors.New("malformed key")
	}
	k := &key{private: encoded, name: fields[2], seed: raw[1:]}
	k.pair = sync.OnceValue(func() (p keyPair) {
		if p.signer, p.err = note.NewSigner(encoded); p.err == nil {
			p.public, p.err = note.NewEd25519VerifierKey(k.name, ed25519.NewKeyFromSeed(k.seed).Public().(ed25519.PublicKey))
		}
		if p.err == nil {
			p.verifier, p.err = note.NewVerifier(p.public)
		}
		return p
	})
	return k, nil
}

// sign returns text, which must be printable and end in a newline, as a signed note.
func (k *key) sign(text string) string {
	signed, err := note.Sign(&note.Note{Text: text}, k.pair().signer)
	if err != nil {
		panic(err)
	}
	return string(signed)
}

// open returns the text of a note that k signed.
func (k *key) open(signed string) (string, error) {
	if err := k.pair().err; err != nil {
		return "", err
	}
	n, err := note.Open([]byte(signed), note.VerifierList(k.pair().verifier))
	if err != nil {
		return "", err
	}
	return n.Text, nil
}

// openAged is open for a checkpoint, which a key of at most this age may have signed. The present key's age is 0.
func (k *key) openAged(signed string, oldest int) (text string, age int, err error) {
	text, err = k.open(signed)
	for age < min(oldest, len(k.retired)) && err != nil {
		var verifier note.Verifier
		if verifier, err = note.NewVerifier(k.retired[age]); err == nil {
			var n *note.Note
			if n, err = note.Open([]byte(signed), note.VerifierList(verifier)); err == nil {
				text = n.Text
			}
		}
		age++
	}
	return text, age, err
}

// SignNote signs a text that is no checkpoint, as a note.
func (l *Ledger) SignNote(text string) (string, error) {
	k, err := l.loadKey(true)
	if err != nil {
		return "", err
	}
	return k.sign(text), nil
}

// SignBytes is plain Ed25519, for a format that frames its own messages.
func (l *Ledger) SignBytes(message []byte) ([]byte, error) {
	k, err := l.loadKey(true)
	if err != nil {
		return nil, err
	}
	return k.pair().signer.Sign(message)
}

// mac authenticates a cache, so that editing one cannot change a verdict.
func (k *key) mac(purpose string, data []byte) []byte {
	m := hmac.New(sha256.New, k.seed)
	m.Write([]byte("proctor cache\n" + purpose + "\n"))
	m.Write(data)
	return m.Sum(nil)
}

// newOrigin names a log. It is random, so that two homes that share a key never
// sign different trees under one name.
func (k *key) newOrigin() string { return k.name + "/" + strings.ToLower(rand.Text()[:16]) }

// NewSigningKey makes a private key, such as one for PROCTOR_SIGNING_KEY, and its verifier key.
func NewSigningKey() (private, public string, err error) {
	return note.GenerateKey(rand.Reader, "proctor-"+strings.ToLower(rand.Text()[:8]))
}
