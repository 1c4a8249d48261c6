// Package consent is a person's approval of changes to tests, as a file to commit.
//
// Anyone can write a file. On a person's machine it counts if the ledger has the
// act behind it, an approver signed it, or the upstream default branch has it.
package consent

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"proctor/internal/harness/consent/sshsig"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/schema"
)

// Type is the type of the entry of an approval.
const Type = "changes.approved"

const prefix = "changes-"

// An Item is one finding, as it was approved.
type Item struct {
	Check    string      `json:"check" yaml:"check"`
	Verifier string      `json:"verifier,omitempty" yaml:"verifier,omitempty"`
	Subject  string      `json:"subject" yaml:"subject"`
	Content  ledger.Hash `json:"content_sha256" yaml:"content_sha256"`
}

// An Approval is the content of one file.
type Approval struct {
	By        string `json:"approved_by" yaml:"approved_by"`
	At        string `json:"approved_at" yaml:"approved_at"`
	Reason    string `json:"reason,omitempty" yaml:"reason,omitempty"`
	Baseline  string `json:"baseline,omitempty" yaml:"baseline,omitempty"`
	Changes   []Item `json:"changes" yaml:"changes"`
	Signature string `json:"signature,omitempty" yaml:"signature,omitempty"`
}

// message is what is signed and sealed: the values, so that line ends and layout don't matter.
func (a Approval) message() []byte {
	a.Signature = ""
	return ledger.JSON(a)
}

type act struct {
	File    string      `json:"file"`
	Digest  ledger.Hash `json:"sha256"`
	Changes int         `json:"changes"`
	Reason  string      `json:"reason,omitempty"`
}

var acts = ledger.Fold[[]ledger.Hash]{Name: "consents", Version: 1, Types: []string{Type}, Apply: func(digests *[]ledger.Hash, e ledger.Entry) error {
	var a act
	err := e.Decode(&a)
	*digests = append(*digests, a.Digest)
	return err
}}

// Write signs an approval if there is a key, seals it, and returns its file.
func Write(l *ledger.Ledger, p *project.Project, a Approval, keyFile, actor string) (file string, err error) {
	if keyFile != "" {
		if a.Signature, err = sshsig.Sign(keyFile, a.message()); err != nil {
			return "", fmt.Errorf("%w; nothing was approved. Name another with --key", err)
		}
	}
	text := bytes.NewBufferString("# Written by `proctor approve changes`. Commit it; if edited, it no longer counts.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := encoder.Encode(a); err != nil {
		return "", err
	} else if text.Len() > config.MaxBytes {
		return "", fmt.Errorf("%d findings are too many for one file; approve a smaller change first", len(a.Changes))
	}
	digest := ledger.Sum(a.message())
	path := filepath.Join(p.Approvals(), fmt.Sprintf("%s%s-%s.yaml", prefix, l.Now().UTC().Format(time.DateOnly), digest.Short()))
	if _, err := l.Append(ledger.Record{Type: Type, Actor: actor, Body: act{p.Rel(path), digest, len(a.Changes), a.Reason}}); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	return p.Rel(path), disk.WriteFile(path, text.Bytes(), 0o644)
}

// Rules say whose approvals count.
type Rules struct {
	Approvers []string // the contract's keys
	// Independent is for CI, where no ledger knows the person. With approvers only a signature counts; with none, any file does.
	Independent bool
}

// A Verdict says whether an item is approved. Text says by whom, or why its file does not count.
type Verdict struct {
	Counts bool
	Text   string
}

// A Merged says what the baseline knows of approvals.
type Merged struct {
	Files [][]byte // the approvals that it holds
	// Touched reports whether the baseline's history changed one of some files after a commit.
	Touched func(since string, files []string) bool
}

// Verdicts answers for one item, whose change lies in some files. listed is false if no approval has it.
type Verdicts func(item Item, files []string) (verdict Verdict, listed bool)

