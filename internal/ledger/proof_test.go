package ledger

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"
	"golang.org/x/mod/sumdb/tlog"
)

func TestProofsFromAMarkAgreeWithAnotherMerkleLibrary(t *testing.T) {
	l := filled(t, 1)
	var marks []*Mark
	for n := range 14 {
		mark := new(Mark)
		ok(t, json.Unmarshal(JSON(must(l.Log(nil)).Mark()), mark))
		marks = append(marks, mark)
		must(l.Append(slices.Repeat([]Record{{Type: "test.note"}}, n%4+1)...))
	}
	oracle := testonly.New(rfc6962.DefaultHasher)
	for _, line := range trailLines(l) {
		oracle.AppendData([]byte(line))
	}
	raw := func(hashes []tlog.Hash) (all [][]byte) {
		for _, h := range hashes {
			all = append(all, h[:])
		}
		return all
	}
	for _, mark := range marks {
		log, old := must(l.Log(mark)), uint64(mark.Size())
		if log.Start() != mark.Size() {
			t.Fatalf("the log from %d starts at %d", old, log.Start())
		}
		ok(t, proof.VerifyConsistency(rfc6962.DefaultHasher, old, oracle.Size(), raw(must(log.Consistency(mark.Size(), log.Size))), oracle.HashAt(old), oracle.Hash()))
		ok(t, proof.VerifyInclusion(rfc6962.DefaultHasher, old, oracle.Size(), oracle.LeafHash(old), raw(must(tlog.ProveRecord(log.Size, mark.Size(), log))), oracle.Hash()))
	}
	marks[3].Tree.Edges[0][0]++
	if log := must(l.Log(marks[3])); log.Start() != 0 {
		t.Error("a mark of another history was believed")
	}
}

func TestARotationThatFailsAtAnyStepLosesNothing(t *testing.T) {
	for failing := range 3 {
		l := filled(t, 2)
		old, stale := must(l.PublicKey()), Open(l.Options)
		must(stale.Check()) // a long-lived process, which holds the old key
		writes := 0
		l.fail = func(string) error {
			writes++
			return map[bool]error{true: errors.New("no space")}[writes == failing]
		}
		if _, err := l.RotateKey("human:t", ""); (err != nil) != (failing > 0) {
			t.Fatalf("failing write %d: %v", failing, err)
		} else if must(stale.Append(Record{Type: "test.note", Body: noteBody{N: 3}})); err != nil {
			must(Open(l.Options).RotateKey("human:t", ""))
		}
		l = Open(l.Options)
		k := must(l.loadKey(false))
		if must(l.Verify()); k.outgoing != nil || !slices.Equal(k.retired, []string{old}) || !slices.Equal(*must(notes.Load(l)), []int{1, 2, 3}) {
			t.Fatalf("failing write %d: retired %q", failing, k.retired)
		} else if w := must(l.walk(head{}, anyAge)); w.fault != nil || w.keyAge != 0 {
			t.Fatalf("%+v", w)
		}
	}
}

func TestARetiredKeyCanAddNothing(t *testing.T) {
	l := filled(t, 2)
	thief := must(l.loadKey(true))
	must(l.RotateKey("human:t", ""))
	s := must(l.check())
	batch, _, err := l.encode(thief, &s.head, []Record{{Type: "test.note", Body: noteBody{N: 9}}})
	ok(t, err)
	writeLines(t, l, append(trailLines(l), strings.Split(strings.TrimSpace(string(batch)), "\n")...))
	wantCompromised(t, l, "checkpoint-invalid", s.Tree.Size)
}
