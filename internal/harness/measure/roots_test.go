package measure

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// In each case one file of one line ran, and another of the same name did not.
func TestNamesakesUnderDifferentRootsStayApart(t *testing.T) {
	tree := Tree{
		Has: func(file string) bool {
			return slices.Contains([]string{"/p/api/u.py", "/p/web/u.py", "one.py", "/p/one.py"}, file)
		},
		HasSeveral: func(ending string) bool { return ending == "u.py" },
	}
	cobertura := func(sources string, hits ...int) string {
		text := "<coverage><sources><source>" + strings.ReplaceAll(sources, " ", "</source><source>") +
			"</source></sources>"
		for _, hit := range hits {
			text += fmt.Sprintf(`<class name="u" filename="u.py"><lines><line number="1" hits="%d"/></lines></class>`, hit)
		}
		return text + "</coverage>"
	}
	lcov := func(file string, hit int) string { return fmt.Sprintf("SF:%s\nDA:1,%d\nend_of_record\n", file, hit) }
	istanbul := func(hit int) string {
		return fmt.Sprintf(`{"u.py": {"statementMap": {"0": {"start": {"line": 1}}}, "s": {"0": %d}}}`, hit)
	}
	jacoco := func(module string, hit int) string {
		const text = `<report name=%q><package><sourcefile name="U"><line nr="1" mi="1" ci="%d"/></sourcefile></package></report>`
		return fmt.Sprintf(text, module, hit)
	}
	type files = map[string]string
	for _, c := range []struct {
		name, kind string
		files      files
		total      float64
		ran        string // the path that is given for the line that ran
	}{
		{"sources of one report", "cobertura", files{"": cobertura("/p/lib /p/api /p/web", 0, 1)}, 2, "/p/web/u.py"},
		{"sources that are gone", "cobertura", files{"": cobertura("/q/a /q/b", 1, 0)}, 2, "u.py"},
		{"a source each", "cobertura", files{"/1": cobertura("/p/api", 1), "/2": cobertura("/p/web", 0)}, 2,
			"/p/api/u.py"},
		{"shards of one source", "cobertura", files{"/1": cobertura("/p/api", 1), "/2": cobertura("/p/api", 0)}, 1,
			"/p/api/u.py"},
		{"a report in each package", "lcov", files{"/p/api/c/l": lcov("u.py", 1), "/p/web/c/l": lcov("u.py", 0)}, 2,
			"/p/api/u.py"},
		{"reports outside the tree", "lcov", files{"/out/a": lcov("u.py", 1), "/out/b": lcov("u.py", 0)}, 2,
			"/out/a/u.py"},
		{"shards outside the tree", "lcov", files{"/out/a": lcov("one.py", 1), "/out/b": lcov("one.py", 0)}, 1,
			"one.py"},
		{"shards in the tree", "lcov", files{"/p/a/l": lcov("one.py", 1), "/p/b/l": lcov("one.py", 0)}, 1, "/p/one.py"},
		{"relative keys", "istanbul", files{"/p/api/c": istanbul(1), "/p/web/c": istanbul(0)}, 2, "/p/api/u.py"},
		{"two modules", "jacoco", files{"/1": jacoco("api", 1), "/2": jacoco("web", 0)}, 2, "U"},
		{"two runs of a module", "jacoco", files{"/1": jacoco("api", 1), "/2": jacoco("api", 0)}, 1, "U"},
	} {
		ran := ""
		reader, _ := NewReader(c.kind, Options{Tree: tree, OnLines: func(file []byte, span Span) {
			if span.Covered {
				ran = string(file)
			}
		}})
		for _, path := range slices.Sorted(maps.Keys(c.files)) {
			_ = reader.AddFile(path, strings.NewReader(c.files[path])) // Result repeats the error
		}
		result, err := reader.Result()
		if err != nil || result.Metrics["lines.total"] != c.total || result.Metrics["lines.covered"] != 1 ||
			ran != c.ran {
			t.Errorf("%s: got %v in %q, %v; want 1 of %v in %q", c.name, result.Metrics, ran, err, c.total, c.ran)
		}
	}
}
