package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/harness/evidence"
	"proctor/internal/harness/heldout"
	"proctor/internal/ledger"
)

// A shownEntry is an entry with its hash, which its line can't hold.
type shownEntry struct {
	Hash ledger.Hash `json:"hash"`
	ledger.Entry

	Transcript json.RawMessage `json:"transcript,omitempty"` // the blob that the body names
	Prompt     string          `json:"prompt,omitempty"`     // likewise
}

// shown keeps from an agent a body that may quote a canary, or name a held-out file.
func (a *app) shown(e ledger.Entry) shownEntry {
	if a.caller != nil && strings.HasPrefix(e.Type, "audit.") || a.isAgent() && e.Type == heldout.Type {
		e.Body = json.RawMessage("{}")
	}
	return shownEntry{Hash: e.Ref.Hash, Entry: e}
}

// addPrompt reads the prompt that the body names. Earlier ones are not for a confined agent.
func (a *app) addPrompt(l *ledger.Ledger, e *shownEntry) (err error) {
	var named struct{ Prompt ledger.Hash }
	if a.caller == nil && json.Unmarshal(e.Body, &named) == nil {
		e.Prompt, _, err = l.Text(named.Prompt)
	}
	return err
}

func (a *app) ledgerLogCommand() *cobra.Command {
	var (
		n      int
		prefix string
	)
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the newest entries",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if n < 0 {
				return errors.New("--n must be 0 or more")
			}
			_, l, err := a.open()
			if err != nil {
				return err
			}
			entries := []shownEntry{}
			err = l.Scan(prefix, func(e ledger.Entry) error {
				if e.Type == ledger.TypeCheckpoint && prefix == "" {
					return nil
				}
				if entries = append(entries, a.shown(e)); n > 0 && len(entries) > n {
					entries = entries[1:]
				}
				return nil
			})
			for i := 0; a.json && err == nil && i < len(entries); i++ {
				err = a.addPrompt(l, &entries[i])
			}
			if err != nil {
				return err
			}
			a.show(struct {
				Entries []shownEntry `json:"entries"`
			}{entries}, func() {
				for _, e := range entries {
					a.printf("%5d  %s  %s  %-18s %s", e.Seq, e.Hash.Short(), e.Time, e.Type, gist(e.Entry))
				}
			})
			return nil
		},
	}
	cmd.Flags().IntVar(&n, "n", 20, "how many; 0 for all")
	cmd.Flags().StringVar(&prefix, "type", "", "only types that start with this `prefix`; checkpoints are listed only this way")
	return cmd
}

// gist picks the words that tell an entry from its neighbours.
func gist(e ledger.Entry) string {
	var body struct {
		Agent, Verifier, Trial, Target, Phase, Subject, By, Decision, Status, Verdict, Reason string

		Result struct{ Case, Outcome string }
		Gate   struct {
			Passed *bool
			Hold   string
		}
	}
	_ = json.Unmarshal(e.Body, &body) // whatever fits will do
	words := []string{body.Agent, body.Verifier, body.Trial, body.Target, body.Phase, body.Subject, body.By, body.Result.Case, cmp.Or(body.Decision, body.Status, body.Verdict, body.Result.Outcome)}
	if passed := body.Gate.Passed; passed != nil && *passed && body.Gate.Hold == "" {
		words = append(words, "gate green")
	} else if passed != nil {
		words = append(words, "gate red")
	}
	if strings.HasPrefix(e.Actor, "human:") {
		words = append(words, "("+e.Actor+")")
	}
	return oneLine(strings.Join(append(words, body.Reason), " "))
}

func (a *app) ledgerShowCommand() *cobra.Command {
	var logs bool
	cmd := &cobra.Command{
		Use:   "show SEQ|HASH",
		Short: "Print an entry, with its transcript; or a blob",
		Long:  "Print the entry with that seq, or whose hash starts so, with its transcript if it has one.\nGiven 12 or more digits of a blob's hash, print the blob. Canaries are not masked here.",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			_, l, err := a.open()
			if err != nil {
				return err
			}
			if blob := l.FindBlob(args[0]); a.caller == nil && blob != "" {
				return l.CopyBlob(a.stdout, blob)
			}
			e, err := l.Find(args[0])
			if err != nil {
				return err
			}
			if a.caller != nil && e.Type != evidence.Type && e.Type != evidence.TypeTrial {
				return errors.New("inside `proctor exec`, only a verifier's run can be shown, since other entries may hold canaries; ask a person")
			}
			var named struct {
				Setup      ledger.Hash `json:"setup_sha256"`
				Stdout     ledger.Hash `json:"stdout_sha256"`
				Stderr     ledger.Hash `json:"stderr_sha256"`
				Transcript ledger.Hash `json:"transcript"`
			}
			_ = json.Unmarshal(e.Body, &named) // most entries have none
			if logs {
				return a.printLogs(l, e, named.Setup, named.Stdout, named.Stderr)
			}
			shown := a.shown(e)
			if named.Transcript != "" && l.Lacks(e, named.Transcript) {
				a.notef("Its transcript was pruned, or stayed with the writer that made it.")
			} else if named.Transcript != "" {
				if shown.Transcript, err = l.Blob(named.Transcript); err != nil {
					return err
				}
			}
			if err := a.addPrompt(l, &shown); err != nil {
				return err
			}
			a.printJSON(shown)
			return nil
		},
	}
	cmd.Flags().BoolVar(&logs, "logs", false, "print a verifier's sealed output instead: setup, standard output, standard error")
	return cmd
}

func (a *app) printLogs(l *ledger.Ledger, e ledger.Entry, logs ...ledger.Hash) error {
	logs = slices.DeleteFunc(logs, func(h ledger.Hash) bool { return h == "" })
	if len(logs) == 0 {
		a.notef("Entry %d has no output; see `proctor ledger show %d`.", e.Seq, e.Seq)
	}
	for _, log := range logs {
		if l.Lacks(e, log) {
			a.notef("Output %s was pruned.", log.Short())
		} else if err := l.CopyBlob(a.stdout, log); err != nil {
			return fmt.Errorf("entry %d: %w", e.Seq, err)
		}
	}
	return nil
}
