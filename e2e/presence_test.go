package e2e

import "testing"

func TestPresenceCountsLinesHoweverTheFileWasSaved(t *testing.T) {
	p := gated(t, "gate: {checks: [{kind: presence, file: PLAN.md, min_lines: 2}]}")
	for content, code := range map[string]int{
		"\xff\xfe\r\x00\n\x00":           2,
		"\xfe\xff\x00 \x00\n\x00\t":      2,
		"\xef\xbb\xbf\r\na\r\n":          2,
		"\xff\xfea\x00\r\x00\n\x00":      2,
		"\xff\xfea\x00\r\x00\n\x00b\x00": 0,
		"\xe9\n\xe8\n":                   0,
	} {
		p.Write("PLAN.md", content)
		p.Run("ci").Want(code)
	}
}
