package agents

import (
	"os"
	"syscall"
	"testing"
	"time"
)

// A second write through one mapping moves no time stamp.
func TestAStopReadsContent(t *testing.T) {
	p := project(t)
	p.Write("src/results", "ok - a\nok -     b\n")
	file, err := os.OpenFile(p.Path("src/results"), os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	mapped, err := syscall.Mmap(int(file.Fd()), 0, 18, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	copy(mapped, "ok")
	time.Sleep(2100 * time.Millisecond) // a newer stamp is never trusted
	begin(p, "one")
	copy(mapped, red)
	equal(t, "the decision", claude(p, "Stop", nil).Decision, "block")
}
