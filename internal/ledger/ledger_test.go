package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"
	"golang.org/x/mod/sumdb/note"

	"proctor/internal/project/disk"
	"proctor/internal/text/redact"
)

type noteBody struct {
	N    int    `json:"n"`
	Text string `json:"text,omitempty"`
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled returns a ledger with one batch for each of n notes.
func filled(t testing.TB, n int) *Ledger {
	l := Open(Options{Home: t.TempDir(), Project: "p", Actor: "test"})
	for i := range n {
		must(l.Append(Record{Type: "test.note", Body: noteBody{N: i + 1}}))
	}
	return l
}

var notes = Fold[[]int]{Name: "notes", Types: []string{"test."}, Apply: func(s *[]int, e Entry) error {
	var body noteBody
	err := e.Decode(&body)
	*s = append(*s, body.N)
	return err
}}

func trailLines(l *Ledger) []string {
	return strings.Split(strings.TrimSuffix(string(must(os.ReadFile(l.trailPath()))), "\n"), "\n")
}

func writeLines(t *testing.T, l *Ledger, lines []string) {
	ok(t, os.WriteFile(l.trailPath(), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
}

// wantCompromised also requires that reading and writing are both refused.
func wantCompromised(t *testing.T, l *Ledger, problem string, firstBad int64) {
	t.Helper()
	before, _ := os.ReadFile(l.trailPath())
	l = Open(l.Options)
	_, verifyErr := l.Verify()
	_, appendErr := l.Append(Record{Type: "test.note"})
	_, foldErr := notes.Load(l)
	_, blobErr := l.Put(redact.Exempt([]byte("x")))
	for _, err := range []error{verifyErr, appendErr, foldErr, blobErr} {
		if c, ok := errors.AsType[*CompromisedError](err); !ok || c.Problem != problem || c.FirstBad != firstBad {
			t.Fatalf("got %#v, want %s at %d", err, problem, firstBad)
		}
	}
	if after, _ := os.ReadFile(l.trailPath()); !bytes.Equal(before, after) {
		t.Fatal("a compromised trail was written to")
	}
}

func TestCheckpointAgreesWithAnotherMerkleLibrary(t *testing.T) {
	l := filled(t, 0)
	verifier := must(note.NewVerifier(must(l.PublicKey())))
	for n := range 12 {
		must(l.Append(slices.Repeat([]Record{{Type: "test.note", Body: noteBody{N: n}}}, n+1)...))
		oracle := testonly.New(rfc6962.DefaultHasher)
		for _, line := range trailLines(l) {
			oracle.AppendData([]byte(line))
		}
		var file anchorFile
		ok(t, json.Unmarshal(must(os.ReadFile(l.anchorPath())), &file))
		text := must(note.Open([]byte(file.Checkpoint), note.VerifierList(verifier))).Text
		root, _ := json.Marshal(oracle.Hash())
		if want := fmt.Sprintf("\n%d\n%s\n", oracle.Size(), bytes.Trim(root, `"`)); !strings.HasSuffix(text, want) {
			t.Fatalf("checkpoint %q, want it to end %q", text, want)
		}
	}
	oracle := testonly.New(rfc6962.DefaultHasher)
	oracle.AppendData([]byte("a"), []byte("b"), []byte("c"))
	if got := MerkleRoot([]Hash{"a", "b", "c"}); got != hashOf([32]byte(oracle.Hash())) {
		t.Errorf("MerkleRoot is %s", got)
	}
}

func relink(lines []string) []string {
	var h head
	for i, line := range lines {
		e := must(parseEntry([]byte(line), 0))
		e.Seq, e.PrevHash = int64(i+1), hashOf(h.Last)
		lines[i] = string(must(marshal(e)))
		h.add([]byte(lines[i]))
	}
	return lines
}

func TestTamperingNamesTheFirstBadEntry(t *testing.T) {
	// Entries: 1 created, then notes at 2, 4, 6, 8, each with a checkpoint after it.
	edit := func(i int, from, to string) func([]string) []string {
		return func(s []string) []string { s[i-1] = strings.Replace(s[i-1], from, to, 1); return s }
	}
	for name, c := range map[string]struct {
		tamper   func([]string) []string
		problem  string
		firstBad int64
	}{
		"edited body":         {edit(4, `"n":2`, `"n":7`), "entry-edited", 4},
		"edited first":        {edit(1, `"format":1`, `"format":2`), "entry-edited", 1},
		"edited link":         {edit(4, `"sha256:`, `"sha256:0`), "entry-edited", 4},
		"edited last link":    {edit(9, `"sha256:`, `"sha256:0`), "entry-edited", 9},
		"edited last":         {edit(9, `"watched"`, `"confined"`), "entry-edited", 9},
		"added space":         {edit(6, `{`, `{ `), "entry-edited", 6},
		"garbled":             {edit(6, `{`, `x`), "entry-malformed", 6},
		"deleted":             {func(s []string) []string { return slices.Delete(s, 3, 4) }, "entry-out-of-order", 4},
		"reordered":           {func(s []string) []string { s[3], s[5] = s[5], s[3]; return s }, "entry-out-of-order", 4},
		"cut at a checkpoint": {func(s []string) []string { return s[:7] }, "trail-cut", 8},
		"cut by one":          {func(s []string) []string { return s[:8] }, "trail-cut", 9},
		"relinked":            {func(s []string) []string { return relink(edit(6, `"n":3`, `"n":7`)(s)) }, "trail-relinked", 6},
		"replayed at the end": {func(s []string) []string { return append(s, s[7], s[8]) }, "entry-out-of-order", 10},
		"forged at the end":   {func(s []string) []string { return relink(append(s, s[7], s[8])) }, "trail-relinked", 10},
		"without checkpoints": {func(s []string) []string {
			for i := range s {
				s[i] = strings.Replace(s[i], TypeCheckpoint, "test.note", 1)
			}
			return relink(s)
		}, "trail-relinked", 1},
	} {
		t.Run(name, func(t *testing.T) {
			l := filled(t, 4)
			info := must(os.Stat(l.trailPath()))
			writeLines(t, l, c.tamper(trailLines(l)))
			ok(t, os.Chtimes(l.trailPath(), info.ModTime(), info.ModTime()))
			wantCompromised(t, l, c.problem, c.firstBad)
		})
	}
}

func TestMissingOrForeignParts(t *testing.T) {
	for problem, c := range map[string]struct {
		tamper   func(*Ledger) error
		firstBad int64
	}{
		"anchor-missing": {func(l *Ledger) error { return errors.Join(os.Remove(l.anchorPath()), os.Remove(l.trailPath())) }, 0},
		"trail-missing":  {func(l *Ledger) error { return os.RemoveAll(l.projectDir()) }, 1},
		"key-missing":    {func(l *Ledger) error { return os.Remove(l.KeyPath()) }, 0},
		"key-mismatch":   {func(l *Ledger) error { return errors.Join(os.Remove(l.KeyPath()), createKey(l.KeyPath())) }, 0},
		"anchor-invalid": {func(l *Ledger) error {
			other := Open(Options{Home: l.Home, Project: "other"})
			must(other.Append(Record{Type: "test.note"}))
			return errors.Join(os.Rename(other.anchorPath(), l.anchorPath()), os.Rename(other.trailPath(), l.trailPath()))
		}, 0},
		"trail-replaced": {func(l *Ledger) error {
			other := Open(Options{Home: l.Home, Project: "other"})
			for range 3 {
				must(other.Append(Record{Type: "test.note"}))
			}
			return os.Rename(other.trailPath(), l.trailPath())
		}, 0},
	} {
		t.Run(problem, func(t *testing.T) {
			l := filled(t, 2)
			ok(t, c.tamper(l))
			wantCompromised(t, l, problem, c.firstBad)
		})
	}
}

func TestEveryFlippedByteIsCaught(t *testing.T) {
	l := filled(t, 1)
	for _, path := range []string{l.trailPath(), l.anchorPath()} {
		original := must(os.ReadFile(path))
		f := must(os.OpenFile(path, os.O_WRONLY, 0))
		for i := range original {
			must(f.WriteAt([]byte{original[i] ^ 0x40}, int64(i)))
			_, err := l.Verify()
			if _, caught := errors.AsType[*CompromisedError](err); !caught {
				t.Fatalf("byte %d of %s: %v", i, filepath.Base(path), err)
			}
			must(f.WriteAt(original[i:i+1], int64(i)))
		}
		ok(t, f.Close())
	}
	must(l.Verify())
}

func TestACrashAfterAnyByteNeedsNoRepair(t *testing.T) {
	l := filled(t, 1)
	anchor, before := must(os.ReadFile(l.anchorPath())), must(os.ReadFile(l.trailPath()))
	must(l.Append(Record{Type: "test.note", Body: noteBody{N: 2}}, Record{Type: "test.note", Body: noteBody{N: 3}}))
	after := must(os.ReadFile(l.trailPath()))
	holed := slices.Clone(after) // a power cut may keep a later page and lose an earlier one
	clear(holed[len(before)+20:][:200])
	states := [][]byte{holed, after}
	for n := len(before); n < len(after); n++ {
		states = append(states, after[:n])
	}
	for _, trail := range states {
		ok(t, errors.Join(os.WriteFile(l.anchorPath(), anchor, 0o600), os.WriteFile(l.trailPath(), trail, 0o600)))
		want := []int{1}
		if bytes.Equal(trail, after) {
			want = []int{1, 2, 3}
		}
		if got, err := notes.Load(l); err != nil || !slices.Equal(*got, want) {
			t.Fatalf("at %d bytes: %v, %v", len(trail), got, err)
		}
		if len(trail)%41 != 0 && len(trail) != len(after) && trail[len(trail)-1] != '\n' {
			continue // syncing each would be slow
		}
		must(l.Append(Record{Type: "test.note", Body: noteBody{N: 4}}))
		if got := *must(notes.Load(l)); must(l.Verify()).TornBytes != 0 || !slices.Equal(got, append(want, 4)) {
			t.Fatalf("at %d bytes, after a write: %v", len(trail), got)
		}
	}
	if kept := must(filepath.Glob(filepath.Join(l.Dir(), "set-aside", "*"))); len(kept) == 0 {
		t.Error("torn tails were not kept")
	}
}

func TestAFullDiskAtAnyStepLosesNothing(t *testing.T) {
	for _, existing := range []int{0, 1} {
		for failAt := 1; ; failAt++ {
			l, calls := filled(t, existing), 0
			if existing > 0 {
				trail := must(os.OpenFile(l.trailPath(), os.O_APPEND|os.O_WRONLY, 0))
				must(trail.WriteString(`{"seq":`))
				ok(t, trail.Close())
			}
			l.fail = func(string) error {
				if calls++; calls >= failAt {
					return syscall.ENOSPC
				}
				return nil
			}
			blob, err := l.Put(redact.Exempt([]byte("log")))
			if err == nil {
				_, err = l.Append(Record{Type: "test.note", Body: noteBody{N: 2}, Blobs: []Hash{blob}})
			}
			if calls < failAt {
				ok(t, err)
				break
			}
			if !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("step %d failed, and the write said %v", failAt, err)
			}
			l = Open(l.Options)
			must(l.Verify())
			must(l.Append(Record{Type: "test.note", Body: noteBody{N: 3}}))
			must(l.Verify())
			if got := *must(notes.Load(l)); existing > 0 && got[0] != 1 || got[len(got)-1] != 3 {
				t.Fatalf("step %d: %v", failAt, got)
			}
		}
	}
}

func TestManyWritersAndReaders(t *testing.T) {
	options := filled(t, 0).Options
	var wg sync.WaitGroup
	for writer := range 8 {
		wg.Go(func() {
			l := Open(options)
			for i := range 10 {
				_, appendErr := l.Append(Record{Type: "test.note", Body: noteBody{N: writer*10 + i}})
				if _, err := l.Verify(); err != nil || appendErr != nil {
					t.Error(appendErr, err)
				}
			}
		})
	}
	wg.Wait()
	if got := slices.Compact(slices.Sorted(slices.Values(*must(notes.Load(Open(options)))))); len(got) != 80 {
		t.Errorf("%d of 80 entries", len(got))
	}
}

func TestASnapshotCannotChangeAFold(t *testing.T) {
	l := filled(t, 1)
	must(l.Append(Record{Type: "test.note", Body: noteBody{N: 2, Text: strings.Repeat("x", snapshotEvery)}}))
	must(notes.Load(l))
	path := must(filepath.Glob(filepath.Join(l.projectDir(), "cache", "*")))[0]
	snap := must(os.ReadFile(path))
	big := must(l.Append(Record{Type: "test.note", Body: noteBody{N: 3, Text: strings.Repeat("x", 9000)}}))[0]
	for _, data := range [][]byte{snap, bytes.Replace(snap, []byte("[1,2]"), []byte("[9,9]"), 1), nil} {
		ok(t, os.WriteFile(path, data, 0o600))
		if got := *must(notes.Load(l)); !slices.Equal(got, []int{1, 2, 3}) {
			t.Errorf("got %v", got)
		}
	}
	if e := must(l.Get(big.Ref)); !bytes.Equal(e.Body, big.Body) {
		t.Error("Get returned another entry")
	}
	applied := 0
	counting := notes
	counting.Apply = func(*[]int, Entry) error { applied++; return nil }
	if must(counting.Load(l)); applied != 0 {
		t.Errorf("%d entries were replayed despite the snapshot", applied)
	}
}

func TestReadersCatchAnEditThatLeftNoStamp(t *testing.T) {
	l := filled(t, 2)
	s, entry := must(l.check()), must(l.Find("2"))
	lines := trailLines(l)
	lines[1] = strings.Replace(lines[1], `"n":1`, `"n":7`, 1)
	writeLines(t, l, lines)
	ok(t, l.writeAnchor(must(l.loadKey(false)), s.head, must(disk.StampOf(l.trailPath()))))
	must(l.Check())
	_, foldErr := notes.Load(l)
	_, getErr := l.Get(entry.Ref)
	_, verifyErr := l.Verify()
	for _, err := range []error{foldErr, getErr, verifyErr} {
		if c, ok := errors.AsType[*CompromisedError](err); !ok || c.FirstBad != 2 {
			t.Errorf("got %v", err)
		}
	}
}

func TestBlobsAreRedactedAndChecked(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1", 18)
	l := filled(t, 1).WithRedactor(redact.Redactor{}.With("open sesame"))
	log := must(l.PutLog(strings.NewReader("say open sesame " + token)))
	transcript := must(l.PutJSON(noteBody{Text: "open sesame"}))
	entry := must(l.Append(Record{Type: "test.note", Body: noteBody{Text: token}, Blobs: []Hash{log, "", transcript}}))[0]
	var text bytes.Buffer
	var body noteBody
	ok(t, errors.Join(l.CopyBlob(&text, log), l.BlobJSON(transcript, &body)))
	if text.String() != "say [redacted] [redacted]" || body.Text != redact.Mark || strings.Contains(strings.Join(trailLines(l), ""), token) {
		t.Errorf("sealed %q and %q", &text, body.Text)
	}
	if found := must(l.Find(entry.Ref.Hash.Short())); found.Seq != entry.Seq || found.Sandbox != "none" || found.At().IsZero() {
		t.Errorf("found %+v", found)
	}
	for _, c := range []struct {
		problem string
		tamper  func() error
	}{
		{"blob-edited", func() error { return os.Rename(l.blobPath(transcript), l.blobPath(log)) }},
		{"blob-missing", func() error { return os.Remove(l.blobPath(log)) }},
	} {
		ok(t, c.tamper())
		_, err := l.Verify()
		if got, ok := errors.AsType[*CompromisedError](err); !ok || got.Problem != c.problem || got.FirstBad != entry.Seq {
			t.Errorf("got %v, want %s", err, c.problem)
		}
		if _, err := l.Blob(log); err == nil {
			t.Error("a bad blob was read")
		}
	}
	plan := must(l.PlanReanchor())
	ok(t, l.Reanchor(*plan, "human:a", "lost"))
	if must(l.Verify()); !plan.Damaged || plan.Kept != 3 {
		t.Errorf("plan %+v", plan)
	}
}

func TestReanchorKeepsWhatStillProvesItself(t *testing.T) {
	for name, c := range map[string]struct {
		tamper  func(*Ledger)
		damaged bool
		want    []int
	}{
		"no anchor": {func(l *Ledger) { ok(t, os.Remove(l.anchorPath())) }, false, []int{1, 2, 3}},
		"no trail":  {func(l *Ledger) { ok(t, os.RemoveAll(l.Dir())) }, false, nil},
		"cut":       {func(l *Ledger) { writeLines(t, l, trailLines(l)[:6]) }, false, []int{1, 2}},
		"edited":    {func(l *Ledger) { writeLines(t, l, slices.Delete(trailLines(l), 3, 4)) }, true, []int{1}},
		"no key":    {func(l *Ledger) { ok(t, os.Remove(l.KeyPath())) }, true, nil},
	} {
		l := filled(t, 3)
		origin := must(l.Check()).Origin
		if must(l.PlanReanchor()) != nil {
			t.Fatal("an intact ledger has a plan")
		}
		c.tamper(l)
		l = Open(l.Options)
		plan := must(l.PlanReanchor())
		ok(t, l.Reanchor(*plan, "human:a", "why"))
		lines := trailLines(l)
		if got := *must(notes.Load(l)); plan.Damaged != c.damaged || !slices.Equal(got, c.want) || must(l.Verify()).Origin == origin || !strings.Contains(lines[len(lines)-2], TypeReanchored) {
			t.Errorf("%s: kept %v by %+v", name, got, plan)
		}
	}
}

func TestRelinkMovesALedgerAndKeepsTheOneItReplaces(t *testing.T) {
	old := filled(t, 2)
	l := Open(Options{Home: old.Home, Project: "new"})
	must(l.Append(Record{Type: "test.note", Body: noteBody{N: 9}}))
	ok(t, l.Relink(Relinking{FromID: old.Project}, "human:a"))
	must(l.Verify())
	kept := must(filepath.Glob(filepath.Join(l.Home, "set-aside", "*", "ledger", "trail.jsonl")))
	if got := *must(notes.Load(l)); !slices.Equal(got, []int{1, 2}) || old.Exists() || len(kept) != 1 {
		t.Errorf("got %v; kept %v", got, kept)
	}
}

func TestSigningKeyTakesThePlaceOfTheFile(t *testing.T) {
	first := filled(t, 1)
	l := Open(Options{Home: t.TempDir(), Project: "p", SigningKey: string(must(os.ReadFile(first.KeyPath())))})
	must(l.Append(Record{Type: "test.note"}))
	if _, err := os.Stat(l.KeyPath()); err == nil || must(l.PublicKey()) != must(first.PublicKey()) {
		t.Error("another key was used")
	}
	if _, err := Open(Options{Home: t.TempDir(), SigningKey: "hunter2"}).PublicKey(); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a bad key gave %v", err)
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, size := range []int{1, 100} {
		b.Run(fmt.Sprint("batch=", size), func(b *testing.B) {
			l, batch := filled(b, 1), slices.Repeat([]Record{{Type: "test.note", Body: noteBody{Text: strings.Repeat("word ", 60)}}}, size)
			for b.Loop() {
				must(l.Append(batch...))
			}
			b.ReportMetric(float64(b.N*size)/b.Elapsed().Seconds(), "entries/s")
		})
	}
}

func BenchmarkVerify(b *testing.B) {
	l := filled(b, 0)
	must(l.Append(slices.Repeat([]Record{{Type: "test.note", Body: noteBody{Text: strings.Repeat("word ", 60)}}}, 100_000)...))
	b.SetBytes(must(disk.StampOf(l.trailPath())).Size)
	for b.Loop() {
		must(l.Verify())
	}
}
