package dotenv

import (
	"bytes"
	"encoding/gob"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A folder is what matters of a listing. It is cached, since every command that seals text asks.
type folder struct {
	Stamp   disk.Stamp
	Files   []string
	Folders []string
	Links   []string // which may lead to folders
}

type search struct {
	project     *project.Project
	before, now map[string]folder
	settled     int64 // a folder that changed since may change again under the same stamp
	isNews      bool
	files       []string
	folderNames map[string]bool
}

// find returns the files' paths from the root, and the names of the folders that it saw.
func find(p *project.Project) (files []string, folderNames map[string]bool) {
	s := search{project: p, now: map[string]folder{}, folderNames: map[string]bool{}}
	s.settled = time.Now().Add(-2 * time.Second).UnixNano()
	cache := p.State("cache", "dotenv-"+ledger.Sum([]byte(p.Root)).Short())
	data, _ := os.ReadFile(cache)
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&s.before) != nil {
		s.before = nil
	}
	s.walk(".")
	for sub, up := p.InRepo(), ".."; sub != "" && sub != "."; sub, up = path.Dir(sub), up+"/.." {
		s.visit(up)
	}
	const worthKeeping = 50 // folders
	var encoded bytes.Buffer
	if s.isNews && len(s.now) >= worthKeeping && gob.NewEncoder(&encoded).Encode(s.now) == nil {
		_ = disk.WriteCache(cache, encoded.Bytes()) // only time is lost without it
	}
	return s.files, s.folderNames
}

func (s *search) walk(dir string) {
	f := s.visit(dir)
	for _, inner := range f.Folders {
		s.walk(inner)
	}
	for _, link := range f.Links {
		s.visit(link) // and no deeper, since it may lead anywhere
	}
}

func (s *search) visit(dir string) folder {
	abs := filepath.Join(s.project.Root, dir)
	stamp, err := disk.StampOf(abs)
	if err != nil || !stamp.IsDir() || abs == s.project.Home {
		return folder{}
	}
	f, known := s.before[dir]
	isSame := known && f.Stamp == stamp
	if !isSame {
		f = list(abs, dir)
		f.Stamp = stamp
	}
	if stamp.Ctime < s.settled {
		s.now[dir], s.isNews = f, s.isNews || !isSame
	}
	s.files, s.folderNames[filepath.Base(abs)] = append(s.files, f.Files...), true
	return f
}

// list leaves out dependencies and tools' caches.
func list(abs, dir string) (f folder) {
	entries, _ := os.ReadDir(abs) // nor could a verifier read it
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if dir != "." && (has("pyvenv.cfg") || has("CACHEDIR.TAG")) {
		return f
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case entry.IsDir():
			if name != ".git" && lang.AlwaysProduct(name, has) == nil {
				f.Folders = append(f.Folders, path.Join(dir, name))
			}
		case Is(dir + "/" + name):
			f.Files = append(f.Files, path.Join(dir, name))
		case entry.Type() == fs.ModeSymlink:
			f.Links = append(f.Links, path.Join(dir, name))
		}
	}
	return f
}
