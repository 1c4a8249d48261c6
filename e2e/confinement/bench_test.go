//go:build linux

package confinement

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// ownCaches returns a project that has the user's real home, with whatever caches it holds.
func ownCaches(b *testing.B) *rig.Project {
	p := rig.New(b).With("HOME=" + os.Getenv("HOME"))
	p.Write(".proctor/.keep", "")
	return p
}

func BenchmarkExecBesideBubblewrap(b *testing.B) {
	if _, err := exec.LookPath("bwrap"); err != nil {
		b.Skip("needs bubblewrap")
	}
	for _, home := range []string{"empty home", "own home"} {
		b.Run(home, func(b *testing.B) {
			p := rig.New(b)
			if home == "own home" {
				p = ownCaches(b)
			}
			p.Write(".proctor/.keep", "")
			for i := range 50_000 {
				p.Write(fmt.Sprintf("src/%d/%d.go", i%2000, i), "package p\n")
			}
			p.Sh("git init -q; sync")
			rig.Race(b, func() *exec.Cmd { return p.Command("exec", "--", "true") },
				func() *exec.Cmd {
					return p.Program("bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-all", "true")
				})
		})
	}
}

// Each build is of net/http and all that it imports, from an empty cache in the project.
func BenchmarkBuildInsideAndOutside(b *testing.B) {
	p := ownCaches(b)
	p.Write("go.mod", "module built\n")
	p.Write("main.go", "package main\nimport \"net/http\"\nfunc main() { http.ListenAndServe(\"\", nil) }\n")
	build := []string{"sh", "-c", "rm -rf cache built; GOCACHE=$PWD/cache CGO_ENABLED=0 go build"}
	rig.Race(b, func() *exec.Cmd { return p.Command(slices.Concat([]string{"exec", "--"}, build)...) },
		func() *exec.Cmd { return p.Program(build[0], build[1:]...) })
}

// The worst case for the broker: nothing but new files in the project.
func BenchmarkCopyingFilesInsideAndOutside(b *testing.B) {
	p := ownCaches(b)
	sources := filepath.Join(strings.TrimSpace(p.Sh("go env GOROOT")), "src", "crypto")
	script := []string{"sh", "-c", `cp -R "$0" copy; chmod -R u+w copy; rm -rf copy`, sources}
	rig.Race(b, func() *exec.Cmd { return p.Command(slices.Concat([]string{"exec", "--"}, script)...) },
		func() *exec.Cmd { return p.Program(script[0], script[1:]...) })
}
