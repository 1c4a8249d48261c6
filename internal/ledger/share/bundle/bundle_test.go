package bundle

import (
	"bytes"
	"errors"
	"testing"

	"proctor/internal/ledger"
	"proctor/internal/text/redact"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func small(t testing.TB) (file []byte, l *ledger.Ledger) {
	l = ledger.Open(ledger.Options{Home: t.TempDir(), Project: "p"})
	for _, text := range []string{"one", "two"} {
		must(l.Append(ledger.Record{Type: "test.note", Body: text, Blobs: []ledger.Hash{must(l.Put(redact.Exempt([]byte(text))))}}))
	}
	log := must(l.Log(nil))
	w := must(NewWriter(l, log, log.Size))
	defer w.Close()
	text, signed, err := log.Checkpoint(3)
	var out bytes.Buffer
	if err := errors.Join(err, log.Each([]string{"test."}, func(e ledger.Entry, line []byte) error { return w.Add(e, line, func(ledger.Hash) bool { return true }) }),
		w.Vouch("witness", "nobody", text, 3, []byte(signed), ".note"), w.Finish(&out)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), l
}

func TestEveryFlippedByteAndEveryCutIsCaught(t *testing.T) {
	file, l := small(t)
	key := must(l.PublicKey())
	if b, err := Open(bytes.NewReader(file), int64(len(file)), key); err != nil || b.Entries != 2 || b.Blobs != 2 {
		t.Fatalf("%+v, %v", b, err)
	}
	refused := func(what string, at int, content []byte) {
		if _, err := Open(bytes.NewReader(content), int64(len(content)), key); !errors.As(err, new(*ledger.CompromisedError)) {
			t.Fatalf("%s at byte %d of %d: %v", what, at, len(file), err)
		}
	}
	for at := range file {
		refused("a cut", at, file[:at])
		for bit := range 8 {
			if bit == at%8 || at > len(file)-200 { // every bit of the seal
				file[at] ^= 1 << bit
				refused("a flip", at, file)
				file[at] ^= 1 << bit
			}
		}
	}
}
