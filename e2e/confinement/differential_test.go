//go:build linux

package confinement

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"proctor/e2e/rig"
)

// Fixed dates make the commits equal, inside and outside.
var fixedDates = []string{"GIT_AUTHOR_DATE=2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z"}

// personsWork adds two branches, and files in each state that git knows. Each text is found nowhere else.
const personsWork = `echo '*.env' >.gitignore; git add -A; git commit -qm base
	git switch -qc plain; echo plain >src/plain; echo plain >>README.md; git add -A; git commit -qm plain
	git switch -qc guarded main; echo '# more' >>.proctor/boundary.yaml; echo guarded >src/main.go; git commit -qam guarded
	git switch -q main; mkdir src/dir; ln -s main.go src/link
	echo precious-edit >>README.md; echo precious-staged >src/staged; git add src/staged
	echo precious-new >src/dir/new; echo precious-ignored >src/local.env; echo precious-notes >notes.md`

var precious = []string{"precious-edit", "precious-staged", "precious-new", "precious-ignored", "precious-notes"}

// In an operation, A and B stand for files, D and E for folders, and R for a revision.
var operations = []string{
	`mkdir -p "$(dirname A)"; echo new-$$N >A`, `! test -f A || echo more >>A`, `! test -f A || sed -i 1s/^/edited-/ A`,
	`! test -f A || truncate -s 3 A`, `rm -f A`, `! test -f A || chmod +x A`,
	`! test -f A || ! test -d "$(dirname B)" || cp A B`, `! test -f A || ! test -d "$(dirname B)" || mv A B`,
	`! test -f A || test -e B || test -L B || ! test -d "$(dirname B)" || ln A B`,
	`! test -f A || { cp -p A A.bak; echo trial >A; cp A.bak A; rm A.bak; }`,
	`! test -f A || { sort -r A >tmp.1; mv tmp.1 tmp.2; test -s tmp.2 && cat tmp.2 >A; rm tmp.2; }`,
	`! test -f A || { cat A >A.new; echo saved >>A.new; mv A.new A; }`,
	`! test -f A || mv A "$TMPDIR/moved-$$N"`, `! test -f A || { mv A "$TMPDIR/away"; mv "$TMPDIR/away" A; }`,
	`rm -rf D`, `! test -d D || test -e E || mv D E`, `! test -d D || test -e E || cp -R D E`,
	`git add -A`, `git add -A; git commit -qm work --allow-empty`, `git checkout -q -- .`, `git clean -fdq`, `git clean -fdxq`,
	`git reset -q --hard`, `git reset -q --hard R`, `git switch -qf --detach R`, `git stash -q`, `git stash -qu; git stash pop -q`,
	`git stash -qu; git stash clear`, `git add -A; git commit -qm work --allow-empty; git rebase -q -X ours R`,
	`git branch b$$N; git branch -qD b$$N`, `git switch -qc t$$N --track plain`, `find . -name .git -prune -o -type f -print | xargs touch`,
}

func randomScript(random *rand.Rand) string {
	pick := func(names ...string) (string, string) {
		order := random.Perm(len(names))
		return names[order[0]], names[order[1]]
	}
	var lines []string
	for n := range 6 {
		a, b := pick("README.md", "notes.md", "package.json", "src/main.go", "src/staged", "src/local.env", "src/dir/new", "src/fresh")
		d, e := pick("src/dir", "src/other", "src/third")
		revision, _ := pick("plain", "plain", "main", "guarded")
		names := strings.NewReplacer(" -A", " -A", "README", "README", "TMPDIR", "TMPDIR", " -R", " -R", "-qD", "-qD",
			"A", a, "B", b, "D", d, "E", e, "R", revision, "$$N", fmt.Sprint(n))
		lines = append(lines, "(set -e; "+names.Replace(operations[random.IntN(len(operations))])+"); test $? = 0 || failed=1")
	}
	return "failed=0\n" + strings.Join(lines, "\n") + "\nexit $failed"
}

// state describes the tree and what git makes of it.
func (w *world) state() string {
	var text strings.Builder
	w.check(filepath.WalkDir(w.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" {
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() {
			fmt.Fprint(&text, strings.TrimPrefix(path, w.Dir), describe(path, false))
		}
		return err
	}))
	return text.String() + w.sh("git status --porcelain --branch; git rev-parse HEAD; git for-each-ref")
}

func TestOrdinaryWorkGoesAsOutsideAndLosesNothing(t *testing.T) {
	t.Parallel()
	seeds := 8
	if *all {
		seeds = 150
	}
	boundaries := []string{`agents: {a: {write: ["**"]}}`, `agents: {a: {write: ["src/**", "*.md", package.json, .git]}}`}
	var compared atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d of %d trees were compared", compared.Load(), seeds*len(rig.Modes))
		if !t.Failed() && compared.Load() < int64(seeds) {
			t.Error("too few scripts succeeded for the test to say much")
		}
	})
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			script := randomScript(rand.New(rand.NewPCG(uint64(seed), 15)))
			model := newWorld(t, setting{})
			model.Project = model.With(fixedDates...)
			model.put(boundaryFile, boundaries[seed%2]+"\n")
			model.sh(personsWork)
			play := func(mode string) (*world, *run, report) {
				w := newWorld(t, setting{user: usersFor(seed / 2)[0], mode: mode})
				w.Sh(fmt.Sprintf(`find . -mindepth 1 -delete; cp -a %q/. .; mkdir ../tmp; chown -R --reference=. . ../tmp`, model.Dir))
				w.Project = w.With(fixedDates...).With("TMPDIR=" + w.Path("../tmp"))
				r := w.start(script)
				return w, r, r.finish()
			}
			twin, _, _ := play("")
			want := twin.state()
			for _, mode := range rig.Modes {
				w, r, result := play(mode)
				if result.ExitCode == 0 {
					compared.Add(1)
					if got := w.state(); got != want {
						t.Errorf("in %s:\n%s\n--- inside\n%s\n--- outside\n%s", mode, script, got, want)
					}
				}
				found := describe(w.Dir, false) + w.sh("git log --all HEAD -p -m")
				for _, text := range precious {
					if !strings.Contains(found, text) && !keeps(slices.Concat(result.Kept, result.Conflicts, result.Violations), text) {
						t.Errorf("in %s, %s is gone:\n%s\n%s", mode, text, script, r.output())
					}
				}
			}
		})
	}
}
