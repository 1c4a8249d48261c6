package propose

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"proctor/internal/harness/contract"
	"proctor/internal/lang/survey"
	"proctor/internal/project/config"
)

// fakeMachine has the programs that are its keys. A key of several words is the start of
// a question, and its value is the answer.
type fakeMachine map[string]string

func (m fakeMachine) Has(program string) bool {
	for key := range m {
		if strings.Fields(key)[0] == program {
			return true
		}
	}
	return false
}

func (m fakeMachine) Ask(_ string, argv ...string) (string, bool) {
	for key, answer := range m {
		if strings.Contains(key, " ") && strings.HasPrefix(strings.Join(argv, " "), key) {
			return answer, true
		}
	}
	return "", false
}

// Getenv takes a key such as "$NAME".
func (m fakeMachine) Getenv(name string) string { return m["$"+name] }

func tools(names ...string) fakeMachine {
	m := fakeMachine{}
	for _, name := range names {
		question, answer, _ := strings.Cut(name, " => ")
		m[question] = answer
	}
	return m
}

// files is a project. A name that starts with "!" is ignored by git, and a text that
// starts with "#!" is executable.
type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// plan detects, and checks that the contract loads and says what the plan says.
func plan(t *testing.T, project files, machine survey.Machine, options Options) (*Plan, *contract.Contract) {
	t.Helper()
	fsys := fstest.MapFS{}
	var watched []string
	for name, text := range project {
		name, ignored := strings.CutPrefix(name, "!")
		fsys[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		if strings.HasPrefix(text, "#!") {
			fsys[name].Mode = 0o755
		}
		if !ignored {
			watched = append(watched, name)
		}
	}
	p, err := Detect(fsys, watched, machine, options)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := config.Parse("workflow.yaml", p.Contract())
	if err != nil {
		t.Fatalf("%v\n%s", err, p.Contract())
	}
	c, err := contract.Parse(doc)
	if err != nil {
		t.Fatalf("%v\n%s", err, p.Contract())
	}
	for i, v := range p.Verifiers {
		got := c.Verifiers[i]
		if got.ID != v.ID || !slices.Equal(got.Run, v.Run) || !maps.Equal(got.Env, v.Env) ||
			v.Dir != "." && got.Cwd != v.Dir || len(v.Setup) > 0 && !reflect.DeepEqual([][]string(got.Setup), v.Setup) {
			t.Errorf("planned %+v, but the contract says %+v", v, got)
		}
	}
	return p, c
}

type detection struct {
	name    string
	files   files
	machine fakeMachine
	stack   string
	// needs is a program that reads one of the files.
	needs string
	// ids lists the verifiers in order. "?" marks one outside the gate, "!" one that is always red.
	ids string
	// has and lacks are looked for in the summary and the contract.
	has, lacks []string
}

func check(t *testing.T, cases []detection) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if c.needs != "" {
				needProgram(t, c.needs)
			}
			p, loaded := plan(t, c.files, c.machine, Options{Stack: c.stack})
			var ids []string
			for _, v := range p.Verifiers {
				id := v.ID
				if !slices.ContainsFunc(loaded.Gate.Checks, func(c contract.Check) bool { return c.Verifier == v.ID }) {
					id += "?"
				}
				if v.Problem != "" {
					id += "!"
				}
				ids = append(ids, id)
			}
			if got := strings.Join(ids, " "); got != c.ids {
				t.Errorf("verifiers are %q, want %q", got, c.ids)
			}
			text := p.Summary() + string(p.Contract())
			for _, want := range c.has {
				if !strings.Contains(text, want) {
					t.Errorf("lacks %q", want)
				}
			}
			for _, unwanted := range c.lacks {
				if strings.Contains(text, unwanted) {
					t.Errorf("has %q", unwanted)
				}
			}
			if t.Failed() {
				t.Log(text)
			}
		})
	}
}

func goModule(dir string) files {
	return files{
		dir + "go.mod":    "module m\n",
		dir + "m.go":      "package m\nfunc F() int { return 1 }\n",
		dir + "m_test.go": "package m\nfunc TestF(t *testing.T) {}\n",
	}
}

