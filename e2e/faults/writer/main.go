//go:build linux

// Command writer seals numbered notes, each with a blob and two that share a file, and prints each number once it is acknowledged.
// It keeps to one thread, so that strace can count its calls.
//
//	writer HOME NUMBER...
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"

	"proctor/internal/ledger"
	"proctor/internal/text/redact"
)

func init() { runtime.LockOSThread() }

func main() {
	l := ledger.Open(ledger.Options{Home: os.Args[1], Project: "p"})
	for _, number := range os.Args[2:] {
		blob, err := l.Put(redact.Exempt([]byte("the log of " + number)))
		question, _ := l.StageJSON("question " + number) // a string always encodes
		answer, _ := l.StageJSON("answer " + number)
		if err == nil {
			_, err = l.Append(ledger.Record{Type: "test.note", Body: number,
				Blobs: []ledger.Hash{blob, question.Hash, answer.Hash}, Staged: []ledger.Staged{question, answer}})
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(number)
	}
}
