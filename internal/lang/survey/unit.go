package survey

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proctor/internal/lang/shell/reach"
)

// A Unit is one package of one stack. The names that its methods take and return are
// relative to its directory.
type Unit struct {
	*Survey
	Stack, Dir string
	// Shared is what every verifier of the package starts from: setup and environment.
	Shared Verifier
	// Sessions are the commands of task files that only the package's language can read.
	Sessions []reach.Command
}

// Package returns the package of a stack in dir.
func (s *Survey) Package(stack, dir string) *Unit { return &Unit{Survey: s, Stack: stack, Dir: dir} }

// Text returns the named files, one after the other. A missing one is empty.
func (u *Unit) Text(names ...string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = u.Read(path.Join(u.Dir, name))
	}
	return strings.Join(texts, "\n")
}

// Has reports whether one of the names exists, even if git ignores it.
func (u *Unit) Has(names ...string) bool { return u.First(names...) != "" }

// First returns the first of the names that exists, or nothing.
func (u *Unit) First(names ...string) string {
	for _, name := range names {
		if _, err := fs.Stat(u.FS, path.Join(u.Dir, name)); err == nil {
			return name
		}
	}
	return ""
}

// Executable reports whether name is a file that can be run.
func (u *Unit) Executable(name string) bool {
	info, err := fs.Stat(u.FS, path.Join(u.Dir, name))
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// Watches reports whether name is a watched file, or a directory that holds one.
func (u *Unit) Watches(name string) bool {
	name = path.Join(u.Dir, name)
	_, found := slices.BinarySearch(u.Files, name)
	return found || len(u.Under(name)) > 0
}

// Named lists the watched files whose path matches expr.
func (u *Unit) Named(expr string) []string {
	return u.Filter(u.Under(u.Dir), expr)
}

// Filter returns the names that match expr.
func (u *Unit) Filter(names []string, expr string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !u.Matches(expr, name) })
}

// Own lists the files that match expr, less those of foreign code and of the packages
// that lie below this one.
func (u *Unit) Own(expr string, packages []string) []string {
	below := u.Below(packages)
	return slices.DeleteFunc(u.Named(expr), func(name string) bool {
		return Foreign(path.Dir(name)) || slices.ContainsFunc(below, func(dir string) bool { return Within(name, dir) })
	})
}

// Below returns those of dirs, which are relative to the root, that lie below the package.
func (u *Unit) Below(dirs []string) []string {
	var found []string
	for _, dir := range dirs {
		if dir != u.Dir && Within(dir, u.Dir) {
			found = append(found, Relative(u.Dir, dir))
		}
	}
	return found
}

// AnyContains reports whether the text of one of the files matches expr.
func (u *Unit) AnyContains(names []string, expr string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return u.Matches(expr, u.Text(name)) })
}

// Ask is [Machine.Ask] in the package. It fails if the program is missing.
func (u *Unit) Ask(argv ...string) (string, bool) {
	if !u.Machine.Has(argv[0]) {
		return "", false
	}
	return u.Machine.Ask(u.Dir, argv...)
}

// Add adds a verifier that starts from Shared. name is the last part of its id.
func (u *Unit) Add(role Role, name string, run ...string) *Verifier {
	v := u.Shared
	v.Stack, v.Dir, v.Role, v.Name, v.Run = u.Stack, u.Dir, role, name, slices.Clone(run)
	v.Env, v.PassEnv = maps.Clone(v.Env), slices.Clone(v.PassEnv)
	u.Plan.Verifiers = append(u.Plan.Verifiers, &v)
	return &v
}

// Repeat adds a copy of a verifier that runs after it, since both would use the same files.
func (u *Unit) Repeat(first *Verifier) *Verifier {
	v := *first
	v.Run, v.Notes, v.Env = slices.Clone(v.Run), slices.Clone(v.Notes), maps.Clone(v.Env)
	v.Reports, v.Limits, v.PassEnv = slices.Clone(v.Reports), nil, slices.Clone(v.PassEnv)
	v.Needs = []*Verifier{first}
	u.Plan.Verifiers = append(u.Plan.Verifiers, &v)
	return &v
}

// AddScan adds a search for known vulnerabilities, whose result ages.
func (u *Unit) AddScan(run ...string) *Verifier {
	v := u.Add(RoleSecurity, "audit", run...)
	v.Network, v.MaxAge, v.Ungated = true, ScanMaxAge, needsService
	return v
}

// CannotTest stands a failing verifier in for tests that cannot be run.
func (u *Unit) CannotTest(why, fix string) {
	problem := why + ": " + fix
	v := u.Package(u.Stack, u.Dir).Add(RoleTests, "tests",
		"sh", "-c", `echo "$1" >&2; exit 1`, "sh", strings.ReplaceAll(problem, "${", "$ {"))
	v.Problem = problem
}

// LacksToolchain stands a failing verifier in for tests whose program is missing.
func (u *Unit) LacksToolchain(program string) {
	u.CannotTest(program+" is not installed", "install it"+ThenInit)
}

func (u *Unit) cannotName() {
	u.Omit("the package", "a contract cannot name its directory", "rename the directory"+ThenInit)
}

// Omit names something under "Left out" in the plan.
func (u *Unit) Omit(what, why, fix string) {
	omission := Omission{Dir: u.Dir, What: what, Why: why, Fix: fix}
	if !slices.Contains(u.Plan.LeftOut, omission) {
		u.Plan.LeftOut = append(u.Plan.LeftOut, omission)
	}
}

// OmitUntested says that the package has no tests.
func (u *Unit) OmitUntested() {
	u.Omit("the "+u.Stack+" package", "it has no tests", "add one"+ThenInit)
}

// OmitUninstalled says that a configured tool is missing.
func (u *Unit) OmitUninstalled(tool string) {
	u.Omit(tool, "it is configured but not installed", "install it"+ThenInit)
}

// Writes declares a file or directory that a verifier creates in the package. One that
// is already watched may be source, so it stays watched.
func (u *Unit) Writes(name string) {
	name = path.Clean(name)
	literal := regexp.QuoteMeta(strings.ToValidUTF8(name, ""))
	ignored := u.Matches(`(?m)^/?`+literal+`/?\s*$`, u.Text(".gitignore")) ||
		u.Matches(`(?m)^`+literal+`/?\s*$`, u.Read(".gitignore")) && !strings.Contains(name, "/")
	if fs.ValidPath(name) && name != "." && !ignored && !u.Watches(name) {
		u.WritesGlob(GlobQuote(name))
	}
}

// WritesGlob is [Unit.Writes] for a glob, which is declared whatever it matches.
func (u *Unit) WritesGlob(glob string) {
	glob = path.Join(GlobQuote(u.Dir), glob)
	if !slices.Contains(u.Plan.Outputs, glob) {
		u.Plan.Outputs = append(u.Plan.Outputs, glob)
	}
}

// Join builds one command line from a prefix, which it leaves alone, and arguments.
func Join(prefix []string, args ...string) []string { return slices.Concat(prefix, args) }
