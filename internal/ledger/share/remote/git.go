package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"proctor/internal/project/disk"
)

// A ref is a history as commits under refs/proctor/, which no clone or fetch takes unasked.
type ref struct {
	Options
	name   string
	local  string   // where it is fetched to; each home has its own, since they may share a checkout
	gitDir []string // empty for the project's own repository
	tip    string   // as last fetched; empty if there is none
}

// openRef works in the project's repository if that names the remote, since its settings may hold the credentials.
func openRef(o Options) (Store, error) {
	r := &ref{Options: o, name: "refs/proctor/" + o.Name, local: fmt.Sprintf("refs/proctor-fetched/%s-%.4x", o.Name, sha256.Sum256([]byte(o.Cache)))}
	ctx := context.Background()
	if err := disk.MakeDir(o.Cache); err != nil {
		return nil, fmt.Errorf("cannot write to proctor's home: %w; free some space", err)
	} else if names, _ := r.git(ctx, nil, "remote"); slices.Contains(strings.Fields(names), o.Address) {
		return r, nil
	}
	r.gitDir = []string{"--git-dir", filepath.Join(o.Cache, "history.git")}
	_, err := r.git(ctx, nil, "init", "--bare", "--quiet", "--template=")
	return r, err
}

func (r *ref) git(ctx context.Context, input []byte, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(r.gitDir, []string{"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false", "-c", "gc.auto=0"}, args)...)
	cmd.Env = append(slices.DeleteFunc(slices.Clone(r.Environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
	}), "GIT_INDEX_FILE="+r.index(), "GIT_AUTHOR_NAME=proctor", "GIT_AUTHOR_EMAIL=proctor@invalid", "GIT_COMMITTER_NAME=proctor", "GIT_COMMITTER_EMAIL=proctor@invalid")
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = r.Root, bytes.NewReader(input), &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.Join(strings.Fields(stderr.String()), " "))
	}
	return string(out), nil
}

func (r *ref) index() string { return filepath.Join(r.Cache, "history.index") }

func (r *ref) fetch(ctx context.Context) error {
	listed, err := r.git(ctx, nil, "ls-remote", "--", r.Address, r.name)
	if r.tip = ""; err != nil || !strings.Contains(listed, "\t"+r.name+"\n") {
		return err
	} else if _, err := r.git(ctx, nil, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", r.Address, "+"+r.name+":"+r.local); err != nil {
		return err
	}
	tip, err := r.git(ctx, nil, "rev-parse", "--verify", r.local+"^{commit}")
	r.tip = strings.TrimSpace(tip)
	return err
}

func (r *ref) List(ctx context.Context) ([]string, error) {
	if err := r.fetch(ctx); err != nil || r.tip == "" {
		return nil, err
	}
	names, err := r.git(ctx, nil, "ls-tree", "-r", "-z", "--full-tree", "--name-only", r.tip)
	return strings.FieldsFunc(names, func(c rune) bool { return c == 0 }), err
}

func (r *ref) Get(ctx context.Context, file string) ([]byte, error) {
	length, err := r.git(ctx, nil, "cat-file", "-s", r.tip+":"+file)
	if size, _ := strconv.Atoi(strings.TrimSpace(length)); err != nil {
		return nil, err
	} else if size > LargestFile {
		return nil, tooLarge(file)
	}
	content, err := r.git(ctx, nil, "cat-file", "blob", r.tip+":"+file)
	return []byte(content), err
}

// Put never forces. If another writer was quicker, it builds on that one's commit.
func (r *ref) Put(ctx context.Context, file string, content []byte) error {
	const mostTries, mostInVain = 100, 4
	blob, err := r.git(ctx, content, "hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	for tries, inVain := 1, 0; ; tries++ {
		commit, err := r.commit(ctx, file, strings.TrimSpace(blob))
		if err != nil {
			return err
		}
		_, refusal := r.git(ctx, nil, "push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", r.Address, commit+":"+r.name)
		if refusal == nil {
			r.tip = commit
			return nil
		}
		time.Sleep(rand.N(time.Duration(min(tries, 10)) * 100 * time.Millisecond))
		before := r.tip
		if err := r.fetch(ctx); err != nil {
			return err
		} else if r.tip == before {
			inVain++
		}
		if inVain == mostInVain || tries == mostTries {
			return refusal
		}
	}
}

func (r *ref) commit(ctx context.Context, file, blob string) (string, error) {
	_, _ = os.Remove(r.index()), os.Remove(r.index()+".lock") // a killed push leaves them
	base, parent := "--empty", []string{}
	if r.tip != "" {
		base, parent = r.tip, []string{"-p", r.tip}
	}
	_, err := r.git(ctx, nil, "read-tree", "--no-sparse-checkout", base)
	if err == nil {
		_, err = r.git(ctx, []byte("100644 "+blob+"\t"+file+"\n"), "update-index", "--index-info")
	}
	var id string
	if err == nil {
		id, err = r.git(ctx, nil, "write-tree")
	}
	if err == nil {
		id, err = r.git(ctx, nil, append([]string{"commit-tree", "--no-gpg-sign", "-m", "Add " + file, strings.TrimSpace(id)}, parent...)...)
	}
	return strings.TrimSpace(id), err
}

func tooLarge(file string) error {
	return fmt.Errorf("%s is over %d MiB, which proctor never writes", file, LargestFile>>20)
}
