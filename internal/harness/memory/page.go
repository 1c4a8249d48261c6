// Package memory is what a project's people and agents want the next session to know.
//
// Pages are Markdown files in proctor's home, and they are the truth: the index
// is rebuilt from them. Memory only informs. No gate reads it.
package memory

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// Kinds lists the kinds of page.
func Kinds() []string { return []string{"fact", "decision", "verifier", "session", "prompt", "note"} }

// A Page is one file.
type Page struct {
	Slug       string   `json:"slug"`
	Kind       string   `json:"kind"`
	Title      string   `json:"title"`
	Author     string   `json:"author"`           // human:NAME, agent:ID, cli, proctor, psh or unknown
	Method     string   `json:"method,omitempty"` // model-assisted, for a narrative
	Pinned     bool     `json:"pinned"`
	Phase      string   `json:"phase,omitempty"`
	Tags       []string `json:"tags"`
	Files      []Tie    `json:"files,omitempty"`
	Source     string   `json:"source,omitempty"`
	CreatedAt  string   `json:"created_at"`
	UpdatedAt  string   `json:"updated_at"`
	PromotedTo string   `json:"promoted_to,omitempty"`
	Body       string   `json:"body"`

	foreign []string // front matter that is someone else's, kept as it is

	// Not stored.
	Path  string   `json:"path"`
	Stale []string `json:"stale,omitempty"` // the tied files that have changed
}

// A Tie is a file that a page speaks of, as it was then.
type Tie struct {
	Path string      `json:"path"`
	Sum  ledger.Hash `json:"sha256"`
}

// ByPerson reports whether a person wrote the page.
func (p *Page) ByPerson() bool { return strings.HasPrefix(p.Author, "human:") }

// Credit names the author, and a model's part.
func (p *Page) Credit() string { return strings.TrimSuffix(p.Author+", "+p.Method, ", ") }

const (
	pageType     = "proctor-memory-page"
	longestTitle = 200
	longestSlug  = 48
)

func slugOf(title string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(title))
	slug := strings.Join(strings.FieldsFunc(unaccented, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	if len(slug) > longestSlug {
		slug = slug[:cmp.Or(max(0, strings.LastIndex(slug[:longestSlug+1], "-")), longestSlug)]
	}
	return cmp.Or(slug, "page")
}

// encode writes psh's layout: a line for each key, which is not YAML and has no quoting.
func (p *Page) encode() []byte {
	files := ""
	if len(p.Files) > 0 {
		files = string(ledger.JSON(p.Files))
	}
	text := []byte("---\n")
	for _, field := range [][2]string{{"_type", pageType}, {"version", "1"}, {"slug", p.Slug}, {"kind", p.Kind}, {"title", p.Title}, {"author", p.Author}, {"method", p.Method},
		{"pinned", fmt.Sprint(p.Pinned)}, {"phase", p.Phase}, {"tags", strings.Join(p.Tags, ", ")}, {"files", files}, {"source", p.Source},
		{"created_at", p.CreatedAt}, {"updated_at", p.UpdatedAt}, {"promoted_to", p.PromotedTo}} {
		if field[1] != "" {
			text = fmt.Appendf(text, "%s: %s\n", field[0], strings.NewReplacer("\n", " ", "\r", " ").Replace(strings.TrimSpace(field[1])))
		}
	}
	for _, line := range p.foreign {
		text = fmt.Appendln(text, line)
	}
	return fmt.Appendf(text, "---\n\n%s\n", p.Body)
}

// decode also takes plain Markdown, as a note.
func decode(slug, text string) (*Page, error) {
	p := &Page{Slug: slug, Kind: "note", Author: "unknown", Tags: []string{}}
	if rest, fenced := strings.CutPrefix(text, "---"); fenced && strings.HasPrefix(strings.TrimLeft(rest, " \t"), "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	if line, rest, more := strings.Cut(text, "\n"); more && isFence(line) {
		var lines []string
		for line, rest, more = strings.Cut(rest, "\n"); !isFence(line); line, rest, more = strings.Cut(rest, "\n") {
			if !more {
				return nil, errors.New("its front matter has no closing ---")
			}
			lines = append(lines, line)
		}
		if err := p.setAll(lines); err != nil {
			return nil, err
		}
		text = strings.TrimPrefix(rest, "\n")
	}
	p.Body = strings.TrimSuffix(text, "\n")
	first, _, _ := strings.Cut(strings.TrimSpace(p.Body), "\n")
	p.Title = phrase.OneLine(cmp.Or(p.Title, strings.TrimLeft(first, "# "), slug), longestTitle)
	return p, nil
}

// setAll keeps a block of nested lines whole, and reads no key inside it.
func (p *Page) setAll(lines []string) error {
	for len(lines) > 0 {
		line, known := strings.TrimSpace(lines[0]), len(p.foreign)
		if err := p.set(line); err != nil {
			return err
		}
		isForeign, taken := len(p.foreign) > known, 1
		if _, value, isField := strings.Cut(line, ":"); isForeign || isField && value == "" {
			nested := nestedUnder(lines[0], lines[1:])
			if !isForeign && len(nested) > 0 {
				p.foreign = append(p.foreign, line)
			}
			p.foreign, taken = append(p.foreign, nested...), 1+len(nested)
		}
		lines = lines[taken:]
	}
	return nil
}

// nestedUnder returns the lines that are indented further than key, less its margin.
func nestedUnder(key string, lines []string) (nested []string) {
	margin, end := strings.TrimSuffix(key, strings.TrimLeft(key, " \t")), 0
	for _, line := range lines {
		line, under := strings.CutPrefix(line, margin)
		if strings.TrimSpace(line) != "" {
			if !under || strings.IndexAny(line, " \t") != 0 {
				break
			}
			end = len(nested) + 1
		}
		nested = append(nested, line)
	}
	return nested[:end]
}

func (p *Page) set(line string) error {
	key, value, isField := strings.Cut(line, ":")
	value = strings.TrimSpace(value)
	texts := map[string]*string{"kind": &p.Kind, "title": &p.Title, "author": &p.Author, "method": &p.Method, "phase": &p.Phase, "source": &p.Source,
		"created_at": &p.CreatedAt, "updated_at": &p.UpdatedAt, "promoted_to": &p.PromotedTo}
	switch {
	case isField && texts[key] == nil && !slices.Contains([]string{"_type", "version", "slug", "pinned", "tags", "files"}, key):
		p.foreign = append(p.foreign, line)
	case line == "" || isField && value == "":
	case !isField:
		return fmt.Errorf("%.40q in its front matter is not key: value", line)
	case key == "version" && value != "1":
		return fmt.Errorf("it has version %.10s; upgrade proctor", value)
	case key == "kind" && !slices.Contains(Kinds(), value):
		return fmt.Errorf("its kind %.20q is none of %s", value, strings.Join(Kinds(), ", "))
	case key == "pinned" && value != "true" && value != "false":
		return errors.New("pinned must be true or false")
	case key == "pinned":
		p.Pinned = value == "true"
	case key == "tags":
		p.Tags = SplitTags(value)
	case key == "files" && json.Unmarshal([]byte(value), &p.Files) != nil:
		return errors.New("files must be a JSON list of path and sha256")
	case texts[key] != nil:
		*texts[key] = value
	}
	return nil
}

// SplitTags reads a list with commas.
func SplitTags(list string) []string {
	tags := []string{}
	for tag := range strings.SplitSeq(list, ",") {
		if tag = phrase.OneLine(tag, 60); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}
