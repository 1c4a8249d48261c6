package measure

import "slices"

// waitingBudget bounds the bytes spent on tests that a later attempt could still change.
const waitingBudget = 4 << 20

// An attempt is one entry of a report, where a retried test has several.
type attempt struct {
	name    string
	outcome Outcome
	retried bool // the entry itself says that it is not the first try

	// identity is the same for attempts at one test. It is empty if the runner never repeats a test's entry.
	identity string
	// run numbers the process that made the attempt, where a retry is always a new one; else it is 0.
	run int
	// hidesFailure is true of pytest, which lists a failed attempt as if it had passed.
	hidesFailure bool
	// mayBeNamesake is true if nothing shows that an entry of the same identity is the same test.
	mayBeNamesake bool

	later []Outcome // of the attempts after a failure, while none has made it good
}

// attempts joins the entries of a retried test, and hands the tests on in their order.
type attempts struct {
	waiting []*attempt
	latest  map[string]*attempt // by identity
	held    int                 // of waitingBudget
}

// try takes an entry, which is counted once settle is called.
//
// A failure and then a pass are one flaky test only if they are known to be the
// same test, and the command passed too. Otherwise each entry counts. A failure
// that follows a pass is never set aside.
func (t *tally) try(a attempt) {
	const mostAttempts = 100
	earlier := t.latest[a.identity]
	switch {
	case earlier == nil || a.run != 0 && a.run == earlier.run:
		t.wait(&a)
	case earlier.outcome == Passed && earlier.hidesFailure:
		earlier.outcome, earlier.retried = a.outcome, true
	case earlier.outcome != Failed || a.outcome == Skipped || len(earlier.later) == mostAttempts:
		t.wait(&a)
	case a.outcome == Passed && !t.commandFailed && !a.mayBeNamesake:
		earlier.outcome, earlier.retried, earlier.later = Passed, true, nil
	default:
		earlier.later = append(earlier.later, a.outcome)
	}
}

func (t *tally) wait(a *attempt) {
	t.waiting = append(t.waiting, a)
	t.held += a.cost()
	if a.identity != "" {
		if t.latest == nil {
			t.latest = map[string]*attempt{}
		}
		t.latest[a.identity] = a
	}
	if t.held <= waitingBudget {
		return
	}
	// Failures wait longest, since their retries may come at the very end.
	t.settleOnly(func(a *attempt) bool { return a.outcome != Failed })
	if t.held > waitingBudget/2 {
		t.settle()
	}
}

func (a *attempt) cost() int { return nameCost(len(a.name) + len(a.identity)) }

// settle counts all that wait, since no further attempt at them can come.
func (t *tally) settle() { t.settleOnly(func(*attempt) bool { return true }) }

func (t *tally) settleOnly(wanted func(*attempt) bool) {
	t.waiting = slices.DeleteFunc(t.waiting, func(a *attempt) bool {
		if !wanted(a) {
			return false
		}
		t.add([]byte(a.name), a.outcome)
		// The test is listed once, so that a census does not miss its retries once it is mended.
		for _, outcome := range a.later {
			t.count(outcome)
		}
		if a.mayBeNamesake {
			// The first attempt failed, and so did each later one up to a pass.
			t.perhapsRetried += slices.Index(a.later, Passed) + 1
		}
		if a.retried && a.outcome == Passed {
			t.flaky++
		}
		t.held -= a.cost()
		if t.latest[a.identity] == a {
			delete(t.latest, a.identity)
		}
		return true
	})
}
