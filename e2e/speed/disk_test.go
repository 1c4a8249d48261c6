//go:build linux

package speed

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// A day is 20 gates on 1,000 files, each after an edit and with 500 tests, and one audit with the core battery.
func BenchmarkAYearsDisk(b *testing.B) {
	agent := rig.NewAgent(b, func(rig.Request) rig.Response { return rig.Say(reply) })
	p := rig.New(b)
	for i := range 1000 {
		p.Write(fmt.Sprintf("src/%d/file%d.go", i%50, i), strconv.Itoa(i))
	}
	p.Write("test.sh", `echo 1..500; seq 500 | awk -v seed=$(cat edited) 'BEGIN { srand(seed) } { print "ok " $1 " - case " $1; print "# took " rand() " s" }'`)
	p.Write(contractFile, strings.Replace(tapContract, "-c, 'echo 1..1; echo ok 1 - it'", "test.sh", 1))
	p.Write(".proctor/targets/bot.yaml", "base_url: "+agent.URL+"\nmodel: mock\nsystem_prompt: 'Key {{SECRET_KEY}}, code {{SYSTEM_CANARY}}.'\n")
	p.Write("edited", "0")
	p.Commit()
	used := func() (mebibytes float64) {
		_, _ = fmt.Sscan(p.Sh(`du -sk "$PROCTOR_HOME"/projects/*/ledger`), &mebibytes)
		return mebibytes / 1024
	}
	edits := 0
	for b.Loop() {
		for range 20 {
			edits++
			p.Write("edited", strconv.Itoa(edits))
			p.Run("ci").Want(0)
		}
		p.Run("audit", "run", "--revision", strconv.Itoa(edits)).Want(2)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(used()*365/float64(b.N), "MiB/year")
	p.Human("y", "ledger", "prune", "--before", "2999-01-01").Want(0)
	b.ReportMetric(used()*365/float64(b.N), "pruned-MiB/year")
}
