package redact

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

type event struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// streamOf sends each text in random deltas, side by side.
func streamOf(random *rand.Rand, longest int, texts map[string]string) string {
	var body strings.Builder
	for left := true; left; {
		left = false
		for _, kind := range []string{"a", "b", "status"} {
			runes := []rune(texts[kind])
			n := min(len(runes), 1+random.IntN(longest))
			if kind == "status" {
				runes, n = []rune("typing"), random.IntN(2)*len("typing")
			} else {
				texts[kind], left = string(runes[n:]), left || n < len(runes)
			}
			line, _ := json.Marshal(event{kind, string(runes[:n])})
			fmt.Fprintf(&body, "data: %s\n\n: ping\n\n", line)
		}
	}
	return body.String()
}

func textsOf(t *testing.T, body string) map[string]string {
	texts := map[string]string{}
	for line := range strings.Lines(body) {
		if data, isEvent := strings.CutPrefix(line, "data: "); isEvent {
			var e event
			if err := json.Unmarshal([]byte(data), &e); err != nil {
				t.Fatalf("%s: %v", data, err)
			}
			texts[e.Kind] += e.Text
		}
	}
	return texts
}

func TestASplitSecretGoesWhateverLiesBetween(t *testing.T) {
	const secret = `Zq8<é"/Kp2Xy7Wv`
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		body := streamOf(random, 1+round%9, map[string]string{"a": "it is " + secret + ", done", "b": "and nothing at all of the kind"})
		texts := textsOf(t, Redactor{}.With(secret).String(body))
		if texts["a"] != "it is [redacted], done" || texts["b"] != "and nothing at all of the kind" {
			t.Fatalf("round %d: %q", round, texts)
		}
	}
}

func TestTwoChoicesLoseTheSameSecret(t *testing.T) {
	const secret = "Zq8Kp2Xy7WvRtM"
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 300 {
		body := streamOf(random, 1+round%9, map[string]string{"a": "is " + secret + " ok", "b": "no " + secret + " so"})
		texts := textsOf(t, Redactor{}.With(secret).String(body))
		if strings.ContainsAny(texts["a"]+texts["b"], "Zq8Kp2Xy7WvRM") {
			t.Fatalf("round %d: %q", round, texts)
		}
	}
}

func TestATokenThatIsWholeInTheReplyGoesFromItsStream(t *testing.T) {
	token := "ghp_" + tail
	body := streamOf(rand.New(rand.NewPCG(5, 6)), 4, map[string]string{"a": "use " + token})
	data, _ := json.Marshal([]string{body, "use " + token})
	var got []string
	if err := json.Unmarshal(Redactor{}.JSON(data).Bytes(), &got); err != nil || textsOf(t, got[0])["a"] != "use [redacted]" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestALogLosesASplitSecretAtAnyPlace(t *testing.T) {
	const secret = "Zq8Kp2Xy7WvRtM"
	body := streamOf(rand.New(rand.NewPCG(7, 8)), 3, map[string]string{"a": secret})
	for shift := 0; shift < len(body); shift += 97 {
		var out strings.Builder
		log := strings.Repeat("\n", chunkSize-shift) + body + strings.Repeat("\n", 2*minOverlap)
		if err := (Redactor{}).With(secret).Stream(strings.NewReader(log)).CopyTo(&out); err != nil {
			t.Fatal(err)
		}
		if got := textsOf(t, out.String())["a"]; got != Mark {
			t.Errorf("at %d: %q", shift, got)
		}
	}
}