// Load returns the verdict on each item that some file lists, and what is wrong with files that can't be read.
func Load(l *ledger.Ledger, p *project.Project, rules Rules, merged Merged) (_ Verdicts, faults []string, err error) {
	sealed, err := acts.Load(l)
	if err != nil {
		return nil, nil, err
	}
	type listing struct {
		Verdict
		*Approval
		isMerged bool
	}
	listings, inBaseline := map[Item][]listing{}, map[string]bool{}
	for _, text := range merged.Files {
		if a, err := decode(config.Parse("merged.yaml", text)); err == nil {
			inBaseline[string(a.message())] = true
		}
	}
	upstream := sync.OnceValue(p.Upstream)
	entries, _ := os.ReadDir(p.Approvals())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || filepath.Ext(entry.Name()) != ".yaml" {
			continue
		}
		file := p.Rel(filepath.Join(p.Approvals(), entry.Name()))
		a, err := decode(p.Load(file))
		if err != nil {
			faults = append(faults, fmt.Sprintf("%s does not count: %v", file, err))
			continue
		}
		verdict := rules.judge(a, file, func() bool { return slices.Contains(*sealed, ledger.Sum(a.message())) || isOn(upstream(), file, a) })
		isMerged := inBaseline[string(a.message())]
		for _, item := range a.Changes {
			listings[item] = append(listings[item], listing{verdict, &a, isMerged})
		}
	}
	return func(item Item, files []string) (verdict Verdict, _ bool) {
		for _, l := range listings[item] {
			if verdict = l.Verdict; l.isMerged && merged.Touched(l.Baseline, files) {
				verdict = Verdict{false, "an earlier approval of the same edit was used up when that was merged"}
			} else if verdict.Counts {
				break
			}
		}
		return verdict, len(listings[item]) > 0
	}, faults, nil
}

func decode(doc *config.Document, err error) (a Approval, _ error) {
	if err != nil {
		return a, err
	}
	err = config.Join(doc.Validate(schema.Named("changes")).Err(), doc.Decode(&a))
	return a, err
}

func isOn(upstream *project.Upstream, file string, a Approval) bool {
	if upstream == nil {
		return false
	}
	data, err := upstream.Read(file)
	if err != nil {
		return false
	}
	there, err := decode(config.Parse(file, data))
	return err == nil && bytes.Equal(there.message(), a.message())
}

func (r Rules) keys() (keys []sshsig.Key) {
	for _, line := range r.Approvers {
		if key, err := sshsig.ParseKey(line); err == nil { // the contract's rules have checked it
			keys = append(keys, key)
		}
	}
	return keys
}

func (r Rules) judge(a Approval, file string, isBacked func() bool) Verdict {
	signer, err := sshsig.Verify(a.Signature, a.message(), r.keys())
	if a.Signature == "" {
		err = errors.New("it is not signed by an approver")
	}
	switch {
	case err == nil:
		return Verdict{true, "signed by " + signer.Name + " in " + file}
	case r.Independent && len(r.Approvers) > 0:
		return Verdict{false, file + " does not count: " + err.Error()}
	case r.Independent:
		return Verdict{true, "said to be approved by " + a.By + " in " + file + ", which nothing proves; a reviewer should check it"}
	case isBacked():
		return Verdict{true, "approved by " + a.By + " in " + file}
	}
	return Verdict{false, file + " does not count: no person confirmed it on this machine, no approver signed it, and the upstream default branch lacks it"}
}

// FindKey returns the file to sign with: the one named, or else one of the user's that the contract lists.
// It is "" if none is named and the contract lists no approvers.
func (r Rules) FindKey(named, userHome string) (string, error) {
	if len(r.Approvers) == 0 {
		return named, nil
	}
	candidates, _ := filepath.Glob(filepath.Join(userHome, ".ssh", "*.pub"))
	if named != "" {
		candidates = []string{strings.TrimSuffix(named, ".pub") + ".pub"}
	}
	for _, public := range candidates {
		line, _ := os.ReadFile(public)
		if key, err := sshsig.ParseKey(string(line)); err == nil && slices.ContainsFunc(r.keys(), key.Is) {
			if private := strings.TrimSuffix(public, ".pub"); disk.Exists(private) {
				return private, nil
			}
			return public, nil // the agent holds it
		}
	}
	if named != "" {
		return "", fmt.Errorf("%s is missing, or is not among the contract's approvers; name a key that is", candidates[0])
	}
	return "", errors.New("the contract lists approvers, and no key in ~/.ssh is one of theirs; name it with --key, or ask an approver")
}
