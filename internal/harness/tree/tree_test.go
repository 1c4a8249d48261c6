package tree

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"proctor/internal/project"
)

func newProject(t testing.TB) *project.Project {
	t.Helper()
	root, _ := filepath.EvalSymlinks(t.TempDir())
	p := &project.Project{Root: root, Home: t.TempDir(), ID: "id"}
	git(t, p, "init", "-q")
	p.Repo = project.RepoAt(root)
	return p
}

func git(t testing.TB, p *project.Project, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = p.Root, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(args, err)
	}
	return string(out)
}

func write(t testing.TB, p *project.Project, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(p.Abs(name)), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(p.Abs(name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func snapshot(t testing.TB, tree *Tree) *Snapshot {
	t.Helper()
	s, err := tree.List().Snapshot(Watch{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func watched(s *Snapshot) (names []string) {
	for _, f := range s.files {
		if !f.hidden {
			names = append(names, f.path)
		}
	}
	return names
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	p := newProject(t)
	folders := []string{"", "a/", "b/", "a/b/", "a/a/", "a/b/c d/"}
	for _, folder := range folders {
		for _, name := range []string{"x", "xy", "x.log", "{x}", "#x", "!x", "[x]", "é", "x ", "1"} {
			write(t, p, folder+name, "")
		}
	}
	words := []string{"a", "b", "c d", "x", "*", "**", "***", "x*", "*.log", "?", "x?", "{x}", "{x,a}", "[ax]", "[!a]", "[^x]", "[a-c]", `\[x]`, `\#x`, "#x", `\!x`,
		`x\ `, "x  ", "é", "**.log", "[[:digit:]]", "[[:alpha:]]y", "[]x]", `x\`, "??"}
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 300 {
		var all strings.Builder
		for _, folder := range folders[:4] {
			var rules string
			for range random.IntN(3) {
				rules += pick("", "", "!") + pick("", "", "/") + pick("", "", pick(words...)+"/") + pick(append(words, "[x", "x**")...) + pick("", "", "/") + pick("\n", "\r\n")
			}
			write(t, p, folder+".gitignore", rules)
			fmt.Fprintf(&all, "%s.gitignore: %q\n", folder, rules)
		}
		want := strings.FieldsFunc(git(t, p, "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"), func(r rune) bool { return r == 0 })
		got := watched(snapshot(t, New(p, nil)))
		if slices.Sort(want); !slices.Equal(got, want) {
			only := func(a, b []string) []string {
				return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return slices.Contains(b, name) })
			}
			t.Errorf("%sonly we list %q, only git lists %q", all.String(), only(got, want), only(want, got))
		}
	}
}

// The hash is sealed with every run, so it must not change between releases.
func TestTheManifestsFormat(t *testing.T) {
	p := newProject(t)
	write(t, p, "a b", "")
	write(t, p, "new\nline", "")
	if err := os.Symlink("abc", p.Abs("link")); err != nil || os.Chmod(p.Abs("a b"), 0o700) != nil {
		t.Fatal(err)
	}
	const empty, abc = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	want := "100755 " + empty + " a b\n120000 " + abc + " link\n100644 " + empty + " \"new\\nline\"\n"
	if got := string(snapshot(t, New(p, nil)).Manifest); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestATrackedFileCountsWhereverItLies(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"build/kept", "build/made", "node_modules/kept", "node_modules/made", "coverage/lcov.info", "coverage/index.html", "target/x"} {
		write(t, p, name, "")
	}
	write(t, p, ".gitignore", "build/")
	git(t, p, "add", "-f", "build/kept", "node_modules/kept", "coverage/lcov.info")
	got := watched(snapshot(t, New(p, []string{"coverage/lcov.info"})))
	if want := []string{".gitignore", "build/kept", "node_modules/kept", "target/x"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestASubmoduleThatIsNotCheckedOutCountsByItsCommit(t *testing.T) {
	p := newProject(t)
	git(t, p, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",lib")
	before := snapshot(t, New(p, nil))
	git(t, p, "update-index", "--cacheinfo", "160000,"+strings.Repeat("2", 40)+",lib")
	if got := Describe(Diff(before.Manifest, snapshot(t, New(p, nil)).Manifest)); got != "lib (changed)" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyATreeThatTrustsMetadataReadsTheCache(t *testing.T) {
	p := newProject(t)
	write(t, p, "a", "content")
	honest := snapshot(t, New(p, nil))

	honest.Settle()
	liar := New(p, nil)
	save := liar.trustMetadata(0)
	snapshot(t, liar)
	liar.hashed["a"] = hashedFile{stamp: liar.hashed["a"].stamp}
	save()

	quick := New(p, nil)
	quick.TrustMetadata()
	if snapshot(t, quick).Hash == honest.Hash {
		t.Error("the cache was not used")
	}
	if snapshot(t, New(p, nil)).Hash != honest.Hash {
		t.Error("the cache changed a verdict's hash")
	}
}

// Whatever is done to the tree, a listing from the cache is the one that a walk gives.
func TestARecalledListingFollowsEveryChange(t *testing.T) {
	p, random := newProject(t), rand.New(rand.NewPCG(3, 3))
	steps := []string{
		"mkdir -p $D; echo $N >$D/a", "mkdir -p $D; echo $N >$D/b.log", "echo $N >>$D/a", "chmod +x $D/a", "rm $D/a", "rm -r $D", "mv $D/a $D/c",
		"rm $D/a; mkdir $D/a; echo $N >$D/a/x", "rm $D/a; ln -s $N $D/a", "git add -f $D/a $D/b.log", "git rm -rqf --cached $D",
		"echo '*.log' >$D/.gitignore", "echo '*' >$D/.gitignore", "echo x >$D/.gitignore", "echo build/ >.gitignore", ": >.gitignore",
		"git init -q $D", "rm -rf $D/.git", "git -C $D add -f b.log", ":", ":",
	}
	recalled := 0
	for n := range 250 {
		step := exec.Command("sh", "-c", steps[random.IntN(len(steps))])
		step.Dir = p.Root
		step.Env = []string{"PATH=" + os.Getenv("PATH"), fmt.Sprint("N=", n), "D=" + []string{"src", "build", "node_modules", ".cache"}[random.IntN(4)]}
		_ = step.Run() // many have nothing to work on
		quick := New(p, nil)
		save := quick.trustMetadata(0)
		listing, walked := quick.List(), New(p, nil).List()
		got, _ := listing.Snapshot(Watch{})
		want, _ := walked.Snapshot(Watch{})
		if got.Hash != want.Hash || got.Content != want.Content || !slices.Equal(listing.Ignored(), walked.Ignored()) {
			t.Fatalf("after %s with %s, got\n%swant\n%s", step, step.Env[2], got.Manifest, want.Manifest)
		} else if listing.recalled {
			recalled++
		}
		save()
		time.Sleep(11 * time.Millisecond) // a tick of the clock that stamps files
	}
	if recalled < 50 {
		t.Errorf("only %d listings were recalled", recalled)
	}
}

func BenchmarkSnapshot(b *testing.B) {
	p := newProject(b)
	for i := range 10_000 {
		write(b, p, fmt.Sprintf("%d/%d.go", i%200, i), strings.Repeat("x", 4096))
	}
	for b.Loop() {
		snapshot(b, New(p, nil))
	}
}

func FuzzIgnoreRules(f *testing.F) {
	f.Add("!/a/**/[[:alpha:]b-d\\]]*.go\\ \n*.o\nx/", "a/b/c.go")
	f.Fuzz(func(t *testing.T, rules, path string) {
		name := path[strings.LastIndex(path, "/")+1:]
		(&ignores{rules: parseIgnores(rules)}).ignored(path, name, len(path)%2 == 0)
		if (&ignores{rules: parseIgnores(rules + "\n!*")}).ignored(path, name, false) {
			t.Error("the last rule does not decide")
		}
	})
}
