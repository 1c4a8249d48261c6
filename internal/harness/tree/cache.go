package tree

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"time"
	"unsafe"

	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// A file changed this recently might change again without a new stamp.
const racyWindow = 2 * time.Second

// The cache is a CRC and records: a kind, five stamp fields, and a path and a detail that each follow their length.
const (
	keptFile     = 0 // to 7, with the next three bits; the detail is its digest, if known
	keptRules    = 1
	keptHidden   = 2
	keptTracked  = 4
	keptCommit   = 16
	keptFolder   = 17
	keptClue     = 18
	keptOmitted  = 19 // the stamp's mode is its cause, and its size 1 for a folder; the detail is the rule
	keptRuleFile = 20
	keptWhole    = 21 // the listing may stand for a walk; the path has its terms, and the detail its enumeration

	recordHead = 1 + 5*8 + 2*2
)

func (t *Tree) cachePath() string {
	return t.project.State("cache", "listing2-"+ledger.Sum([]byte(t.project.Root)).Short())
}

// terms hashes what a walk depends on besides the disk.
func (t *Tree) terms() string {
	program, _ := os.Executable()
	version, _ := disk.StampOf(program)
	return string(ledger.Sum(fmt.Append(nil, version, t.outputs, t.project.Repo, os.Getenv("HOME"))))
}

// TrustMetadata lets what has kept its stamp keep the listing and hashes of an earlier
// process, and returns a function that saves this one's. Anyone who can write the cache
// can mislead it, so it is only for commands that advise, and never for a run.
func (t *Tree) TrustMetadata() (save func()) { return t.trustMetadata(racyWindow) }

func (t *Tree) trustMetadata(racy time.Duration) (save func()) {
	t.trusting = true
	settled := time.Now().Add(-racy).UnixNano()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.listed != nil && (t.fresh > 0 || !t.listed.recalled && t.listed.canStand(settled)) {
			_ = disk.WriteCache(t.cachePath(), t.listed.encode(settled)) // only time is lost without it
		}
	}
}

// canStand reports whether every later change to the tree's names would move a stamp that the listing holds.
func (l *Listing) canStand(settled int64) bool {
	for _, f := range l.folders {
		if f.stamp.Ctime >= settled {
			return false
		}
	}
	return len(l.unreadable) == 0 && l.Enumeration != WalkFallback && !slices.ContainsFunc(l.clues, func(c file) bool { return c.stamp.Ctime >= settled })
}

func (l *Listing) encode(settled int64) []byte {
	data := make([]byte, crc32.Size, 140*len(l.files)+crc32.Size)
	add := func(kind byte, s disk.Stamp, path, detail string) {
		data = append(data, kind)
		for _, field := range []uint64{s.Inode, uint64(s.Size), uint64(s.Mode), uint64(s.Mtime), uint64(s.Ctime)} {
			data = binary.BigEndian.AppendUint64(data, field)
		}
		data = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(data, uint16(len(path))), uint16(len(detail)))
		data = append(append(data, path...), detail...)
	}
	for _, f := range l.files {
		kind, detail := byte(keptFile), f.digest
		if known, ok := l.tree.hashed[f.path]; ok && known.stamp == f.stamp && f.stamp.Ctime < settled {
			detail = string(known.digest[:])
		}
		if f.rules {
			kind |= keptRules
		}
		if f.hidden {
			kind |= keptHidden
		}
		if f.tracked {
			kind |= keptTracked
		}
		if f.commit != "" {
			kind, detail = keptCommit, f.commit
		}
		add(kind, f.stamp, f.path, detail)
	}
	if l.canStand(settled) {
		for path, f := range l.folders {
			add(keptFolder, f.stamp, path, "")
		}
		for _, c := range l.clues {
			add(keptClue, c.stamp, c.path, "")
		}
		for _, o := range l.omitted {
			about := disk.Stamp{Mode: uint32(o.Cause)}
			if o.IsDir {
				about.Size = 1
			}
			add(keptOmitted, about, o.Path, o.Rule)
		}
		for _, f := range l.ruleFiles {
			add(keptRuleFile, disk.Stamp{}, f.Name, string(f.Sum))
		}
		add(keptWhole, disk.Stamp{}, l.tree.terms(), l.Enumeration)
	}
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))
	return data
}

func (t *Tree) decode(data []byte) *Listing {
	l := &Listing{tree: t, folders: map[string]folder{}}
	if len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return l
	}
	l.files = make([]file, 0, len(data)/(recordHead+sha256.Size+30))
	text := unsafe.String(unsafe.SliceData(data), len(data)) // nothing writes to it again
	for at := crc32.Size; at+recordHead <= len(data); {
		head := data[at : at+recordHead]
		field := func(i int) uint64 { return binary.BigEndian.Uint64(head[1+8*i:]) }
		pathEnd := at + recordHead + int(binary.BigEndian.Uint16(head[recordHead-4:]))
		end := pathEnd + int(binary.BigEndian.Uint16(head[recordHead-2:]))
		if end > len(data) {
			break
		}
		f := file{path: text[at+recordHead : pathEnd], stamp: disk.Stamp{Inode: field(0), Size: int64(field(1)), Mode: uint32(field(2)), Mtime: int64(field(3)), Ctime: int64(field(4))}}
		switch kind, detail := head[0], text[pathEnd:end]; kind {
		case keptCommit:
			l.files = append(l.files, file{path: f.path, commit: detail, tracked: true})
		case keptFolder:
			l.folders[f.path] = folder{stamp: f.stamp}
		case keptClue:
			l.clues = append(l.clues, f)
		case keptOmitted:
			l.omitted = append(l.omitted, Omission{f.path, f.stamp.Size == 1, Cause(f.stamp.Mode), detail})
		case keptRuleFile:
			l.ruleFiles = append(l.ruleFiles, RuleFile{f.path, ledger.Hash(detail)})
		case keptWhole:
			l.recalled, l.Enumeration = f.path == t.terms(), detail
		default:
			f.rules, f.hidden, f.digest = kind&keptRules != 0, kind&keptHidden != 0, detail
			f.tracked = kind&keptTracked != 0
			l.files = append(l.files, f)
		}
		at = end
	}
	return l
}
