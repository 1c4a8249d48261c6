package stack

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/contract"

	"golang.org/x/mod/modfile"
)

func detectGo(s *survey) {
	modules := s.packages("go.mod")
	for _, dir := range modules {
		u := s.unit("go", dir)
		// These are the files that ./... reaches, which include examples.
		sources := slices.DeleteFunc(u.named(`\.go$`), func(name string) bool {
			return s.matches(`(^|/)([._]|testdata/|vendor/)`, name) || inNestedModule(u, name)
		})
		switch {
		case s.matches(`(^|/)_`, dir): // Go's own sign for code that is not to be built.
		case !u.anyContains(u.filter(sources, `_test\.go$`), `(?m)^func (Test|Fuzz)|//\s*(?i:(unordered )?output):`):
			u.omitUntested()
		case !s.machine.Has("go"):
			u.lacksToolchain("go")
		default:
			addGoTests(u, sources)
			addGoTools(u)
		}
	}
}

func inNestedModule(u *unit, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if u.has(dir + "/go.mod") {
			return true
		}
	}
	return false
}

func addGoTests(u *unit, sources []string) {
	u.shared.PassEnv = []string{"GOPATH", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOPRIVATE"}
	if outsideWorkspace(u) {
		u.shared.setEnv("GOWORK", "off")
	}
	if strings.Contains(u.text("go.mod"), "require") && !u.has("vendor/modules.txt") {
		// Unlike go mod download, this never edits go.sum.
		u.shared.Setup = [][]string{{"go", "list", "-e", "-deps", "-test", "-f", "{{/* download only */}}", "./..."}}
	}
	v := u.add(RoleTests, "tests", "go", "test", "-json", "-count=1")
	v.Runner = contract.Go
	v.report("go-test", "")
	code := slices.DeleteFunc(slices.Clone(sources), func(name string) bool {
		return strings.HasSuffix(name, "_test.go")
	})
	if slices.ContainsFunc(code, func(name string) bool { return hasStatements(u, u.text(name)) }) {
		v.Run = append(v.Run, "-coverprofile=${OUT}/cover.out")
		v.report("go-cover", "${OUT}/cover.out")
	} else {
		u.omit("coverage", "the module has no code outside its tests", "add some"+thenInit)
	}
	v.Run = append(v.Run, "./...")
}

// hasStatements reports whether a Go file gives coverage something to measure.
func hasStatements(u *unit, source string) bool {
	return u.matches(`(?m)^func .*\{\s*[^\s}]`, source) && !u.matches(`(?m)^//go:build (ignore|tools)\b`, source)
}

// outsideWorkspace reports whether the nearest go.work leaves the module out, in which
// case go refuses to build it.
func outsideWorkspace(u *unit) bool {
	for dir := u.dir; ; dir = path.Dir(dir) {
		if text := u.read(path.Join(dir, "go.work")); text != "" {
			work, err := modfile.ParseWork("go.work", []byte(text), nil)
			return err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
				return path.IsAbs(use.Path) || path.Join(dir, use.Path) == u.dir
			})
		}
		if dir == "." {
			return false
		}
	}
}

func addGoTools(u *unit) {
	if vet := u.add(RoleTypes, "vet", "go", "vet", "./..."); !u.automates(`(go|\$[({]GO[)}]) vet\b`) {
		vet.Ungated = "the project's own automation does not run it; go test runs its surest checks anyway"
	}
	addGolangci(u)
	configured := u.has("staticcheck.conf") || u.automates(`\bstaticcheck\b`)
	if tool := goTool(u, "staticcheck"); tool != nil {
		if v := u.add(RoleLint, "staticcheck", join(tool, "./...")...); !configured && len(tool) == 1 {
			v.Ungated = merelyInstalled
		}
	} else if configured {
		u.omitUninstalled("staticcheck")
	}
	if tool := goTool(u, "govulncheck"); tool != nil {
		u.addScan(join(tool, "./...")...)
	} else {
		u.omit("a vulnerability scan", "govulncheck is not installed", "install it"+thenInit)
	}
}

func addGolangci(u *unit) {
	names := []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"}
	owner := u
	if !u.has(names...) {
		owner = u.unit("go", ".")
	}
	configured, tool := owner.has(names...), goTool(u, "golangci-lint")
	if tool == nil {
		if configured {
			u.omitUninstalled("golangci-lint")
		}
		return
	}
	if configured && len(tool) == 1 {
		answer, _ := u.ask("golangci-lint", "--version")
		answer, _, _ = strings.Cut(answer, "built with") // a development build gives only Go's
		if u.matches(`\d\.\d`, answer) && u.matches(`(?m)^[\s{]*"?version"?\s*[:=]\s*["']?2`, owner.text(names...)) != versionIn(answer).atLeast(2, 0) {
			u.omit("golangci-lint", "its configuration is for another major version than the installed one",
				"install the matching version"+thenInit)
			return
		}
	}
	v := u.add(RoleLint, "lint", join(tool, "run", "--fix=false", "--allow-serial-runners", "./...")...)
	if !configured && len(tool) == 1 {
		v.Ungated = merelyInstalled
	}
}

// goTool returns the command of a tool that go.mod declares, or else that is on PATH.
func goTool(u *unit, name string) []string {
	if mod, err := modfile.Parse("go.mod", []byte(u.text("go.mod")), nil); err == nil {
		if slices.ContainsFunc(mod.Tool, func(t *modfile.Tool) bool { return path.Base(t.Path) == name }) {
			return []string{"go", "tool", name}
		}
	}
	if u.machine.Has(name) {
		return []string{name}
	}
	return nil
}
