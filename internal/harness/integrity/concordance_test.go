package integrity

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"proctor/internal/harness/baseline"
)

func TestAConcordanceFindsWhatAPlainSearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := func(most int) string {
		text := make([]byte, random.IntN(most+1))
		for i := range text {
			text[i] = "aab \n(\"'`"[random.IntN(9)]
		}
		return string(text)
	}
	hits := 0
	for round := range 200 {
		var changes []baseline.Change
		for _, file := range []string{"a_test.go", "data.txt", "b_test.go", "c.snap"} {
			text := words(random.IntN(2) * 120)
			if round == 0 && file == "data.txt" {
				text = strings.Repeat("z", 4<<20) + "\n a(" + text
			}
			changes = append(changes, baseline.Change{Path: file, After: &baseline.Version{Read: func() []byte { return []byte(text) }}})
		}
		after := NewSuite(changes).after()
		for _, name := range []string{"a", words(1), words(2), words(2), words(3)} {
			want := places{}
			for file, c := range changes {
				for _, spelling := range []string{" " + name + "(", `"` + name + `"`, "'" + name + "'", "`" + name + "`"} {
					if before, _, found := strings.Cut(c.After.Text(), spelling); found && want[file] == 0 {
						want[file] = strings.Count(before, "\n") + 1
					}
				}
			}
			if hits += len(want); !maps.Equal(after.declarations(name), want) {
				t.Fatalf("round %d: %q is declared at %v, want %v", round, name, after.declarations(name), want)
			}
		}
	}
	if hits < 200 {
		t.Fatalf("only %d names were there to find", hits)
	}
}
