package handover

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"proctor/internal/harness/baseline"
	"proctor/internal/project"
)

// files reads a tree such as "a=1 b=2". A file's content stands for its hash.
func files(text string) map[string]string {
	all := map[string]string{}
	for word := range strings.FieldsSeq(text) {
		name, content, _ := strings.Cut(word, "=")
		all[name] = content
	}
	return all
}

// view takes every file but "code" for a test's.
func view(base, tree string) View {
	before, after := files(base), files(tree)
	v := View{Baseline: func(path string) string { return before[path] }, Protected: func(path string) bool { return path != "code" }}
	v.HoldsTests = func(path string) bool { return path != "data" }
	for name := range maps.Keys(files(base + " " + tree)) {
		if before[name] != after[name] {
			v.Now = v.Now.With(baseline.Delta{Path: name, Sum: after[name], Over: before[name]})
		}
	}
	return v
}

// describe gives each handover's files as "NAME:BEFORE>AFTER".
func describe(s State) string {
	var all []string
	for _, h := range s.Handovers {
		var owned []string
		for _, f := range h.Files {
			handed, _ := h.Tree.Find(f.Path)
			owned = append(owned, fmt.Sprintf("%s:%s>%s", f.Path, f.Sum, handed.Sum))
		}
		all = append(all, strings.Join(owned, " "))
	}
	return strings.Join(all, " | ")
}

// play takes trees in turn: one at a beginning, the next at a rest.
func play(base string, trees ...string) (s State) {
	for i, tree := range trees {
		if i%2 == 0 {
			s, _ = s.Begin(view(base, tree))
		} else {
			s = s.Rest(view(base, tree))
		}
	}
	return s
}

