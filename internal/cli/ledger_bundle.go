package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/audit"
	"proctor/internal/harness"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/ledger/share/vouch"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

// bundleFlags name a bundle, and all that its reader trusts.
type bundleFlags struct {
	file, key              string
	witnesses, authorities []string
}

func (f *bundleFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "bundle", "", "check this `file` from ledger export, in place of the project's ledger")
	cmd.Flags().StringVar(&f.key, "key", "", "the public `key` that must have signed it, or a file with that")
	cmd.Flags().StringArrayVar(&f.witnesses, "witness", nil, "require a cosignature by this witness's `key`")
	cmd.Flags().StringArrayVar(&f.authorities, "timestamp-root", nil, "require a timestamp under the certificate in this PEM `file`")
	cmd.MarkFlagsRequiredTogether("bundle", "key")
}

// textOrFile takes a key as it is written, or from a file.
func textOrFile(value string) (string, error) {
	if !disk.Exists(value) && strings.Contains(value, "+") {
		return strings.TrimSpace(value), nil
	}
	text, err := config.ReadText(value)
	if err != nil {
		return "", errors.New("that is neither a public key nor a file with one; its owner gets it from `proctor ledger key`")
	}
	return strings.TrimSpace(text), nil
}

func (f bundleFlags) parties() (parties []vouch.Party, err error) {
	for _, value := range f.witnesses {
		key, _ := textOrFile(value)
		w, err := vouch.NewWitness("", key)
		if parties = append(parties, w); err != nil {
			return nil, fmt.Errorf("--witness: %w", err)
		}
	}
	for _, file := range f.authorities {
		roots, readErr := os.ReadFile(file)
		authority, err := vouch.NewAuthority("", roots)
		if parties = append(parties, authority); err != nil {
			return nil, fmt.Errorf("--timestamp-root %s: %w", file, cmp.Or(readErr, err))
		}
	}
	return parties, nil
}

type gateSummary struct {
	Entry  ledger.Hash `json:"entry"`
	Seq    int64       `json:"seq"`
	Time   string      `json:"time"`
	Phase  *string     `json:"phase"`
	Opened bool        `json:"opened"`
	Trust  string      `json:"trust"`
	Status string      `json:"status,omitempty"`
}

type bundleVerdict struct {
	OK           bool   `json:"ok"`
	Origin       string `json:"origin"`
	Size         int64  `json:"size"` // of the whole log
	Entries      int64  `json:"entries"`
	Blobs        int    `json:"blobs"`
	LeftOut      int    `json:"blobs_left_out"`
	Reanchorings int    `json:"reanchorings"`
	Prompts      int    `json:"entries_with_prompts_left_out"`
	*audit.Recheck
	Gates    []gateSummary  `json:"gates"`
	Vouchers int            `json:"vouchers"`
	Datings  []share.Dating `json:"vouched"`
}

func (a *app) verifyBundle(f bundleFlags) error {
	parties, err := f.parties()
	if err != nil {
		return err
	}
	key, err := textOrFile(f.key)
	switch {
	case err != nil:
		return fmt.Errorf("--key: %w", err)
	case strings.HasPrefix(key, "PRIVATE+"):
		return errors.New("--key is a private key, which should never leave its home; give the one that `proctor ledger key` prints")
	case strings.HasPrefix(key, "-----BEGIN"):
		return errors.New("--key is in PEM, which is for other tools; give the line that `proctor ledger key` prints without --pem")
	}
	file, info, err := disk.OpenRegular(f.file)
	if err != nil {
		return fmt.Errorf("cannot read the bundle: %w; check its path", err)
	}
	defer file.Close()
	b, err := bundle.Open(file, info.Size(), key)
	if err != nil {
		return err
	}
	v := bundleVerdict{OK: true, Origin: b.Origin, Size: b.Size, Entries: b.Entries, Blobs: b.Blobs, LeftOut: b.LeftOut, Vouchers: len(b.Vouchers), Gates: []gateSummary{}}
	v.Prompts = b.Prompts
	if v.Datings, err = share.Date(b, parties); err != nil {
		return err
	} else if v.Recheck, err = audit.RecheckBundle(b); err != nil {
		return err
	}
	err = b.Each(func(e ledger.Entry, _ []byte) error {
		if g := harness.ReadVerdict(e); g != nil {
			v.Gates = append(v.Gates, gateSummary{e.Ref.Hash, e.Seq, e.Time, g.Gate.Phase, g.Opened, e.Trust, g.Status})
		} else if e.Type == ledger.TypeReanchored {
			v.Reanchorings++
		}
		return nil
	})
	if v.Datings = append([]share.Dating{}, v.Datings...); err == nil {
		a.show(v, func() { a.printBundle(v) })
	}
	return err
}

func (a *app) printBundle(v bundleVerdict) {
	const most = 20
	a.printf("Bundle   intact, and signed by that key: %d of the %d entries of %s; %s, and %d left out", v.Entries, v.Size, oneLine(v.Origin), phrase.Count(v.Blobs, "blob"), v.LeftOut)
	if v.Prompts > 0 {
		a.printf("         its writer left out %d entries that have a prompt in them", v.Prompts)
	}
	if v.Reanchorings > 0 {
		a.printf("         its log was reanchored %d times, so some of its history may be gone", v.Reanchorings)
	}
	for _, run := range v.Runs[max(0, len(v.Runs)-most):] {
		a.printf("Audit    %.16sZ %s: %s, battery %s; %v; trust level %s%s", run.Time, run.Verdict, oneLine(strings.TrimSuffix(run.Target+"@"+run.Revision, "@")), oneLine(run.Battery), run.Counts, run.Trust, v.dated(run.Seq))
	}
	for _, g := range v.Gates[max(0, len(v.Gates)-most):] {
		verdict := "not opened"
		if g.Opened {
			verdict = "green"
		}
		if g.Status == workflow.Overridden {
			verdict += ", in a cycle that " + g.Status
		}
		a.printf("Gate     %.16sZ %s: %s; trust level %s%s", g.Time, verdict, oneLine(*cmp.Or(g.Phase, new("the standing gate"))), g.Trust, v.dated(g.Seq))
	}
	if len(v.Runs) > most || len(v.Gates) > most {
		a.printf("         those are the newest; --json has all")
	}
	if len(v.Runs) > 0 {
		a.printf("Results  %d graded again to the same verdict; %d with no transcript to grade; %d model-assisted", v.Regraded, v.Unchecked, v.ModelAssisted)
	}
	if v.NotComparable > 0 {
		a.printf("         %d are not comparable: other graders made them, and their transcripts are left out", v.NotComparable)
	}
	if len(v.Changed) > 0 {
		a.printf("         other graders made these, and today's judge them otherwise: %s", oneLine(strings.Join(v.Changed, ", ")))
	}
	if len(v.Datings) == 0 {
		a.printf("Dates    the signer's word. Its %d vouchers count only with --witness or --timestamp-root", v.Vouchers)
	}
}

// dated gives the earliest time at which a trusted party saw an entry.
func (v bundleVerdict) dated(seq int64) (text string) {
	earliest := "9"
	for _, d := range v.Datings {
		if d.Size >= seq && d.At < earliest {
			earliest, text = d.At, fmt.Sprintf("; it existed by %.19sZ, says the %s", d.At, d.Kind)
		}
	}
	return text
}
