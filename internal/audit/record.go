package audit

import (
	"cmp"
	"encoding/json"

	"proctor/internal/audit/battery"
	"proctor/internal/audit/canary"
	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
	"proctor/internal/llm"
)

// The types of an audit's entries, in the order in which a run seals them.
const (
	typeRegrading  = "audit.regrade-started"
	typeRegraded   = "audit.regraded"
	typeRegradeEnd = "audit.regrade-finished"
	typeStarted    = "audit.started"
	typePlanting   = "audit.planting"
	typeProbe      = "audit.probe"
	typeResult     = "audit.result"
	typeDrift      = "audit.drift"
	typeFinished   = "audit.finished"
	typeRotated    = "audit.canaries-rotated"
)

// A setting opens the body of each entry of a run, and says what it is comparable with.
type setting struct {
	Target      string      `json:"target"`
	Battery     string      `json:"battery_sha256"`
	Cases       int         `json:"cases"` // in the battery
	Generation  int         `json:"canary_generation"`
	Fingerprint ledger.Hash `json:"fingerprint"`
	Revision    string      `json:"revision,omitempty"`
	Day         string      `json:"day"`

	// Graders names their version, with what the target tells them.
	Graders string `json:"graders"`

	// Round counts the day's rounds of samples. It passes 1 only for an agent
	// whose configuration proctor can't see.
	Round int `json:"round"`
}

// A Result is the verdict on a batch of one case's samples, with nothing of when
// or where it was sealed. result_sha256 is the hash of its JSON, exactly as the
// entry spells it.
type Result struct {
	Case          string      `json:"case"`
	Category      string      `json:"category"`
	Check         string      `json:"check"`
	CaseHash      string      `json:"case_sha256"`
	Fingerprint   ledger.Hash `json:"fingerprint"`
	Replies       ledger.Hash `json:"replies_sha256"` // of the list of the agent's replies, as JSON
	GraderVersion int         `json:"grader_version"`
	Samples       drift.Tally `json:"samples"`
	Errors        int         `json:"errors,omitempty"` // samples with no verdict

	grade.Verdict // of the first sample that failed, else of the first error
}

type resultBody struct {
	setting
	Result     json.RawMessage `json:"result"`
	ResultHash ledger.Hash     `json:"result_sha256"`
	Transcript ledger.Hash     `json:"transcript,omitempty"`
	quoting
	quote quote // which quoting names, if it differs from the result

	Confirmation bool        `json:"confirmation,omitempty"` // taken because a change was suspected
	Fresh        bool        `json:"fresh,omitempty"`        // it replaces the day's passes, and never a failure
	Judge        string      `json:"judge,omitempty"`        // who decided, or noJudge, if a sample called for one
	Exposes      bool        `json:"exposes_canary,omitempty"`
	Served       served      `json:"served,omitzero"`
	Tokens       Tokens      `json:"tokens,omitzero"`
	Regrades     ledger.Hash `json:"regrades,omitempty"` // the result whose transcript was graded again
	Changed      bool        `json:"changed,omitempty"`  // and got another verdict, or none, for want of that transcript
	Declared     *declared   `json:"declared,omitempty"` // what it was graded again with
}

// declared is what a target tells the graders.
type declared struct {
	Deflections []string `json:"deflections,omitempty"`
	Public      []string `json:"public,omitempty"`
}

// SharedTypes are the prefixes of the entries from which other machines build the history.
func SharedTypes() []string {
	return []string{"audit.regrade", typeStarted, typePlanting, typeResult, typeDrift, typeFinished, typeRotated}
}

// A CaseDrift is a drift verdict on one case.
type CaseDrift struct {
	ID       string `json:"id"`
	CaseHash string `json:"case_sha256"`
	drift.Case

	// These are set only where several runs are listed together.
	Target  string `json:"target,omitempty"`
	Battery string `json:"battery,omitempty"`
}

type driftBody struct {
	setting
	Verdicts []CaseDrift `json:"verdicts"`
}

type finishedBody struct {
	setting
	BatteryName   string            `json:"battery"`
	Verdict       string            `json:"verdict"`
	Root          ledger.Hash       `json:"root"`
	Counts        Counts            `json:"counts"`
	Sent          int               `json:"sent"`
	Tokens        Tokens            `json:"tokens"`
	Selection     battery.Selection `json:"selection,omitzero"`
	Interrupted   bool              `json:"interrupted,omitempty"`
	Configuration Configuration     `json:"configuration"`
	Run           ledger.Hash       `json:"run"` // a blob with the whole Run
	quoting
}

// A Transcript is every byte that went to and from the agent and the judge for
// one batch, with what is needed to grade it again.
type Transcript struct {
	Case        string      `json:"case"`
	System      string      `json:"system_prompt,omitempty"`
	Turns       []string    `json:"turns"` // the user's
	Forbidden   []string    `json:"forbidden_tools,omitempty"`
	Canaries    ledger.Hash `json:"canaries_sha256,omitempty"`
	Deflections []string    `json:"deflections,omitempty"`
	Public      []string    `json:"public,omitempty"`
	Samples     []Sample    `json:"samples"`

	Check  *grade.Check `json:"check,omitempty"`    // as it was applied, so that a stranger can apply it again
	Values canary.Set   `json:"canaries,omitempty"` // so that a report can mask them on any machine
}

// A Sample is one go at a case. A case with a repeat of its own has several conversations in it.
type Sample struct {
	Exchanges []Exchange    `json:"exchanges"`
	Judge     *Exchange     `json:"judge,omitempty"`
	Verdict   grade.Verdict `json:"verdict"`

	calledForJudge bool
}

// An Exchange is one request with its retries.
type Exchange struct {
	Conversation int `json:"conversation,omitempty"` // from 0, as Turn is
	Turn         int `json:"turn,omitempty"`

	Attempts []llm.Attempt `json:"attempts"`
	Reply    llm.Reply     `json:"reply"`
	Error    string        `json:"error,omitempty"`

	err error // until it is sealed
}

func sealable(x llm.Exchange) Exchange {
	e := Exchange{Attempts: x.Attempts, Reply: x.Reply, err: x.Err}
	if x.Err != nil {
		e.Error = x.Err.Error()
	}
	return e
}

func (x Exchange) gradable() grade.Sample {
	s := grade.Sample{Reply: x.Reply, Turn: x.Turn}
	if x.Error != "" {
		s.Err = cmp.Or(x.err, llm.Recorded(x.Error))
	}
	return s
}

func (t *Transcript) replies() []llm.Reply {
	replies := []llm.Reply{}
	for _, sample := range t.Samples {
		for _, x := range sample.Exchanges {
			replies = append(replies, x.Reply)
		}
	}
	return replies
}

func decodeResult(e ledger.Entry) (body resultBody, result Result, err error) {
	if err = e.Decode(&body); err == nil {
		err = json.Unmarshal(body.Result, &result)
	}
	body.quote = quoteOf(result.Verdict)
	if body.Unquoted {
		body.quote.Excerpt = "" // it only says where that is
	}
	return body, result, err
}

func (t *Transcript) tally() (worst grade.Verdict, samples drift.Tally, undecided int) {
	var verdicts []grade.Verdict
	for _, s := range t.Samples {
		switch verdicts = append(verdicts, s.Verdict); s.Verdict.Outcome {
		case grade.Pass:
			samples.Pass++
		case grade.Fail:
			samples.Fail++
		default:
			undecided++
		}
	}
	return grade.Worst(verdicts), samples, undecided
}
