package memory

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	_ "modernc.org/sqlite" // the driver

	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// A page's row has its class in the high bits of its id, so that a search can take one class at a time.
const (
	classBits = 40
	classes   = 4
)

const tables = `
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, path TEXT UNIQUE, slug TEXT, stamp TEXT, sum TEXT, updated TEXT, fault TEXT);
CREATE INDEX IF NOT EXISTS newest ON pages (id >> 40, updated DESC);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, tags, body, content='', contentless_delete=1, tokenize='unicode61 remove_diacritics 2');
CREATE TABLE IF NOT EXISTS folder (digest TEXT);`

// class puts a person's pages first, and pinned ones before the rest.
func class(p *Page) int64 {
	return map[bool]int64{false: 2}[p.ByPerson()] + map[bool]int64{false: 1}[p.Pinned]
}

// A Query chooses pages. With no Text, the newest of each class come first.
type Query struct {
	Text   string
	Pinned *bool
	Most   int
}

// Find returns pages in the order of their classes, and what is wrong with any that can't be read.
func (s Store) Find(q Query) (pages []*Page, faults []string, err error) {
	var slugs []string
	err = s.withIndex(false, func(db *sql.DB) (err error) {
		if slugs, err = search(db, q); err == nil {
			faults, err = column(db, `SELECT fault FROM pages WHERE id < 0`)
		}
		return err
	})
	pages = []*Page{}
	for _, slug := range slugs {
		if p, err := s.Get(slug); err == nil { // or it has just gone
			pages = append(pages, p)
		}
	}
	return pages, faults, err
}

// Reindex builds the index anew, and returns how many pages it holds.
func (s Store) Reindex() (count int, faults []string, err error) {
	err = s.withIndex(true, func(db *sql.DB) (err error) {
		if faults, err = column(db, `SELECT fault FROM pages WHERE id < 0`); err == nil {
			err = db.QueryRow(`SELECT count(*) FROM pages WHERE id >= 0`).Scan(&count)
		}
		return err
	})
	return count, faults, err
}

func search(db *sql.DB, q Query) (slugs []string, err error) {
	// Each word is quoted, so nothing in a query is syntax.
	var terms []string
	for word := range strings.FieldsFuncSeq(norm.NFC.String(q.Text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }) {
		terms = append(terms, `"`+word+`"*`)
	}
	for class := int64(0); class < classes && len(slugs) < q.Most && err == nil; class++ {
		var found []string
		switch {
		case q.Pinned != nil && *q.Pinned != (class%2 == 0):
		case q.Text == "":
			found, err = column(db, `SELECT slug FROM pages WHERE id >> 40 = ? ORDER BY updated DESC LIMIT ?`, class, q.Most-len(slugs))
		case len(terms) > 0:
			found, err = column(db, `SELECT slug FROM (SELECT rowid AS id, bm25(words, 4, 2, 1) AS score FROM words
				WHERE words MATCH ? AND rowid >= ? AND rowid < ? ORDER BY score, id DESC LIMIT ?) JOIN pages USING (id) ORDER BY score, id DESC`,
				strings.Join(terms[:min(len(terms), 64)], " "), class<<classBits, (class+1)<<classBits, q.Most-len(slugs))
		}
		slugs = append(slugs, found...)
	}
	return slugs, err
}

func column(db *sql.DB, query string, args ...any) (values []string, err error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	for rows.Next() && err == nil {
		values = append(values, "")
		err = rows.Scan(&values[len(values)-1])
	}
	return values, errors.Join(err, rows.Err(), rows.Close())
}

// withIndex calls read on an index that is up to date. One that is damaged is built again.
func (s Store) withIndex(rebuild bool, read func(*sql.DB) error) error {
	// psh's pages differ from one worktree to the next.
	path := s.Project.State("cache", "memory-1-"+ledger.Sum([]byte(s.Project.Root)).Short()+".db")
	unlock, err := s.Ledger.Lock(filepath.Base(path), nil)
	if err != nil {
		return s.failed(err)
	}
	defer unlock()
	if err := disk.MakeDir(filepath.Dir(path)); err != nil {
		return s.failed(err)
	}
	if !rebuild && s.useIndex(path, read) == nil {
		return nil
	}
	_, _ = os.Remove(path), os.Remove(path+"-journal") // opening reports one that stays
	if err := s.useIndex(path, read); err != nil {
		return fmt.Errorf("cannot build the memory's index: %w; free some space, or delete %s", err, path)
	}
	return nil
}

func (s Store) useIndex(path string, read func(*sql.DB) error) (err error) {
	scanned := make(chan folder, 1)
	go func() { scanned <- s.scan() }()
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=synchronous(off)"}).String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// The answer is worked out while the files are looked at, and stands if none changed.
	known, _ := column(db, `SELECT digest FROM folder`)
	if len(known) == 1 {
		err = read(db)
	}
	files := <-scanned
	if len(known) == 1 && known[0] == files.digest && files.digest != "" {
		return err
	} else if err := s.refresh(db, files); err != nil {
		return err
	}
	return read(db)
}
