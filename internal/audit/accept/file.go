// Package accept keeps what a person has decided about an audit: to live with
// failing cases for a time, or to vouch that canaries are planted.
//
// Each decision is a file in approvals/, to be committed so that teammates and CI
// see it. Anyone can write a file, so it counts only if this ledger holds the
// human act behind it, or the upstream default branch has it.
package accept

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/schema"
)

// A kind of decision has its own command, entry, files and schema.
type kind struct{ command, entryType, prefix, schema string }

var (
	acceptances  = kind{"accept", "audit.accepted", "audit-", "acceptance"}
	attestations = kind{"attest", "audit.attested", "planted-", "attestation"}
)

// A Source is the file behind a decision.
type Source struct {
	File   string `json:"file"` // relative to the root
	Digest string `json:"sha256"`
}

func (s *Source) source() *Source { return s }

type decision interface{ source() *Source }

var sealed = ledger.Fold[[]string]{Name: "acceptances", Version: 1, Types: []string{acceptances.entryType, attestations.entryType},
	Apply: func(digests *[]string, e ledger.Entry) error {
		var s Source
		err := e.Decode(&s)
		*digests = append(*digests, s.Digest)
		return err
	}}

// write seals a decision that a person confirmed, and writes its file.
func (k kind) write(l *ledger.Ledger, p *project.Project, d decision, actor string) error {
	var text bytes.Buffer
	fmt.Fprintf(&text, "# Written by `proctor audit %s`. Commit it; if edited, it no longer counts.\n", k.command)
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(d); err != nil {
		return err
	}
	doc, err := config.Parse("decision.yaml", text.Bytes())
	if err != nil {
		return err
	}
	path := filepath.Join(p.Approvals(), fmt.Sprintf("%s%s-%s.yaml", k.prefix, l.Now().UTC().Format(time.DateOnly), ledger.Hash(doc.Digest()).Short()))
	*d.source() = Source{p.Rel(path), doc.Digest()}
	if _, err := l.Append(ledger.Record{Type: k.entryType, Actor: actor, Body: d}); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return disk.WriteFile(path, text.Bytes(), 0o644)
}

// read returns the valid files of a kind, whether or not they count.
func read[T any, D interface {
	*T
	decision
}](k kind, p *project.Project) (found []T, warnings []string) {
	entries, _ := os.ReadDir(p.Approvals())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), k.prefix) || filepath.Ext(entry.Name()) != ".yaml" {
			continue
		}
		path := filepath.Join(p.Approvals(), entry.Name())
		var d T
		doc, err := p.Load(path)
		if err == nil {
			err = config.Join(doc.Validate(schema.Named(k.schema)).Err(), doc.Decode(&d))
		}
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("%s does not count: %v", p.Rel(path), err))
			continue
		}
		*D(&d).source() = Source{p.Rel(path), doc.Digest()}
		found = append(found, d)
	}
	return found, warnings
}

// backing returns a function that says why a file does not count, or "" if it does.
func backing(l *ledger.Ledger, p *project.Project) (func(Source) string, error) {
	acts, err := sealed.Load(l)
	upstream := sync.OnceValue(p.Upstream)
	return func(s Source) string {
		if slices.Contains(*acts, s.Digest) || isOn(upstream(), s) {
			return ""
		}
		return s.File + " does not count: no person confirmed it on this machine, and the upstream default branch lacks it"
	}, err
}

func isOn(upstream *project.Upstream, s Source) bool {
	if upstream == nil {
		return false
	}
	data, err := upstream.Read(s.File)
	if err != nil {
		return false
	}
	doc, err := config.Parse(s.File, data)
	return err == nil && doc.Digest() == s.Digest
}

// Files returns the files that speak of a target, whether or not they count.
func Files(p *project.Project, target string) (sources []Source) {
	accepted, _ := readAcceptances(p, target)
	for _, a := range accepted {
		sources = append(sources, a.Source)
	}
	attested, _ := readAttestations(p, target)
	for _, a := range attested {
		sources = append(sources, a.Source)
	}
	return sources
}
