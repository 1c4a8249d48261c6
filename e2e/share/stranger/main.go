// Command stranger checks a bundle from the format's description alone.
// It shares no code with proctor.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
)

var b64, hasher = base64.StdEncoding, rfc6962.DefaultHasher

func require(ok bool, format string, args ...any) {
	if !ok {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
		os.Exit(1)
	}
}

func check(err error, what string) { require(err == nil, "%s: %v", what, err) }

func openNote(what string, note []byte, key string) string {
	parts := strings.SplitN(key, "+", 3)
	require(len(parts) == 3, "key: not NAME+ID+DATA")
	public, err := b64.DecodeString(parts[2])
	require(err == nil && len(public) == 33 && public[0] == 1, "key: not an Ed25519 key")
	id := sha256.Sum256(append([]byte(parts[0]+"\n"), public...))
	require(strings.EqualFold(parts[1], fmt.Sprintf("%x", id[:4])), "key: wrong ID")
	text, encoded, found := strings.Cut(string(note), "\n\n— "+parts[0]+" ")
	require(found, "%s: no signature in this key's name", what)
	text += "\n"
	signature, err := b64.DecodeString(encoded)
	require(err == nil && encoded == b64.EncodeToString(signature)+"\n", "%s: malformed signature line", what)
	signature, found = bytes.CutPrefix(signature, id[:4])
	require(found && ed25519.Verify(public[1:], []byte(text), signature), "%s: bad signature", what)
	return text
}

func parseCheckpoint(what, text string) (size uint64, root []byte) {
	lines := strings.Split(text, "\n")
	require(len(lines) == 4 && lines[3] == "", "%s: not three lines", what)
	size, sizeErr := strconv.ParseUint(lines[1], 10, 64)
	root, rootErr := b64.DecodeString(lines[2])
	check(errors.Join(sizeErr, rootErr), what)
	require(len(root) == sha256.Size, "%s: root is not a SHA-256 hash", what)
	return size, root
}

func readMembers(archive []byte) map[string][]byte {
	members, reader := map[string][]byte{}, tar.NewReader(bytes.NewReader(archive))
	for header, err := reader.Next(); !errors.Is(err, io.EOF); header, err = reader.Next() {
		check(err, "archive")
		require(members[header.Name] == nil, "%s: occurs twice", header.Name)
		members[header.Name], err = io.ReadAll(reader)
		check(err, header.Name)
		if strings.HasPrefix(header.Name, "blobs/") && header.Typeflag != tar.TypeDir {
			content, err := gzip.NewReader(bytes.NewReader(members[header.Name]))
			check(err, header.Name)
			hash := sha256.New()
			_, err = io.Copy(hash, content)
			check(err, header.Name)
			require(header.Name == fmt.Sprintf("blobs/%x.gz", hash.Sum(nil)), "%s: wrong hash", header.Name)
		}
	}
	for _, name := range []string{"bundle.json", "checkpoint", "entries.jsonl", "proofs.jsonl"} {
		require(members[name] != nil, "%s: missing", name)
	}
	return members
}

func main() {
	require(len(os.Args) == 3, "usage: stranger BUNDLE KEY")
	file, err := os.ReadFile(os.Args[1])
	check(err, "bundle")
	end, key := bytes.LastIndexByte(file, 0)+1, os.Args[2]
	sum := sha256.Sum256(file[:end])
	require(openNote("seal", file[end:], key) == "proctor bundle\n"+b64.EncodeToString(sum[:])+"\n", "seal: not for this archive")
	members := readMembers(file[:end])
	size, root := parseCheckpoint("checkpoint", openNote("checkpoint", members["checkpoint"], key))
	var manifest struct {
		Format, Entries int
		BlobsLeftOut    int `json:"blobs_left_out"`
		Vouchers        []struct {
			Size        uint64
			Checkpoint  string
			Consistency [][]byte
		}
	}
	check(json.Unmarshal(members["bundle.json"], &manifest), "bundle.json")
	require(manifest.Format == 1, "bundle.json: unknown format %d", manifest.Format)
	entries, proofs := slices.Collect(bytes.Lines(members["entries.jsonl"])), slices.Collect(bytes.Lines(members["proofs.jsonl"]))
	require(len(entries) == manifest.Entries && len(proofs) == len(entries), "%d entries and %d proofs, but bundle.json says %d", len(entries), len(proofs), manifest.Entries)
	absent, lastSeq := map[string]bool{}, uint64(0)
	for i, line := range entries {
		var entry struct {
			Seq   uint64
			Blobs []string
		}
		var inclusion struct {
			Index uint64
			Path  [][]byte
		}
		what := fmt.Sprintf("entry on line %d", i+1)
		leaf, ended := bytes.CutSuffix(line, []byte("\n"))
		require(ended && len(leaf) <= 1<<20, "%s: no newline, or over 1 MiB", what)
		check(errors.Join(json.Unmarshal(leaf, &entry), json.Unmarshal(proofs[i], &inclusion)), what)
		require(entry.Seq > lastSeq && inclusion.Index == entry.Seq-1, "%s: seq is out of order or not its proof's", what)
		check(proof.VerifyInclusion(hasher, inclusion.Index, size, hasher.HashLeaf(leaf), inclusion.Path, root), what)
		lastSeq = entry.Seq
		for _, blob := range entry.Blobs {
			digest, found := strings.CutPrefix(blob, "sha256:")
			require(found, "%s: blob %q is not sha256:HEX", what, blob)
			if members["blobs/"+digest+".gz"] == nil {
				absent[digest] = true
			}
		}
	}
	require(len(absent) == manifest.BlobsLeftOut, "%d blobs are absent, but bundle.json says %d", len(absent), manifest.BlobsLeftOut)
	for _, voucher := range manifest.Vouchers {
		what := fmt.Sprintf("voucher %q", voucher.Checkpoint)
		oldSize, oldRoot := parseCheckpoint(what, string(members[voucher.Checkpoint]))
		require(oldSize == voucher.Size, "%s: wrong size", what)
		check(proof.VerifyConsistency(hasher, oldSize, size, voucher.Consistency, oldRoot, root), what)
	}
	_, err = fmt.Println("ok")
	check(err, "output")
}
