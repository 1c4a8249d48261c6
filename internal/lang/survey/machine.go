package survey

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Machine answers questions about the installed tools.
type Machine interface {
	// Has reports whether a program is on PATH.
	Has(program string) bool
	// Ask runs a short query, such as a version check, in a directory of the project.
	// It returns the standard output, and whether the program succeeded.
	Ask(dir string, argv ...string) (string, bool)
	// Getenv returns a variable of the user's own environment.
	Getenv(name string) string
}

// Host is the machine that proctor runs on.
type Host struct {
	// Root is the project's directory. Version managers choose a toolchain by it.
	Root string
}

const askTimeout = 20 * time.Second

// Has implements [Machine].
func (Host) Has(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Getenv implements [Machine].
func (Host) Getenv(name string) string { return os.Getenv(name) }

// Ask implements [Machine].
func (h Host) Ask(dir string, argv ...string) (string, bool) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = filepath.Join(h.Root, filepath.FromSlash(dir))
	// A question must not download a toolchain or run one that the project ships, and
	// its answer must hold for a verifier, which gets no PYTHONPATH.
	cmd.Env = append(cmd.Environ(), "RUSTUP_AUTO_INSTALL=0", "GOTOOLCHAIN=local", "GOPROXY=off",
		"COREPACK_ENABLE_NETWORK=0", "YARN_IGNORE_PATH=1", "PYTHONPATH="+os.DevNull)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err == nil
}

// A Version is the major and minor number of a tool's release.
type Version [2]int

// VersionIn finds the first version in text. It is zero if there is none.
func VersionIn(text string) Version {
	var v Version
	if m := regexp.MustCompile(`(\d+)\.(\d+)`).FindStringSubmatch(text); m != nil {
		v[0], _ = strconv.Atoi(m[1])
		v[1], _ = strconv.Atoi(m[2])
	}
	return v
}

// AtLeast reports whether the release is that one or a later one.
func (v Version) AtLeast(major, minor int) bool {
	return v[0] > major || v[0] == major && v[1] >= minor
}
