package ci

import (
	"fmt"
	"path"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
)

// Annotations returns GitHub's workflow commands for what a gate found. root is the project's path in the repository.
func Annotations(g *gate.Result, root string) (lines []string) {
	inText := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	add := func(level, title, file string, line int, text string) {
		properties := "title=" + inProperty.Replace("proctor: "+title)
		if file != "" {
			properties = fmt.Sprintf("file=%s,line=%d,%s", inProperty.Replace(path.Join(root, file)), max(line, 1), properties)
		}
		lines = append(lines, "::"+level+" "+properties+"::"+inText.Replace(text))
	}
	for _, check := range g.Checks {
		if !check.Passed && !g.Passed && len(check.Findings) == 0 {
			add("error", check.Label, "", 0, strings.Join(append([]string{check.Reason}, check.FailedTests...), "\n"))
		}
		for _, f := range check.Findings {
			switch {
			case f.Approved != "":
				add("warning", check.Label, f.File, f.Line, f.String()+"\nIt is "+f.Approved)
			case check.Mode == contract.Block && !f.Advisory:
				add("error", check.Label, f.File, f.Line, strings.Join(append([]string{f.String()}, check.Notes...), "\n"))
			default:
				add("warning", check.Label, f.File, f.Line, f.String())
			}
		}
	}
	return lines
}
