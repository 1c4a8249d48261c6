package redact

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
)

// Made-up tokens are built here so that no scanner takes this file for a leak.
var tail = strings.Repeat("a1B2c3D4", 4)

func TestShapes(t *testing.T) {
	pem := "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIE" + tail + "\n"
	for text, want := range map[string]string{
		"key sk-proj-" + tail + ".":                         "key [redacted].",
		`"\nghp_` + tail + `"`:                              `"\n[redacted]"`,
		"AKIA" + "IOSFODNN7EXAMPLE x":                       "[redacted] x",
		"Authorization: Bearer " + tail:                     "Authorization: Bearer [redacted]",
		"postgres://app:p@ss@db:5432/x":                     "postgres://app:[redacted]@db:5432/x",
		"GET /v1?api_key=" + tail + "&x=1":                  "GET /v1?api_key=[redacted]&x=1",
		`{"password": "hunter2hunter2"}`:                    `{"password": "[redacted]"}`,
		"eyJ" + tail + ".eyJ" + tail + "." + tail:           "[redacted]",
		"a " + pem + "-----END RSA " + "PRIVATE KEY----- b": "a [redacted] b",
		pem + " cut": "[redacted] cut",
	} {
		got := Redactor{}.String(text)
		if got != want || (Redactor{}).String(got) != got {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"task-" + tail, "npm_config_user_agent_for_this_run", "sk-learn-is-a-machine-learning-kit", "unexpected token: identifier",
		"http://localhost:8080/a@b", "Basic authentication failed", `"max_tokens": 1234567890`, "password=${DB_PASSWORD_1}",
		"sha256:" + tail, "-----BEGIN CERTIFICATE-----", "eyJ" + tail,
	} {
		if got := (Redactor{}).String(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestKnownValuesGoAndCanariesStay(t *testing.T) {
	canary := "sk-live-" + tail
	r := FromEnv([]string{"MY_TOKEN=open sesame", "SHORT_KEY=abc", "EDITOR=long-enough-value", "SSH_KEY=" + t.TempDir(), "SECRET_KEY=" + canary}).
		With(`a"b/c`).Keeping(canary)
	got := r.Strings([]string{"open sesame, open+sesame", `a\"b/c abc long-enough-value`, "token: " + canary, strings.ToUpper(canary), canary[:30]})
	want := []string{"[redacted], [redacted]", "[redacted] abc long-enough-value", "token: " + canary, strings.ToUpper(canary), canary[:30]}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got %q", got)
	}
	if got := r.Names().String("open sesame"); got != "open sesame" {
		t.Errorf("Names still knows a value: %q", got)
	}
}

func TestJSONStaysValid(t *testing.T) {
	data, _ := json.Marshal(map[string]any{"12345678": 12345678, "a": []string{"x\n\"12345678\" <é>", `\`}})
	got := Redactor{}.With("12345678").JSON(data).Bytes()
	if want := `{"12345678":12345678,"a":["x\n\"[redacted]\" \u003cé\u003e","\\"]}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestCopyFindsCredentialsAcrossChunks(t *testing.T) {
	r := Redactor{}.With("open sesame")
	secrets := " password=" + tail + " open sesame ghp_" + tail + " "
	for _, edge := range []int{chunkSize, chunkSize + minOverlap} {
		for shift := -len(secrets); shift <= 0; shift += 3 {
			text := []byte(strings.Repeat(".", edge+shift) + secrets + strings.Repeat(".", minOverlap+maxToken))
			var out bytes.Buffer
			if err := r.Stream(bytes.NewReader(text)).CopyTo(&out); err != nil || !bytes.Equal(out.Bytes(), r.Bytes(text)) {
				t.Fatalf("at %d: %q, %v", edge+shift, strings.Trim(out.String(), "."), err)
			}
		}
	}
}

func BenchmarkCopy(b *testing.B) {
	log := []byte(strings.Repeat(`{"Time":"2026-01-01T00:00:00Z","Action":"output","Package":"example/server","Output":"=== RUN   TestRequests/sends_headers\n"}`+"\n", 1<<15))
	for _, n := range []int{0, 1, 30} {
		var r Redactor
		for range n {
			r = r.With(rand.Text())
		}
		b.Run(fmt.Sprint(n, " secrets"), func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				_ = r.Stream(bytes.NewReader(log)).CopyTo(io.Discard)
			}
		})
	}
}
