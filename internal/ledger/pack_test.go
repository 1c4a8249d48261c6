package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"
)

// withTranscripts seals the texts in one batch.
func withTranscripts(l *Ledger, texts ...string) (hashes []Hash) {
	var records []Record
	for _, text := range texts {
		blob := must(l.StageJSON(text))
		hashes = append(hashes, blob.Hash)
		records = append(records, Record{Type: "test.result", Body: map[string]Hash{"transcript": blob.Hash}, Blobs: []Hash{blob.Hash}, Staged: []Staged{blob}})
	}
	must(l.Append(records...))
	return hashes
}

func gunzip(t *testing.T, data []byte) string {
	zcat := exec.Command("gzip", "-dc")
	if zcat.Stdin = bytes.NewReader(data); zcat.Err != nil {
		t.Skip("needs gzip")
	}
	return string(must(zcat.Output()))
}

func TestBlobsThatShareAFileLeaveItAlone(t *testing.T) {
	l := filled(t, 0)
	hashes := withTranscripts(l, "one", "two", "one", "three")
	if !os.SameFile(must(os.Stat(l.blobPath(hashes[0]))), must(os.Stat(l.blobPath(hashes[3])))) {
		t.Error("they share no file")
	}
	if all := gunzip(t, must(os.ReadFile(l.blobPath(hashes[1])))); all != `"one""two""one""three"` {
		t.Errorf("zcat gives %s", all)
	}
	// This is what goes into a bundle.
	f, size, err := l.OpenBlob(hashes[1])
	ok(t, err)
	if alone := must(io.ReadAll(f)); int64(len(alone)) != size || gunzip(t, alone) != `"two"` {
		t.Errorf("%d bytes: %q", size, alone)
	}
}

func TestBlobsOfAnySizeAreReadBack(t *testing.T) {
	l, random := filled(t, 0), rand.NewChaCha8([32]byte{})
	var texts []string
	for i := range 300 {
		noise := make([]byte, []int{0, 10, 900, 5000, 30_000, 70_000}[i*i%41%6]+i)
		must(random.Read(noise))
		texts = append(texts, fmt.Sprintf("%x", noise))
	}
	for i, h := range withTranscripts(l, texts...) {
		if got := must(l.Blob(h)); string(got) != `"`+texts[i]+`"` {
			t.Fatalf("blob %d has %d bytes", i, len(got))
		}
	}
}

func TestEveryFlipInASharedFileIsCaughtOrHarmless(t *testing.T) {
	l := filled(t, 0)
	hashes := withTranscripts(l, "one", "two")
	path := l.blobPath(hashes[0])
	sound := must(os.ReadFile(path))
	for i := range sound {
		flipped := bytes.Clone(sound)
		flipped[i] ^= 1 << (i % 8)
		ok(t, os.WriteFile(path, flipped, 0o600))
		if _, err := l.Verify(); err == nil {
			if both := string(must(l.Blob(hashes[0]))) + string(must(l.Blob(hashes[1]))); both != `"one""two"` {
				t.Errorf("byte %d: %s", i, both)
			}
		} else if !errors.As(err, new(*CompromisedError)) {
			t.Errorf("byte %d: %v", i, err)
		}
	}
}

func TestAPrunedBlobDoesNotLingerBesideOneThatStays(t *testing.T) {
	l := filled(t, 0)
	hashes := withTranscripts(l, "goes", "stays")
	must(l.Append(Record{Type: "test.other", Blobs: hashes[1:]}))
	plan := must(l.PlanPruning(time.Now().Add(time.Hour)))
	ok(t, l.Prune(plan, "test", ""))
	must(l.Verify())
	if left := gunzip(t, must(os.ReadFile(l.blobPath(hashes[1])))); plan.Blobs != 1 || l.HasBlob(hashes[0]) || left != `"stays"` {
		t.Errorf("%d pruned, and %s is left", plan.Blobs, left)
	}
}

func TestAReaderThatAPruningOvertakesLeavesNoAlarm(t *testing.T) {
	l := filled(t, 0)
	pruned := withTranscripts(l, "old")[0]
	ok(t, l.Prune(must(l.PlanPruning(time.Now().Add(time.Hour))), "test", ""))
	if _, err := l.Blob(pruned); err == nil {
		t.Fatal("it was not pruned")
	}
	must(l.Check())

	ok(t, os.Remove(l.blobPath(withTranscripts(l, "old")[0])))
	_, _ = l.Blob(pruned)
	if _, err := l.Check(); !errors.As(err, new(*CompromisedError)) {
		t.Errorf("a later entry's copy is lost, and the check says %v", err)
	}
}

func TestAReanchoringThatIsOutOfDateDoesNothing(t *testing.T) {
	l := filled(t, 0)
	log := l.blobPath(withTranscripts(l, "same", "same")[0])
	ok(t, os.Rename(log, log+".backup"))
	plan := must(l.PlanReanchor())
	if plan.LostLogs != 1 {
		t.Errorf("%d logs are lost, want 1", plan.LostLogs)
	}
	ok(t, os.Rename(log+".backup", log))
	must(l.Append(Record{Type: "test.note", Body: noteBody{N: 1}}))
	mended := l.Reanchor(*plan, "human:a", "x")
	ok(t, os.Rename(log, log+".backup"))
	if brokenAgain := l.Reanchor(*plan, "human:a", "x"); mended == nil || brokenAgain == nil {
		t.Errorf("the old plan was carried out: %v, %v", mended, brokenAgain)
	}
	ok(t, os.Rename(log+".backup", log))
	if kept := *must(notes.Load(l)); len(kept) != 2+1 {
		t.Errorf("the entries are %v", kept)
	}
}

func FuzzASharedFile(f *testing.F) {
	l := filled(f, 0)
	h := withTranscripts(l, "one", "two")[1]
	f.Add(must(os.ReadFile(l.blobPath(h))))
	f.Fuzz(func(t *testing.T, data []byte) {
		ok(t, os.WriteFile(l.blobPath(h), data, 0o600))
		if got, err := l.Blob(h); err == nil && string(got) != `"two"` || err != nil && !errors.As(err, new(*CompromisedError)) {
			t.Errorf("%q, %v", got, err)
		}
	})
}
