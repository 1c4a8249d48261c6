// Package sshsig makes and checks signatures in OpenSSH's SSHSIG format, as git does for commits.
package sshsig

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/crypto/ssh"
)

const (
	magic = "SSHSIG"
	// Namespace keeps a signature that was made for something else from counting here.
	Namespace = "proctor-approval"
)

// A Key is a signer's public key.
type Key struct {
	Name   string // its comment, or else its fingerprint
	public ssh.PublicKey
}

// ParseKey reads the line of a .pub file.
func ParseKey(line string) (Key, error) {
	public, comment, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err == nil && comment == "" {
		comment = ssh.FingerprintSHA256(public)
	}
	return Key{comment, public}, err
}

// Is reports whether two keys are the same.
func (k Key) Is(other Key) bool { return bytes.Equal(k.public.Marshal(), other.public.Marshal()) }

// Sign leaves the private key to ssh-keygen, which knows passphrases, agents and hardware.
func Sign(keyFile string, message []byte) (string, error) {
	cmd := exec.Command("ssh-keygen", "-q", "-Y", "sign", "-n", Namespace, "-f", keyFile)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(message), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("ssh-keygen could not sign with %s: %w", keyFile, err)
	}
	return string(out), nil
}

// Verify returns the one of keys that signed the message.
func Verify(armored string, message []byte, keys []Key) (Key, error) {
	var outer struct {
		Version                         uint32
		Key                             []byte
		Namespace, Reserved, HashMethod string
		Signature                       []byte
	}
	var signature ssh.Signature
	block, _ := pem.Decode([]byte(armored))
	if block == nil || !bytes.HasPrefix(block.Bytes, []byte(magic)) || ssh.Unmarshal(block.Bytes[len(magic):], &outer) != nil ||
		outer.Version != 1 || ssh.Unmarshal(outer.Signature, &signature) != nil {
		return Key{}, errors.New("its signature is malformed")
	}
	short, long := sha256.Sum256(message), sha512.Sum512(message)
	digest := map[string][]byte{"sha256": short[:], "sha512": long[:]}[outer.HashMethod]
	signed := append([]byte(magic), ssh.Marshal(struct {
		Namespace, Reserved, HashMethod string
		Digest                          []byte
	}{Namespace, "", outer.HashMethod, digest})...)
	for _, key := range keys {
		if !bytes.Equal(key.public.Marshal(), outer.Key) {
			continue
		} else if digest == nil || signature.Format == ssh.KeyAlgoRSA || key.public.Verify(signed, &signature) != nil {
			return Key{}, errors.New("its signature does not match its content")
		}
		return key, nil
	}
	return Key{}, errors.New("it is signed with a key that is not among the approvers")
}
