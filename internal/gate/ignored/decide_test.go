package ignored

import "testing"

func TestWhoseAFileIs(t *testing.T) {
	known := knownFile{Persons: "person's", Agents: "agent's"}
	for _, c := range []struct {
		name            string
		known           knownFile
		sum             string
		moment          Moment
		byAgent, isCode bool
		want            reason
	}{
		{"there at first use", knownFile{}, "new", firstUse, false, true, ""},
		{"a confined agent's before first use", knownFile{}, "new", firstUse, true, false, byAgent},
		{"there when an agent begins", knownFile{}, "new", Begins, false, true, ""},
		{"left by an agent that never rested", knownFile{}, "new", Begins, true, false, byAgent},
		{"an earlier agent's", known, "agent's", Begins, false, false, byAgent},
		{"an agent's, since edited by the person", known, "new", Begins, false, true, ""},
		{"written again as the person had it", known, "person's", Rests, true, true, ""},
		{"edited by an agent", known, "new", Verifying, true, false, byAgent},
		{"new, by anyone", knownFile{}, "", Verifying, false, false, unclaimed},
		{"the person's settings, edited by anyone", known, "new", Verifying, false, false, ""},
		{"the person's code, edited by anyone", known, "new", Verifying, false, true, unclaimed},
		{"an agent's settings, edited by anyone", knownFile{Agents: "agent's"}, "new", Verifying, false, false, unclaimed},
		{"approved", known, "agent's", Approval, true, true, ""},
	} {
		got := owner(c.known, c.sum, writing{c.moment, func() bool { return c.byAgent }, c.isCode, func() bool { return false }})
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOnlyThePersonsSettingsAreTheirsAfterAnInterruption(t *testing.T) {
	yes := func() bool { return true }
	known := knownFile{Persons: "person's"}
	for _, c := range []struct {
		known  knownFile
		moment Moment
		isCode bool
		want   reason
	}{
		{known, Begins, false, ""},
		{known, Begins, true, byAgent},
		{known, Verifying, false, byAgent},
		{knownFile{}, Begins, false, byAgent},
	} {
		if got := owner(c.known, "new", writing{c.moment, yes, c.isCode, yes}); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestBuildOutputIsToldByItsSources(t *testing.T) {
	s := &sources{stems: map[string][]string{
		"a": {"src/a.ts"}, "a.test": {"src/a.test.ts"}, "Cart": {"src/Cart.java"}, "__init__": {"pkg/__init__.py"},
		"config.example": {"config.example.js"}, "settings": {"settings.py"},
	}}
	for _, c := range []struct {
		path  string
		files []string
		want  bool
	}{
		{"dist", []string{"dist/a.js", "dist/a.d.ts", "dist/a.js.map", "dist/gone.js"}, true},
		{"build", []string{"build/a.test.js", "build/notes.txt", "build/more.txt"}, true},
		{"out", []string{"out/Cart.class", "out/Cart$1.class"}, true},
		{"src/a.js", nil, true},
		{"a.js", nil, false},
		{"config.js", nil, false},
		{"settings.json", nil, false},
		{"gen", []string{"gen/__init__.py", "gen/api_pb2.py"}, false},
		{"lib", []string{"lib/a.js", "lib/b.js", "lib/c.js"}, false},
		{"data", []string{"data/a.json"}, false},
	} {
		e := &entry{files: []file{{path: c.path}}}
		e.Path, e.IsDir = c.path, c.files != nil
		for _, name := range c.files {
			e.files = append(e.files, file{path: name})
		}
		if got := s.explain(e); got != c.want {
			t.Errorf("%s: got %t", c.path, got)
		}
	}
}
