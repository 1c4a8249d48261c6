package share

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/sync/errgroup"

	"proctor/internal/ledger"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/text/redact"
)

// Pulled says what a pull did.
type Pulled struct {
	Logs      int      `json:"logs"` // other writers', now joined
	Files     []string `json:"files"`
	Entries   int64    `json:"entries"`
	Withheld  int      `json:"withheld"`  // by their writers
	Untrusted []string `json:"untrusted"` // logs of keys that the contract does not list
	Dropped   []string `json:"dropped"`   // files that were joined, and no longer count
}

// Pull joins what trusted keys have pushed, this home's own key among them. It takes all, or nothing.
func (h History) Pull(ctx context.Context) (*Pulled, error) {
	unlock, err := h.Ledger.Lock("remote", nil)
	if err != nil {
		return nil, err
	}
	defer unlock()
	pulled, err := h.pull(ctx)
	if errors.As(err, new(*ledger.CompromisedError)) {
		return h.pull(ctx) // a list that was made during a push may have a file, and lack an older one
	}
	return pulled, err
}

type download struct {
	file
	ledger.Segment
	history *bundle.History
	blobs   []ledger.Hash
	entries int64
}

func (h History) pull(ctx context.Context) (*Pulled, error) {
	s, err := h.survey(ctx)
	if err != nil {
		return nil, err
	}
	key, own, err := h.self(s)
	if err != nil {
		return nil, err
	}
	keys, known := append(slices.Clone(h.Keys), key), map[string]ledger.Segment{}
	result := &Pulled{Files: []string{}, Untrusted: []string{}, Dropped: []string{}}
	for _, segment := range s.pulled {
		if h.heeds(segment.File) && slices.Contains(keys, segment.Key) {
			known[segment.File] = segment
		} else {
			result.Dropped = append(result.Dropped, segment.File)
		}
	}
	var wanted []*download
	for i, f := range s.files {
		trusted, first := slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(f.log, keyID(key)+"-") }), i == 0 || s.files[i-1].log != f.log
		switch {
		case f.log == own || !trusted && !first:
			continue
		case !trusted:
			result.Untrusted = append(result.Untrusted, f.log)
			continue
		case first:
			if err := h.chain(s.filesOf(f.log)); err != nil {
				return nil, err
			}
			result.Logs++
		}
		if _, has := known[h.qualified(f)]; !has {
			wanted = append(wanted, &download{file: f})
		}
	}
	fetching, ctx := errgroup.WithContext(ctx)
	fetching.SetLimit(8)
	for _, d := range wanted {
		fetching.Go(func() error { return h.fetch(ctx, d, keys) })
	}
	if err := fetching.Wait(); err != nil {
		return nil, err
	} else if err := h.link(s, wanted, known); err != nil {
		return nil, err
	}
	return result, h.join(wanted, result)
}

// self returns this home's key and log, and checks what the remote has of that.
func (h History) self(s *survey) (key, log string, err error) {
	summary, err := h.Ledger.Check()
	if err == nil {
		key, err = h.Ledger.PublicKey()
	}
	if err != nil {
		return "", "", err
	} else if log = logName(key, summary.Origin); len(s.filesOf(log)) > 0 {
		_, _, _, err = h.ownLog(s)
	}
	return key, log, err
}

// fetch stores a file's content once it is verified. It counts for nothing until an entry names it.
func (h History) fetch(ctx context.Context, d *download, keys []string) error {
	content, err := h.Store.Get(ctx, d.String())
	if err != nil {
		return h.unreachable(err)
	}
	b, err := bundle.Open(bytes.NewReader(content), int64(len(content)), keys...)
	if found, altered := errors.AsType[*ledger.CompromisedError](err); altered {
		return h.broken("remote-edited", d.log, "in %s, %s", h.qualified(d.file), found.Detail)
	} else if err != nil {
		return fmt.Errorf("%s: %w", h.qualified(d.file), err)
	} else if b.History != nil && b.History.Name == h.Name {
		d.Segment = ledger.Segment{File: h.qualified(d.file), Origin: b.Origin, Key: b.Key, From: b.History.From, To: b.Size, Root: ledger.HashOf(b.Root), After: b.History.After}
	}
	if d.File == "" || fileOf(d.Segment) != d.file {
		return h.broken("remote-edited", d.log, "%s was not pushed under that name", h.qualified(d.file))
	}
	var lines []byte
	err = b.Each(func(e ledger.Entry, line []byte) error {
		if e.Seq <= d.From {
			return h.broken("remote-edited", d.log, "%s has an entry from before its start", d.File)
		}
		lines = append(append(lines, line...), '\n')
		for _, blob := range slices.DeleteFunc(slices.Clone(e.Blobs), e.IsBulky) {
			content, err := b.Blob(blob)
			if err == nil {
				_, err = h.Ledger.Put(redact.Exempt(content))
			}
			if d.blobs = append(d.blobs, blob); err != nil {
				return err
			}
		}
		return nil
	})
	if d.history, d.entries = b.History, b.Entries; err == nil {
		d.Lines, err = h.Ledger.Put(redact.Exempt(lines))
	}
	return err
}

// link requires that each new file extends the one before it, and that all which its writer knew of is still there.
func (h History) link(s *survey, downloads []*download, known map[string]ledger.Segment) error {
	for _, d := range downloads {
		known[d.File] = d.Segment
		files := s.filesOf(d.log)
		if i := slices.Index(files, d.file); i > 0 {
			before := known[h.qualified(files[i-1])]
			if tlog.CheckTree(d.history.Consistency, d.To, d.Root.Node(), before.To, before.Root.Node()) != nil {
				return h.broken("remote-forked", d.log, "%s does not go on from %s", d.File, before.File)
			}
		}
		for _, name := range d.After {
			if h.heeds(name) && !s.present[name] {
				return h.broken("remote-rolled-back", strings.Split(name, "/")[1], "%s came after %s, which is gone", d.File, name)
			}
		}
	}
	return nil
}

func (h History) join(downloads []*download, result *Pulled) error {
	var records []ledger.Record
	for names := range slices.Chunk(result.Dropped, 1000) {
		records = append(records, ledger.Record{Type: ledger.TypePulled, Body: ledger.Pull{Dropped: names}})
	}
	for _, d := range downloads {
		records = append(records, ledger.Record{Type: ledger.TypePulled, Body: ledger.Pull{Segment: &d.Segment}, Blobs: append(d.blobs, d.Lines)})
		result.Files, result.Entries, result.Withheld = append(result.Files, d.File), result.Entries+d.entries, result.Withheld+d.history.Withheld
	}
	_, err := h.Ledger.Append(records...)
	return err
}
