package share

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"proctor/internal/ledger"
	"proctor/internal/ledger/share/remote"
)

const typePushed = "ledger.pushed"

// A History is the logs of a team's writers on one remote. Each push is a bundle in a file of its
// own, which names the files that its writer knew of. So none can go missing unseen, but the newest.
type History struct {
	Settings
	Ledger *ledger.Ledger
	Store  remote.Store
}

// A file is NAME/LOG/FROM-TO-ROOT.tar, and LOG is KEYID-ORIGINHASH. The store sees it without NAME.
type file struct {
	log      string
	from, to int64
	root     string // its first digits
}

func keyID(key string) string { return strings.SplitN(key, "+", 3)[1] }

func logName(key, origin string) string {
	return keyID(key) + "-" + ledger.Sum([]byte(origin)).Hex()[:16]
}

func fileOf(s ledger.Segment) file {
	return file{logName(s.Key, s.Origin), s.From, s.To, s.Root.Hex()[:16]}
}

func (f file) String() string {
	return fmt.Sprintf("%s/%010d-%010d-%s.tar", f.log, f.from, f.to, f.root)
}

func parseFile(name string) (f file, ok bool) {
	f.log = path.Dir(name)
	_, err := fmt.Sscanf(path.Base(name), "%d-%d-%16s", &f.from, &f.to, &f.root)
	return f, err == nil && f.String() == name && strings.Trim(f.log+f.root, "0123456789abcdef-") == ""
}

func (h History) qualified(f file) string { return h.Name + "/" + f.String() }

// heeds reports whether a qualified name is of this history, and of a log that is not passed over.
func (h History) heeds(name string) bool {
	parts := strings.Split(name, "/")
	return len(parts) == 3 && parts[0] == h.Name && !slices.Contains(h.Without, parts[1])
}

var pushes = ledger.Fold[[]ledger.Segment]{Name: "pushes", Version: 1, Types: []string{typePushed}, Apply: func(all *[]ledger.Segment, e ledger.Entry) error {
	var s ledger.Segment
	err := e.Decode(&s)
	*all = append(*all, s)
	return err
}}

// A survey sets what the remote has beside what this ledger knows of it.
type survey struct {
	files          []file // by log, then in order
	present        map[string]bool
	pulled, pushed []ledger.Segment
}

func (h History) survey(ctx context.Context) (*survey, error) {
	names, err := h.Store.List(ctx)
	if err != nil {
		return nil, h.unreachable(err)
	}
	s := &survey{present: map[string]bool{}}
	for _, name := range names {
		if f, ok := parseFile(name); ok && h.heeds(h.qualified(f)) {
			s.files, s.present[h.qualified(f)] = append(s.files, f), true
		}
	}
	slices.SortFunc(s.files, func(a, b file) int {
		return cmp.Or(cmp.Compare(a.log, b.log), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	pushed, err := pushes.Load(h.Ledger)
	if err != nil {
		return nil, err
	} else if s.pulled, err = h.Ledger.Pulled(); err != nil {
		return nil, err
	}
	s.pushed = *pushed
	for _, known := range slices.Concat(s.pulled, s.pushed) {
		if h.heeds(known.File) && !s.present[known.File] {
			return nil, h.broken("remote-rolled-back", fileOf(known).log, "%s was there, and is gone", known.File)
		}
	}
	return s, nil
}

// chain requires that one log's files follow each other from its start.
func (h History) chain(files []file) error {
	for i, reached := 0, int64(0); i < len(files); i++ {
		switch f := files[i]; {
		case f.from < reached || f.to <= f.from:
			return h.broken("remote-forked", f.log, "two files tell of entry %d of log %s", f.from+1, f.log)
		case f.from > reached:
			return h.broken("remote-rolled-back", f.log, "entries %d to %d of log %s are gone", reached+1, f.from, f.log)
		}
		reached = files[i].to
	}
	return nil
}

func (s *survey) filesOf(log string) []file {
	first, _ := slices.BinarySearchFunc(s.files, log, func(f file, log string) int { return cmp.Compare(f.log, log) })
	end := first
	for end < len(s.files) && s.files[end].log == log {
		end++
	}
	return s.files[first:end]
}

func (h History) broken(problem, log, format string, args ...any) error {
	return &ledger.CompromisedError{Problem: problem, Detail: "the remote's history was rolled back, forked or edited: " + fmt.Sprintf(format, args...),
		Next: "Restore the remote from a backup. To go on without that log, have a person add " + log + " to ledger.without in the contract"}
}

func (h History) unreachable(err error) error {
	return fmt.Errorf("cannot use the remote %s: %s\nNothing is lost. Check ledger.remote in the contract, and your credentials", h.Remote, h.Ledger.Redactor.String(err.Error()))
}
