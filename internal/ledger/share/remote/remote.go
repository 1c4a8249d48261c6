// Package remote keeps files where a team already has room: under a git ref, or in an S3 bucket.
// A file is written once and never changed. Nothing that is read from here is trusted.
package remote

import (
	"context"
	"strings"
)

// LargestFile is in bytes.
const LargestFile = 512 << 20

// A Store holds the files of one history.
type Store interface {
	// List asks the remote anew. A history that is not there is empty.
	List(ctx context.Context) ([]string, error)
	Get(ctx context.Context, file string) ([]byte, error)
	Put(ctx context.Context, file string, content []byte) error
}

// Options say where a history is.
type Options struct {
	Address string // s3://BUCKET/PREFIX; or a git remote's name, URL or path
	Name    string
	Root    string // the project's, from which a name or a path is resolved
	Cache   string // a folder of proctor's own
	Environ []string
}

// Open makes no request.
func Open(o Options) (Store, error) {
	if strings.HasPrefix(o.Address, "s3://") {
		return openBucket(o)
	}
	return openRef(o)
}

func (o Options) getenv(name string) (value string) {
	for _, pair := range o.Environ {
		if rest, found := strings.CutPrefix(pair, name+"="); found {
			value = rest
		}
	}
	return value
}
