package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/precommit"
	"proctor/internal/lang/survey"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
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
		case !slices.ContainsFunc(u.Filter(sources, `_test\.go$`),
			func(name string) bool { return declaresTests(u.Text(name)) }):
			u.OmitUntested()
		case !s.Machine.Has("go"):
			u.LacksToolchain("go")
		default:
			ways := ownWays(u, sources)
			addGoTests(u, sources, ways)
			addGoTools(u, ways[0])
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

func addGoTests(u *survey.Unit, sources []string, ways []survey.Way) {
	u.Shared.PassEnv = []string{"GOPATH", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOPRIVATE"}
	if outsideWorkspace(u) {
		u.Shared.SetEnv("GOWORK", "off")
	}
	if hasRequirements(u) && !u.Has("vendor/modules.txt") {
		for _, way := range ways {
			// Unlike go mod download, this never edits go.sum.
			list := survey.Join([]string{"go", "list", "-e", "-deps", "-test"}, tagFlag(tagsOf(way))...)
			u.Shared.Setup = append(u.Shared.Setup, append(list, "-f", "{{/* download only */}}", "./..."))
		}
		u.Shared.Setup = slices.CompactFunc(u.Shared.Setup, slices.Equal)
	}
	tests := u.Filter(sources, `_test\.go$`)
	covers := slices.ContainsFunc(sources, func(name string) bool {
		return !strings.HasSuffix(name, "_test.go") && hasStatements(u.Text(name))
	})
	if !covers {
		u.Omit("coverage", "the module has no code outside its tests", "add some"+survey.ThenInit)
	}
	for i, way := range ways {
		v := u.Add(survey.RoleTests, "tests", survey.Join([]string{"go", "test", "-json", "-count=1"}, way.Flags...)...)
		way.Apply(v, i)
		v.Runner = goTest.Name
		v.Report("go-test", "")
		if covers && i == 0 {
			v.Run = append(v.Run, "-coverprofile=${OUT}/cover.out")
			v.Report("go-cover", "${OUT}/cover.out")
		}
		v.Run = append(v.Run, packagesFor(u, way, tests)...)
	}
	omitTaggedTests(u, ways, tests)
}

func tagFlag(tags []string) []string {
	if len(tags) == 0 {
		return nil
	}
	return []string{"-tags=" + strings.Join(tags, ",")}
}

func hasRequirements(u *survey.Unit) bool {
	mod, err := modfile.ParseLax("go.mod", []byte(u.Text("go.mod")), nil)
	return err != nil || len(mod.Require) > 0
}

// functionsOf returns the functions of as much of a file as can be parsed, and the file.
func functionsOf(source string) ([]*ast.FuncDecl, *ast.File) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments|parser.SkipObjectResolution)
	var functions []*ast.FuncDecl
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			functions = append(functions, function)
		}
	}
	return functions, file
}

// declaresTests reports whether a file has a test, a fuzz test or an example that is run.
func declaresTests(source string) bool {
	functions, file := functionsOf(source)
	hasOutput := slices.ContainsFunc(file.Comments, func(comment *ast.CommentGroup) bool {
		return strings.HasPrefix(strings.TrimPrefix(strings.ToLower(comment.Text()), "unordered "), "output:")
	})
	return slices.ContainsFunc(functions, func(f *ast.FuncDecl) bool {
		name := f.Name.Name
		return strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Fuzz") ||
			strings.HasPrefix(name, "Example") && hasOutput
	})
}

