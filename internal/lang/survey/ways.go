package survey

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/lang/shell/reach"
)

// A Way is how one of the project's own commands runs a package's tests. The zero Way is the runner's default.
type Way struct {
	// Flags are the arguments that decide which tests run, and how.
	Flags []string
	// Paths are the parts of the package that it tests. None means all.
	Paths []string
	Env   map[string]string
	// Dropped are the arguments that could matter and can't be kept.
	Dropped []string
	// Needs names what the command needs that an ordinary machine lacks, if anything.
	Needs string
	// Breadth ranks it among CI's commands: the higher, the more tests it runs.
	Breadth int
	// InCI is true if it comes from CI, and not from the task by which people test.
	InCI bool

	command reach.Command
}

// A WayReader describes one test runner to [Unit.Ways].
type WayReader struct {
	// Read returns false for a command that does not run the runner's tests. inCI is as in [Way].
	Read func(c reach.Command, inCI bool) (Way, bool)
	// Variables are the runner's own that are kept. So is any that one of Sources names.
	Variables []string
	Sources   []string
	// Entries are the language's own tasks for tests, which come after those of [Unit.Entries].
	Entries []Entry
}

// mostWays bounds how often one suite is run.
const mostWays = 3

// Ways returns the ways in which the project runs the package's tests: each of those that
// its test task has, or else the broadest in its CI, or else the default. The plan names
// what that leaves out.
func (u *Unit) Ways(reader WayReader) []Way {
	entries := slices.Concat(u.Entries(), reader.Entries)
	if u.Dir != "." {
		entries = append(entries, u.Package(u.Stack, ".").Entries()...)
	}
	var chosen, others []Way
	for _, entry := range entries {
		ways := u.readWays(reader, entry.Commands, false)
		if len(chosen) == 0 {
			chosen = usable(ways)
		}
		others = append(others, ways...)
	}
	inCI := u.readWays(reader, u.CI(), true)
	if len(chosen) == 0 && len(usable(inCI)) > 0 {
		broadest := slices.MaxFunc(usable(inCI), func(a, b Way) int { return cmp.Compare(a.Breadth, b.Breadth) })
		if broadest.Breadth >= 0 {
			chosen = []Way{broadest}
		}
	}
	if len(chosen) == 0 {
		chosen = []Way{{}}
	}
	chosen = chosen[:min(len(chosen), mostWays)]
	u.omitWays(chosen, slices.Concat(others, inCI))
	return chosen
}

func usable(ways []Way) []Way {
	return slices.DeleteFunc(slices.Clone(ways), func(way Way) bool { return way.Needs != "" })
}

// readWays merges the commands that differ only in their paths.
func (u *Unit) readWays(reader WayReader, commands []reach.Command, inCI bool) []Way {
	var ways []Way
	for _, c := range commands {
		way, ok := reader.Read(c, inCI)
		if !ok {
			continue
		}
		u.Claim(c)
		way.command, way.InCI, way.Needs = c, inCI, cmp.Or(c.Needs, way.Needs)
		u.keepVariables(&way, reader)
		i := slices.IndexFunc(ways, func(other Way) bool { return way.sameSettings(other) && way.Needs == other.Needs })
		switch {
		case i < 0:
			ways = append(ways, way)
		case len(way.Paths) == 0 || len(ways[i].Paths) == 0:
			ways[i].Paths = nil
		default:
			ways[i].Paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(ways[i].Paths, way.Paths))))
		}
	}
	return ways
}

func (w Way) sameSettings(other Way) bool {
	return slices.Equal(w.Flags, other.Flags) && maps.Equal(w.Env, other.Env)
}

