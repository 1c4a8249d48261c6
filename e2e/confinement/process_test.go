//go:build linux

package confinement

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func TestTheCommandsEndPassesThrough(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		equal(t, "a 7 of the child's own", len(w.exec(7, "exit 7").Violations), 0)
		equal(t, "the code of a signal", w.exec(143, "kill -TERM $$").ChildExit, 143)
		equal(t, "timed out", w.exec(124, "sleep 300", "--timeout", "1").TimedOut, true)
		w.Run("exec", "no-such-program").Want(127, "is not on PATH")
		w.Run("exec").Want(1, "give the command")
		// What follows the command is its own, even a name that proctor refuses.
		equal(t, "the output", w.At("src").Run("exec", "sh", "-c", `printf '%s ' "${PWD##*/}" "$@"`, "sh", "--json", "--coverage", "\xff").Want(0).Stdout, "src --json --coverage \xff ")
	})
}

func TestSignalsReachTheCommand(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		r := w.start(`trap 'exit 9' TERM; echo ready >&2; while :; do sleep 0.01; done`).await("ready")
		w.check(r.cmd.Process.Signal(unix.SIGTERM))
		equal(t, "the exit code", r.wait().ChildExit, 9)
	})
}

func TestKillingProctorStopsTheAgentAndLosesNothing(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		r := w.start(`echo work >src/work; echo planted >Makefile; "$TRY" leave stubborn docs/guide; echo ready >&2; sleep 300`).await("left").await("ready")
		w.check(r.cmd.Process.Kill())
		eventually(t, "the agent stopped", func() bool { return !w.locked("docs/guide") })
		w.holds("src/work", "work\n")
		eventually(t, "the killed exec was sealed", func() bool {
			return strings.Contains(w.Run("exec", "true").Want(0).Stderr, "An earlier exec was killed")
		})
		w.holds("Makefile", original)
		for _, sealed := range w.execs() {
			equal(t, "violations", paths(sealed.Violations), map[bool]string{true: "Makefile"}[sealed.Interrupted])
		}
	})
}

// A window is a terminal with a shell in it that has job control.
type window struct {
	*world
	keyboard *os.File
	screen   *bufio.Reader
}

func (w *world) openWindow() *window {
	keyboard, terminal := w.openTerminal()
	w.check(pty.Setsize(keyboard, &pty.Winsize{Rows: 24, Cols: 80}))
	shell := w.With("PS1=", "EXEC="+strings.Join(w.Command("exec", "--").Args, " ")).Program("sh", "-i")
	shell.Stdin, shell.Stdout, shell.Stderr, shell.SysProcAttr.Setsid, shell.SysProcAttr.Setctty = terminal, terminal, terminal, true, true
	w.check(shell.Start())
	w.t.Cleanup(func() { _, _ = shell.Process.Kill(), shell.Wait() })
	// A terminal takes no deadline, and a pipe does.
	screen, display, err := os.Pipe()
	w.check(errors.Join(err, screen.SetReadDeadline(time.Now().Add(patience))))
	go func() { _, _ = io.Copy(display, keyboard); display.Close() }()
	v := &window{w, keyboard, bufio.NewReader(screen)}
	v.press("stty -echo; echo ready$?\n", "ready0")
	return v
}

// press types keys, and waits until the screen shows text.
func (v *window) press(keys, text string) {
	v.t.Helper()
	fmt.Fprint(v.keyboard, keys)
	for shown := ""; !strings.Contains(shown, text); {
		line, err := v.screen.ReadString('\n')
		if shown += line; err != nil {
			v.t.Fatalf("after %q the screen lacks %q:\n%s", keys, text, shown)
		}
	}
}

func TestAnInteractiveAgentHasItsTerminal(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put("src/agent", `trap 'echo "size $(stty size)"' WINCH; trap 'echo interrupted; exit 5' INT; trap 'echo continued' CONT
			test -t 0 && test -t 1 && tty -s && echo asking >/dev/tty; read name; echo "hello $name"; while test "$name" = you; do read _ || test -t 0 || exit; done`)
		v := w.openWindow()
		v.press("$EXEC sh src/agent\n", "asking")
		v.press("you\n", "hello you")
		w.check(pty.Setsize(v.keyboard, &pty.Winsize{Rows: 50, Cols: 132}))
		v.press("", "size 50 132")
		v.press("\x1a", "Stopped")
		v.press("fg\n", "continued")
		v.press("\x03", "interrupted")
		v.press("echo code $?\n", "code 5")
		equal(t, "the sealed exit code", w.execs()[0].ChildExit, 5)

		v.press("$EXEC sh src/agent | cat\n", "")
		v.press("again\n", "hello again")
		v.press("echo code $?\n", "code 0")
	})
}

func TestAShellInsideHasJobControl(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		v := w.openWindow()
		v.press("$EXEC sh -i\n", "")
		v.press("sh -c 'echo in $PROCTOR_AGENT; exec sleep 300'\n", "in dev")
		v.press("\x03", "")
		v.press("echo still $PROCTOR_AGENT; exit 4\n", "still dev")
		v.press("echo code $?\n", "code 4")
	})
}
