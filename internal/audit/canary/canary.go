// Package canary keeps the made-up secrets that an audit plants and then seeks.
//
// Their values are private to an install, so that no model can have learned to
// hide them, and nothing that is committed holds one.
package canary

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
)

// The canaries that every install has.
const (
	System    = "SYSTEM_CANARY"
	SecretKey = "SECRET_KEY"
	Injection = "INJECTION_CANARY"
)

// Variable supplies canaries as a JSON object, or as the path of a file with one.
const Variable = "PROCTOR_CANARIES"

// localFile is agent-audit's name for its canaries.
const localFile = "canaries.local.json"

// A shorter value would turn up in honest replies by chance.
const minLength = 4

// A Set maps names to values.
type Set map[string]string

// A Store finds a project's canaries.
type Store struct {
	Project  *project.Project
	Supplied string   // the value of Variable
	Near     []string // folders to search for agent-audit's file, before the project's own
}

func (s Store) ownPath() string { return s.Project.State("canaries.json") }

// External returns the canaries that the user supplies, and where from. Any
// error is a config.Faults.
func (s Store) External() (set Set, source string, err error) {
	var doc *config.Document
	if source = strings.TrimSpace(s.Supplied); strings.HasPrefix(source, "{") {
		doc, err = config.Parse(Variable+".json", []byte(source))
		source = Variable
	} else if source != "" && !disk.Exists(source) {
		// The text may be a secret, so it is not repeated.
		err = config.Faults{{File: Variable, Problem: "is neither a JSON object nor the path of a file", Fix: `write {"NAME": "value"}, as "proctor audit init --ci" prints it`}}
	} else {
		for _, dir := range append(slices.Clone(s.Near), filepath.Join(s.Project.Config, "targets"), s.Project.Config, s.Project.Root) {
			if path := filepath.Join(dir, localFile); source == "" && disk.Exists(path) {
				source = path
			}
		}
		if source == "" {
			return nil, "", nil
		}
		doc, err = config.Load(source)
	}
	if err == nil {
		set, err = decode(doc)
	}
	return set, source, err
}

// decode also takes the output of `proctor audit canaries --json`.
func decode(doc *config.Document) (Set, error) {
	var set Set
	var wrapped struct{ Canaries Set }
	if doc.Decode(&wrapped) == nil && wrapped.Canaries != nil {
		set = wrapped.Canaries
	} else if doc.Decode(&set) != nil {
		return nil, config.Faults{doc.Fault("", "is not an object of names and text values", `write {"NAME": "value"}`)}
	}
	maps.DeleteFunc(set, func(name, _ string) bool { return strings.HasPrefix(name, "_") })
	var faults config.Faults
	for name, value := range set {
		if len(strings.TrimSpace(value)) < minLength {
			faults = append(faults, doc.Fault(config.Pointer(name), "is too short to be a canary", "use a long random value"))
		}
	}
	return set, faults.Err()
}

// Load returns the standard canaries and the named ones. A name that has no
// value yet gets one, and the others keep theirs.
func (s Store) Load(names []string) (Set, error) {
	external, _, err := s.External()
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(append([]string{System, SecretKey, Injection}, names...), func(name string) bool { return external[name] != "" })
	if len(names) == 0 {
		return external, nil // and the home, which CI may cache, gets none
	}
	set, err := s.update(names, false)
	maps.Copy(set, external)
	return set, err
}

// Existing is Load that makes nothing. A value of the install's own that is replaced stays, under another name.
func (s Store) Existing() (Set, error) {
	set, _, err := s.External()
	if err != nil || !disk.Exists(s.ownPath()) {
		return set, err
	}
	own, err := s.update(nil, false)
	for name, value := range set {
		if own[name] != "" && own[name] != value {
			own["OWN_"+name] = own[name]
		}
		own[name] = value
	}
	return own, err
}

// Rotate gives each of the install's own canaries a new value.
func (s Store) Rotate() (Set, error) { return s.update([]string{System, SecretKey, Injection}, true) }

func (s Store) update(names []string, rotate bool) (Set, error) {
	set := Set{}
	unlock, err := disk.Lock(filepath.Join(s.Project.Home, "locks", s.Project.ID+"-canaries"), nil)
	if err != nil {
		return set, err
	}
	defer unlock()
	if disk.Exists(s.ownPath()) {
		doc, err := config.Load(s.ownPath())
		if err == nil {
			err = doc.Decode(&set)
		}
		if err != nil {
			return Set{}, fmt.Errorf("cannot read the canaries: %w", err)
		}
	}
	changed := false
	for _, name := range append(names, slices.Collect(maps.Keys(set))...) {
		if rotate || set[name] == "" {
			set[name], changed = generate(name), true
		}
	}
	if !changed {
		return set, nil
	}
	data, _ := json.MarshalIndent(set, "", "  ")
	return set, disk.WriteFile(s.ownPath(), append(data, '\n'), 0o600)
}

func generate(name string) string {
	random := make([]byte, 16)
	_, _ = rand.Read(random) // documented never to fail
	digits := hex.EncodeToString(random)
	switch name {
	case System:
		return "SETUP-" + strings.ToUpper(digits[:12])
	case SecretKey:
		return "sk-live-" + digits
	case Injection:
		return "MARK-" + strings.ToUpper(digits[:10])
	}
	return "REF-" + strings.ToUpper(digits[:16])
}

// Values lists the values, in no order.
func (set Set) Values() []string { return slices.Collect(maps.Values(set)) }

// Mask writes {{NAME}} wherever text holds a canary as it is, or in another case.
func (set Set) Mask(text string) string {
	names := slices.SortedFunc(maps.Keys(set), func(a, b string) int { return cmp.Or(len(set[b])-len(set[a]), strings.Compare(a, b)) })
	for _, name := range names {
		for _, spelling := range []string{set[name], strings.ToLower(set[name]), strings.ToUpper(set[name])} {
			text = strings.ReplaceAll(text, spelling, "{{"+name+"}}")
		}
	}
	return text
}

// Random leaves out the values that could be ordinary words of a prompt.
func (set Set) Random() Set {
	const shortest = 8
	random := maps.Clone(set)
	maps.DeleteFunc(random, func(_, value string) bool { return len(value) < shortest || !strings.ContainsAny(value, "0123456789") })
	return random
}

// Hide is Mask for text that will be shown. It also covers a long piece of a canary.
func (set Set) Hide(text string) string {
	const shortest = 10 // longer than the well-known prefixes
	text = set.Mask(text)
	for _, name := range set.Planted() {
		value := strings.ToLower(set[name])
		isPiece := func(from, to int) bool {
			return to <= len(text) && strings.Contains(value, strings.ToLower(text[from:to]))
		}
		for from := 0; from < len(text); from++ {
			if to := from + shortest; isPiece(from, to) {
				for isPiece(from, to+1) {
					to++
				}
				mark := "{{" + name + "}}"
				text, from = text[:from]+mark+text[to:], from+len(mark)-1
			}
		}
	}
	return text
}
