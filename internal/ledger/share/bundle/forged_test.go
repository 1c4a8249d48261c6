package bundle

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"testing"

	"proctor/internal/ledger"
)

func archiveOf(file []byte) []byte { return slices.Clone(file[:bytes.LastIndexByte(file, 0)+1]) }

// resealed is what the key's holder can do to an archive.
func resealed(l *ledger.Ledger, archive []byte) (*Bundle, error) {
	sum := sha256.Sum256(archive)
	file := append(slices.Clone(archive), must(l.SignNote(sealText(sum[:])))...)
	return Open(bytes.NewReader(file), int64(len(file)), must(l.PublicKey()))
}

func TestANewSealCannotChangeWhatTheCheckpointSigns(t *testing.T) {
	file, l := small(t)
	for problem, edit := range map[string][2]string{
		"entry-edited": {`"body":"two"`, `"body":"TWO"`}, "entry-missing": {`"entries":2`, `"entries":1`}, "voucher-invalid": {`"size":3`, `"size":2`},
		"checkpoint-invalid": {"\n5\n", "\n4\n"}, "blob-edited": {"\x1f\x8b", "\x1f\x8c"},
	} {
		_, err := resealed(l, bytes.Replace(archiveOf(file), []byte(edit[0]), []byte(edit[1]), 1))
		if found, ok := errors.AsType[*ledger.CompromisedError](err); !ok || found.Problem != problem {
			t.Errorf("%s: %v", problem, err)
		}
	}
	if _, err := resealed(l, bytes.Replace(archiveOf(file), []byte(`"format":1`), []byte(`"format":2`), 1)); err == nil || !strings.Contains(err.Error(), "upgrade proctor") {
		t.Errorf("a later format: %v", err)
	}
}

func FuzzASealedArchive(f *testing.F) {
	file, l := small(f)
	f.Add(archiveOf(file))
	f.Fuzz(func(t *testing.T, archive []byte) {
		b, err := resealed(l, append(archive, 0))
		if err != nil {
			return
		}
		_ = b.Each(func(e ledger.Entry, _ []byte) error {
			if own, err := l.Find(string(e.Ref.Hash)); err != nil || own.Seq != e.Seq {
				t.Errorf("entry %d was never sealed", e.Seq)
			}
			return nil
		})
	})
}
