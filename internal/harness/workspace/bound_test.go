package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

func TestWhichWorkspacesAreSurplus(t *testing.T) {
	const tenth = Bound / 10
	now := time.Now()
	for name, c := range map[string]struct {
		uses []use // named a, b, c and so on, the last used first
		want []string
	}{
		"all fit":                           {[]use{{bytes: tenth}, {bytes: tenth}, {bytes: tenth}, {bytes: 7 * tenth}}, nil},
		"the oldest go":                     {[]use{{bytes: 3 * tenth}, {}, {}, {bytes: 6 * tenth}, {bytes: 6 * tenth}}, []string{"e"}},
		"three are large":                   {[]use{{bytes: Bound}, {bytes: Bound}, {bytes: Bound}, {bytes: 1}}, []string{"d"}},
		"no checkout":                       {[]use{{orphaned: true}, {bytes: Bound}, {bytes: Bound}, {bytes: Bound}}, []string{"a"}},
		"a killed exec in a moved checkout": {[]use{{orphaned: true, unfinished: true}}, nil},
		"a killed exec":                     {[]use{{bytes: Bound}, {}, {}, {bytes: 1, unfinished: true}}, nil},
		"long unused":                       {[]use{{}, {last: now.Add(-longestUnused - time.Hour)}}, []string{"b"}},
		"swollen caches":                    {[]use{{bytes: 2 * mostCached}, {cached: mostCached + 1}}, []string{"b"}},
	} {
		for i := range c.uses {
			c.uses[i].dir = string(rune('a' + i))
			if c.uses[i].last.IsZero() {
				c.uses[i].last = now.Add(-time.Duration(i) * time.Minute)
			}
		}
		slices.Reverse(c.uses)
		if got := surplus(c.uses, now); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v go", name, got)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, home string) *Workspace {
	w, err := Open(&project.Project{Root: t.TempDir(), Home: home})
	check(t, err)
	return w
}

func TestANewCheckoutPushesOutTheOldestThatIsNotInUse(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	busy := open(t, home)
	defer busy.Close()
	foreign := filepath.Join(busy.Base, "notes")
	check(t, os.Mkdir(foreign, 0o700))
	var used []*Workspace
	for i := range Spared + 1 {
		w := open(t, home)
		w.Close()
		// As if it had been measured at the bound, some minutes ago.
		then := time.Now().Add(time.Duration(i-Spared-1) * time.Minute)
		check(t, os.Chtimes(filepath.Join(w.Dir, ownerFile), then, then))
		check(t, os.Chtimes(filepath.Join(busy.Dir, ownerFile), then, then.Add(-time.Hour)))
		check(t, os.WriteFile(filepath.Join(w.Dir, sizeFile), []byte("1073741824 0"), 0o600))
		used = append(used, w)
	}
	for i, w := range used {
		if disk.Exists(w.Dir) != (i > 0) {
			t.Errorf("workspace %d is there: %v", i, disk.Exists(w.Dir))
		}
	}
	if !disk.Exists(busy.Dir) || !disk.Exists(foreign) {
		t.Error("a workspace in use was removed, or a folder that is none")
	}
}
