package inputs

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

var seeds = flag.Int("seeds", 1, "how many random histories to try on each way of building")

// compile builds only what looks out of date and never cleans, as make and tsc do. A source may ask for a second output.
const compile = `mkdir -p $DIR; for f in $(find src -name '*.t'); do o=$DIR/$(echo $f | tr / -).o
	test $o -nt $f || cp $f $o; ! grep -q twice $f || cp $f $o.o; done`

// check prints all that was built, and fails if any of that is bad.
const check = `find $DIR -name '*.o' | sort | xargs -r grep '' /dev/null || true; ! find $DIR -name '*.o' | xargs -r grep -q bad`

func TestAWarmWorkspaceGivesTheVerdictOfAnEmptyOne(t *testing.T) {
	const install = "test -d node_modules || mkdir node_modules; "
	for name, way := range map[string]struct{ dir, setup, run string }{
		"into build":           {"build", "", compile + "; " + check},
		"into a nested folder": {"tmp/made", "", compile + "; " + check},
		"beside the sources":   {"src", "", compile + "; " + check},
		"in a setup":           {"dist", compile, check},
		"in an install hook":   {"dist", install + compile, check},
		"into a cache":         {"node_modules/.cache/built", install, compile + "; " + check},
		"among dependencies":   {"node_modules/built", install, compile + "; " + check},
	} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				t.Parallel()
				keys := []string{"env: {DIR: " + way.dir + "}"}
				if way.setup != "" {
					keys = append(keys, fmt.Sprintf("setup: [sh, -ec, %q]", way.setup))
				}
				p := project(t, way.run, "*.o\nbuild\ndist\ntmp\nnode_modules", keys...)
				compareWithEmpty(t, p, rand.New(rand.NewPCG(uint64(seed), uint64(len(name)))))
			})
		}
	}
}

func compareWithEmpty(t *testing.T, p *rig.Project, random *rand.Rand) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	source := func() string { return pick("src/a.t", "src/b.t", "src/c.t", "src/deep/a.t") }
	warm, aside := p.Home+"-work", p.Home+"-aside"
	p.Sh("mkdir src/deep; echo good twice >src/a.t; echo bad >src/b.t; echo good >src/deep/a.t; touch src/deep/keep")
	p.Run("ci").Want(2)
	for range 10 {
		write := fmt.Sprintf("echo %s >%s", pick("good", "good", "fine", "bad", "good twice"), source())
		step := pick(write, write, write+"; touch -t 200001010000 src/*.t", "rm -f "+source(), "rm -f src/b.t", "mv "+source()+" "+source())
		p.Sh("{ " + step + "; } 2>/dev/null || true")
		got := p.Run("ci")
		if err := os.Rename(warm, aside); err != nil {
			t.Fatal(err)
		}
		want := p.Run("ci")
		if err := os.RemoveAll(warm); err != nil || os.Rename(aside, warm) != nil {
			t.Fatal("cannot put the warm workspace back", err)
		}
		if got.Code != want.Code || !slices.Equal(built(got), built(want)) {
			t.Fatalf("after %s, a warm workspace exits %d with %q, and an empty one %d with %q", step, got.Code, built(got), want.Code, built(want))
		}
	}
}

func built(r rig.Result) []string {
	return slices.DeleteFunc(strings.Split(r.Stderr, "\n"), func(line string) bool { return !strings.HasPrefix(line, "[tests] ") })
}

// golangci-lint would report another checkout's findings, whose nolint comments it then can't find.
func TestALintersResultsFromAnotherCheckoutAreNotRead(t *testing.T) {
	t.Parallel()
	p := project(t, `test ! -e "${GOLANGCI_LINT_CACHE:-$HOME/.cache/golangci-lint}/result"`, "")
	p.Write("go.mod", "module m\n")
	p.Write("../user/.cache/golangci-lint/result", "of another checkout")
	p.Run("ci").Want(0)
}

func TestDependenciesGoWithWhatTheyWereInstalledFrom(t *testing.T) {
	t.Parallel()
	const install = "echo installing; mkdir node_modules; cp local/index.js node_modules; tr a-z A-Z <schema >node_modules/client; cat README.md src/app.py"
	p := project(t, "cat node_modules/index.js node_modules/client", "node_modules", `setup: [sh, -ec, "test -d node_modules || { `+install+`; }"]`)
	p.Sh("mkdir local; echo first | tee local/index.js schema README.md")
	p.Run("ci").Want(0, "[tests] first", "[tests] FIRST")
	p.Sh("echo more | tee README.md src/app.py")
	p.Run("ci").Want(0).Lacks("setup] installing")
	p.Write("schema", "second\n")
	p.Run("ci").Want(0, "[tests] SECOND")
	p.Write("local/index.js", "third\n")
	p.Run("ci").Want(0, "[tests] third")
}

func TestWhatAnInstallerLeftAmongTheSourcesOutlastsItsRun(t *testing.T) {
	t.Parallel()
	p := project(t, "cat src/_version.py", "_version.py\n.venv",
		`setup: [sh, -ec, "test -d .venv || { : python3 -m venv; mkdir .venv; echo installing; echo v1 >src/_version.py; }"]`)
	p.Run("ci").Want(0, "installing", "v1")
	p.Write("src/app.py", "changed")
	p.Run("ci").Want(0, "v1").Lacks("setup] installing")
}
