package share

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"

	"proctor/internal/ledger"
)

// An Envelope is DSSE's, around an in-toto statement.
type Envelope struct {
	PayloadType string      `json:"payloadType"`
	Payload     []byte      `json:"payload"`
	Signatures  []signature `json:"signatures"`
}

type signature struct {
	KeyID string `json:"keyid"` // empty, since tools derive it in different ways, and skip a key if theirs differs
	Sig   []byte `json:"sig"`
}

// Envelop signs a statement with the ledger's key.
func Envelop(l *ledger.Ledger, statement []byte) (Envelope, error) {
	const payloadType = "application/vnd.in-toto+json"
	sig, err := l.SignBytes(fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(statement), statement))
	return Envelope{payloadType, statement, []signature{{Sig: sig}}}, err
}

// PEM spells a valid verifier key as other tools take it.
func PEM(key string) string {
	raw, _ := base64.StdEncoding.DecodeString(strings.SplitN(key, "+", 3)[2])
	der, _ := x509.MarshalPKIXPublicKey(ed25519.PublicKey(raw[1:]))
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}
