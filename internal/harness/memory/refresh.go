package memory

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"proctor/internal/project/disk"
)

// A folder is the pages' files as they are now.
type folder struct {
	files  []file
	digest string // of their names and stamps; empty while one is too new to be told from its next edit
}

type file struct {
	dir, name string
	stamp     disk.Stamp // zero if it is too new
}

func listPages(dir string) []file {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(-1) // what can't be listed is not found
	names = slices.DeleteFunc(names, func(name string) bool { return !isPageName(name) })
	files, fd := make([]file, len(names)), int(f.Fd())
	var stats sync.WaitGroup
	for start, step := 0, max(500, len(names)/runtime.NumCPU()+1); start < len(names); start += step {
		stats.Go(func() {
			for i := start; i < min(start+step, len(names)); i++ {
				stamp, _ := disk.StampAt(fd, names[i], 0) // reading it reports the error
				files[i] = file{dir, names[i], stamp}
			}
		})
	}
	stats.Wait()
	return files
}

func (s Store) scan() (f folder) {
	const tick = 20 * time.Millisecond // within which older kernels give two writes one time
	settled := time.Now().Add(-tick).UnixNano()
	f.files = listPages(s.dir())
	for _, theirs := range listPages(s.pshDir()) {
		if !disk.Exists(filepath.Join(s.dir(), theirs.name)) && !disk.Exists(filepath.Join(s.forgottenDir(), theirs.name)) {
			f.files = append(f.files, theirs)
		}
	}
	sum, trusted := sha256.New(), true
	var record []byte
	for i, page := range f.files {
		if page.stamp.Ctime > settled {
			f.files[i].stamp, trusted = disk.Stamp{}, false
		}
		record = append(append(record[:0], page.name...), 0)
		for _, n := range []int64{int64(page.stamp.Inode), page.stamp.Size, page.stamp.Mtime, page.stamp.Ctime} {
			record = binary.BigEndian.AppendUint64(record, uint64(n))
		}
		sum.Write(record)
	}
	if trusted {
		f.digest = fmt.Sprintf("%x", sum.Sum(nil))
	}
	return f
}

type row struct {
	id         int64
	stamp, sum string
}

// refresh reads the files whose stamps moved, and indexes those whose content did.
func (s Store) refresh(db *sql.DB, f folder) (err error) {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after the commit
	run := func(statement string, args ...any) {
		if err == nil {
			_, err = tx.Exec(statement, args...)
		}
	}
	if run(tables); err != nil {
		return err
	}
	rows, last, err := readRows(tx)
	drop := func(r row) {
		run(`DELETE FROM pages WHERE id = ?`, r.id)
		run(`DELETE FROM words WHERE rowid = ?`, r.id)
	}
	for _, page := range f.files {
		path, stamp := filepath.Join(page.dir, page.name), fmt.Sprint(page.stamp)
		old, known := rows[path]
		if delete(rows, path); known && old.stamp == stamp && page.stamp != (disk.Stamp{}) {
			continue
		}
		p, sum, fault := s.read(path)
		if known && fault == nil && old.sum == string(sum) {
			run(`UPDATE pages SET stamp = ? WHERE id = ?`, stamp, old.id)
			continue
		} else if known {
			drop(old)
		}
		if last++; fault != nil {
			run(`INSERT INTO pages VALUES (?, ?, '', ?, '', '', ?)`, -last, path, stamp, fault.Error())
			continue
		}
		id := class(p)<<classBits + last
		run(`INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, '')`, id, path, p.Slug, stamp, string(sum), cmp.Or(p.UpdatedAt, p.CreatedAt))
		run(`INSERT INTO words (rowid, title, tags, body) VALUES (?, ?, ?, ?)`, id, norm.NFC.String(p.Title), norm.NFC.String(strings.Join(p.Tags, " ")), norm.NFC.String(p.Body))
	}
	for _, gone := range rows {
		drop(gone)
	}
	run(`DELETE FROM folder`)
	if run(`INSERT INTO folder VALUES (?)`, f.digest); err != nil {
		return err
	}
	return tx.Commit()
}

// readRows also returns the highest number in use.
func readRows(tx *sql.Tx) (byPath map[string]row, last int64, err error) {
	rows, err := tx.Query(`SELECT id, path, stamp, sum FROM pages`)
	if err != nil {
		return nil, 0, err
	}
	byPath = map[string]row{}
	for rows.Next() && err == nil {
		var r row
		var path string
		err = rows.Scan(&r.id, &path, &r.stamp, &r.sum)
		byPath[path], last = r, max(last, max(r.id, -r.id)%(1<<classBits))
	}
	return byPath, last, errors.Join(err, rows.Err(), rows.Close())
}
