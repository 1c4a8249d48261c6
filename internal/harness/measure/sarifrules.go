package measure

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
)

const (
	maxRules  = 1 << 18
	namesKept = 4 << 20 // bytes of the descriptions of deferred findings
)

// A ruleRef is how a result names its rule.
type ruleRef struct {
	extension int // -1 for the driver
	index     int // -1 for none
	id        uint64
	baseID    uint64 // of the id less its last part: a result may report CA5350/md5 under CA5350
}

// sarifRules knows the default level of one run's rules. A run may list its
// results before its tool; those that need a default then wait here, counted by
// rule.
type sarifRules struct {
	seed    maphash.Seed
	areRead bool
	byIndex map[[2]int]level // by extension and index
	byID    map[uint64]level

	deferred      map[deferredKind]int
	examples      []deferredExample
	examplesBytes int
}

type deferredKind struct {
	rule       ruleRef
	suppressed bool
}

type deferredExample struct {
	rule ruleRef
	text string
}

func (r *sarifRules) reset() {
	*r = sarifRules{seed: maphash.MakeSeed(), byIndex: emptied(r.byIndex), byID: emptied(r.byID),
		deferred: emptied(r.deferred)}
}

func (r *sarifRules) withID(rule ruleRef, id []byte) ruleRef {
	rule.id = maphash.Bytes(r.seed, id)
	rule.baseID = maphash.Bytes(r.seed, id[:max(0, bytes.LastIndexByte(id, '/'))])
	return rule
}

func (r *sarifRules) defaultLevel(rule ruleRef) level {
	return cmp.Or(r.byIndex[[2]int{rule.extension, rule.index}], r.byID[rule.id], r.byID[rule.baseID], levelWarning)
}

func (p *sarifParser) tool() error {
	p.rules.areRead = true
	return p.json.object(func(key []byte) error {
		switch string(key) {
		case "driver":
			return p.component(-1)
		case "extensions":
			return p.json.optionalArray(p.component)
		}
		return p.json.skip()
	})
}

func (p *sarifParser) component(extension int) error {
	var id []byte
	return p.json.member("rules", func() error {
		return p.json.optionalArray(func(index int) error {
			r := &p.rules
			if len(r.byIndex) == maxRules {
				return errTooManyRules()
			}
			var given level
			id = id[:0]
			err := p.json.object(func(key []byte) error {
				switch string(key) {
				case "id":
					return p.json.stringInto(&id)
				case "defaultConfiguration":
					return p.json.member("level", func() error { return p.levelInto(&given) })
				}
				return p.json.skip()
			})
			given = cmp.Or(given, levelWarning)
			r.byIndex[[2]int{extension, index}] = given
			if hash := maphash.Bytes(r.seed, id); len(id) > 0 && r.byID[hash] == levelUnset {
				r.byID[hash] = given
			}
			return err
		})
	})
}

func errTooManyRules() error {
	return fmt.Errorf("a run has more than %d rules; split it into several runs", maxRules)
}

func (p *sarifParser) deferFinding(f *finding) error {
	r := &p.rules
	kind := deferredKind{rule: r.withID(f.rule, f.ruleID), suppressed: f.suppressed}
	if r.deferred[kind]++; len(r.deferred) > maxRules {
		return errTooManyRules()
	}
	if !f.suppressed && r.deferred[kind] <= maxFailed && r.examplesBytes < namesKept {
		text := f.String()
		r.examples = append(r.examples, deferredExample{rule: kind.rule, text: text})
		r.examplesBytes += nameCost(len(text))
	}
	return nil
}

func (p *sarifParser) settleDeferred() {
	for kind, n := range p.rules.deferred {
		p.count(p.rules.defaultLevel(kind.rule), kind.suppressed, n)
	}
	for _, example := range p.rules.examples {
		if p.rules.defaultLevel(example.rule) == levelError {
			p.failed = appendFailed(p.failed, []byte(example.text))
		}
	}
}
