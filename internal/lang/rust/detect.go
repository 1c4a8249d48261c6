package rust

import (
	"path"
	"slices"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/survey"

	"github.com/pelletier/go-toml/v2"
)

var detection = kit.Detection{Stacks: []string{"rust"}, Detect: detectRust}

// cargoManifest is what init reads of a Cargo.toml.
type cargoManifest struct {
	Package *struct{ Name string }
	Lib     *struct{ Doctest *bool }
	// Test lists the test targets that the manifest spells out.
	Test      []struct{ Name string }
	Lints     cargoLints
	Workspace *struct {
		Members, Exclude []string
		Lints            cargoLints
	}
}

type cargoLints struct{ Clippy map[string]any }

func (m cargoManifest) setsClippyLints() bool {
	return m.Lints.Clippy != nil || m.Workspace != nil && m.Workspace.Lints.Clippy != nil
}

func detectRust(s *survey.Survey) {
	crates := s.Packages("Cargo.toml")
	manifests := map[string]cargoManifest{}
	members := map[string][]string{} // By the directory where cargo runs.
	for _, dir := range crates {
		var manifest cargoManifest
		// The plan names a manifest that does not parse.
		_ = toml.Unmarshal([]byte(s.Read(path.Join(dir, "Cargo.toml"))), &manifest)
		manifests[dir] = manifest
		root := cargoRoot(dir, manifests)
		members[root] = append(members[root], dir)
	}
	for _, dir := range crates {
		if members[dir] == nil {
			continue
		}
		u := s.Package("rust", dir)
		sources := u.Own(`\.rs$`, slices.DeleteFunc(slices.Clone(crates), func(crate string) bool {
			return slices.Contains(members[dir], crate)
		}))
		hasDoctests := u.AnyContains(sources, "(?m)^\\s*//[/!]\\s*```|doc\\s*=\\s*include_str!")
		switch {
		case !hasDoctests && len(manifests[dir].Test) == 0 && !u.AnyContains(sources, `#\[[\w:]*test(_case)?[\](]`):
			u.OmitUntested()
		case !s.Machine.Has("cargo"):
			u.LacksToolchain("cargo")
		default:
			w := cargoWorkspace{Unit: u, root: manifests[dir]}
			for _, member := range members[dir] {
				w.include(member, manifests[member])
			}
			w.hasDoctests = w.hasDoctests && hasDoctests
			first := len(s.Plan.Verifiers)
			w.addTests()
			w.RunIn(w.ownWays(), s.Plan.Verifiers[first:]...)
			w.addTools()
		}
	}
}

// cargoRoot returns the workspace that a crate belongs to, or the crate itself. Below
// a workspace, cargo accepts only members, excluded crates and other workspaces.
func cargoRoot(crate string, manifests map[string]cargoManifest) string {
	for dir := crate; ; dir = path.Dir(dir) {
		if w := manifests[dir].Workspace; w != nil {
			name := survey.Relative(dir, crate)
			excludes := func(excluded string) bool { return survey.Within(name, path.Clean(excluded)) }
			if dir != crate && !slices.Contains(w.Members, name) && slices.ContainsFunc(w.Exclude, excludes) {
				return crate
			}
			return dir
		}
		if dir == "." {
			return crate
		}
	}
}

type cargoWorkspace struct {
	*survey.Unit
	root        cargoManifest
	hasDoctests bool
}

func (w *cargoWorkspace) include(dir string, manifest cargoManifest) {
	isLibrary := manifest.Lib != nil || w.Read(path.Join(dir, "src/lib.rs")) != ""
	if isLibrary && (manifest.Lib == nil || manifest.Lib.Doctest == nil || *manifest.Lib.Doctest) {
		w.hasDoctests = true
	}
}

// hasCommand asks cargo, since rustup's stand-ins are on PATH even with nothing behind them.
func (w *cargoWorkspace) hasCommand(name string) bool {
	if !w.Machine.Has("cargo-" + name) {
		return false
	}
	_, ok := w.Ask("cargo", name, "--version")
	return ok
}

