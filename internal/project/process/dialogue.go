package process

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// exitGrace is how long a program has to end by itself, and its children to let go of its output.
const exitGrace = time.Second

// Errors of Ask.
var (
	ErrTooLong = errors.New("the line is too long")
	ErrUnasked = errors.New("the program wrote more than one line for a turn")
)

// An ExitError says that the program ended before it finished a line.
type ExitError struct{ Status syscall.WaitStatus }

func (e *ExitError) Error() string {
	if e.Status.Signaled() {
		return "the program was killed by " + unix.SignalName(e.Status.Signal())
	}
	return fmt.Sprintf("the program exited with %d", e.Status.ExitStatus())
}

// A Dialogue is a program that answers each line on its standard input with
// one on its standard output. It is not safe for concurrent use.
type Dialogue struct {
	process       Running
	stdin, stdout *os.File
	lines         *bufio.Reader
	stderr        *log
	asked         bool
	overran       bool // what is left to read is the rest of an answer
	ended         chan struct{}
	status        syscall.WaitStatus // once ended is closed
}

// Talk starts the command. The caller must Close the dialogue.
func (c Command) Talk() (*Dialogue, error) {
	var err error
	var ours, theirs [3]*os.File
	defer closeAll(&theirs)
	for i := range ours {
		if ours[i], theirs[i], err = os.Pipe(); err != nil {
			closeAll(&ours)
			return nil, err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0]
	p, err := c.Start(theirs[0], theirs[1], theirs[2])
	if err != nil {
		closeAll(&ours)
		return nil, err
	}
	d := &Dialogue{process: p, stdin: ours[0], stdout: ours[1], lines: bufio.NewReader(ours[1]), stderr: newLog(ours[2]), ended: make(chan struct{})}
	go func() {
		d.status = p.Wait()
		_ = d.stdout.SetReadDeadline(time.Now().Add(exitGrace))
		close(d.ended)
	}()
	return d, nil
}

func closeAll(files *[3]*os.File) {
	for _, f := range files {
		_ = f.Close() // a nil file is harmless
	}
}

// Ask sends a line, and returns the next one that is not blank. When ctx ends,
// or the answer passes limit, the program is killed with its children. After an
// error, the answer is what had arrived, and the dialogue is over.
func (d *Dialogue) Ask(ctx context.Context, line []byte, limit int) (answer []byte, err error) {
	if extra := d.unread(); len(extra) > 0 {
		return extra, ErrUnasked
	}
	d.asked = true
	killed := make(chan struct{})
	disarm := context.AfterFunc(ctx, func() { d.process.KillFamily(); close(killed) })
	// A program may write before it has read all. If it has gone, reading says how.
	go func() { _, _ = d.stdin.Write(append(bytes.Clone(line), '\n')) }()

	switch answer, err = d.readLine(limit); {
	case errors.Is(err, ErrTooLong):
		d.overran = true
		d.process.KillFamily()
	case err != nil:
		d.end()
		err = &ExitError{d.status}
	}
	if !disarm() {
		<-killed
		err = ctx.Err()
	}
	return answer, err
}

// unread returns output that would be taken for the next answer.
func (d *Dialogue) unread() []byte {
	if !d.asked {
		return nil
	}
	buffered := make([]byte, d.lines.Buffered())
	_, _ = d.lines.Read(buffered) // it has them already
	return bytes.TrimSpace(append(buffered, readNow(d.stdout)...))
}

// Finish ends the program, and returns what it wrote after its last answer.
// The error is ErrTooLong if that passes limit. The caller must still Close.
func (d *Dialogue) Finish(limit int) (extra []byte, err error) {
	if d.overran {
		return nil, nil
	}
	read := make(chan []byte)
	go func() { // at once, or a full pipe would keep the program from ending
		data, _ := io.ReadAll(io.LimitReader(d.lines, int64(limit)+1))
		read <- data
	}()
	d.end()
	extra = <-read
	// If the program ended long ago, the deadline has kept that read from the pipe.
	if extra = append(extra, readNow(d.stdout)...); len(extra) > limit {
		return extra, ErrTooLong
	}
	return bytes.TrimSpace(extra), nil
}

func (d *Dialogue) readLine(limit int) (line []byte, err error) {
	for {
		part, err := d.lines.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > limit:
			return line, ErrTooLong
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil:
			return line, io.ErrUnexpectedEOF
		case len(bytes.TrimSpace(line)) > 0:
			return bytes.TrimSpace(line), nil
		}
	}
}

// Stderr returns what the program has written there since the last call.
func (d *Dialogue) Stderr() string { return d.stderr.take() }

// end closes the program's input, and kills it if that does not end it.
func (d *Dialogue) end() {
	_ = d.stdin.Close()
	select {
	case <-d.ended:
	case <-time.After(exitGrace):
		d.process.KillFamily()
		<-d.ended
	}
}

// Close ends the program, and what it left running.
func (d *Dialogue) Close() {
	d.end()
	d.process.KillGroup()
	_, _ = d.stdout.Close(), d.stderr.pipe.Close()
}
