package verify

import (
	"bytes"
	"encoding/json"

	"proctor/internal/text/redact"
)

// longestLine bounds what is held back while waiting for a newline.
const longestLine = 64 << 10

// liveOutput shows whole lines under a verifier's name, so that those of
// verifiers which run side by side don't mix.
type liveOutput struct {
	runner   *Runner
	prefix   string
	redactor redact.Redactor
	goTest   bool                // the lines are `go test -json` events
	rename   func(string) string // gives the mirror's files their own paths; may be nil
	pending  []byte
	inKey    bool // between the lines that open and close a private key
}

// Write never fails: a closed terminal must not cost the evidence.
func (o *liveOutput) Write(data []byte) (int, error) {
	o.pending = append(o.pending, data...)
	if end := bytes.LastIndexByte(o.pending, '\n') + 1; end > 0 {
		o.show(o.pending[:end])
		o.pending = append(o.pending[:0], o.pending[end:]...)
	}
	if len(o.pending) > longestLine {
		o.flush()
	}
	return len(data), nil
}

func (o *liveOutput) flush() {
	if len(o.pending) > 0 {
		o.show(append(o.pending, '\n'))
		o.pending = o.pending[:0]
	}
}

func (o *liveOutput) show(lines []byte) {
	var shown []byte
	if o.rename != nil {
		lines = []byte(o.rename(string(lines)))
	}
	for line := range bytes.Lines(o.redactor.Bytes(o.withoutKeys(lines))) {
		if o.goTest {
			line = goTestText(line)
		}
		if len(line) > 0 {
			shown = append(append(shown, o.prefix...), line...)
		}
	}
	o.runner.outputMu.Lock()
	defer o.runner.outputMu.Unlock()
	_, _ = o.runner.Output.Write(shown)
}

// withoutKeys drops the body of a private key, which may come a line at a time.
func (o *liveOutput) withoutKeys(lines []byte) (kept []byte) {
	const opening = "PRIVATE KEY-----"
	if !o.inKey && !bytes.Contains(lines, []byte(opening)) {
		return lines
	}
	for line := range bytes.Lines(lines) {
		if text := bytes.TrimSpace(line); !o.inKey || bytes.ContainsAny(text, " \t") {
			o.inKey, kept = bytes.HasSuffix(text, []byte(opening)) && !bytes.Contains(text, []byte("-----END")), append(kept, line...)
		}
	}
	return kept
}

// goTestText turns an event back into about what plain `go test` prints.
func goTestText(line []byte) []byte {
	var event struct{ Action, Output string }
	if json.Unmarshal(line, &event) != nil || event.Action == "" {
		return line
	}
	text := bytes.TrimRight([]byte(event.Output), "\n")
	trimmed := bytes.TrimSpace(text)
	if len(trimmed) == 0 || bytes.HasPrefix(trimmed, []byte("=== ")) || bytes.HasPrefix(trimmed, []byte("--- PASS")) || string(trimmed) == "PASS" {
		return nil
	}
	return append(text, '\n')
}
