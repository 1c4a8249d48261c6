// Package pin keeps the exam from being rewritten by the one who sits it.
//
// The contract, the boundary, and the targets and batteries that the contract
// names are sealed at first use. From then on a version counts only if a person
// approved it or the upstream default branch has it. An older version still
// counts on a branch that never had its replacement.
package pin

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/diff"

	"proctor/internal/harness/session"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/text/redact"
)

// Type is the type of an entry that pins.
const Type = "contract.pinned"

// Contract is the name of the contract's own part.
const Contract = "workflow"

// Audit starts the name of a part that is a target or a battery.
const Audit = "audit:"

// AuditTexts returns the blobs of an entry that are targets or batteries, and so hold prompts.
func AuditTexts(e ledger.Entry) (blobs []ledger.Hash) {
	var b body
	if e.Type != Type || e.Decode(&b) != nil {
		return nil
	}
	for _, v := range b.Parts {
		if strings.HasPrefix(v.Name, Audit) {
			blobs = append(blobs, v.Text)
		}
	}
	return blobs
}

type body struct {
	By     string    `json:"by"` // first-use, upstream or person
	Reason string    `json:"reason,omitempty"`
	Parts  []version `json:"parts"`
}

type version struct {
	Name   string      `json:"name"`
	Digest ledger.Hash `json:"digest"`
	Text   ledger.Hash `json:"text,omitempty"` // a blob, to show differences

	// What was checked out when it was pinned. Entries of 0.1.0 have neither.
	Branch string           `json:"branch,omitempty"`
	Commit project.ObjectID `json:"commit,omitempty"`
}

// pins holds each part's trusted versions, oldest first.
type pins map[string][]version

var fold = ledger.Fold[pins]{Name: "pins", Version: 2, Types: []string{Type}, Apply: func(p *pins, e ledger.Entry) error {
	var b body
	if *p == nil {
		*p = pins{}
	}
	err := e.Decode(&b)
	for _, v := range b.Parts {
		(*p)[v.Name] = append((*p)[v.Name], v)
	}
	return err
}}

// An UnapprovedError lists what changed. Commands exit 3 on it.
type UnapprovedError struct {
	Parts []Part
	Diff  string
}

func (e *UnapprovedError) Error() string {
	return "the contract changed since it was approved:\n\n" + e.Diff + "\nRestore it, or have a person run `proctor approve contract`"
}

// HasContract reports whether any version of the contract was ever pinned.
func HasContract(l *ledger.Ledger) (bool, error) {
	known, err := fold.Load(l)
	return err == nil && len((*known)[Contract]) > 0, err
}

// Check returns an *UnapprovedError unless every part is trusted. It seals nothing.
func Check(l *ledger.Ledger, p *project.Project, parts []Part) error {
	_, _, err := review(l, p, parts)
	return err
}

// IsNewest reports whether a part is the version that was pinned last. That one counts on every branch.
func IsNewest(l *ledger.Ledger, part Part) bool {
	known, err := fold.Load(l)
	if err != nil {
		return false
	}
	later, pinned := known.since(part)
	return pinned && len(later) == 0
}

// Trusts reports whether one part counts.
func Trusts(l *ledger.Ledger, p *project.Project, part Part) (bool, error) {
	err := Check(l, p, []Part{part})
	if errors.As(err, new(*UnapprovedError)) {
		return false, nil
	}
	return err == nil, err
}

// LastApproved returns the newest version of a part that counts. Its text is nil if that was no file.
func LastApproved(l *ledger.Ledger, name string) (text []byte, known bool, err error) {
	all, err := fold.Load(l)
	if err != nil || len((*all)[name]) == 0 {
		return nil, false, err
	}
	if last := (*all)[name][len((*all)[name])-1]; last.Text != "" {
		text, err = l.Blob(last.Text)
	}
	return text, true, err
}

// Require is Check, and seals what it trusts for the first time.
func Require(l *ledger.Ledger, p *project.Project, parts []Part) error {
	trusted, by, verdict := review(l, p, parts)
	if err := seal(l, p, trusted, body{By: by}, ""); err != nil {
		return err
	}
	return verdict
}

// review returns the parts that count although they are not sealed yet, and why.
func review(l *ledger.Ledger, p *project.Project, parts []Part) (trusted []Part, by string, err error) {
	known, err := fold.Load(l)
	if err != nil {
		return nil, "", err
	}
	// An agent may be confined before there is a contract, which pins the boundary alone.
	firstUse, by := len((*known)[Contract]) == 0, "upstream"
	upstream := sync.OnceValue(func() *project.Upstream {
		trusted, _, _ := session.Upstream(l, p) // after an error there is none to vouch
		return trusted
	})
	var unapproved []Part
	for _, part := range parts {
		later, pinned := known.since(part)
		replacedBy := replacement(p, part, later)
		switch {
		case pinned && replacedBy == nil:
		case firstUse && len((*known)[part.Name]) == 0:
			trusted, by = append(trusted, part), "first-use"
		case upstream() != nil && upstreamVouches(p, upstream(), part, replacedBy):
			trusted = append(trusted, part)
		default:
			unapproved = append(unapproved, part)
		}
	}
	if len(unapproved) > 0 {
		err = describe(l, *known, unapproved)
	}
	return trusted, by, err
}

// upstreamVouches reports whether the remote's default branch has the part, and not only because it lags behind.
func upstreamVouches(p *project.Project, upstream *project.Upstream, part Part, replacedBy *version) bool {
	if part.digestIn(upstream) != part.Digest {
		return false
	}
	return replacedBy == nil || slices.Contains(part.history(p, string(upstream.Commit())), replacedBy.Digest)
}

// Approve makes the versions that a person confirmed count.
func Approve(l *ledger.Ledger, p *project.Project, parts []Part, actor, reason string) error {
	return seal(l, p, parts, body{By: "person", Reason: l.Redactor.String(reason)}, actor)
}

func seal(l *ledger.Ledger, p *project.Project, parts []Part, b body, actor string) error {
	if len(parts) == 0 {
		return nil
	}
	var v version
	if p.Repo != nil {
		v.Branch, v.Commit = p.Repo.Branch(), p.Repo.Resolve("HEAD")
	}
	var blobs []ledger.Hash
	for _, part := range parts {
		v.Name, v.Digest, v.Text = part.Name, part.Digest, ""
		if part.text != "" {
			var err error
			if v.Text, err = l.PutLog(strings.NewReader(part.text)); err != nil {
				return err
			}
		}
		b.Parts, blobs = append(b.Parts, v), append(blobs, v.Text)
	}
	_, err := l.Append(ledger.Record{Type: Type, Actor: actor, Body: b, Blobs: blobs})
	return err
}

func describe(l *ledger.Ledger, known pins, parts []Part) (err error) {
	var text strings.Builder
	for _, part := range parts {
		var approved []byte
		if versions := known[part.Name]; len(versions) > 0 && versions[len(versions)-1].Text != "" {
			if approved, err = l.Blob(versions[len(versions)-1].Text); err != nil {
				return err
			}
		}
		name, now := part.path, l.Redactor.String(part.text)
		_, hunks, _ := strings.Cut(string(diff.Diff(name+" (approved)", approved, name+" (now)", []byte(now))), "\n")
		if fmt.Fprint(&text, hunks); now != part.text {
			fmt.Fprintf(&text, "A change could hide behind %s; read %s itself.\n", redact.Mark, name)
		}
	}
	return &UnapprovedError{Parts: parts, Diff: text.String()}
}
