package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "proctor does not run on Windows itself, which lacks its sandbox. Run `wsl --install`, and install the Linux build in WSL2.")
	os.Exit(1)
}
