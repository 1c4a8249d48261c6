package client

import (
	"bytes"
	"testing"
)

func FuzzSettingsStayReadable(f *testing.F) {
	f.Add([]byte("\ufeff{\r\n\t// mine\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"x\"},]}]} /* end */}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := parseSettings(text)
		if err != nil || s.add("Stop", handler{Type: "command", Command: "proctor adapter codex hook"}) != nil {
			return
		}
		if s, err = parseSettings(s.bytes()); err != nil || !bytes.Contains(s.bytes(), []byte("codex hook")) {
			t.Fatalf("with the hook: %v", err)
		}
		s.remove("codex")
		if _, err := parseSettings(s.bytes()); err != nil {
			t.Errorf("without it again, %q: %v", s.bytes(), err)
		}
	})
}