// hasStatements reports whether a Go file gives coverage something to measure.
func hasStatements(source string) bool {
	tags := wantedTags(buildConstraint(source))
	if slices.Contains(tags, "ignore") || slices.Contains(tags, "tools") {
		return false
	}
	functions, _ := functionsOf(source)
	return slices.ContainsFunc(functions, func(f *ast.FuncDecl) bool { return f.Body != nil && len(f.Body.List) > 0 })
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

func addGoTools(u *survey.Unit, way survey.Way) {
	vet := u.Add(survey.RoleTypes, "vet",
		slices.Concat([]string{"go", "vet"}, tagFlag(tagsOf(way)), []string{"./..."})...)
	if !u.Automates("go", "vet") {
		vet.Ungated = "the project's own automation does not run it; go test runs its surest checks anyway"
	}
	addGolangci(u)
	configured := u.Has("staticcheck.conf") || u.Automates("staticcheck")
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

// provideGolangci takes a version, its major number and a folder to put the program in.
const provideGolangci = `if test "$(golangci-lint version --short 2>/dev/null)" = "$1"
then ln -s "$(command -v golangci-lint)" "$3"
else GOBIN=$3 go install "github.com/golangci/golangci-lint/v$2/cmd/golangci-lint@v$1"
fi`

func addGolangci(u *survey.Unit) {
	const name = "golangci-lint"
	args := []string{"run", "--fix=false", "--allow-serial-runners", "./..."}
	settingsMajor, configured := golangciSettings(u)
	tool := goTool(u, name)
	if len(tool) > 1 {
		u.Add(survey.RoleLint, "lint", survey.Join(tool, args...)...)
		return
	}
	answer, _ := u.Ask(name, "--version")
	answer, _, _ = strings.Cut(answer, "built with") // a development build gives only Go's
	installed := survey.VersionIn(answer)
	hook, pinned := precommit.Pinned(u.Hooks(), name)
	// Releases before 2 can't read what today's compilers write, so they are not built here.
	if pinned && survey.VersionIn(hook.Version).AtLeast(2, 0) {
		v := u.Add(survey.RoleLint, "lint", survey.Join([]string{"${OUT}/" + name}, args...)...)
		v.Setup = append(slices.Clone(v.Setup), u.AsHook(name, nil,
			[]string{"sh", "-ec", provideGolangci, "sh", precommit.Version, precommit.Major, "${OUT}"}))
		v.Note("Each run takes the version from " + precommit.File + ".")
		u.ClaimHook(hook)
		return
	}
	switch {
	case tool == nil && (configured || pinned):
		u.OmitUninstalled(name)
	case tool == nil:
	case configured && installed != survey.Version{} && (settingsMajor >= 2) != installed.AtLeast(2, 0):
		u.Omit(name, "its configuration is for another major version than the installed one",
			"install the matching version"+survey.ThenInit)
	default:
		v := u.Add(survey.RoleLint, "lint", survey.Join(tool, args...)...)
		switch {
		case !configured && !pinned:
			v.Ungated = survey.MerelyInstalled
		case pinned && survey.VersionIn(hook.Version) == installed:
		case loadsPlugins(u) || !passes(u, v.Run):
			v.Ungated = survey.MayDisagree
		}
		u.ClaimHook(hook)
	}
}

// loadsPlugins reports whether golangci-lint might run the project's own code, which init must not.
func loadsPlugins(u *survey.Unit) bool {
	return strings.Contains(u.Text(golangciFiles...)+u.Package("go", ".").Text(golangciFiles...), "custom")
}

func passes(u *survey.Unit, argv []string) bool {
	_, ok := u.Ask(argv...)
	return ok
}

var golangciFiles = []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"}

// golangciSettings returns the major version that the module's settings, or else the project's, are written for.
func golangciSettings(u *survey.Unit) (major int, found bool) {
	for _, owner := range []*survey.Unit{u, u.Package("go", ".")} {
		name := owner.First(golangciFiles...)
		if name == "" {
			continue
		}
		var settings struct{ Version any }
		decode := yaml.Unmarshal // It reads JSON too.
		if path.Ext(name) == ".toml" {
			decode = toml.Unmarshal
		}
		_ = decode([]byte(owner.Text(name)), &settings) // The linter explains a broken file.
		major, _ = strconv.Atoi(fmt.Sprint(settings.Version))
		return major, true
	}
	return 0, false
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
