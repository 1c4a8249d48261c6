package dotenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/internal/project"
	"proctor/internal/text/redact"
)

func TestEachLoadersReadingIsKnown(t *testing.T) {
	for content, want := range map[string]string{
		"A=x1": "x1", "export A=x1\r\nB=2\r\n": "x1", "B=2\rA=x1\r": "x1", "  A = x1  ": "x1", "A: x1": "x1", "declare -x A=x1": "x1",
		"A=x1 # note": "x1", "A=x1#2": "x1#2", "A=x1#3": "x1", "# A=x1": "x1", "A=x1==": "x1==", "A=a: b": "a: b",
		`A="x 1" # "note"`: "x 1", "A='x#1'": "x#1", "A=`x1`": "x1", `A="x\"1\n2"`: "x\"1\n2", `A='x\n1'`: `x\n1`, `A='it\'s'`: "it's",
		"A=\"x\r\n1\"\r\n": "x\n1", "B=\"stray\nA=x1\nC=\"2\"": "x1", `A="x1`: "x1", "A=caf\xe9": "café",
		"B=1\nA=x${B}": "x1", "A=${B:-x1}": "x1", "A=x$$1": "x$1", "A=x$1y": "x$1y",
	} {
		if got := Parse(content); !slices.Contains(got, redact.Setting{Name: "A", Value: want}) {
			t.Errorf("%q gave %q", content, got)
		}
	}
	if got := Parse("A=${B}\nC=$(cat key)\n# Note: set this first\n\nD=\n"); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestFilesAreFoundAtAnyDepth(t *testing.T) {
	t.Setenv("PROCTOR_HOME", t.TempDir())
	root := t.TempDir()
	write := func(name, content string) {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(content), 0o644) != nil {
			t.Fatal("cannot write " + name)
		}
	}
	wanted := []string{".env", "a/b/c/.env.local", "deploy/prod.env", "a/.envrc", ".envs/.local/.django", "app.env.bak", ".dev.vars"}
	for _, name := range append(wanted, "env.py", "a/process.env.js", "node_modules/a/.env", "venv/pyvenv.cfg", "venv/lib/.env") {
		write(name, "\ufeffFILE=in:"+name+"\nAPP=deploy\n")
	}
	write("windows.env", "\xff\xfeF\x00I\x00L\x00E\x00=\x00w\x00")
	p, err := project.At(root)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range Settings(p) {
		got = append(got, strings.TrimPrefix(s.Value, "in:"))
	}
	slices.Sort(got)
	if want := slices.Sorted(slices.Values(append(wanted, "w"))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	first := search{project: p, now: map[string]folder{}, folderNames: map[string]bool{}, settled: 1 << 62}
	first.walk(".")
	write("a/b/.env.new", "")
	second := search{project: p, before: first.now, folderNames: map[string]bool{}}
	second.walk(".")
	if len(second.files) != len(first.files)+1 || !slices.Contains(second.files, "a/b/.env.new") {
		t.Errorf("%q, and then %q", first.files, second.files)
	}
}
