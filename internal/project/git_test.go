package project

import (
	"bytes"
	"compress/zlib"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"proctor/internal/project/config"
)

// A checkout has its project in svc/, and its one commit as origin/main.
type checkout struct {
	*Project
	t   *testing.T
	top string
}

func newCheckout(t *testing.T, format string) checkout {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := checkout{t: t, top: top}
	c.sh(`git init -q -b main --object-format=` + format + `
		mkdir -p svc/dir/sub shared
		printf one > svc/dir/a; printf two > 'svc/dir/é *:
"b'; : > svc/dir/sub/empty; ln -s dir/a svc/link; printf three > shared/c
		head -c 5000000 /dev/zero > svc/huge
		git add -A; git commit -qm first; git update-ref refs/remotes/origin/main HEAD`)
	c.Project = &Project{Root: filepath.Join(top, "svc"), Repo: RepoAt(top)}
	return c
}

func (c checkout) sh(script string) string {
	c.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = c.top, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// remove deletes a loose object, and returns its id and where it was.
func (c checkout) remove(revision string) (ObjectID, string) {
	c.t.Helper()
	id := c.sh("git rev-parse " + revision)
	file := filepath.Join(c.Repo.CommonDir, "objects", id[:2], id[2:])
	if err := os.Remove(file); err != nil {
		c.t.Fatal(err)
	}
	return ObjectID(id), file
}

func (c checkout) forge(revision, raw string) ObjectID {
	c.t.Helper()
	id, file := c.remove(revision)
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, err := w.Write([]byte(raw))
	if err := errors.Join(err, w.Close(), os.WriteFile(file, packed.Bytes(), 0o444)); err != nil {
		c.t.Fatal(err)
	}
	return id
}

func TestUpstreamReadsAndLists(t *testing.T) {
	const odd = "dir/é *:\n\"b"
	for _, format := range []string{"sha1", "sha256"} {
		c := newCheckout(t, format)
		c.sh("git gc -q")
		u := c.Upstream()
		for file, want := range map[string]string{"dir/a": "one", odd: "two", "dir/sub/empty": "", "link": "dir/a", "../shared/c": "three"} {
			if got, err := u.Read(file); err != nil || string(got) != want {
				t.Errorf("%s: Read(%q) = %q, %v", format, file, got, err)
			}
		}
		for file, want := range map[string]string{"none": "does not exist", "dir/a/b": "does not exist", "dir/*": "does not exist",
			"dir": "not a file", "../../x": "outside the repository", "huge": "larger than the limit"} {
			if got, err := u.Read(file); got != nil || err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: Read(%q) = %.20q, %v", format, file, got, err)
			}
		}
		for dir, want := range map[string][]string{".": {"dir", "huge", "link"}, "dir": {"dir/a", "dir/sub", odd},
			"none": nil, "dir/a": nil, filepath.Join(c.top, "shared"): {"../shared/c"}} {
			if got, err := u.List(dir); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: List(%q) = %q, %v", format, dir, got, err)
			}
		}
	}
}

func TestAForgedObjectIsNamed(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		c := newCheckout(t, format)
		u := c.Upstream()
		// From the leaf up, so that each forgery is the first on the way.
		for _, step := range []struct{ revision, raw string }{
			{"HEAD:svc/dir/a", "blob 3\x00two"}, {"HEAD:svc/dir", "tree 0\x00"}, {"HEAD:svc", "blob 0\x00"},
			{"HEAD^{tree}", "tree 0\x00"}, {"HEAD", "commit 4\x00tree"},
		} {
			id := c.forge(step.revision, step.raw)
			data, err := u.Read("dir/a")
			if forged, ok := errors.AsType[*ForgedError](err); !ok || forged.ID != id || data != nil {
				t.Errorf("%s, %s: Read = %q, %v", format, step.revision, data, err)
			}
			if _, err := u.List("dir"); (err == nil) != (step.revision == "HEAD:svc/dir/a") {
				t.Errorf("%s, %s: List: %v", format, step.revision, err)
			}
		}
	}
}

func TestAMissingObjectIsNotAMissingFile(t *testing.T) {
	c := newCheckout(t, "sha1")
	c.remove("HEAD:svc/dir")
	if got, err := c.Upstream().List("dir"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestObjectsRecoversFromEachFailure(t *testing.T) {
	c := newCheckout(t, "sha1")
	id := func(revision string) ObjectID { return ObjectID(c.sh("git rev-parse " + revision)) }
	pipe, file := c.remove("HEAD:svc/link")
	c.sh("mkfifo '" + file + "'")
	good, objects := id("HEAD:svc/dir/a"), c.Repo.Objects()
	defer objects.Close()
	for name, bad := range map[string]ObjectID{
		"a name": "HEAD", "a tree": id("HEAD:svc"), "huge": id("HEAD:svc/huge"), "a named pipe": pipe,
		"shorter than it claims": c.forge("HEAD:shared/c", "blob 99\x00x"),
		"longer than it claims":  c.forge("HEAD:svc/dir/sub/empty", "blob 1\x00more"),
	} {
		objects.Close()
		objects.patience = 300 * time.Millisecond
		if data, err := objects.Blob(bad, config.MaxBytes); err == nil {
			t.Errorf("%s: read %.20q", name, data)
		}
		objects.patience = time.Minute
		if data, err := objects.Blob(good, 3); err != nil || string(data) != "one" {
			t.Errorf("after %s: %q, %v", name, data, err)
		}
	}
}

func TestWhichRefIsUpstream(t *testing.T) {
	const head, fallback = "refs/remotes/origin/HEAD", "refs/remotes/origin/main"
	c := newCheckout(t, "sha1")
	c.sh("git commit -q --allow-empty -m second; git update-ref refs/remotes/origin/trunk HEAD")
	for _, step := range []struct{ script, want string }{
		{"git branch " + head, fallback},
		{"git symbolic-ref " + head + " refs/heads/main", fallback},
		{"git symbolic-ref " + head + " refs/remotes/origin/gone", fallback},
		{"git symbolic-ref " + head + " refs/remotes/origin/trunk", head},
	} {
		c.sh(step.script)
		if u := c.Upstream(); u == nil || u.Ref != step.want {
			t.Errorf("after %s: %+v", step.script, u)
		}
	}
	if c.remove("HEAD"); c.Upstream() != nil {
		t.Error("deleting the default branch's commit promoted another branch")
	}
}

func TestUpstreamDoesNotPassThroughALocalBranch(t *testing.T) {
	c := newCheckout(t, "sha1")
	if _, err := c.Repo.Git(c.top, "symbolic-ref", "--no-recurse", "HEAD"); err != nil {
		t.Skip("needs git 2.39")
	}
	c.sh(`git update-ref refs/remotes/origin/feature HEAD
		git symbolic-ref refs/heads/hop refs/remotes/origin/feature; git symbolic-ref refs/remotes/origin/HEAD refs/heads/hop`)
	if u := c.Upstream(); u == nil || u.Ref != "refs/remotes/origin/main" {
		t.Errorf("got %+v", u)
	}
}
