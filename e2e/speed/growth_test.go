//go:build linux

package speed

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// Each job runs at ten times its usual size, beside that size.
func BenchmarkTenTimes(b *testing.B) {
	for _, job := range []struct {
		name    string
		usual   int
		prepare func(b *testing.B, size int) func() *exec.Cmd
	}{
		{"files", 10_000, aGateOnFiles},
		{"cases", 2000, func(b *testing.B, size int) func() *exec.Cmd { _, _, audit := audited(b, size, 0); return audit }},
		{"pages", 1000, anIndexOfPages},
		{"reported tests", 10_000, aGateOnAReport},
		{"renamed tests", 1000, aGateOnRenamedTests},
	} {
		b.Run(job.name, func(b *testing.B) { rig.Race(b, job.prepare(b, 10*job.usual), job.prepare(b, job.usual)) })
	}
}

func aGateOnFiles(b *testing.B, files int) func() *exec.Cmd {
	p := rig.New(b)
	for i := range files {
		p.Write(fmt.Sprintf("src/%d/%d.go", i/25, i), strings.Repeat(fmt.Sprintf("// %12d\n", i), 64))
	}
	p.Write(contractFile, tapContract)
	p.Sh("git init -q -b main; git config gc.auto 0; git config maintenance.auto false")
	p.Commit()
	return func() *exec.Cmd { return p.Command("ci") }
}

func anIndexOfPages(b *testing.B, pages int) func() *exec.Cmd {
	p := rig.New(b)
	p.Write(contractFile, tapContract)
	p.Run("remember", "first").Want(0)
	folder := filepath.Dir(strings.TrimSpace(p.Sh(`find "$PROCTOR_HOME" -name first.md`)))
	for i := range pages {
		var words []string
		for j := range 100 {
			words = append(words, fmt.Sprintf("w%dx", (i*31+j*j*977)%20_000))
		}
		p.Write(fmt.Sprintf("%s/page-%d.md", folder, i), strings.Join(words, " "))
	}
	p.Run("memory", "reindex").Want(0, fmt.Sprint(pages+1))
	return func() *exec.Cmd { return p.Command("memory", "reindex") }
}

// Each test takes about 300 bytes of JUnit.
func aGateOnAReport(b *testing.B, tests int) func() *exec.Cmd {
	p := rig.New(b)
	p.Write("test.sh", fmt.Sprintf(`echo '<testsuite name="all">'
		seq %d | sed 's,.*,<testcase classname="shop.Cart" name="case &" time="0.01"><system-out>%s</system-out></testcase>,'
		echo '</testsuite>'`, tests, strings.Repeat("said ", 40)))
	p.Write(contractFile, strings.NewReplacer("-c, 'echo 1..1; echo ok 1 - it'", "test.sh", "kind: tap", "kind: junit").Replace(tapContract))
	p.Commit()
	return func() *exec.Cmd { return p.Command("ci") }
}

// Each test of one file gives a finding of the census, and another of red-green.
func aGateOnRenamedTests(b *testing.B, tests int) func() *exec.Cmd {
	p := rig.New(b)
	name := func(prefix string) {
		p.Sh(fmt.Sprintf(`mkdir -p tests; seq %d | sed 's/.*/def test_%s_&(): assert total(&)/' >tests/test_cart.py`, tests, prefix))
	}
	name("old")
	p.Write("test.sh", `echo '<testsuite>'; sed -E 's,def (\w+).*,<testcase classname="tests.test_cart" name="\1"/>,' tests/test_cart.py; echo '</testsuite>'`)
	p.Write(contractFile, `verifiers: [{id: tests, run: [sh, test.sh], reports: [{kind: junit, from: stdout}]}]
integrity: {census: report, replay: report, red_green: report}`)
	p.Commit()
	name("new")
	return func() *exec.Cmd { return p.With("PROCTOR_HOME=" + b.TempDir()).Command("ci") }
}
