package integrity

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
)

// A Suite is the changes to the tests' files.
type Suite struct{ Changes []baseline.Change }

// place returns the line on which a text declares a test, or 0.
func place(text, name string) int {
	own := declared(name)
	for _, spelling := range []string{" " + own + "(", `"` + own + `"`, "'" + own + "'", "`" + own + "`"} {
		if before, _, found := strings.Cut(text, spelling); found {
			return strings.Count(before, "\n") + 1
		}
	}
	return 0
}

func holds(c baseline.Change, name string) bool {
	return Mentions(name, c.Path) || Language(c.Path) != "" && (place(c.Before.Text(), name) > 0 || place(c.After.Text(), name) > 0)
}

// declares reports whether a changed file spells a test out, as the baseline has it.
func (s Suite) declares(name string) bool {
	return slices.ContainsFunc(s.Changes, func(c baseline.Change) bool { return place(c.Before.Text(), name) > 0 })
}

// finding binds a test to the changes that could bear on it: of its own file, and of all that is not plainly another's.
func (s Suite) finding(name, message string) Finding {
	var own, shared []baseline.Change
	for _, c := range s.Changes {
		if holds(c, name) {
			own = append(own, c)
		} else if !HoldsTests(c.Path) && (c.Before != nil || Language(c.Path) != "") {
			shared = append(shared, c)
		}
	}
	if len(own) == 0 {
		return s.wholeFinding(name, message)
	}
	for _, c := range s.Changes { // Go's helpers lie in the package's other test files
		if Language(c.Path) == "go" && HoldsTests(c.Path) && path.Dir(c.Path) == path.Dir(own[0].Path) && !holds(c, name) {
			shared = append(shared, c)
		}
	}
	f := Suite{slices.Concat(own, shared)}.wholeFinding(name, message)
	f.File, f.Line = own[0].Path, place(own[0].After.Text(), name)
	return f
}

func (s Suite) wholeFinding(subject, message string) Finding {
	const most = 50
	f := Finding{Subject: subject, Message: message, Content: baseline.Identity(s.Changes...)}
	for _, c := range s.Changes[:min(len(s.Changes), most)] {
		f.Related = append(f.Related, c.Path)
	}
	return f
}
