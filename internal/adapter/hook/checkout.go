package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/adapter/hook/shell"
	"proctor/internal/harness"
	"proctor/internal/harness/handoff"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A checkout is what a session remembers of one working tree.
type checkout struct {
	Root   string           `json:"root"`
	Commit project.ObjectID `json:"commit"` // HEAD when the session came to it

	Touched bool `json:"touched"` // the session has worked there, so its stops judge it
	Working bool `json:"working"` // between harness.AgentBegins and harness.AgentRests

	// Seen is the tree before a command that only names the checkout, and may well just read it.
	Seen ledger.Hash `json:"seen,omitempty"`

	Old      []string `json:"old"`      // failures that were there when the session came
	Judged   []string `json:"judged"`   // verifiers of which that is known
	Reminded []string `json:"reminded"` // old failures that have sent the agent back
	Told     []string `json:"told"`     // evidence that it knows to be stale
}

// in returns the policy for another checkout.
func (p Policy) in(other *project.Project) Policy {
	if other.Root != p.Project.Root {
		p.Options = p.OptionsAt(other)
	}
	return p
}

// checkouts leaves out those that a confined agent can't reach.
func (p Policy) checkouts() project.Checkouts {
	return slices.DeleteFunc(p.Project.Checkouts(), func(other *project.Project) bool {
		return p.Confined && !disk.Within(other.Root, p.Project.Root)
	})
}

// here returns the policy for the checkout in which the agent stands.
func (p Policy) here(e Event) Policy {
	return p.in(cmp.Or(p.checkouts().Holding(disk.Resolve(e.Dir)), p.Project))
}

// each visits those of a session's checkouts that still exist.
func (p Policy) each(s *session, visit func(Policy, *checkout) error) error {
	for _, c := range s.Checkouts {
		if !disk.Exists(c.Root) {
			continue
		}
		at, err := project.At(c.Root)
		if err != nil {
			return err
		}
		if err := visit(p.in(at), c); err != nil {
			return err
		}
	}
	return nil
}

// A reach is the checkouts that one call of a tool concerns.
type reach struct {
	worked []*project.Project // it writes there, or runs there
	named  []*project.Project // its command names something there
	edits  bool               // it plainly writes in one of them
}

func (p Policy) reachOf(e Event, effects shell.Effects) (r reach) {
	all := p.checkouts()
	add := func(list *[]*project.Project, at *project.Project) {
		if at != nil && !slices.Contains(r.worked, at) && !slices.Contains(r.named, at) {
			*list = append(*list, at)
		}
	}
	for _, w := range effects.Writes {
		add(&r.worked, all.Holding(filepath.Dir(disk.Resolve(w.Path))))
	}
	r.edits = len(r.worked) > 0
	if e.Tool.Command == "" && !e.Tool.Unknown {
		return r
	}
	add(&r.worked, all.Holding(disk.Resolve(e.Dir)))
	if len(all) == 1 && len(r.worked) == 1 {
		return r
	}
	for _, path := range effects.Named {
		if e.Tool.Background { // what it changes shows only later
			add(&r.worked, all.Holding(disk.Resolve(path)))
		} else {
			add(&r.named, all.Holding(disk.Resolve(path)))
		}
	}
	return r
}

// noteActivity marks the present as the agent's time in each checkout.
func (r reach) noteActivity(writes []shell.Write, untold bool) {
	act := harness.Act{Untold: untold}
	for _, w := range writes {
		act.Writes = append(act.Writes, w.Path)
	}
	for _, at := range slices.Concat(r.worked, r.named) {
		harness.AgentActs(at, act)
	}
}

// isKnownTo reports whether a session has nothing to note before the call.
func (r reach) isKnownTo(s *session) bool {
	return !slices.ContainsFunc(slices.Concat(r.worked, r.named), func(at *project.Project) bool {
		c := s.checkout(at.Root)
		return c == nil || !c.Touched || !c.Working || harness.HasRested(at)
	})
}

// note adds the checkout to the session, if it is new to it.
func (p Policy) note(s *session) *checkout {
	c := s.checkout(p.Project.Root)
	if c == nil {
		c = &checkout{Root: p.Project.Root}
		if len(s.Checkouts) > 0 && s.Checkouts[0].Commit != "" && p.Project.Repo != nil {
			// A worktree that the agent makes and changes in one call has no other known past.
			c.Commit = p.Project.Repo.Resolve(string(s.Checkouts[0].Commit))
		}
		s.Checkouts = append(s.Checkouts, c)
	}
	return c
}

// arrive comes before the agent can have changed anything in the checkout.
func (p Policy) arrive(s *session) (*checkout, error) {
	isNew := s.checkout(p.Project.Root) == nil
	c := p.note(s)
	if judged := p.lastJudged(); judged != "" && judged != harness.QuickHash(p.Options) {
		// An agent that deletes the person's new test would bring back the tree that was judged.
		p.forgetJudged()
	}
	if err := p.begin(c); err != nil {
		return nil, err
	}
	if !isNew {
		return c, nil
	}
	if p.Project.Repo != nil {
		c.Commit = p.Project.Repo.Resolve("HEAD")
	}
	if p.lastJudged() == "" {
		p.setJudged(harness.TreeHash(p.Options)) // what the first agent finds is not its work
	}
	status, _, err := p.status()
	c.noteFailures(status)
	return c, err
}

func (c *checkout) noteFailures(status *harness.Status) {
	if status == nil {
		c.Old = []string{unjudged}
		return
	}
	c.Old = handoff.Failures(status.Gate)
	c.newlyStale(status)
	for _, e := range status.Evidence {
		if slices.Contains(status.Gate.EvidenceIDs, e.ID) {
			c.Judged = append(c.Judged, e.Verifier)
		}
	}
}

// begin and rest tell the person's changes from the agent's. A confined agent works until `exec` ends.
func (p Policy) begin(c *checkout) error {
	begin := harness.AgentBegins
	if c.Working || p.Confined {
		begin = harness.AgentIsPrompted
	}
	if err := begin(p.Options); err != nil {
		return err
	}
	c.Working = true
	return nil
}

func (p Policy) rest(c *checkout) error {
	if c.Working && !p.Confined {
		if err := harness.AgentRests(p.Options); err != nil {
			return err
		}
	}
	c.Working = false
	return nil
}

// judgedFile holds the tree at which a stop was last let go. It outlasts the session,
// so that what an interrupted one left is judged in the next.
func (p Policy) judgedFile() string {
	return p.Project.State("stops", ledger.SumJSON([]string{p.Project.Root, p.Project.Worktree()}).Short())
}

func (p Policy) lastJudged() ledger.Hash {
	text, _ := os.ReadFile(p.judgedFile()) // without it, the stop judges
	return ledger.Hash(text)
}

func (p Policy) setJudged(tree ledger.Hash) {
	_ = disk.WriteCache(p.judgedFile(), []byte(tree)) // without it, the next stop judges again
}

// forgetJudged has the next stop judge whatever it finds.
func (p Policy) forgetJudged() { p.setJudged("no tree") }
