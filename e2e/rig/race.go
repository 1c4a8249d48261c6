package rig

import (
	"os/exec"
	"runtime"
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
			cmd, began := command(), time.Now()
			if out, err := cmd.CombinedOutput(); err != nil {
				b.Fatalf("%s: %v\n%s", cmd, err, out)
			}
			times[i] = append(times[i], time.Since(began).Seconds()*1000)
			peaks[i] = max(peaks[i], cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	round()
	times = [2][]float64{}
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
