package inspect

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync"

	"proctor/internal/gate/handover"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/lang"
	"proctor/internal/project/disk"
)

func (l *Look) book() handover.Book {
	b := handover.Book{Project: l.Project, Ledger: l.Ledger, AgentSwitched: l.Chooser.AgentSwitched}
	if l.Baseline != nil {
		b.Baseline = l.Baseline.Commit
	}
	return b
}

// newView is the tree as package handover sees it.
func (l *Look) newView() handover.View {
	if l.origin == nil {
		return handover.View{Baseline: func(string) string { return "" }}
	}
	d := l.origin.difference
	// A person's new test may be the first to name its data, so here the tree's own sources tell.
	expected := sync.OnceValue(func() map[string]bool {
		present := func(file string) *baseline.Version { return d.Present(file, 0) }
		return l.findExpected(l.origin.changes, d.Files, present)
	})
	layout := l.layout()
	layout.IsExpected = func(file string) bool { return expected()[file] }
	return handover.View{
		Now:      d.Now(),
		Baseline: d.SumBefore,
		Protected: func(file string) bool {
			return layout.IsTest(file) || l.isGuarded(file) || l.origin.editsInlineTests(file)
		},
		HoldsTests: func(file string) bool { return integrity.HoldsTests(file) || lang.SyntaxOf(file).Inline != nil },
		SameWords:  l.haveSameWords,
	}
}

// haveSameWords compares a file as an agent left it with the present one.
func (l *Look) haveSameWords(left, now baseline.Delta) bool {
	if !left.Kept || now.Sum == "" {
		return false
	}
	was, _ := os.ReadFile(l.book().Copies().Path(left.Sum)) // without either, they differ
	is, err := disk.ReadUpTo(l.Project.Abs(now.Path), 64)
	return err == nil && bytes.Equal(bytes.Join(bytes.Fields(was), nil), bytes.Join(bytes.Fields(is), nil))
}

// isGuarded reports whether the change to a file is one that the guard minds.
func (l *Look) isGuarded(file string) bool {
	if l.Baseline == nil {
		// The guard has nothing to compare with yet, so this takes all that may be settings.
		return lang.Of(file) == nil && !lang.IsProse(file) || lang.IsSettings(file)
	}
	return slices.ContainsFunc(l.ofFiles, func(r integrity.Result) bool {
		return r.Check == contract.GuardedFiles && slices.ContainsFunc(r.Findings, func(f integrity.Finding) bool {
			return !f.Advisory && slices.Contains(f.Related, file)
		})
	})
}

// editsInlineTests reports whether the change to a source file bears on tests that lie in it.
func (l *Look) editsInlineTests(file string) bool {
	i, found := slices.BinarySearchFunc(l.changes, file, func(c baseline.Change, file string) int {
		return strings.Compare(c.Path, file)
	})
	return found && l.changesInlineTests(l.changes[i])
}

// update seals a change to what is remembered. It does nothing where nothing is.
func (l *Look) update(change func(handover.Page, handover.View) (handover.Page, error)) error {
	if l.origin == nil {
		return nil
	}
	return l.book().Update(l.view, func(page handover.Page) (handover.Page, error) { return change(page, l.view()) })
}

// keep returns the view with copies of the files that are needed. With extras, it has the code too.
func (l *Look) keep(v handover.View, needed func(file string) bool, extras bool) (_ handover.View, err error) {
	v.Now, err = l.book().Copies().Keep(l.origin.difference, v.Now, needed, extras)
	return v, err
}

// Begin hands the person's tests over to an agent, unless the last one never rested.
func (l *Look) Begin(turn handover.Turn) error {
	return l.update(func(page handover.Page, v handover.View) (_ handover.Page, err error) {
		if page.Turn.IsAgents() {
			return page, nil
		}
		if _, handed := page.Begin(v); handed {
			if v, err = l.keep(v, v.Protected, true); err != nil {
				return page, err
			}
		}
		page.State, _ = page.Begin(v)
		page.Turn = turn
		return page, nil
	})
}

// Add hands over the files that a person wrote during an agent's turn.
func (l *Look) Add(byPerson func(file string) bool) error {
	return l.update(func(page handover.Page, v handover.View) (_ handover.Page, err error) {
		if !page.Turn.IsAgents() {
			return page, nil
		}
		if _, handed := page.Add(v, byPerson); !handed {
			return page, nil
		}
		if v, err = l.keep(v, v.Protected, true); err != nil {
			return page, err
		}
		page.State, _ = page.Add(v, byPerson)
		return page, nil
	})
}

// Resume gives the turn back to an agent under hooks, and takes nothing over.
func (l *Look) Resume() error {
	if l.page.Turn != handover.Person {
		return nil
	}
	return l.update(func(page handover.Page, _ handover.View) (handover.Page, error) {
		page.Turn = handover.UnderHook
		return page, nil
	})
}

// Rest notes what an agent leaves, and starts the person's turn.
func (l *Look) Rest() error {
	return l.update(func(page handover.Page, v handover.View) (handover.Page, error) {
		// Sources are read again to tell who wrote each test, and data to tell a person's edit from a formatter's.
		isRead := func(file string) bool { return v.Protected(file) && (lang.Of(file) != nil || len(page.Handovers) > 0) }
		v, err := l.keep(v, isRead, false)
		return handover.Page{State: page.Rest(v), Turn: handover.Person}, err
	})
}

// noteCheckout seals the present branch and commit with what is remembered, by which a later merge is known.
func (l *Look) noteCheckout() error {
	if len(l.page.Handovers) == 0 {
		return nil
	}
	return l.update(func(page handover.Page, _ handover.View) (handover.Page, error) { return page, nil })
}

// HandedFiles lists the files that the person wrote before a handover.
func (l *Look) HandedFiles() (files []string) {
	for _, h := range l.page.Handovers {
		for _, f := range h.Files {
			files = append(files, f.Path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Turn says who may be changing the tree.
func (l *Look) Turn() handover.Turn { return l.page.Turn }

// Settle accepts what has become of the tests that were handed over or seen to fail, on a person's word.
func (l *Look) Settle() error {
	if len(l.page.Handovers)+len(l.page.Failures) == 0 {
		return nil
	}
	return l.update(func(page handover.Page, v handover.View) (handover.Page, error) {
		v, err := l.keep(v, v.Protected, len(l.page.Handovers) > 0)
		if page.Turn == handover.Person {
			page.State, _ = page.Follow(v)
		}
		page.State = page.Settle(v)
		return page, err
	})
}
