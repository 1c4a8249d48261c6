package agents

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func BenchmarkHookBesideAnEmptyProgram(b *testing.B) {
	p := rig.New(b)
	p.Write(contractFile, contract)
	p.Write(boundaryFile, "agents: {dev: {write: ['src/**']}}")
	p.Write("../empty/main.go", "package main\nfunc main() {}\n")
	p.Commit()
	empty := p.Path("../empty/empty")
	if out, err := exec.Command("go", "build", "-o", empty, p.Path("../empty/main.go")).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	claude(p, "SessionStart", nil)
	for _, prompts := range []int{1, 2000} {
		for range prompts {
			claude(p, "UserPromptSubmit", fields{"prompt": strings.Repeat("words ", 300)})
		}
		for name, tool := range map[string]fields{"edit": write("src/a"), "command": bash("go test ./... 2>&1 | tail")} {
			b.Run(fmt.Sprintf("%s after %d prompts", name, prompts), func(b *testing.B) {
				rig.Race(b, func() *exec.Cmd {
					cmd := p.Command("adapter", "claude-code", "hook")
					cmd.Stdin = strings.NewReader(payload(p, "PreToolUse", tool))
					return cmd
				}, func() *exec.Cmd { return p.Program(empty) })
			})
		}
	}
}

func BenchmarkSearchOf10000Pages(b *testing.B) {
	p := rig.New(b)
	p.Write(contractFile, contract)
	p.Run("remember", "first").Want(0)
	for i, dir := 0, filepath.Dir(get(p, "first").Path); i < 10_000; i++ {
		var words []string
		for j := range 100 {
			words = append(words, fmt.Sprintf("w%dx", (i*31+j*j*977)%20_000))
		}
		p.Write(fmt.Sprintf("%s/page-%d.md", dir, i), "# Every page\n"+strings.Join(words, " "))
	}
	p.Run("memory", "reindex").Want(0)
	for name, query := range map[string]string{"a rare word": "w977x", "a word on every page": "every"} {
		b.Run(name, func(b *testing.B) {
			rig.Race(b, func() *exec.Cmd { return p.Command("memory", "search", query) }, func() *exec.Cmd { return p.Command("version") })
		})
	}
}
