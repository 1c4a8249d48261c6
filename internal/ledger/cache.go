package ledger

import (
	"crypto/hmac"
	"crypto/sha256"
	"os"
	"path/filepath"

	"proctor/internal/project/disk"
)

func (l *Ledger) cachePath(name string) string { return filepath.Join(l.Home, "cache", name) }

// ReadCache returns what WriteCache stored under a name, for all of the home's projects.
// It is nil if there is none, if it was stored for other circumstances, or if anyone without the key wrote it.
func (l *Ledger) ReadCache(name, circumstances string) []byte {
	data, _ := os.ReadFile(l.cachePath(name))
	if len(data) < sha256.Size {
		return nil
	}
	k, err := l.loadKey(false)
	if err != nil || !hmac.Equal(data[:sha256.Size], k.mac(name+" "+circumstances, data[sha256.Size:])) {
		return nil
	}
	return data[sha256.Size:]
}

// WriteCache does nothing until there is a home with a key. Only time is lost without a cache.
func (l *Ledger) WriteCache(name, circumstances string, data []byte) {
	if k, err := l.loadKey(false); err == nil && disk.Exists(l.Home) {
		_ = disk.WriteCache(l.cachePath(name), append(k.mac(name+" "+circumstances, data), data...))
	}
}
