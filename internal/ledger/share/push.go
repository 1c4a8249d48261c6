package share

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"proctor/internal/ledger"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/ledger/share/remote"
)

// entriesInAFile keeps a first push of a long trail to files that fit in memory.
const entriesInAFile = 20_000

// Pushed says what a push did.
type Pushed struct {
	Log      string   `json:"log"`
	Files    []string `json:"files"`
	Entries  int64    `json:"entries"`
	Withheld int      `json:"withheld"` // since they hold a canary
	Quoting  int      `json:"quoting"`  // also withheld, since they may hold text of a reply
}

// A Filter says which entries are pushed.
type Filter struct {
	Types    []string
	IsSecret func(text []byte) bool
	MayQuote func(ledger.Entry) bool
}

// Push adds the entries that the remote lacks, without their transcripts. One that is secret, or may quote, stays here.
func (h History) Push(ctx context.Context, filter Filter) (*Pushed, error) {
	unlock, err := h.Ledger.Lock("remote", nil)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s, err := h.survey(ctx)
	if err != nil {
		return nil, err
	}
	log, key, from, err := h.ownLog(s)
	if err != nil {
		return nil, err
	}
	p := &pusher{History: h, Filter: filter, survey: s, log: log, key: key, Pushed: Pushed{Log: logName(key, log.Origin), Files: []string{}}}
	if slices.Contains(h.Without, p.Log) {
		return nil, h.ownLogIsLost("the contract has readers pass over this home's log")
	}
	var pending []line
	err = log.Each(filter.Types, func(e ledger.Entry, text []byte) (err error) {
		if e.Seq <= from {
			return nil
		} else if len(pending) == entriesInAFile {
			err = p.send(ctx, from, e.Seq-1, pending)
			from, pending = e.Seq-1, nil
		}
		pending = append(pending, line{e, slices.Clone(text)})
		return err
	})
	if err == nil && len(pending) > 0 {
		err = p.send(ctx, from, log.Size, pending)
	}
	return &p.Pushed, err
}

// ownLog returns how far the remote has this home's log, which must be the start of the trail.
func (h History) ownLog(s *survey) (log *ledger.Log, key string, reached int64, err error) {
	if log, err = h.Ledger.Log(nil); err == nil {
		key, err = h.Ledger.PublicKey()
	}
	if err != nil {
		return nil, "", 0, err
	}
	files := s.filesOf(logName(key, log.Origin))
	for _, f := range files {
		if root, err := log.RootAt(min(f.to, log.Size)); err != nil || f.to > log.Size || ledger.HashOf(root).Hex()[:16] != f.root {
			return nil, "", 0, h.ownLogIsLost("this ledger was rolled back or forked: " + h.qualified(f) + " is of its log, and tells of other entries")
		}
		reached = f.to
	}
	return log, key, reached, h.chain(files)
}

func (h History) ownLogIsLost(detail string) error {
	return &ledger.CompromisedError{Problem: "remote-forked", Detail: detail,
		Next: "Restore the newest copy of proctor's home, and use it in one place only. If there is none, a person can start a new log with `proctor ledger key --rotate`"}
}

type line struct {
	ledger.Entry
	text []byte
}

type pusher struct {
	History
	Pushed
	Filter
	*survey
	log *ledger.Log
	key string
}

func (p *pusher) send(ctx context.Context, from, to int64, lines []line) error {
	root, err := p.log.RootAt(to)
	if err != nil {
		return err
	}
	segment := ledger.Segment{Origin: p.log.Origin, Key: p.key, From: from, To: to, Root: ledger.HashOf(root), After: p.newest()}
	segment.File = p.qualified(fileOf(segment))
	content, err := p.pack(segment, lines)
	if err != nil {
		return err
	} else if err := p.Store.Put(ctx, fileOf(segment).String(), content); err != nil {
		return p.unreachable(err)
	}
	p.pushed, p.Files = append(p.pushed, segment), append(p.Files, segment.File)
	_, err = p.Ledger.Append(ledger.Record{Type: typePushed, Body: segment})
	return err
}

func (p *pusher) pack(s ledger.Segment, lines []line) ([]byte, error) {
	consistency, err := p.log.Consistency(s.From, s.To)
	if err != nil {
		return nil, err
	}
	w, err := bundle.NewWriter(p.Ledger, p.log, s.To)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	w.History = &bundle.History{Name: p.Name, From: s.From, Consistency: append(tlog.TreeProof{}, consistency...), After: s.After}
	for _, l := range lines {
		secret := p.IsSecret(l.text)
		for _, blob := range slices.DeleteFunc(slices.Clone(l.Blobs), l.IsBulky) {
			content, err := p.Ledger.Blob(blob)
			if secret = secret || p.IsSecret(content); err != nil {
				return nil, err
			}
		}
		if secret {
			w.History.Withheld++
			p.Withheld++
		} else if p.MayQuote(l.Entry) {
			w.History.Withheld++
			p.Quoting++
		} else if err := w.Add(l.Entry, l.text, func(blob ledger.Hash) bool { return !l.IsBulky(blob) }); err != nil {
			return nil, err
		}
	}
	p.Entries += w.Entries
	var content bytes.Buffer
	if err = w.Finish(&content); err == nil && content.Len() > remote.LargestFile {
		err = p.unreachable(bytes.ErrTooLarge)
	}
	return content.Bytes(), err
}

// newest lists the files that this ledger knows of, and that none of the others comes after.
func (p *pusher) newest() (names []string) {
	known, followed := slices.Concat(p.pulled, p.pushed), map[string]bool{}
	known = slices.DeleteFunc(known, func(s ledger.Segment) bool { return !p.heeds(s.File) })
	for _, s := range known {
		for _, name := range s.After {
			followed[name] = true
		}
	}
	for _, s := range known {
		if !followed[s.File] {
			names = append(names, s.File)
		}
	}
	return names
}