func (u *Unit) keepVariables(way *Way, reader WayReader) {
	for _, name := range slices.Sorted(maps.Keys(way.command.Env)) {
		value := strings.ReplaceAll(way.command.Env[name], reach.Root, "${ROOT}")
		known := slices.Contains(reader.Variables, name) || name == "TZ"
		switch {
		case IsGivenVariable(name) && name != "TZ", !known && !u.Mention(reader.Sources, name):
		case !reach.Known(value) || strings.Contains(way.command.Env[name], "$"):
			way.Dropped = append(way.Dropped, name+"="+reach.Unknown)
		default:
			if way.Env == nil {
				way.Env = map[string]string{}
			}
			way.Env[name] = value
		}
	}
}

// IsGivenVariable reports whether every verifier has a variable already.
func IsGivenVariable(name string) bool {
	return slices.Contains(strings.Fields("PATH HOME LANG LC_ALL TZ TERM SHELL USER TMPDIR CI"), name)
}

// Mention reports whether one of the files has the name between quotes, or after "env.".
func (u *Unit) Mention(files []string, name string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		text := u.Text(file)
		return strings.Contains(text, `"`+name+`"`) || strings.Contains(text, "'"+name+"'") ||
			strings.Contains(text, "env."+name)
	})
}

func (u *Unit) omitWays(chosen, all []Way) {
	const fix = "add it to the contract"
	for _, way := range chosen {
		if len(way.Dropped) > 0 {
			u.Omit("`"+strings.Join(way.Dropped, " ")+"` of the test command in "+way.command.File,
				"init can't tell that it works here", fix)
		}
	}
	for i, way := range all {
		covered := slices.ContainsFunc(chosen, func(kept Way) bool {
			inPaths := len(kept.Paths) == 0 || len(way.Paths) > 0 && isSubset(way.Paths, kept.Paths)
			return inPaths && isSubset(way.Flags, kept.Flags) && (len(way.Env) == 0 || maps.Equal(way.Env, kept.Env))
		})
		if covered || slices.ContainsFunc(all[:i], way.sameSettings) {
			continue
		}
		why := "it is one more way to run the tests"
		if way.Needs != "" {
			why = "it needs " + way.Needs
		}
		u.Omit("`"+way.spell()+"` of "+way.command.File, why, fix)
	}
}

func isSubset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(item string) bool { return !slices.Contains(whole, item) })
}

func (w Way) spell() string {
	text := ""
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		text += name + "=" + w.Env[name] + " "
	}
	return text + w.command.String()
}

// Apply gives a verifier the way's variables, and says where its settings come from.
// index is the way's place among those of its package.
func (w Way) Apply(v *Verifier, index int) {
	for name, value := range w.Env {
		v.SetEnv(name, value)
	}
	if index > 0 {
		v.Name += "-" + strconv.Itoa(index+1)
	}
	if len(w.Flags)+len(w.Paths)+len(w.Env) > 0 {
		v.Note("From " + w.command.File + ": " + w.spell())
	}
}

// RunIn has each verifier run in the first way, and adds a copy of it for each further one.
// The way's flags and paths go at the end of the command.
func (u *Unit) RunIn(ways []Way, verifiers ...*Verifier) {
	for _, plain := range slices.Clone(verifiers) {
		all := []*Verifier{plain}
		for range ways[1:] {
			all = append(all, u.Repeat(all[len(all)-1]))
		}
		for i, v := range all {
			v.Run = slices.Concat(v.Run, ways[i].Flags, ways[i].Paths)
			ways[i].Apply(v, i)
		}
	}
}

// Local returns the path from the package of a word of a command, if it lies in the package.
func (u *Unit) Local(c reach.Command, word string) (string, bool) {
	name := reach.Resolve(c.Dir, word)
	if name == u.Dir {
		return ".", true
	}
	return path.Clean(Relative(u.Dir, name)), reach.Known(name) && Within(name, u.Dir)
}

// Claim records that a verifier stands for one of the project's commands.
func (s *Survey) Claim(c reach.Command) { s.claimed[c.Dir+" "+c.String()] = true }

// Claimed reports whether a verifier stands for the command.
func (s *Survey) Claimed(c reach.Command) bool { return s.claimed[c.Dir+" "+c.String()] }