// cargo returns a command for the whole workspace that leaves a watched lock file alone.
func (w *cargoWorkspace) cargo(args ...string) []string {
	return w.locked(survey.Join(survey.Join([]string{"cargo"}, args...), "--workspace")...)
}

func (w *cargoWorkspace) locked(argv ...string) []string {
	if w.Watches("Cargo.lock") {
		return survey.Join(argv, "--locked")
	}
	return argv
}

func (w *cargoWorkspace) addTests() {
	w.Shared.PassEnv = []string{"CARGO_HOME", "RUSTUP_HOME"}
	w.Shared.Setup = [][]string{w.locked("cargo", "fetch")}

	nextest := w.Has(".config/nextest.toml") || w.Automates("nextest")
	if nextest && !w.hasCommand("nextest") {
		w.OmitUninstalled("cargo-nextest")
		nextest = false
	}
	covers, usesCoverage := w.hasCommand("llvm-cov"), w.Automates("llvm-cov")
	command := []string{"test"}
	switch {
	case covers && usesCoverage && nextest:
		command = []string{"llvm-cov", "nextest"}
	case covers && usesCoverage:
		command = []string{"llvm-cov"}
	case nextest:
		command = []string{"nextest", "run"}
	}
	v := w.Add(survey.RoleTests, "tests", survey.Join(w.cargo(command...), "--no-fail-fast")...)
	if nextest {
		w.useNextest(v)
	} else {
		v.Report(cargo.OwnReport, "")
	}
	if command[0] != "test" && w.hasDoctests {
		w.Add(survey.RoleTests, "doctests", w.cargo("test", "--doc")...)
	}
	switch {
	case covers && usesCoverage:
		addLLVMCoverage(v)
	case covers:
		extra := w.Add(survey.RoleCoverage, "coverage", w.cargo("llvm-cov")...)
		extra.Ungated = survey.MerelyInstalled
		addLLVMCoverage(extra)
	default:
		w.Omit("coverage", "cargo-llvm-cov is not installed", "install it"+survey.ThenInit)
	}
}

func addLLVMCoverage(v *survey.Verifier) {
	v.Run = append(v.Run, "--lcov", "--output-path=${OUT}/lcov.info")
	v.Report("lcov", "${OUT}/lcov.info")
}

// useNextest reads the JUnit report of the ci or the default profile, if one has it.
func (w *cargoWorkspace) useNextest(v *survey.Verifier) {
	v.Run = append(v.Run, "--no-tests=fail")
	var config struct {
		Store   struct{ Dir string }
		Profile map[string]struct{ Junit struct{ Path string } }
	}
	_ = toml.Unmarshal([]byte(w.Text(".config/nextest.toml")), &config)
	store := "target/nextest"
	if config.Store.Dir != "" {
		store = config.Store.Dir
	}
	for _, profile := range []string{"default", "ci"} {
		if file := config.Profile[profile].Junit.Path; file != "" {
			v.Run = append(v.Run, "--profile="+profile)
			v.Report("junit", path.Join(store, profile, file))
			return
		}
	}
	v.AskRunner(nextest.Name, nextest.Reporter.Kind)
}

func (w *cargoWorkspace) addTools() {
	configured := w.Has("clippy.toml", ".clippy.toml") || w.root.setsClippyLints() || w.Automates("clippy")
	if w.hasCommand("clippy") {
		// Which lints are errors is the project's choice, made in its source or manifest.
		if v := w.Add(survey.RoleLint, "lint", w.cargo("clippy")...); !configured {
			v.Ungated = survey.MerelyInstalled
		}
	} else if configured {
		w.OmitUninstalled("clippy")
	}
	if w.hasCommand("audit") {
		w.AddScan("cargo", "audit")
	} else {
		w.Omit("a vulnerability scan", "cargo-audit is not installed", "install it"+survey.ThenInit)
	}
}
