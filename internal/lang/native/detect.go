package native

import (
	"path"
	"slices"
	"strings"

	sh "mvdan.cc/sh/v3/syntax"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

var detection = kit.Detection{Stacks: []string{"cmake"}, Detect: detectCMake}

func detectCMake(s *survey.Survey) {
	var tested []string
	for _, dir := range s.Packages("CMakeLists.txt") {
		if slices.ContainsFunc(tested, func(top string) bool { return survey.Within(dir, top) }) {
			continue
		}
		p := readCMakeProject(s.Package("cmake", dir))
		// Below the root, a file with no project of its own is a part of another.
		if p.name == "" && dir != "." || len(p.testGuards) == 0 {
			continue
		}
		tested = append(tested, dir)
		hasOtherTests := slices.ContainsFunc(s.Plan.Verifiers, func(v *survey.Verifier) bool {
			return v.Role == survey.RoleTests && v.Dir == dir
		})
		switch {
		case hasOtherTests && p.Has("setup.py", "pyproject.toml", "package.json") && !p.Automates("cmake"):
			p.Omit("CTest's tests", "CMake seems to run only as a part of the package's own build", "use --stack cmake")
		case !s.Machine.Has("cmake"):
			p.LacksToolchain("cmake")
		default:
			p.addTests()
		}
	}
}

func (p *cmakeProject) addTests() {
	on, more := p.switches()
	configure := p.Ways(survey.WayReader{Read: p.readConfigure})[0]
	test := p.Ways(survey.WayReader{Read: readCTest, Sources: p.Named(`\.(c|cc|cpp|h|hpp)$`)})[0]
	var options []string
	for _, name := range on {
		if !defines(configure.Flags, name) {
			options = append(options, "-D"+name+"=ON")
		}
	}
	more = slices.DeleteFunc(more, func(name string) bool { return defines(configure.Flags, name) })
	if len(more) > 0 {
		p.Omit("the tests behind "+survey.Some(more),
			"CMake leaves those off", "add -DNAME=ON to the verifier's command")
	}

	const build = `cmake --build "$1" --parallel "$(getconf _NPROCESSORS_ONLN)"`
	steps := []string{`cmake -S . -B "$1"` + quote(survey.Join(configure.Flags, options...)), build}
	for _, target := range []string{"tests", "build_tests", "build-tests", "buildtests", "check"} {
		if p.excludesFromAll && slices.Contains(p.customTargets, target) {
			steps = append(steps, build+" --target "+target)
			break
		}
	}
	answer, _ := p.Ask("cmake", "--version")
	reports := survey.VersionIn(answer).AtLeast(3, 21)
	ctest := "ctest --output-on-failure --no-tests=error" + quote(test.Flags)
	if reports {
		ctest += ` --output-junit "$2"`
	}
	script := strings.Join(append(steps, `cd "$1"`, ctest), "\n")

	v := p.Add(survey.RoleTests, "tests", "sh", "-ec", script, "sh", "${OUT}/build", survey.JUnitFile)
	v.Shown = "cmake" + quote(survey.Join(configure.Flags, options...)) + ", cmake --build, ctest" + quote(test.Flags)
	v.PassEnv = []string{"CC", "CXX", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE", "CMAKE_GENERATOR", "PKG_CONFIG_PATH"}
	v.Note("Each run builds in an empty folder, so that nothing stale is tested.")
	configure.Apply(v, 0)
	test.Apply(v, 0)
	if reports {
		v.Report("junit", survey.JUnitFile)
	} else {
		v.Note(survey.ExitCodeOnly)
		p.Omit("a test report", "it needs CMake 3.21", "upgrade CMake"+survey.ThenInit)
	}
	if p.downloads {
		v.Network = true
		v.Note("The build downloads some of its parts.")
	}
}

func defines(flags []string, name string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		return strings.HasPrefix(flag, "-D"+name+"=") || strings.HasPrefix(flag, "-D"+name+":")
	})
}

// quote spells arguments for a shell, each after a space.
func quote(args []string) string {
	var text strings.Builder
	for _, arg := range args {
		if strings.ContainsFunc(strings.ReplaceAll(arg, "=", ""), needsQuotes) {
			arg, _ = sh.Quote(arg, sh.LangPOSIX) // What it can't spell becomes an empty word.
		}
		text.WriteString(" " + arg)
	}
	return text.String()
}

func needsQuotes(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`$\\|&;<>()[]{}*?#~!", r) }

// readConfigure reads a command that configures the project. CI's jobs switch on sanitizers,
// compilers and libraries that this machine may lack, so of theirs only what concerns tests is kept.
func (p *cmakeProject) readConfigure(c reach.Command, inCI bool) (survey.Way, bool) {
	var way survey.Way
	if c.Program() != "cmake" {
		return way, false
	}
	for _, flag := range survey.ParseFlags(c.Words[1:], "-D -S -B -G -A -T --preset") {
		name, value, _ := strings.Cut(flag.Value, "=")
		name, _, _ = strings.Cut(name, ":")
		switch {
		case flag.In("--build --install -E -P --version --workflow"):
			p.Claim(c)
			return way, false
		case flag.Name == "-S" || flag.Name == "":
			if source := reach.Resolve(c.Dir, flag.Value); source != p.Dir &&
				p.Read(path.Join(source, "CMakeLists.txt")) != "" {
				return way, false
			}
		case flag.Name == "--preset" && !inCI:
			way.Keep(flag)
		case flag.Name == "-D" && mentionsTests(name) && isFalse(value) && p.isMainSwitch(name):
			return way, false
		case flag.Name == "-D" && reach.Known(flag.Value) && (!inCI || p.concernsTests(name, value)):
			way.Keep(survey.Flag{Name: "-D" + flag.Value})
		case flag.Name == "-D" && !strings.HasPrefix(name, "CMAKE_") && !isFalse(value):
			way.Drop(survey.Flag{Name: "-D" + flag.Value})
		case flag.Name == "--preset":
			way.Drop(flag)
		}
	}
	return way, true
}

// concernsTests reports whether a definition switches tests on, or chooses the language that they are in.
func (p *cmakeProject) concernsTests(name, value string) bool {
	guards := slices.Contains(slices.Concat(p.testGuards...), name) && !isFalse(value)
	return guards || p.isMainSwitch(name) || strings.HasSuffix(name, "_STANDARD")
}

func readCTest(c reach.Command, _ bool) (survey.Way, bool) {
	const exclusions = "-E --exclude-regex -LE --label-exclude"
	const choices = "-R --tests-regex -L --label-regex"
	var way survey.Way
	if c.Program() != "ctest" {
		return way, false
	}
	for _, flag := range survey.ParseFlags(c.Words[1:], exclusions+" "+choices+" --timeout") {
		if flag.In(exclusions + " --timeout") {
			way.Keep(flag)
		} else if flag.In(choices) {
			way.Keep(flag)
			way.Breadth--
		}
	}
	return way, true
}
