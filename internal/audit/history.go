package audit

import (
	"fmt"

	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
)

// A history is what the ledger knows of one target.
type history struct {
	Runs   int                `json:"runs"`
	Series map[string]*series `json:"series"`

	// Only the newest day is kept: earlier results no longer stand.
	Day       string                   `json:"day"`
	RunsToday int                      `json:"runs_today"`
	Today     map[string]*daysSampling `json:"today"` // by agent

	// Replay is built from regraded results, and counts once they are all sealed.
	Replay   *history                `json:"replay,omitempty"`
	Regraded map[string]regradedCase `json:"regraded,omitempty"` // by case hash
}

type regradedCase struct {
	ID      string `json:"id"`
	Changed bool   `json:"changed"`
}

// A series is the history under one battery hash and one generation of canaries.
type series struct {
	Cases   map[string]track `json:"cases"` // by id
	Graders string           `json:"graders"`

	// The newest finished run's, and that of the run before it which had other samples.
	Sampling string         `json:"sampling"`
	Now      *Configuration `json:"now"`
	Before   *Configuration `json:"before"`
}

// A track is the drift verdict that a case's next samples are compared with, and what it is about.
type track struct {
	drift.Case
	Fingerprint ledger.Hash `json:"fingerprint"`
	Revision    string      `json:"revision,omitempty"`
	Judged      bool        `json:"judged,omitempty"` // a judge had a part in it
	Order       int64       `json:"order"`            // of the entry that set it
	Joined      bool        `json:"joined,omitempty"` // it rests on results that its run's writer had not pulled
}

func (t track) isAbout(s setting) bool {
	return t.Fingerprint == s.Fingerprint && t.Revision == s.Revision
}

// A daysSampling is one day's results for one configuration of the agent.
type daysSampling struct {
	Round    int                 `json:"round"`
	Open     bool                `json:"open"`     // the round was begun and not finished
	Standing map[string]standing `json:"standing"` // by case hash
	Served   served              `json:"served"`   // in this round
	Planting Planting            `json:"planting"`
}

// standing is a case's samples of the day, which are not rolled again.
type standing struct {
	Ref     ledger.Ref    `json:"ref"` // the first failure, else the first pass
	Outcome grade.Outcome `json:"outcome"`
	Tally   drift.Tally   `json:"tally"`
	Round   int           `json:"round"`
	InRound int           `json:"in_round"` // samples
	Judge   string        `json:"judge,omitempty"`
	Graders string        `json:"graders"`

	// Drift has the verdict in each series that has used these samples.
	Drift map[string]drift.Case `json:"drift"`
}

func (s setting) series() string { return fmt.Sprint(s.Battery, " ", s.Generation) }
func (s setting) agent() string  { return fmt.Sprint(s.Fingerprint, " ", s.Generation, " ", s.Revision) }

func (h *history) series(s setting) *series {
	if h.Series == nil {
		h.Series = map[string]*series{}
	}
	if h.Series[s.series()] == nil {
		h.Series[s.series()] = &series{Cases: map[string]track{}, Graders: s.Graders}
	}
	return h.Series[s.series()]
}

// sampling moves on to s's day if that is later. A clock that goes back opens no new day.
func (h *history) sampling(s setting) *daysSampling {
	if s.Day > h.Day {
		h.Day, h.RunsToday, h.Today = s.Day, 0, map[string]*daysSampling{}
	}
	if h.Today[s.agent()] == nil {
		h.Today[s.agent()] = &daysSampling{Standing: map[string]standing{}}
	}
	return h.Today[s.agent()]
}

func historyOf(target string) ledger.Fold[history] {
	types := []string{typeRegrading, typeRegraded, typeRegradeEnd, typeStarted, typePlanting, typeResult, typeDrift, typeFinished}
	return ledger.Fold[history]{Name: "audit " + target, Version: 3, Types: types, Joined: true,
		Apply: func(h *history, e ledger.Entry) error {
			var s setting
			if err := e.Decode(&s); err != nil || s.Target != target {
				return err
			}
			return h.apply(s, e)
		}}
}

func (h *history) apply(s setting, e ledger.Entry) (err error) {
	switch e.Type {
	case typeRegrading:
		h.Replay, h.Regraded = new(history), nil
	case typeRegradeEnd:
		h.adoptReplay(s)
	case typeStarted:
		h.begin(s)
	case typePlanting:
		var body plantingBody
		err = e.Decode(&body)
		h.sampling(s).Planting = body.Planting
	case typeResult, typeRegraded:
		body, result, err := decodeResult(e)
		if e.Type == typeRegraded {
			h.replay(body, result, e)
		} else {
			h.record(body, result, e)
		}
		return err
	case typeDrift:
		var body driftBody
		err = e.Decode(&body)
		for _, verdict := range body.Verdicts {
			h.adopt(s, verdict, e.Order)
		}
	case typeFinished:
		var body finishedBody
		err = e.Decode(&body)
		h.sampling(s).Open = body.Interrupted
		h.configure(s, body.Configuration)
	}
	return err
}

