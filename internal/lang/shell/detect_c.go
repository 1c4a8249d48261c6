package shell

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

// buildsPlainC reports whether the runner "c" can count the entry's tests:
// the GCC on PATH alone compiles and links them, and the project does not count calls itself.
func buildsPlainC(u *survey.Unit, entry survey.Entry) bool {
	sources := u.Named(`(?i)((^|[/_.-])(unit)?test[^/]*|(^|/)tests?/.*)\.c$`)
	if entry.Argv[0] != "make" && !slices.ContainsFunc(entry.Commands, callsGCC) {
		return false
	}
	if !slices.ContainsFunc(sources, func(source string) bool { return mayBuild(entry, source) }) {
		return false
	}
	if slices.ContainsFunc(entry.Commands, hindersCounting) {
		return false
	}
	version, _ := u.Ask("cc", "-dumpfullversion") // Clang has no answer to this.
	return survey.VersionIn(version).AtLeast(11, 0) && u.Machine.Has("gcov")
}

// mayBuild reports whether a command names a source, its object or its program, or a list that only a run could tell.
func mayBuild(entry survey.Entry, source string) bool {
	stem := func(word string) string { return strings.TrimSuffix(path.Base(word), path.Ext(word)) }
	return slices.ContainsFunc(entry.Commands, func(c reach.Command) bool {
		return slices.ContainsFunc(c.Words, func(word string) bool {
			isList := !reach.Known(word) || strings.Contains(word, "*")
			return c.File != "" && stem(word) == stem(source) || callsGCC(c) && isList
		})
	})
}

func callsGCC(c reach.Command) bool {
	return slices.Contains([]string{"cc", "gcc", "c++", "g++"}, c.Words[0])
}

func hindersCounting(c reach.Command) bool {
	const options = "--coverage -coverage -ftest-coverage -fprofile-arcs -nostdlib -nodefaultlibs -nostartfiles"
	hasOption := slices.ContainsFunc(c.Words, func(word string) bool {
		return slices.Contains(strings.Fields(options), word) || strings.HasPrefix(word, "-Wl,--wrap")
	})
	builds := slices.Contains(c.Words, "-o") && slices.ContainsFunc(c.Words, func(word string) bool {
		return path.Ext(word) == ".c" || path.Ext(word) == ".o"
	})
	return hasOption || builds && !callsGCC(c)
}
