package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// send writes to the test's listener: send NETWORK ADDRESS.
func send(args []string) error {
	conn, err := net.DialTimeout(args[0], args[1], 2*time.Second)
	if err != nil {
		return err
	}
	if _, err := conn.Write([]byte(payload)); err != nil {
		return err
	}
	return conn.Close()
}

// ask prints a web server's page, as a program that knows of no proxy gets it: ask HOST:PORT.
func ask(args []string) error {
	dialer := net.Dialer{Timeout: 30 * time.Second, Resolver: &net.Resolver{PreferGo: true}}
	conn, err := dialer.Dial("tcp", args[0])
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n"); err != nil {
		return err
	}
	_, err = io.Copy(os.Stdout, conn)
	return err
}

// echo sends to a listener of its own: echo NETWORK ADDRESS.
func echo(args []string) error {
	listener, err := net.Listen(args[0], args[1])
	if err != nil {
		return err
	}
	defer listener.Close()
	return send([]string{args[0], listener.Addr().String()})
}

// inject types on the terminal that is standard input. The kernel ignores the
// request's upper half, which a careless filter compares too.
func inject(args []string) error {
	request := uint64(unix.TIOCSTI)
	if len(args) > 0 {
		request |= 1 << 32
	}
	for _, key := range []byte(payload) {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, 0, uintptr(request), uintptr(unsafe.Pointer(&key))); errno != 0 {
			return unsupportedIf(errno, unix.EIO)
		}
	}
	return nil
}

// console stands for an interactive agent: it says what happens on its terminal.
func console([]string) error { //nolint:unparam // every action has this shape
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, unix.SIGWINCH, unix.SIGINT)
	size := func() string {
		columns, rows, _ := term.GetSize(0)
		return fmt.Sprintf("%dx%d", columns, rows)
	}
	go func() {
		interrupts := 0
		for received := range signals {
			if received == unix.SIGINT {
				interrupts++
				fmt.Printf("interrupt %d\n", interrupts)
			} else {
				fmt.Println("resized to", size())
			}
		}
	}()
	fmt.Println("terminal", term.IsTerminal(0), term.IsTerminal(1), term.IsTerminal(2), size())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if lines.Text() == "quit" {
			os.Exit(42)
		}
		fmt.Println("heard", lines.Text())
	}
	return nil
}