func (h *history) begin(s setting) {
	today := h.sampling(s)
	if today.Round != s.Round {
		today.Served = served{}
	}
	today.Round, today.Open = s.Round, true
	h.Runs++
	h.RunsToday++
}

// record adds a batch to the day's samples, and judges its case's drift anew.
func (h *history) record(body resultBody, result Result, e ledger.Entry) {
	if result.Samples.N() == 0 {
		return
	}
	if series := h.series(body.setting); series.Graders != body.Graders {
		series.Graders = "several" // another writer's; the next run here grades them all again
	}
	today := h.sampling(body.setting)
	kept := today.Standing[result.CaseHash]
	if body.Fresh && kept.Tally.Fail == 0 {
		kept = standing{}
	}
	if kept.Outcome != grade.Fail && (kept.Outcome != grade.Pass || result.Outcome == grade.Fail) {
		kept.Ref, kept.Outcome = e.Ref, result.Outcome
	}
	if kept.Round != body.Round {
		kept.Round, kept.InRound = body.Round, 0
	}
	if body.Judge != "" {
		kept.Judge = body.Judge
	}
	kept.Tally, kept.InRound, kept.Graders = kept.Tally.Plus(result.Samples), kept.InRound+result.Samples.N(), body.Graders
	today.Standing[result.CaseHash], today.Served = kept, today.Served.with(body.Served)
	h.settle(body.setting, CaseDrift{ID: result.Case, CaseHash: result.CaseHash, Case: h.judge(body.setting, result.Case, kept)}, e.Order)
}

// judge compares the day's samples with the history that was there before them.
func (h *history) judge(s setting, id string, kept standing) drift.Case {
	own, known := kept.Drift[s.series()]
	if head := h.series(s).Cases[id]; !known && head.Verdict == drift.Regressed && head.Judged && kept.Judge == noJudge {
		return head.Case // the rules' guess can't close what a judge found
	} else if !known {
		own = head.Next()
	}
	return own.Observe(kept.Tally, kept.Ref.Hash, s.Cases)
}

// adopt takes a sealed verdict, unless its writer lacked results that are joined here: it
// would wipe them out. A regression is taken in any case, since that writer may have had more.
func (h *history) adopt(s setting, verdict CaseDrift, order int64) {
	kept := h.sampling(s).Standing[verdict.CaseHash]
	own := h.judge(s, verdict.ID, kept)
	if verdict.Verdict == drift.Regressed || kept.Tally.N() == 0 || own.Now == verdict.Now && own.History == verdict.History && own.Past.Entry == verdict.Past.Entry {
		h.settle(s, verdict, order)
		return
	}
	verdict.Case = own
	h.settle(s, verdict, order)
	if head, known := h.series(s).Cases[verdict.ID]; known {
		head.Joined = true
		h.series(s).Cases[verdict.ID] = head
	}
}

// settle notes a verdict on the day's samples. Going back to an earlier version of the
// agent may open that version's regression again, and never rewinds the history.
func (h *history) settle(s setting, verdict CaseDrift, order int64) {
	today := h.sampling(s)
	kept := today.Standing[verdict.CaseHash]
	if kept.Ref.Hash != verdict.Entry || kept.Tally.N() == 0 {
		return // it is about other samples
	}
	_, known := kept.Drift[s.series()]
	if kept.Drift == nil {
		kept.Drift = map[string]drift.Case{}
	}
	kept.Drift[s.series()], today.Standing[verdict.CaseHash] = verdict.Case, kept
	cases := h.series(s).Cases
	head := cases[verdict.ID]
	if !known || head.isAbout(s) || verdict.Verdict == drift.Regressed && head.Verdict != drift.Regressed {
		judged := kept.Judge != "" && kept.Judge != noJudge || head.Judged && verdict.Past.Open != nil
		cases[verdict.ID] = track{verdict.Case, s.Fingerprint, s.Revision, judged, order, false}
	}
}

// shown is the verdict to report on the day's samples. Another version's open
// regression counts too, unless these samples are clean and are known to be of
// another agent. A revision tells two agents apart only if both have one.
func (h *history) shown(s setting, id string, kept standing) drift.Case {
	head := h.series(s).Cases[id]
	if kept.Tally.N() == 0 {
		return head.Case
	}
	own := h.judge(s, id, kept)
	sameAgent := head.Fingerprint == s.Fingerprint && (head.Revision == "") != (s.Revision == "")
	if _, known := kept.Drift[s.series()]; known && head.Verdict == drift.Regressed && own.Verdict != drift.Regressed && (kept.Tally.Fail > 0 || sameAgent) {
		return head.Case
	}
	return own
}

// configure returns the configuration to compare with, or nil.
func (h *history) configure(s setting, now Configuration) *Configuration {
	series := h.series(s)
	if sampling := fmt.Sprint(s.Day, " ", s.agent(), " ", s.Round); series.Sampling != sampling {
		series.Sampling, series.Before = sampling, series.Now
	}
	series.Now = &now
	return series.Before
}
