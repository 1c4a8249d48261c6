package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/audit"
	"proctor/internal/harness"
	"proctor/internal/harness/drive"
	"proctor/internal/harness/journal"
	"proctor/internal/harness/pin"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/project"
	"proctor/internal/project/disk"
	"proctor/internal/report"
)

func (a *app) ledgerExportCommand() *cobra.Command {
	var (
		out, format   string
		noTranscripts bool
	)
	cmd := &cobra.Command{
		Use:   "export --out FILE [RUN...]",
		Short: "Write entries with their proofs, for someone else to check",
		Long: "Write a bundle of the named runs, or of the whole ledger. A RUN is `gate` for the newest verdict; an audit's\n" +
			"target, revision or ID@REVISION; the id of a `proctor run`; or the entry of a gate or an audit.\n" +
			"--format in-toto writes one gate or audit as a statement in a DSSE envelope.",
		RunE: func(_ *cobra.Command, names []string) error {
			if out == "" {
				return errors.New("give the file to write with --out")
			} else if format != "bundle" && format != "in-toto" {
				return errors.New("--format must be bundle or in-toto")
			}
			p, l, err := a.open()
			if err != nil {
				return err
			} else if disk.Within(disk.Resolve(absolute(out)), disk.Resolve(p.Home)) {
				return errors.New("--out lies in proctor's home; choose another place")
			}
			var runs []exported
			for _, name := range names {
				run, err := a.findExported(p, l, name)
				if err != nil {
					return err
				}
				runs = append(runs, run)
			}
			if format == "in-toto" {
				return a.exportStatement(l, runs, out)
			} else if err := a.vouch(p, l); err != nil {
				return err
			}
			return a.exportBundle(p, l, runs, share.Export{NoTranscripts: noTranscripts}, out)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `file` to write")
	cmd.Flags().StringVar(&format, "format", "bundle", "bundle or in-toto")
	cmd.Flags().BoolVar(&noTranscripts, "no-transcripts", false, "leave out transcripts, prompts, tasks and logs; the proofs still hold")
	return cmd
}

func absolute(path string) string {
	path, _ = filepath.Abs(path)
	return path
}

// An exported run is one of the three.
type exported struct {
	entry ledger.Entry
	audit *audit.Run
	gate  *harness.Verdict
	drive *drive.Run
}

func (a *app) findExported(p *project.Project, l *ledger.Ledger, name string) (x exported, err error) {
	var hash ledger.Hash
	if named, _ := l.Find(name); name == "gate" || harness.ReadVerdict(named) != nil {
		if x.gate, err = harness.FindVerdict(l, named.Ref.Hash, p.Worktree()); x.gate == nil {
			return x, cmp.Or(err, errors.New("no gate has been judged here; run `proctor ci` first"))
		}
		if hash = x.gate.Entry.Ref.Hash; x.gate.Opened && x.gate.Since != "" {
			a.notef("proctor: this is the newest verdict, of %.16sZ, but since then %s; run `proctor ci` for a new one", x.gate.Entry.Time, x.gate.Since)
		}
	} else if x.audit, err = a.findRun(p, l, name, ""); err == nil {
		hash = x.audit.Entry
	} else if x.drive, _ = drive.Find(l, name, ""); x.drive != nil && x.drive.ID == name {
		hash = x.drive.Entry
	} else {
		return x, fmt.Errorf("%w. For a gate, give `gate`; for a `proctor run`, its id", err)
	}
	if x.entry, err = l.Find(string(hash)); err == nil && x.entry.Ref.In != "" {
		err = fmt.Errorf("%q was made by another writer, and only that one can prove it; export it there, or hand over its file from the remote", name)
	} else if err == nil && x.audit != nil && !strings.HasPrefix(hash.Hex(), ledger.Hash(name).Hex()) {
		x.audit, err = x.audit.WithShards(l)
	}
	return x, err
}

func (x exported) addGrounds(l *ledger.Ledger, entries map[ledger.Hash]bool) error {
	var within []exported
	switch {
	case x.audit != nil:
		grounds, err := x.audit.Grounds(l)
		maps.Copy(entries, grounds)
		return err
	case x.gate != nil:
		for _, entry := range x.gate.Grounds() {
			entries[entry] = true
		}
		for _, e := range x.gate.Evidence {
			if e.AuditRun != "" {
				run, err := audit.FindRun(l, audit.RunName{Text: string(e.AuditRun)}, "")
				if within = append(within, exported{audit: run}); err != nil {
					return err
				}
			}
		}
	default:
		grounds, verdicts, err := x.drive.Grounds(l)
		maps.Copy(entries, grounds)
		for _, entry := range verdicts {
			v, findErr := harness.FindVerdict(l, entry, "")
			within, err = append(within, exported{gate: v}), cmp.Or(err, findErr)
		}
		if err != nil {
			return err
		}
	}
	for _, inner := range within {
		if err := inner.addGrounds(l, entries); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) exportBundle(p *project.Project, l *ledger.Ledger, runs []exported, x share.Export, out string) error {
	if len(runs) > 0 {
		x.Entries = map[ledger.Hash]bool{}
	}
	for _, run := range runs {
		if err := run.addGrounds(l, x.Entries); err != nil {
			return err
		}
		x.Runs = append(x.Runs, run.entry.Ref.Hash)
	}
	canaries, err := audit.LiveCanaries(p, os.Getenv)
	if err != nil {
		return err
	}
	leaving := map[string]bool{}
	x.Lookout = canaries.Lookout(leaving)
	quoting := 0
	x.Prompts = func(e ledger.Entry) ([]ledger.Hash, bool) {
		if audit.MayQuote(e) {
			quoting++
		}
		return pin.AuditTexts(e), journal.HoldsPrompt(e)
	}
	var header *bundle.Header
	err = writeExport(out, func(w io.Writer) (err error) { header, err = x.Write(l, w); return err })
	key, keyErr := l.PublicKey()
	if err = cmp.Or(err, keyErr); err != nil {
		return err
	}
	names := append([]string{}, slices.Sorted(maps.Keys(leaving))...)
	a.show(struct {
		Path string `json:"path"`
		Key  string `json:"key"`
		*bundle.Header
		Canaries []string `json:"live_canaries"`
	}{out, key, header, names}, func() {
		a.printf("Wrote %s, with %d entries. To check it anywhere:\n  proctor ledger verify --bundle FILE --key %s", out, header.Entries, key)
	})
	if header.Prompts > 0 {
		a.notef("%d entries of proctor 0.1.0 have a prompt, a task or a script in them, and were left out whole.", header.Prompts)
	}
	if quoting > 0 {
		a.notef("Warning: %d results and summaries of proctor 0.1.0 may quote replies. They can't be edited, and are in it.", quoting)
	}
	if len(names) > 0 {
		a.notef("Warning: it holds live canaries %v, and whoever has them can teach an agent to hide just those. Use --no-transcripts, or have a person run `proctor audit canaries --rotate`.", names)
	}
	return nil
}

func (a *app) exportStatement(l *ledger.Ledger, runs []exported, out string) (err error) {
	var s *report.Statement
	if len(runs) != 1 || runs[0].drive != nil {
		return errors.New("a statement is about one gate or audit; name it, as in: proctor ledger export gate --format in-toto --out FILE")
	} else if x := runs[0]; x.audit != nil {
		s = report.AuditStatement(x.audit, x.entry)
	} else if s, err = report.GateStatement(x.gate); err != nil {
		return err
	}
	envelope, err := share.Envelop(l, ledger.JSON(s))
	if err == nil {
		err = writeExport(out, func(w io.Writer) error { _, err := fmt.Fprintf(w, "%s\n", ledger.JSON(envelope)); return err })
	}
	if err == nil {
		a.show(struct {
			Path      string            `json:"path"`
			Statement *report.Statement `json:"statement"`
		}{out, s}, func() {
			a.printf("Wrote %s, which says %s of:", out, s.Predicate.Result)
			for _, subject := range s.Subject {
				a.printf("  sha256:%s  %s", subject.Digest["sha256"], oneLine(subject.Name))
			}
		})
	}
	return err
}

// writeExport leaves an older file of that name as it was, unless the new one is whole.
func writeExport(path string, write func(io.Writer) error) error {
	path = disk.Resolve(absolute(path))
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is no ordinary file; choose another --out", path)
	}
	err := disk.WriteStream(path, 0o600, func(f io.Writer) error {
		buffered := bufio.NewWriter(f)
		return cmp.Or(write(buffered), buffered.Flush())
	})
	if errors.As(err, new(*os.PathError)) || errors.As(err, new(*os.LinkError)) {
		return fmt.Errorf("cannot write %s: %w; choose another --out", path, err)
	}
	return err
}
