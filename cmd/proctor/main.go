//go:build unix

// Command proctor gates coding agents and audits deployed ones on evidence that
// it produces itself. See `proctor help`.
package main

import (
	"os"

	"proctor/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
