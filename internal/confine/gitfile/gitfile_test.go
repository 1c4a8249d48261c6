package gitfile

import "testing"

func TestWhichChangesAreHarmless(t *testing.T) {
	const (
		core   = "[core]\n\tbare = false\n"
		topic  = "[branch \"topic\"]\n\tremote = origin\n\tmerge = refs/heads/topic\n"
		header = "# pack-refs with: peeled fully-peeled sorted \n"
		main   = "1111 refs/heads/main\n"
		tag    = "2222 refs/tags/v1\n^3333\n"
	)
	for _, c := range []struct {
		name, file, before, after string
		want                      bool
	}{
		{"nothing", Config, core + "[alias]\n\tx = a \\\n b\n", core + "[alias]\n\tx = a \\\n b\n", true},
		{"tracking a branch", Config, core, core + topic, true},
		{"deleting a branch", Config, topic + "\tdescription = mine\n" + core, core, true},
		{"renaming a branch", Config, "[branch \"a\"]\n\tdescription = x\n", "[branch \"b\"]\n\tdescription = x\n", true},
		{"a program", Config, core, core + "\tfsmonitor = ./x\n", false},
		{"a lost setting", Config, core, "[core]\n", false},
		{"a URL as a remote", Config, core, core + "[branch \"a\"]\n\tremote = ext::sh\n", false},
		{"another setting of a branch", Config, core, core + topic + "\tmergeOptions = -s x\n", false},
		{"a section after a branch", Config, core, core + topic + " [core] pager = x\n", false},
		{"a section beside a branch's header", Config, core, core + "[branch \"a\"][core]pager=x\n", false},
		{"a header that swallows settings", Config, core, "[core]\n[branch \"a\"]\n\tbare = false\n", false},
		{"a header in a joined line", Config, "[alias]\n\tx = a \\\n", "[alias]\n\tx = a \\\n" + topic, false},
		{"a deleted tag", PackedRefs, header + main + tag, header + main, true},
		{"the first header", PackedRefs, "", header, true},
		{"a ref that may not go", PackedRefs, header + main + tag, header + tag, false},
		{"a new ref", PackedRefs, header + main, header + main + tag, false},
		{"a moved ref", PackedRefs, header + tag, header + "4444 refs/tags/v1\n", false},
		{"another file", "shallow", "", "", false},
	} {
		mayDelete := func(ref string) bool { return ref != "refs/heads/main" }
		if got := IsHarmless(c.file, []byte(c.before), []byte(c.after), mayDelete); got != c.want {
			t.Errorf("%s: harmless is %v, want %v", c.name, got, c.want)
		}
	}
}
