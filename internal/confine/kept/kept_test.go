package kept

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"proctor/internal/project/disk"
)

func TestAShelfKeepsEachFileOnceUnderItsFirstName(t *testing.T) {
	root := t.TempDir()
	s := &Shelf{Root: root, Top: root, Dir: t.TempDir(), TooLarge: []string{"large"}}
	at := func(name string) string { return filepath.Join(root, name) }
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(name, text string) {
		check(s.BeforeChange(at(name)))
		check(os.WriteFile(at(name), []byte(text), 0o600))
	}
	move := func(from, to string) {
		check(s.BeforeRemoval(at(to)))
		check(os.Rename(at(from), at(to)))
		s.Moved(at(from), at(to))
	}
	for _, name := range []string{"edited", "moved", "replaced", "hidden", "renamed", "large", "node_modules/a"} {
		check(disk.Fill(at(name), strings.NewReader(name), 0o600, time.Time{}))
	}
	write("edited", "1")
	write("edited", "2")
	move("moved", "replaced")
	write("replaced", "3")
	move("hidden", "node_modules/a")
	write("node_modules/a", "4")
	write("large", "5")
	s.Spare(at("own"))
	write("own", "6")
	move("own", "edited")
	move("renamed", "other")
	s.Finish()

	var got []string
	disk.EachFile(s.Dir, func(rel string, _ fs.FileInfo) {
		text, err := os.ReadFile(filepath.Join(s.Dir, rel))
		check(err)
		got = append(got, rel+"="+string(text))
	})
	if want := []string{"edited=edited", "hidden=hidden", "moved=moved", "renamed=renamed", "replaced=replaced"}; !slices.Equal(got, want) {
		t.Errorf("the shelf has %q, want %q", got, want)
	}
}

func TestWhatLooksLikeAProduct(t *testing.T) {
	existed := func(rel string) bool { return rel == "env/pyvenv.cfg" || rel == "app/Cargo.toml" || rel == "src/a.c" }
	for file, want := range map[string]string{
		"web/dist/a/b.js": "web/dist/", "env/a.py": "env/", "app/target/debug/app": "app/target/", "src/a.o": "src/a.o",
		"target/notes.md": "", "data/rows.csv": "", ".env": "", "levels/one.map": "", "build": "",
	} {
		if got := productAbove(file, existed); got != want {
			t.Errorf("%s: %q, want %q", file, got, want)
		}
	}
}
