package measure

const (
	maxFailed     = 50
	nameSeparator = " > "
)

// A tally counts the tests of every test kind.
type tally struct {
	attempts
	onTest        func(Test)
	commandFailed bool
	strictExit    bool

	total, passed, failed, skipped int
	flaky                          int // of those that passed
	perhapsRetried                 int // of those that failed
	failedNames                    []string
	broken                         string
}

func (t *tally) add(name []byte, outcome Outcome) {
	t.count(outcome)
	if outcome == Failed {
		t.failedNames = appendFailed(t.failedNames, name)
	}
	t.announce(name, outcome)
}

func (t *tally) count(outcome Outcome) {
	t.total++
	switch outcome {
	case Passed:
		t.passed++
	case Failed:
		t.failed++
	case Skipped:
		t.skipped++
	}
}

func (t *tally) announce(name []byte, outcome Outcome) {
	if t.onTest != nil {
		t.onTest(Test{Name: string(name), Outcome: outcome})
	}
}

// breakRun keeps the first reason why the run went wrong, since later ones tend
// to follow from it.
func (t *tally) breakRun(reason string) {
	if t.broken == "" {
		t.broken = reason
	}
}

func (t *tally) summary() Result {
	return Result{
		Metrics: map[string]float64{
			"tests.total":   float64(t.total),
			"tests.passed":  float64(t.passed),
			"tests.failed":  float64(t.failed),
			"tests.skipped": float64(t.skipped),
		},
		Failed:         t.failedNames,
		Broken:         t.broken,
		PerhapsRetried: t.perhapsRetried,
	}
}

// summaryWithFlaky is for the kinds in which a retry can be seen.
func (t *tally) summaryWithFlaky() Result {
	result := t.summary()
	result.Metrics["tests.flaky"] = float64(t.flaky)
	return result
}

func appendFailed(names []string, name []byte) []string {
	if len(names) >= maxFailed {
		return names
	}
	return append(names, string(name))
}

// appendNamePart extends a test's full name, up to maxText.
func appendNamePart(name, part []byte) []byte {
	if len(name) > 0 && len(part) > 0 {
		name = appendClipped(name, []byte(nameSeparator)...)
	}
	return appendClipped(name, part...)
}
