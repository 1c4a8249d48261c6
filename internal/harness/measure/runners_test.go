package measure

import (
	"fmt"
	"strings"
	"testing"
)

func TestJestAndRSpecNameTheirTests(t *testing.T) {
	for _, c := range []struct{ kind, text, want, broken string }{
		{"jest", `{"numPassedTests": 9, "testResults": [{"assertionResults": [
			{"ancestorTitles": ["a", "b"], "status": "passed", "title": "c"}, {"title": "d", "status": "failed"}, {"title": "e", "status": "todo"}], "name": "f.js", "status": "failed"}]}`,
			"[{f.js > a > b > c passed} {f.js > d failed} {f.js > e skipped}]", ""},
		{"jest", `{"testResults": [{"assertionResults": [], "name": "f.js", "status": "failed"}]}`, "[]", "f.js"},
		{"rspec", `{"examples": [{"full_description": "A b", "status": "pending", "file_path": "./a_spec.rb"}], "summary": {"errors_outside_of_examples_count": 1}}`,
			"[{a_spec.rb > A b skipped}]", "outside of examples"},
	} {
		var tests []Test
		read := func(text string) (Result, error) {
			reader, _ := NewReader(c.kind, Options{OnTest: func(test Test) { tests = append(tests, test) }})
			_ = reader.Add(strings.NewReader(text))
			return reader.Result()
		}
		result, err := read(c.text)
		if err != nil || fmt.Sprint(tests) != c.want || !strings.Contains(result.Broken, c.broken) || (result.Broken == "") != (c.broken == "") || result.Metrics["tests.total"] != float64(len(tests)) {
			t.Errorf("%s: %v, %+v, %v", c.text, tests, result, err)
		}
		for _, bad := range []string{"{}", "[]", c.text[:len(c.text)-1], c.text[:len(c.text)/2]} {
			if _, err := read(bad); err == nil {
				t.Errorf("%s was read as %s", bad, c.kind)
			}
		}
	}
}
