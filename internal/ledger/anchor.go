package ledger

import (
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"proctor/internal/project/disk"
)

const sealHeader = "proctor anchor\n"

// anchorFile holds two signed notes.
type anchorFile struct {
	Checkpoint string `json:"checkpoint"` // C2SP tlog-checkpoint
	Seal       string `json:"seal"`       // sealHeader, then an anchor as JSON

	// MAC lets the key's holder believe both without the cost of their signatures.
	MAC []byte `json:"mac,omitempty"`
}

func (f anchorFile) mac(k *key) []byte {
	return k.mac("anchor", JSON([]string{k.name, f.Checkpoint, f.Seal}))
}

func (f anchorFile) open(k *key, signed string) (string, error) {
	if hmac.Equal(f.MAC, f.mac(k)) {
		return signed[:strings.LastIndex(signed, "\n\n")+1], nil
	}
	return k.open(signed)
}

// An anchor is the signed statement of how far the trail reached.
type anchor struct {
	Format  int    `json:"format"`
	Project string `json:"project"`
	head

	// Trail is the file's stamp after the last write. While it still matches,
	// nobody has touched the file, and the full check is skipped.
	Trail disk.Stamp `json:"trail"`

	keyAge int // 1 if the outgoing key signed it
}

func checkpointText(h *head) string { return spellCheckpoint(h.Origin, h.Tree.Size, h.Tree.root()) }

func spellCheckpoint(origin string, size int64, root tlog.Hash) string {
	return fmt.Sprintf("%s\n%d\n%s\n", origin, size, root)
}

type checkpointBody struct {
	Note string `json:"note"`
}

// checkpointLine is the entry that closes a batch. Its signature covers only
// the entries before it, so all of its own fields follow from those.
func checkpointLine(h *head, previous Entry, signed string) []byte {
	body, _ := marshal(checkpointBody{Note: signed})
	line, _ := marshal(Entry{Seq: h.Tree.Size + 1, Time: previous.Time, Type: TypeCheckpoint, PrevHash: hashOf(h.Last),
		Actor: "proctor", Trust: previous.Trust, Sandbox: previous.Sandbox, Body: body})
	return line
}

func (l *Ledger) writeAnchor(k *key, h head, trail disk.Stamp) error {
	state, _ := json.Marshal(anchor{Format: Format, Project: l.Project, head: h, Trail: trail})
	file := anchorFile{Checkpoint: k.sign(checkpointText(&h)), Seal: k.sign(sealHeader + string(state) + "\n")}
	file.MAC = file.mac(k)
	return disk.WriteFile(l.anchorPath(), append(JSON(file), '\n'), 0o600)
}

// readAnchor returns nil and no error if there is no anchor.
func (l *Ledger) readAnchor() (*anchor, error) {
	data, err := os.ReadFile(l.anchorPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the ledger's anchor: %w; check PROCTOR_HOME and its permissions", err)
	}
	k, err := l.loadKey(false)
	if err == nil {
		if a, err := l.openAnchor(k, data); err == nil {
			return a, nil
		}
		k, err = l.readKey(false) // another process may have rotated it
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, compromised("key-missing", 0, "the key that signed it is gone (%s, or PROCTOR_SIGNING_KEY)", l.KeyPath())
	} else if err != nil {
		return nil, err
	}
	if k.outgoing != nil {
		if a, err := l.openAnchor(k.outgoing, data); err == nil {
			a.keyAge = 1
			return a, nil
		}
	}
	return l.openAnchor(k, data)
}

func (l *Ledger) openAnchor(k *key, data []byte) (*anchor, error) {
	edited := compromised("anchor-invalid", 0, "the anchor %s was edited", l.anchorPath())
	var file anchorFile
	if json.Unmarshal(data, &file) != nil || string(data) != string(JSON(file))+"\n" {
		return nil, edited
	}
	seal, err := file.open(k, file.Seal)
	if _, ok := errors.AsType[*note.UnverifiedNoteError](err); ok {
		return nil, compromised("key-mismatch", 0, "the anchor is not signed by the key in use, %s; check PROCTOR_SIGNING_KEY", k.name)
	}
	state, isSeal := strings.CutPrefix(seal, sealHeader)
	var a anchor
	if err != nil || !isSeal || file.MAC != nil && !hmac.Equal(file.MAC, file.mac(k)) {
		return nil, edited
	}
	if err := json.Unmarshal([]byte(state), &a); err != nil || a.Format != Format {
		return nil, fmt.Errorf("the ledger has format %d, and this proctor reads format %d; upgrade proctor", a.Format, Format)
	}
	if text, err := file.open(k, file.Checkpoint); err != nil || text != checkpointText(&a.head) {
		return nil, edited
	}
	if a.Project != l.Project {
		return nil, compromised("anchor-invalid", 0, "the anchor %s belongs to another project", l.anchorPath())
	}
	return &a, nil
}
