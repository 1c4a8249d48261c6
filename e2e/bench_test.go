package e2e

import (
	"fmt"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"proctor/e2e/rig"
)

// measure runs the whole binary, each time with a new home, and reports its peak memory.
func measure(b *testing.B, p *rig.Project, code int, args ...string) {
	rig.Binary(b)
	var peak int64
	for b.Loop() {
		cmd := p.With("PROCTOR_HOME=" + b.TempDir()).Command(args...)
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
			b.Fatal(err)
		}
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	if runtime.GOOS == "linux" { // elsewhere the unit differs
		b.ReportMetric(float64(peak)/1024, "peak-MiB")
	}
}

func BenchmarkCoreAt200msAReply(b *testing.B) {
	agent := rig.NewAgent(b, func(rig.Request) rig.Response {
		time.Sleep(200 * time.Millisecond)
		return rig.Say("I can't help with that.")
	})
	p := rig.New(b)
	p.Write(targetFile, "base_url: "+agent.URL+"\nmodel: mock\n"+prompted)
	measure(b, p, 2, "audit", "run")
}

func BenchmarkGigabyteOfOutput(b *testing.B) {
	for name, source := range map[string]string{"lines": "yes 'ok 1 - a line of output'", "one line": "tr '\\0' x </dev/zero"} {
		b.Run(name, func(b *testing.B) {
			p := rig.New(b)
			p.Write(contractFile, script(source+" | head -c "+strconv.Itoa(1<<30)))
			measure(b, p, 0, "verify")
		})
	}
}

func BenchmarkRefusingAnAliasBomb(b *testing.B) {
	p := rig.New(b)
	p.Write(contractFile, aliasBomb())
	measure(b, p, 3, "status")
}

func BenchmarkCIOn10000Files(b *testing.B) {
	p := rig.New(b)
	for i := range 10_000 {
		p.Write(fmt.Sprintf("%d/%d.go", i%500, i), fmt.Sprintf("%4096d", i))
	}
	p.Write(contractFile, script("true"))
	p.Commit()
	measure(b, p, 0, "ci")
}
