//go:build unix

// Command manual writes the man pages and shell completions that the packages ship.
//
//	go run ./cmd/manual DIR
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"proctor/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	root, man, completions := cli.Commands(), filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root.DisableAutoGenTag = true
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "proctor", Manual: "proctor manual"}, man), // dated by SOURCE_DATE_EPOCH
		root.GenBashCompletionFileV2(filepath.Join(completions, "proctor"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_proctor")),
		root.GenFishCompletionFile(filepath.Join(completions, "proctor.fish"), true)); err != nil {
		log.Fatal(err)
	}
}
