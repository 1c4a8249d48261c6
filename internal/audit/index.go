package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/ledger"
	"proctor/internal/project/config"
)

// An index is what the ledger knows of all audits.
type index struct {
	Generation int `json:"generation"` // rotations of the canaries

	// Latest has the newest finished run of each target and battery, by their names,
	// and any newer runs of parts of it.
	Latest map[string]map[string]placed `json:"latest"`
}

// placed finds an entry, and orders it among those of all writers.
type placed struct {
	Ref   ledger.Ref `json:"ref"`
	Order int64      `json:"order"`
}

var indexFold = ledger.Fold[index]{Name: "audits", Version: 2, Joined: true, Types: []string{typeFinished, typeRotated}, Apply: func(ix *index, e ledger.Entry) error {
	if e.Type == typeRotated {
		ix.Generation++
		return nil
	}
	var body finishedBody
	err := e.Decode(&body)
	if ix.Latest == nil {
		ix.Latest = map[string]map[string]placed{}
	}
	if ix.Latest[body.Target] == nil {
		ix.Latest[body.Target] = map[string]placed{}
	}
	// A run replaces those that it covers.
	key := body.BatteryName + "\n"
	if filter := body.Selection.Filter(); filter != "" || body.Selection.Shards > 0 {
		key += filter + "\n"
	}
	if body.Selection.Shards > 0 {
		key += fmt.Sprint(body.Selection.Shard, "\n")
	}
	maps.DeleteFunc(ix.Latest[body.Target], func(older string, _ placed) bool { return strings.HasPrefix(older, key) })
	ix.Latest[body.Target][key] = placed{e.Ref, e.Order}
	return err
}}

// SealRotation records that a person rotated the canaries, which starts new drift series.
func SealRotation(l *ledger.Ledger, actor, reason string) error {
	_, err := l.Append(ledger.Record{Type: typeRotated, Actor: actor, Body: struct {
		Reason string `json:"reason,omitempty"`
	}{l.Redactor.String(reason)}})
	return err
}

// LatestRuns returns the newest finished run with each battery, newest first, for
// the target with that id, or for every target if it is empty.
func LatestRuns(l *ledger.Ledger, target string) ([]*Run, error) {
	ix, err := indexFold.Load(l)
	if err != nil {
		return nil, err
	}
	var refs []placed
	for id, batteries := range ix.Latest {
		if target == "" || id == target {
			refs = slices.AppendSeq(refs, maps.Values(batteries))
		}
	}
	if target != "" && len(refs) == 0 {
		hint := "run `proctor audit run` first"
		if len(ix.Latest) > 0 {
			hint = config.Choose(target, slices.Sorted(maps.Keys(ix.Latest)))
		}
		return nil, fmt.Errorf("no audit of %q is sealed; %s", target, hint)
	}
	slices.SortFunc(refs, func(a, b placed) int { return cmp.Compare(b.Order, a.Order) })
	runs := make([]*Run, len(refs))
	for i, ref := range refs {
		if runs[i], err = readRun(l, ref); err != nil {
			return nil, err
		}
	}
	return joinShards(runs), nil
}

func readRun(l *ledger.Ledger, at placed) (*Run, error) {
	entry, err := l.Get(at.Ref)
	var body finishedBody
	if err == nil {
		err = entry.Decode(&body)
	}
	run := new(Run)
	if err == nil {
		err = l.BlobJSON(body.Run, run)
	}
	if err == nil {
		err = run.restoreQuotes(l, body.quoting)
	}
	run.Entry, run.order = at.Ref.Hash, at.Order
	return run, err
}

// A RunName picks a sealed run. Text is a target's id, a revision, ID@REVISION, or
// a run's entry or root. If it also names a target's file, that file's id and
// fingerprint are given.
type RunName struct {
	Text        string
	Target      string
	Fingerprint ledger.Hash
}

// FindRun returns the newest run with that name, of this battery if one is given.
func FindRun(l *ledger.Ledger, name RunName, battery string) (*Run, error) {
	const shortestHash = 8
	var best placed
	bestRank, hex := 0, ledger.Hash(name.Text).Hex()
	err := l.ScanJoined(typeFinished, func(e ledger.Entry) error {
		var run finishedBody
		if err := e.Decode(&run); err != nil || battery != "" && run.BatteryName != battery {
			return err
		}
		ranks := []bool{
			strconv.FormatInt(e.Seq, 10) == name.Text && e.Ref.In == "",
			run.Revision != "" && (run.Revision == name.Text || run.Target+"@"+run.Revision == name.Text),
			run.Target == name.Text,
			run.Target == name.Target && run.Fingerprint == name.Fingerprint,
			len(hex) >= shortestHash && (strings.HasPrefix(e.Ref.Hash.Hex(), hex) || strings.HasPrefix(run.Root.Hex(), hex)),
		}
		for i, matches := range ranks {
			if matches && i+1 >= bestRank {
				best, bestRank = placed{e.Ref, e.Order}, i+1
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	} else if bestRank == 0 {
		return nil, fmt.Errorf("no sealed audit matches %q; give a target as it was audited, a revision, or a hash from `proctor ledger log --type %s`", name.Text, typeFinished)
	}
	return readRun(l, best)
}
