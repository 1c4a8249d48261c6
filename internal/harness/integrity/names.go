package integrity

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/measure"
	"proctor/internal/lang"
)

const separator = " > "

// leaf is a test's own name, without what holds it.
func leaf(name string) string {
	// With the second, AVA puts a file's name before each title, once there are two files.
	for _, mark := range []string{separator, " › "} {
		if i := strings.LastIndex(name, mark); i >= 0 {
			name = name[i+len(mark):]
		}
	}
	return name
}

func holder(name string) string { return strings.TrimSuffix(name, leaf(name)) }

// declared is the part of a test's name that its source spells out: without a subtest or parameters.
func declared(name string) string {
	own := leaf(name)
	if lang.IsTestFunction(own) {
		if i := strings.IndexAny(own, "/[("); i > 0 && !strings.Contains(own[:i], " ") {
			return own[:i]
		}
	}
	return own
}

// isStandIn spots what a runner reports in place of the tests of a file that did not load.
func isStandIn(t measure.Test) bool {
	own := leaf(t.Name)
	isFile := lang.NameOf(own) != "" && !strings.Contains(path.Base(own), " ")
	return isFile || t.Outcome == measure.Failed && lang.IsLoadFailure(t.Name, own)
}

// Mentions reports whether a test's name says that it lies in a file.
func Mentions(name, file string) bool {
	dotted := "." + strings.ReplaceAll(strings.TrimSuffix(file, path.Ext(file)), "/", ".") + "."
	return slices.ContainsFunc(strings.Split(holder(name), separator), func(part string) bool {
		if part == "" || strings.HasSuffix("/"+file, "/"+part) || strings.HasSuffix(part, "/"+file) {
			return part != ""
		}
		// A module or class may be named from any folder above it.
		for lang.FilesOf(file).Names.ByModule && part != "" {
			if strings.HasSuffix(dotted, "."+part+".") || strings.HasSuffix("."+part+".", dotted) {
				return true
			}
			part = part[:max(0, strings.LastIndex(part, "."))]
		}
		return false
	})
}

// OnePerHolder keeps the first test of each class, file or package, which is all that Mentions tells apart.
func OnePerHolder(tests []measure.Test) (first []measure.Test) {
	seen := map[string]bool{}
	for _, t := range tests {
		if !seen[holder(t.Name)] {
			seen[holder(t.Name)], first = true, append(first, t)
		}
	}
	return first
}

// A pairing matches the tests of an earlier run with those of a later one.
type pairing struct {
	pairs [][2]measure.Test
	gone  []measure.Test
	fresh []measure.Test
}

// pair goes by whole names, and then by own names, which a move to another file keeps.
func pair(before, after []measure.Test) pairing {
	p := pairing{gone: slices.DeleteFunc(slices.Clone(before), isStandIn), fresh: slices.DeleteFunc(slices.Clone(after), isStandIn)}
	// Among namesakes, those that ran meet those that passed.
	slices.SortStableFunc(p.gone, func(a, b measure.Test) int { return rank(a) - rank(b) })
	slices.SortStableFunc(p.fresh, func(a, b measure.Test) int { return rank(a) - rank(b) })
	p.match(func(name string) string { return name })
	p.match(leaf)
	p.match(func(name string) string { return lang.SteadyName(leaf(name)) })
	return p
}

func rank(t measure.Test) int {
	return slices.Index([]measure.Outcome{measure.Passed, measure.Failed, measure.Skipped}, t.Outcome)
}

// match pairs what is left by a key. A test whose key is "" stays out of it.
func (p *pairing) match(key func(string) string) { p.matchBy(key, key) }

func (p *pairing) matchBy(goneKey, freshKey func(string) string) {
	waiting, taken := map[string][]int{}, map[int]bool{}
	for i, t := range p.fresh {
		waiting[freshKey(t.Name)] = append(waiting[freshKey(t.Name)], i)
	}
	p.gone = slices.DeleteFunc(p.gone, func(t measure.Test) bool {
		key := goneKey(t.Name)
		candidates := waiting[key]
		if key == "" || len(candidates) == 0 {
			return false
		}
		waiting[key], taken[candidates[0]] = candidates[1:], true
		p.pairs = append(p.pairs, [2]measure.Test{t, p.fresh[candidates[0]]})
		return true
	})
	var fresh []measure.Test
	for i, t := range p.fresh {
		if !taken[i] {
			fresh = append(fresh, t)
		}
	}
	p.fresh = fresh
}
