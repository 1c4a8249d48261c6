package ledger

import (
	"os"
	"slices"
	"testing"
)

func FuzzATrailThatWasSpliced(f *testing.F) {
	l := filled(f, 2)
	trail := must(os.ReadFile(l.trailPath()))
	f.Add(uint16(len(trail)), uint16(0), []byte(`{"seq":6,"type":"test.note","prev_hash":"","body":{"n":3},"blobs":["sha256:00"]}`+"\n"))
	f.Add(uint16(40), uint16(3), []byte("\n"))
	f.Fuzz(func(t *testing.T, at, cut uint16, with []byte) {
		from := min(int(at), len(trail))
		ok(t, os.WriteFile(l.trailPath(), slices.Concat(trail[:from], with, trail[min(from+int(cut), len(trail)):]), 0o600))
		if _, err := l.Verify(); err == nil && !slices.Equal(*must(notes.Load(l)), []int{1, 2}) {
			t.Error("a trail that tells another story was taken")
		}
	})
}
