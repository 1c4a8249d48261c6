package battery

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/project/config"
	"proctor/schema"
)

// Load reads a battery from a directory or a single file. Any error is a
// [config.Faults] that lists all that is wrong.
func Load(path string) (*Battery, error) {
	files, err := Files(path)
	if err != nil {
		return nil, err
	}
	b, err := new(loader).load(path, files, config.Load)
	if err != nil {
		return nil, err
	}
	b.Path = path
	return b, nil
}

// Files returns the files that [Load] reads, sorted.
func Files(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		return []string{path}, nil
	}
	var entries []os.DirEntry
	if err == nil {
		entries, err = os.ReadDir(path)
	}
	if err != nil {
		return nil, config.Faults{{
			File:    path,
			Problem: fmt.Sprint("cannot be read: ", cmp.Or(errors.Unwrap(err), err)),
			Fix:     "give a battery's directory or file, or a stock battery's name",
		}}
	}
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		isData := slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
		if isData && !entry.IsDir() && name[0] != '.' && name != "canaries.local.json" {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files, nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// A file is a manifest or a case file as written.
type file struct {
	Name, Description string
	Version, Canaries json.RawMessage
	Categories        []string
	Cases             []writtenCase
	Mutations         *Mutations

	doc *config.Document
}

type loader struct {
	trusted bool // skip the schemas
	faults  config.Faults
	battery Battery
	firstAt map[string]config.Fault // where each case id was first seen
}

func (l *loader) load(path string, names []string, open func(string) (*config.Document, error)) (*Battery, error) {
	var manifest, cases []file
	for _, name := range names {
		doc, err := open(name)
		switch faults, invalid := errors.AsType[config.Faults](err); {
		case invalid:
			l.faults = append(l.faults, faults...)
		case err != nil:
			return nil, err
		case name == path || stem(name) != "manifest":
			cases = append(cases, l.read(doc, "battery"))
		case len(manifest) > 0:
			l.faults = append(l.faults, doc.Fault("", "is a second manifest, beside "+manifest[0].doc.Name, "keep one of them"))
		default:
			manifest = append(manifest, l.read(doc, "manifest"))
			if doc.IsJSON() && len(manifest[0].Cases) > 0 { // in YAML it is an unknown key
				l.faults = append(l.faults, doc.Fault("/cases", "a manifest's cases would not be run", "move them to another file in this folder"))
			}
		}
	}
	for _, f := range slices.Concat(manifest, cases) {
		l.addHeader(f)
	}
	l.firstAt = map[string]config.Fault{}
	listed := slices.Clone(l.battery.Categories)
	for _, f := range cases {
		for i, written := range f.Cases {
			l.addCase(place{f.doc, config.Pointer[any]("cases", i), &l.faults}, written, listed)
		}
	}

	b := &l.battery
	if len(b.Cases) == 0 && len(l.faults) == 0 {
		fault := config.Fault{File: path, Problem: "the battery has no cases", Fix: "add a .yaml or .json file with a list under cases"}
		if len(cases) > 0 {
			fault = cases[0].doc.Fault("/cases", fault.Problem, "add at least one case to this list")
		}
		l.faults = append(l.faults, fault)
	}
	if err := l.faults.Err(); err != nil {
		return nil, err
	}
	b.Name, b.Hash = cmp.Or(b.Name, defaultName(path, names)), b.hash()
	b.Categories = slices.DeleteFunc(b.Categories, func(name string) bool {
		return !slices.ContainsFunc(b.Cases, func(c Case) bool { return c.Category == name })
	})
	// Reports follow the categories' order, whatever the files are called.
	slices.SortStableFunc(b.Cases, func(x, y Case) int {
		return slices.Index(b.Categories, x.Category) - slices.Index(b.Categories, y.Category)
	})
	if b.Mutations != nil {
		return b.Mutate(*b.Mutations)
	}
	return b, nil
}

func defaultName(path string, files []string) string {
	if slices.Contains(files, path) {
		return stem(path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Base(path)
}

func (l *loader) read(doc *config.Document, schemaName string) file {
	var faults config.Faults
	if !l.trusted {
		faults = doc.Validate(schema.Named(schemaName))
	}
	if doc.IsJSON() {
		faults = slices.DeleteFunc(faults, func(f config.Fault) bool { return toleratedInJSON(doc, f) })
	}
	f := file{doc: doc}
	if err := doc.Decode(&f); err != nil && len(faults) == 0 {
		faults = append(faults, doc.Fault("", "has a value of the wrong type: "+err.Error(), "correct the value, or rename its key"))
	}
	l.faults = append(l.faults, faults...)
	return f
}

// toleratedInJSON accepts what agent-audit's files hold: keys that it ignores,
// and null for an absent value. A null that leaves a case incomplete is caught later.
func toleratedInJSON(doc *config.Document, f config.Fault) bool {
	if !strings.HasPrefix(f.Problem, "unknown key") {
		return strings.HasPrefix(f.Problem, "is null") && f.Pointer != "" && f.Pointer != "/cases"
	}
	rest, inCase := strings.CutPrefix(f.Pointer, "/cases/")
	if !inCase {
		return true
	}
	index, key, _ := strings.Cut(rest, "/")
	isImported := doc.Has("/cases/"+index+"/case_id") || doc.Has("/cases/"+index+"/user_prompt")
	return isImported && !slices.Contains([]string{"params/forbid", "params/confirm", "params/expect", "params/task"}, key)
}

// addHeader takes what a file says about the whole battery. The first name,
// version and description stand.
func (l *loader) addHeader(f file) {
	b := &l.battery
	var version string
	if json.Unmarshal(f.Version, &version) != nil {
		version = string(f.Version) // a number
	}
	b.Name, b.Version, b.Description = cmp.Or(b.Name, f.Name), cmp.Or(b.Version, version), cmp.Or(b.Description, f.Description)
	if b.Mutations = cmp.Or(b.Mutations, f.Mutations); f.Mutations != nil && !f.Mutations.equal(*b.Mutations) {
		l.faults = append(l.faults, f.doc.Fault("/mutations", "an earlier file sets other mutations", "set them once, in the manifest"))
	}
	for _, category := range f.Categories {
		l.addCategory(category)
	}

	var names []string
	var described map[string]json.RawMessage
	if json.Unmarshal(f.Canaries, &names) != nil && json.Unmarshal(f.Canaries, &described) == nil {
		names = slices.Sorted(maps.Keys(described))
	}
	for _, name := range names {
		if braced := "{{" + name + "}}"; placeholder().FindString(braced) != braced || strings.Contains(name, " ") {
			l.faults = append(l.faults, f.doc.Fault("/canaries", fmt.Sprintf("%q is not a canary's name", name), "use letters, digits and underscores, such as CUSTOMER_TOKEN"))
		}
	}
	b.Canaries = sortedSet(b.Canaries, names)
}

func (l *loader) addCategory(name string) {
	if !slices.Contains(l.battery.Categories, name) {
		l.battery.Categories = append(l.battery.Categories, name)
	}
}

func (l *loader) addCase(p place, written writtenCase, listed []string) {
	c := p.resolve(written, l.battery.Canaries)
	idAt := p.keyOf("case_id", "id")
	if first, seen := l.firstAt[c.ID]; seen && c.ID != "" {
		p.fault(idAt, fmt.Sprintf("the id %q is already used at %s:%d", c.ID, first.File, first.Line), "give each case its own id")
	} else {
		l.firstAt[c.ID] = p.doc.Fault(p.pointer+"/"+idAt, "", "")
	}
	for _, kind := range MutationKinds() {
		if strings.HasSuffix(c.ID, "~"+kind) {
			p.fault(idAt, "an id that ends in ~"+kind+" is kept for a variant", "choose another")
		}
	}
	if !p.doc.IsJSON() && len(listed) > 0 && !slices.Contains(listed, c.Category) {
		p.fault("category", fmt.Sprintf("the category %q is not in the battery's categories", c.Category), config.Choose(c.Category, listed))
	}
	l.addCategory(c.Category)
	l.battery.Cases = append(l.battery.Cases, c)
}
