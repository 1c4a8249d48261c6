package rig

import (
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"
)

// Race runs two commands in turn, after one round to warm up, and reports their median times, the ratio, and their peak memory.
func Race(b *testing.B, ours, theirs func() *exec.Cmd) {
	var times [2][]float64
	var peaks [2]int64
	round := func() {
		for i, command := range []func() *exec.Cmd{ours, theirs} {
			cmd := command()
			var out tail
			cmd.Stdout, cmd.Stderr = &out, &out
			_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // a child's peak starts at its parent's
			began := time.Now()
			if err := cmd.Run(); err != nil {
				b.Fatalf("%s: %v\n%s", cmd, err, out)
			}
			times[i] = append(times[i], time.Since(began).Seconds()*1000)
			peaks[i] = max(peaks[i], cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	round()
	debug.FreeOSMemory()
	times, peaks = [2][]float64{}, [2]int64{}
	for b.Loop() {
		round()
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "proctor-ms")
	b.ReportMetric(median(times[1]), "other-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "ratio")
	if runtime.GOOS == "linux" { // elsewhere the unit differs
		b.ReportMetric(float64(peaks[0])/1024, "proctor-MiB")
		b.ReportMetric(float64(peaks[1])/1024, "other-MiB")
	}
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(text []byte) (int, error) {
	*t = append((*t)[max(0, len(*t)-4096):], text...)
	return len(text), nil
}
