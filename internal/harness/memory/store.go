package memory

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

// The types of entry.
const (
	TypeRemembered = "memory.remembered"
	TypeForgotten  = "memory.forgotten"
	TypeNarrated   = "memory.narrated"
	TypePromoted   = "memory.promoted"
)

const (
	extension   = ".md"
	longestBody = 256 << 10
)

// A Store is one project's pages. All its worktrees share them.
type Store struct {
	Project *project.Project
	Ledger  *ledger.Ledger
}

type change struct {
	Slug string      `json:"slug"`
	Sum  ledger.Hash `json:"sha256,omitempty"`
	To   string      `json:"to,omitempty"`
}

func (s Store) dir() string { return s.Project.State("memory") }

// forgottenDir keeps a forgotten page, and hides one of psh's by that name.
func (s Store) forgottenDir() string { return filepath.Join(s.dir(), "forgotten") }

func (s Store) pshDir() string {
	return filepath.Join(s.Project.Root, project.PshDir, "memory", "pages")
}

// Get returns one page, with the files that have changed since.
func (s Store) Get(slug string) (*Page, error) {
	name := slug + extension
	path := filepath.Join(s.dir(), name)
	if !disk.Exists(path) && !disk.Exists(filepath.Join(s.forgottenDir(), name)) {
		path = filepath.Join(s.pshDir(), name)
	}
	if !isPageName(name) || !disk.Exists(path) {
		return nil, fmt.Errorf("there is no page %q; see `proctor memory list`", slug)
	}
	p, _, err := s.read(path)
	if err != nil {
		return nil, err
	}
	for _, tie := range p.Files {
		if now, _ := s.tie(tie.Path); now.Sum != tie.Sum {
			p.Stale = append(p.Stale, tie.Path)
		}
	}
	return p, nil
}

func isPageName(name string) bool {
	return strings.HasSuffix(name, extension) && name[0] != '.' && !strings.ContainsAny(name, "/\x00")
}

func (s Store) read(path string) (p *Page, sum ledger.Hash, err error) {
	var text string
	// psh's pages lie in the tree, where a link could lead to what an agent may not read.
	if isPsh := filepath.Dir(path) == s.pshDir(); isPsh && disk.Resolve(path) != path {
		err = errors.New("it is a link")
	} else if text, err = config.ReadText(path); err == nil {
		if p, err = decode(strings.TrimSuffix(filepath.Base(path), extension), text); err == nil && isPsh {
			p.Author = "psh"
		}
	}
	if err != nil {
		return nil, "", fmt.Errorf("the page %s can't be read: %w; correct or delete it", path, err)
	}
	p.Path = path
	return p, ledger.Sum([]byte(text)), nil
}

func (s Store) tie(name string) (Tie, error) {
	t := Tie{Path: s.Project.Rel(name)}
	root, err := os.OpenRoot(s.Project.Root)
	if err != nil {
		return t, err
	}
	defer root.Close()
	f, _, err := disk.Regular(root.OpenFile(t.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0))
	if err != nil {
		return t, err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	t.Sum = ledger.Hash(fmt.Sprintf("sha256:%x", sum.Sum(nil)))
	return t, err
}

// A KindError means that a page's kind is unknown.
type KindError string

func (e KindError) Error() string {
	return fmt.Sprintf("there is no kind %q; %s", string(e), config.Choose(string(e), Kinds()))
}

// Remember writes a new page, tied to some of the project's files, and seals that it did.
func (s Store) Remember(p Page, files []string) (*Page, error) {
	switch {
	case !slices.Contains(Kinds(), p.Kind):
		return nil, KindError(p.Kind)
	case strings.TrimSpace(p.Body) == "":
		return nil, errors.New("there is nothing to remember; give the text")
	case len(p.Body) > longestBody:
		return nil, errors.New("the text is over 256 KiB; keep it in a file, and remember where")
	}
	for _, file := range files {
		tie, err := s.tie(file)
		if err != nil {
			return nil, fmt.Errorf("cannot tie the page to %s: %w; name a file in the project", file, err)
		}
		p.Files = append(p.Files, tie)
	}
	if err := s.create(&p); err != nil {
		return nil, err
	}
	_, err := s.Ledger.Append(ledger.Record{Type: TypeRemembered, Actor: p.Author, Body: change{Slug: p.Slug, Sum: ledger.Sum(p.encode())}})
	return &p, err
}

func (s Store) create(p *Page) error {
	clean := func(text string) string {
		return s.Ledger.Redactor.String(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD"))
	}
	p.Body, p.Tags = clean(p.Body), SplitTags(clean(strings.Join(p.Tags, ",")))
	first, _, _ := strings.Cut(strings.TrimSpace(p.Body), "\n")
	p.Title = cmp.Or(phrase.OneLine(clean(p.Title), longestTitle), phrase.OneLine(first, 80))
	p.CreatedAt = ledger.Timestamp(s.Ledger.Now())
	p.UpdatedAt = p.CreatedAt
	for n, stem := 1, slugOf(p.Title); ; n++ {
		if p.Slug = stem; n > 1 {
			p.Slug += fmt.Sprint("-", n)
		}
		name := p.Slug + extension
		if p.Path = filepath.Join(s.dir(), name); disk.Exists(p.Path) || disk.Exists(filepath.Join(s.pshDir(), name)) || disk.Exists(filepath.Join(s.forgottenDir(), name)) {
			continue
		}
		if err := disk.CreateFile(p.Path, p.encode(), 0o600); !errors.Is(err, fs.ErrExist) {
			return s.failed(err)
		}
	}
}

func (s Store) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to the memory: %w; check the free space and permissions of %s", err, s.dir())
}

// Forget takes a page out of use, and returns where a copy stays.
func (s Store) Forget(p *Page) (kept string, err error) {
	kept = filepath.Join(s.forgottenDir(), p.Slug+extension)
	for n, first := 2, kept; disk.Exists(kept); n++ {
		kept = fmt.Sprint(first, ".", n)
	}
	if err = disk.MakeDir(s.forgottenDir()); err == nil && filepath.Dir(p.Path) == s.dir() {
		err = os.Rename(p.Path, kept)
	} else if err == nil {
		err = disk.WriteFile(kept, p.encode(), 0o600)
	}
	if err != nil {
		return "", s.failed(err)
	}
	_, err = s.Ledger.Append(ledger.Record{Type: TypeForgotten, Body: change{Slug: p.Slug}})
	return kept, err
}

// Document is the page as a file for the repository.
func (p *Page) Document() string {
	return fmt.Sprintf("# %s\n\n%s\n\nRecorded by %s on %.10s.\n", p.Title, strings.TrimSpace(p.Body), p.Credit(), cmp.Or(p.CreatedAt, "some day"))
}

// Promoted notes where a page's document was written.
func (s Store) Promoted(p *Page, to string) error {
	p.PromotedTo, p.UpdatedAt, p.Path = to, ledger.Timestamp(s.Ledger.Now()), filepath.Join(s.dir(), p.Slug+extension)
	if err := disk.WriteFile(p.Path, p.encode(), 0o600); err != nil {
		return s.failed(err)
	}
	_, err := s.Ledger.Append(ledger.Record{Type: TypePromoted, Body: change{Slug: p.Slug, To: to}})
	return err
}