func TestProjects(t *testing.T) {
	script := files{"package.json": `{"scripts": {"test": "sh t.sh"}}`}
	check(t, []detection{
		{name: "nothing found is red", ids: "tests!", has: []string{"no tests were found", "exit 1"}},
		{name: "two stacks in one directory", files: goModule("").with(script), machine: tools("go", "npm"),
			ids: "go-tests vet? node-tests"},
		{name: "one stack chosen", files: goModule("").with(script), machine: tools("go", "npm"), stack: "node", ids: "tests"},
		{name: "the chosen stack is absent", files: goModule(""), machine: tools("go"), stack: "rust", ids: "tests!",
			has: []string{"for the rust stack"}},
		{name: "a missing toolchain closes the gate", files: goModule("api/").with(script), machine: tools("npm"),
			ids: "api-tests! tests", has: []string{"go is not installed"}},
		{name: "foreign code", machine: tools("go"), ids: "tests vet?",
			files: goModule("").with(goModule("vendor/x/")).with(goModule("a/testdata/x/")).with(goModule("examples/x/")).
				with(goModule("tests/cases/x/")).with(goModule("_old/")).with(goModule(".cache/x/")).with(goModule("!build/")).
				with(goModule("deps/lib/")).with(files{".gitmodules": "[submodule \"lib\"]\n\tpath = deps/lib\n"})},
		{name: "ids stay unique", files: goModule("a b/").with(goModule("a-b/")).with(goModule("日本/")), machine: tools("go"),
			ids: "a-b-tests a-b-vet? a-b-tests-2 a-b-vet-2? tests vet?"},
		{name: "a directory that would expand", files: goModule("${OUT}/"), machine: tools("go"), ids: "tests!",
			has: []string{"cannot name its directory"}},
		{name: "a mirror for Corepack", files: script.with(files{"pnpm-lock.yaml": ""}), ids: "tests audit?",
			machine: tools("pnpm", "$COREPACK_NPM_TOKEN => x"), has: []string{"COREPACK_NPM_REGISTRY", "COREPACK_NPM_TOKEN"},
			lacks: []string{"COREPACK_NPM_PASSWORD"}},
		{name: "gitleaks configured", files: script.with(files{".gitleaks.toml": "", "!.git/HEAD": ""}),
			machine: tools("npm", "gitleaks"), ids: "tests secrets"},
		{name: "gitleaks merely installed", files: script.with(files{"!.git/HEAD": ""}),
			machine: tools("npm", "gitleaks"), ids: "tests secrets?"},
		{name: "gitleaks absent", files: script.with(files{".gitleaks.toml": ""}), machine: tools("npm"), ids: "tests",
			has: []string{"install gitleaks"}},
	})
}

func TestOddDirectoriesStayText(t *testing.T) {
	for _, dir := range []string{
		"a: b", "#x", "it's", `say "hi"`, "true", "1e3", "007", "~", "- x", "-x", "[a]", "{a,b}", "*a", "&a", "a\nb: c", "a\tb",
		"\x1b[2J", "é", "a\u2028b", "a\u0085b", `a\b`, "%s", "$HOME", "`id`", " x ", "2026-01-01", "<<", "=", "@a", "|",
	} {
		project := goModule(dir + "/").with(files{dir + "/package.json": `{"scripts": {"test": "c8 sh t.sh"}}`})
		p, c := plan(t, project, tools("go", "npm"), Options{})
		if len(c.Verifiers) != 3 || c.Verifiers[0].Cwd != dir {
			t.Errorf("%q: %+v", dir, c.Verifiers)
		}
		if want := []string{survey.GlobQuote(dir) + "/coverage"}; !slices.Equal(c.Verifiers[0].WatchExclude, want) {
			t.Errorf("%q: excludes %q, want %q", dir, c.Verifiers[0].WatchExclude, want)
		}
		if strings.ContainsAny(p.Summary(), "\x1b\t\u0085") {
			t.Errorf("%q reaches the terminal unescaped", dir)
		}
	}
}

func TestUnknownOptions(t *testing.T) {
	for _, options := range []Options{{Stack: "cobol"}, {Profile: "loose"}} {
		if _, err := Detect(fstest.MapFS{}, nil, tools(), options); err == nil || !strings.Contains(err.Error(), "use one of") {
			t.Errorf("%+v: %v", options, err)
		}
	}
}

func TestHost(t *testing.T) {
	host := survey.Host{Root: t.TempDir()}
	if !host.Has("go") || host.Has("proctor-no-such-program") {
		t.Error("Has does not follow PATH")
	}
	if answer, ok := host.Ask(".", "go", "version"); !ok || !survey.VersionIn(answer).AtLeast(1, 20) {
		t.Errorf("go version: %q, %v", answer, ok)
	}
	if _, ok := host.Ask(".", "go", "no-such-command"); ok {
		t.Error("a failing question succeeded")
	}
}