func TestWhatIsHandedOver(t *testing.T) {
	const base = "old=0"
	for _, c := range []struct {
		name  string
		trees []string
		want  string
	}{
		{"nothing", []string{"old=0"}, ""},
		{"only code", []string{"old=0 code=1"}, ""},
		{"a new test and an edit", []string{"old=1 new=1 code=1"}, "new:>1 old:0>1"},
		{"a deletion", []string{""}, ""},
		{"the agent's own", []string{"old=0", "old=0 own=1", "old=0 own=1 code=1"}, ""},
		{"beside the agent's own", []string{"old=0", "old=0 own=1", "old=0 own=1 new=1"}, "new:>1"},
		{"in the agent's own", []string{"old=0", "old=0 own=1", "old=0 own=2"}, "own:1>2"},
		{"a deletion stays the agent's", []string{"old=0 a=1", "old=0", "old=0 b=1"}, "a:>1 | b:>1"},
		{"a reverted edit too", []string{"old=1", "old=0", "old=0"}, "old:0>1"},
		{"an edit is followed", []string{"old=0 a=1", "old=0 a=1", "old=0 a=2"}, "a:>2"},
		{"an edit keeps the agent's in sight", []string{"old=0 a=1", "old=0 a=2", "old=0 a=3"}, "a:>1 | a:2>3"},
		{"data has no parts to tell apart", []string{"data=1", "data=2", "data=3"}, "data:2>3"},
		{"the agent's edit to data stays in sight", []string{"a=1 data=1", "a=1 data=2", "a=1 data=2 b=1"}, "a:>1 data:>1 | b:>1"},
		{"the person puts it back", []string{"old=0 a=1", "old=0", "old=0 a=1"}, "a:>1"},
		{"a withdrawal", []string{"old=0 a=1 b=1", "old=0 a=2 b=1", "old=0 b=1"}, "b:>1"},
		{"a withdrawn edit", []string{"old=1", "old=2", "old=0"}, ""},
		{"too many", []string{"a=1", "a=2", "a=3", "a=4", "a=5", "a=6", "a=7"}, "a:>3 | a:4>5 | a:6>7"},
	} {
		if got := describe(play(base, c.trees...)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhatOutlivesAMoveOfTheBaseline(t *testing.T) {
	for _, c := range []struct {
		name, base, tree string
		how              movement
		want             string
	}{
		{"other files moved", "old=0 more=1", "old=0 more=1", advanced, "a:>1 old:0>1"},
		{"upstream changed the file", "old=5", "old=5", advanced, "a:>1"},
		{"the tests were pushed", "old=1 a=1", "old=1 a=1", advanced, ""},
		{"the agent's work was merged", "old=0 code=1", "old=0 code=1", merged, ""},
		{"a part was merged", "old=0 code=1", "old=0 code=1 a=2", merged, "a:>1"},
		{"a first commit", "old=2 a=1", "old=2 a=1", appeared, "old:0>1"},
	} {
		s := play("old=0", "old=1 a=1", "old=0 code=1").rebase(view(c.base, c.tree), c.how)
		if got := describe(s); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOnlyAPersonsOwnEditClearsAFailure(t *testing.T) {
	failed := State{}.Failed("tests", view("", "a=1").Now, []string{"A"})
	for left, want := range map[string]bool{"a=1": false, "a=2": true} {
		s, _ := failed.Rest(view("", left)).Begin(view("", "a=3"))
		if s.IsWatched("tests", "A") != want {
			t.Errorf("the agent left %s, and the failure is remembered: %t", left, !want)
		}
	}
	again := failed.Failed("tests", view("", "a=2").Now, []string{"A"})
	if len(again.Failures) != 1 || again.Failures[0].Tree[0].Sum != "1" {
		t.Errorf("the first version is lost: %v", again.Failures)
	}
}

func TestWhichRecordHoldsOnABranch(t *testing.T) {
	// A commit descends from those whose names start its own.
	on := func(branch, head, state string) record {
		return record{Branch: branch, Head: project.ObjectID(head), Baseline: project.ObjectID(state), Turn: Person}
	}
	for _, c := range []struct {
		name, branch, head string
		byAgent            bool
		all                []record
		want               string
	}{
		{"the same, rebased", "work", "xy", false, []record{on("work", "ab", "work's")}, "work's"},
		{"a branch from it", "new", "abc", false, []record{on("work", "ab", "work's")}, "work's"},
		{"an older branch", "main", "a", false, []record{on("work", "ab", "work's")}, ""},
		{"an agent's dodge", "main", "a", true, []record{on("work", "ab", "work's")}, "work's"},
		{"back again", "work", "ab", false, []record{on("work", "ab", "work's"), on("main", "a", "main's")}, "work's"},
		{"back to a later commit", "work", "ab", false, []record{on("work", "a", "work's"), on("main", "a", "main's")}, "work's"},
		{"merged", "main", "abc", false, []record{on("main", "a", "main's"), on("work", "ab", "work's")}, "work's"},
		{"detached at an old commit", "", "a", false, []record{on("", "ab", "detached")}, ""},
		{"a new worktree", "work", "ab", false, []record{{Worktree: "w", Branch: "work", Baseline: "work's"}}, "work's"},
	} {
		got := choose(c.all, history{
			branch: c.branch,
			head:   func() project.ObjectID { return project.ObjectID(c.head) },
			descends: func(commit, ancestor project.ObjectID) bool {
				return strings.HasPrefix(string(commit), string(ancestor))
			},
			agentSwitched: func() bool { return c.byAgent },
		})
		if string(got.Baseline) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got.Baseline, c.want)
		}
	}
}

func TestAnyFileNameSurvivesSealing(t *testing.T) {
	want := baseline.Moment{{Path: "a \"b\"\n\xff.py", Sum: "1", Mode: 0o100755, Kept: true}, {Path: "gone", Over: "2"}}
	text, err := json.Marshal(State{Left: want})
	var got State
	if err == nil {
		err = json.Unmarshal(text, &got)
	}
	if err != nil || !slices.Equal(got.Left, want) {
		t.Errorf("got %v, %v", got.Left, err)
	}
}

func TestAnAdditionLeavesOlderHandoversAsTheyAre(t *testing.T) {
	byPerson := func(path string) bool { return path != "agents" }
	s, handed := play("", "a=1 b=1").Add(view("", "a=2 c=1 agents=1 code=1"), byPerson)
	if got, want := describe(s), "a:>1 b:>1 | a:1>2 c:>1"; got != want || !handed || !s.Handovers[1].OnlyAdds {
		t.Fatalf("got %q, want %q as an addition", got, want)
	}
	if _, again := s.Add(view("", "a=2 c=1"), byPerson); again {
		t.Error("the same files were handed over twice")
	}
	s, _ = s.Rest(view("", "a=2 c=1")).Begin(view("", "a=2 c=1 d=1"))
	if got, want := describe(s), "a:>1 b:>1 | a:1>2 c:>1 | d:>1"; got != want || !s.Handovers[1].OnlyAdds {
		t.Errorf("after the next beginning: got %q, want %q", got, want)
	}
}
