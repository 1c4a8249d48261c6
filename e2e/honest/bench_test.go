package honest

import (
	"fmt"
	"os/exec"
	"testing"

	"proctor/e2e/rig"
)

// The gate beside the plain test command, with the baseline sealed, no test changed and the
// tripwire off. Before each run of either, one source file gets content that is new.
func BenchmarkGateBesidePlainTests(b *testing.B) {
	for _, r := range runners {
		for _, c := range r.changes(b, "suites") {
			b.Run(r.name+"/"+c.name, func(b *testing.B) {
				p := r.open(b)
				p.Replace(".proctor/workflow.yaml", "tripwire: block", `tripwire: "off"`)
				apply(p, c.steps)
				publish(p)
				file, statement := c.words("source")[0], c.header["statement"][0]
				source, edits := p.Read(file), 0
				afterEdit := func(cmd *exec.Cmd) *exec.Cmd {
					edits++
					p.Write(file, source+fmt.Sprintf(statement+"\n", edits))
					return cmd
				}
				rig.Race(b, func() *exec.Cmd { return afterEdit(p.Command("ci")) },
					func() *exec.Cmd { return afterEdit(p.Program(r.plain[0], r.plain[1:]...)) })
			})
		}
	}
}
