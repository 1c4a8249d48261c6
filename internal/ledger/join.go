package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Other writers' entries are kept in blobs, which entries of this trail name. So they
// are as tamper-evident as its own, and a joined fold is still a function of the trail.

// A Segment is a stretch of one writer's log, as a remote holds it.
type Segment struct {
	File   string   `json:"file"`
	Origin string   `json:"origin"`
	Key    string   `json:"key"`
	From   int64    `json:"from"`
	To     int64    `json:"to"`
	Root   Hash     `json:"root"`
	After  []string `json:"after,omitempty"`   // the newest files that its writer knew of
	Lines  Hash     `json:"entries,omitempty"` // a blob with the entries that it shares
}

// A Pull is the body of an entry that joins a segment, or parts with some files.
type Pull struct {
	Segment *Segment `json:"segment,omitempty"`
	Dropped []string `json:"dropped,omitempty"`
}

type joined struct {
	Segments []Segment `json:"segments"`
	At       position  `json:"at"` // before the newest pull
}

func pulls() Fold[joined] {
	return Fold[joined]{Name: "pulls", Version: 1, Types: []string{TypePulled}, Apply: func(j *joined, e Entry) error {
		var p Pull
		err := e.Decode(&p)
		j.Segments = slices.DeleteFunc(j.Segments, func(s Segment) bool { return slices.Contains(p.Dropped, s.File) })
		if j.At = e.start(); p.Segment != nil {
			j.Segments = append(j.Segments, *p.Segment)
		}
		j.At.Bytes++ // so that a snapshot from just before it is too old
		return err
	}}
}

func (e Entry) start() position { return position{e.Ref.Offset, e.PrevHash} }

func (l *Ledger) joinedAt(s state) (joined, error) {
	j, err := pulls().loadAt(l, s)
	if err != nil {
		return joined{}, err
	}
	return *j, nil
}

// Pulled lists the segments that are joined.
func (l *Ledger) Pulled() ([]Segment, error) {
	j, err := pulls().Load(l)
	if err != nil {
		return nil, err
	}
	return j.Segments, nil
}

// ScanJoined is Scan over this log and those that were pulled.
func (l *Ledger) ScanJoined(prefix string, visit func(Entry) error) error {
	s, err := l.check()
	if err != nil {
		return err
	}
	peers, err := l.joinedAt(s)
	if err != nil {
		return err
	}
	return l.followJoined(peers, &s.head, []string{prefix}, visit)
}

// A stretch is one writer's entries from the start of one audit to that of the next. Logs
// are merged stretch by stretch, so that two audits made at once don't interleave.
type stretch struct {
	time, origin string
	seq          int64
	in           Hash // empty for this trail
	from, to     position
}

var stretchOpeners = []string{"audit.started", "audit.regrade-started"}

// followJoined visits all that came before the newest pull in the order of time, which is the same for
// every reader, and then this trail's later entries.
func (l *Ledger) followJoined(peers joined, to *head, prefixes []string, visit func(Entry) error) error {
	if len(peers.Segments) == 0 {
		return l.followAll(to, prefixes, visit)
	}
	lastPull := position{peers.At.Bytes - 1, peers.At.Last}
	stretches, err := l.stretches(peers, to.Origin, lastPull)
	seen := map[Hash]bool{} // a log that took a new origin is pushed again
	for i := 0; i < len(stretches) && err == nil; i++ {
		err = l.followStretch(stretches[i], prefixes, func(e Entry) error {
			name := Hash(strings.Clone(e.Ref.Hash.Hex()[:24]))
			if seen[name] {
				return nil
			}
			seen[name], e.Order = true, int64(i-len(stretches))<<32+e.Seq-stretches[i].seq
			return visit(e)
		})
	}
	if err == nil {
		err = l.follow(lastPull, to.position(), prefixes, visit)
	}
	if errors.Is(err, errUnlinked) {
		return l.diagnose(to)
	}
	return err
}

func (l *Ledger) stretches(peers joined, origin string, lastPull position) ([]stretch, error) {
	all, latest := []stretch{{origin: origin, from: new(head).position(), to: lastPull}}, map[string]string{}
	divide := func(e Entry) error {
		open := all[len(all)-1]
		all[len(all)-1].to = e.start()
		latest[open.origin] = max(latest[open.origin], e.Time) // a clock that went back reorders no log
		open.time, open.seq, open.from = latest[open.origin], e.Seq, e.start()
		all = append(all, open)
		return nil
	}
	err := l.followStretch(all[0], stretchOpeners, divide)
	for _, s := range peers.Segments {
		all = append(all, stretch{time: latest[s.Origin], origin: s.Origin, seq: s.From, in: s.Lines, to: position{Bytes: toEnd}})
		err = cmp.Or(err, l.followStretch(all[len(all)-1], stretchOpeners, divide))
	}
	slices.SortStableFunc(all, func(a, b stretch) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.origin, b.origin), cmp.Compare(a.seq, b.seq))
	})
	return all, err
}

func (l *Ledger) followStretch(s stretch, prefixes []string, visit func(Entry) error) error {
	if s.from.Bytes == s.to.Bytes {
		return nil
	} else if s.in == "" {
		return l.follow(s.from, s.to, prefixes, visit)
	}
	text, err := l.pulledLines(s.in)
	if err != nil {
		return err
	}
	offset := s.from.Bytes
	for line := range bytes.Lines(text[offset:min(s.to.Bytes, int64(len(text)))]) {
		if hasType(line, prefixes) {
			e, err := parseEntry(bytes.TrimSuffix(line, []byte("\n")), offset)
			if e.Ref.In = s.in; err == nil {
				err = visit(e)
			}
			if err != nil {
				return err
			}
		}
		offset += int64(len(line))
	}
	return nil
}

type pulledBlob struct {
	hash Hash
	text []byte
}

func (l *Ledger) pulledLines(h Hash) ([]byte, error) {
	if last := l.pulled.Load(); last != nil && last.hash == h {
		return last.text, nil
	}
	text, err := l.Blob(h)
	if err == nil {
		l.pulled.Store(&pulledBlob{h, text})
	}
	return text, err
}

func (l *Ledger) getPulled(ref Ref) (Entry, error) {
	text, err := l.pulledLines(ref.In)
	if err != nil {
		return Entry{}, err
	}
	line, _, _ := bytes.Cut(text[min(ref.Offset, int64(len(text))):], []byte("\n"))
	e, err := parseEntry(line, ref.Offset)
	if e.Ref.In = ref.In; err != nil || e.Ref != ref {
		return Entry{}, edited(ref.Seq)
	}
	return e, nil
}
