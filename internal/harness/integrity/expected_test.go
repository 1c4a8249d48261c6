package integrity

import (
	"slices"
	"testing"
)

func TestWhichDataFilesBelongToTheTests(t *testing.T) {
	for _, c := range []struct {
		file, test, code string
		want             bool
	}{
		{"calc/expected.json", `os.ReadFile("expected.json")`, `import "shop/calc"`, true},
		{"cases.csv", `open(ROOT / 'cases.csv')`, "for case in cases:", true},
		{"cases.csv", `open("../cases.csv")`, "", true},
		{"golden/a.txt", `Path("golden").iterdir()`, "", true},
		{"golden/deep/a.txt", `filepath.Walk("./golden/", visit)`, "", true},
		{"golden/a.txt", `open(f"{HERE}/golden/{name}.txt")`, "", true},
		{"golden/a.txt", "read(`${__dirname}/golden/${name}.txt`)", "", true},
		{"golden/a.txt", `fmt.Sprintf("golden/%s.txt", name)`, `glob("*.txt")`, true},
		{"golden/a.txt", `diff out golden/$name.txt`, "", true},
		{"examples/add.out", `glob("examples/*.out")`, "", true},
		{"examples/add.out", `(ROOT / "examples").glob("*.py"); p.with_suffix(".out")`, "", true},
		{"calc/add.out", `filepath.Glob("*.out")`, "", true},
		{"the cases.csv", `open("the cases.csv")`, "", true},

		{"rates.json", `open("rates.json")`, `load("rates.json")`, false},
		{"calc/rates.json", `require("./rates.json")`, `require("./rates")`, false},
		{"calc/rates.json", `Open("rates.json")`, "//go:embed rates.json", false},
		{"templates/index.html", `assert page == "index.html"`, `Loader("templates")`, false},
		{"locales/de.json", `load("locales/de.json")`, `load(f"locales/{language}.json")`, false},
		{"calc/rates.json", `import "shop/calc"`, "", false},
		{"calc/rates.json", `glob("calc/*")`, "", false},
		{"config/app.yaml", "config = load()", "", false},
		{"deploy/app.json", `tmp.glob("*.json")`, "", false},
		{"calc/add.out", `Glob("*.out")`, `Glob("*.out")`, false},
		{"expected.json", `open("unexpected.json")`, "", false},
		{"a/expected.json", `open("b/expected.json")`, "", false},
	} {
		got := ExpectedValues([]string{c.file}, Sources{
			Tests:     slices.Values([]Source{{"calc/calc_test.go", c.test}}),
			Code:      slices.Values([]Source{{"calc/calc.go", c.code}}),
			HoldsCode: func(dir string) bool { return dir == "calc" || dir == "examples" },
		})
		if got[c.file] != c.want {
			t.Errorf("%s belongs to the tests: %t, where they have %s and the code has %s", c.file, got[c.file], c.test, c.code)
		}
	}
}
