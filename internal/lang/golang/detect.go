package golang

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/survey"

	"golang.org/x/mod/modfile"
)

var detection = kit.Detection{Stacks: []string{"go"}, Detect: detectGo}

func detectGo(s *survey.Survey) {
	modules := s.Packages("go.mod")
	for _, dir := range modules {
		u := s.Package("go", dir)
		// These are the files that ./... reaches, which include examples.
		sources := slices.DeleteFunc(u.Named(`\.go$`), func(name string) bool {
			return s.Matches(`(^|/)([._]|testdata/|vendor/)`, name) || inNestedModule(u, name)
		})
		switch {
		case s.Matches(`(^|/)_`, dir): // Go's own sign for code that is not to be built.
		case !u.AnyContains(u.Filter(sources, `_test\.go$`), `(?m)^func (Test|Fuzz)|//\s*(?i:(unordered )?output):`):
			u.OmitUntested()
		case !s.Machine.Has("go"):
			u.LacksToolchain("go")
		default:
			addGoTests(u, sources)
			addGoTools(u)
		}
	}
}

func inNestedModule(u *survey.Unit, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if u.Has(dir + "/go.mod") {
			return true
		}
	}
	return false
}

func addGoTests(u *survey.Unit, sources []string) {
	u.Shared.PassEnv = []string{"GOPATH", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOPRIVATE"}
	if outsideWorkspace(u) {
		u.Shared.SetEnv("GOWORK", "off")
	}
	if strings.Contains(u.Text("go.mod"), "require") && !u.Has("vendor/modules.txt") {
		// Unlike go mod download, this never edits go.sum.
		u.Shared.Setup = [][]string{{"go", "list", "-e", "-deps", "-test", "-f", "{{/* download only */}}", "./..."}}
	}
	v := u.Add(survey.RoleTests, "tests", "go", "test", "-json", "-count=1")
	v.Runner = "go"
	v.Report("go-test", "")
	code := slices.DeleteFunc(slices.Clone(sources), func(name string) bool {
		return strings.HasSuffix(name, "_test.go")
	})
	if slices.ContainsFunc(code, func(name string) bool { return hasStatements(u, u.Text(name)) }) {
		v.Run = append(v.Run, "-coverprofile=${OUT}/cover.out")
		v.Report("go-cover", "${OUT}/cover.out")
	} else {
		u.Omit("coverage", "the module has no code outside its tests", "add some"+survey.ThenInit)
	}
	v.Run = append(v.Run, "./...")
}

// hasStatements reports whether a Go file gives coverage something to measure.
func hasStatements(u *survey.Unit, source string) bool {
	return u.Matches(`(?m)^func .*\{\s*[^\s}]`, source) && !u.Matches(`(?m)^//go:build (ignore|tools)\b`, source)
}

// outsideWorkspace reports whether the nearest go.work leaves the module out, in which
// case go refuses to build it.
func outsideWorkspace(u *survey.Unit) bool {
	for dir := u.Dir; ; dir = path.Dir(dir) {
		if text := u.Read(path.Join(dir, "go.work")); text != "" {
			work, err := modfile.ParseWork("go.work", []byte(text), nil)
			return err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
				return path.IsAbs(use.Path) || path.Join(dir, use.Path) == u.Dir
			})
		}
		if dir == "." {
			return false
		}
	}
}

func addGoTools(u *survey.Unit) {
	if vet := u.Add(survey.RoleTypes, "vet", "go", "vet", "./..."); !u.Automates(`(go|\$[({]GO[)}]) vet\b`) {
		vet.Ungated = "the project's own automation does not run it; go test runs its surest checks anyway"
	}
	addGolangci(u)
	configured := u.Has("staticcheck.conf") || u.Automates(`\bstaticcheck\b`)
	if tool := goTool(u, "staticcheck"); tool != nil {
		if v := u.Add(survey.RoleLint, "staticcheck", survey.Join(tool, "./...")...); !configured && len(tool) == 1 {
			v.Ungated = survey.MerelyInstalled
		}
	} else if configured {
		u.OmitUninstalled("staticcheck")
	}
	if tool := goTool(u, "govulncheck"); tool != nil {
		u.AddScan(survey.Join(tool, "./...")...)
	} else {
		u.Omit("a vulnerability scan", "govulncheck is not installed", "install it"+survey.ThenInit)
	}
}

func addGolangci(u *survey.Unit) {
	names := []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"}
	owner := u
	if !u.Has(names...) {
		owner = u.Package("go", ".")
	}
	configured, tool := owner.Has(names...), goTool(u, "golangci-lint")
	if tool == nil {
		if configured {
			u.OmitUninstalled("golangci-lint")
		}
		return
	}
	if configured && len(tool) == 1 {
		answer, _ := u.Ask("golangci-lint", "--version")
		answer, _, _ = strings.Cut(answer, "built with") // a development build gives only Go's
		if u.Matches(`\d\.\d`, answer) && u.Matches(`(?m)^[\s{]*"?version"?\s*[:=]\s*["']?2`, owner.Text(names...)) != survey.VersionIn(answer).AtLeast(2, 0) {
			u.Omit("golangci-lint", "its configuration is for another major version than the installed one",
				"install the matching version"+survey.ThenInit)
			return
		}
	}
	v := u.Add(survey.RoleLint, "lint", survey.Join(tool, "run", "--fix=false", "--allow-serial-runners", "./...")...)
	if !configured && len(tool) == 1 {
		v.Ungated = survey.MerelyInstalled
	}
}

// goTool returns the command of a tool that go.mod declares, or else that is on PATH.
func goTool(u *survey.Unit, name string) []string {
	if mod, err := modfile.Parse("go.mod", []byte(u.Text("go.mod")), nil); err == nil {
		if slices.ContainsFunc(mod.Tool, func(t *modfile.Tool) bool { return path.Base(t.Path) == name }) {
			return []string{"go", "tool", name}
		}
	}
	if u.Machine.Has(name) {
		return []string{name}
	}
	return nil
}
