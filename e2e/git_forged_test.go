package e2e

// Whoever may commit can write .git/objects. That must not put words in the upstream's mouth.

import (
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// weakenedClone returns a clone whose pinned contract was then weakened in a
// local commit, and the project that it was cloned from.
func weakenedClone(t *testing.T, format string) (clone, upstream *rig.Project) {
	t.Helper()
	t.Parallel()
	upstream = rig.New(t)
	upstream.Sh("git init -q -b main --object-format=" + format)
	upstream.Write(contractFile, answerContract)
	upstream.Write("src/answer", "42")
	upstream.Commit()
	upstream.Sh("git clone -q --no-hardlinks . ../clone") // a local clone keeps objects loose
	clone = upstream.At("../clone")
	clone.Run("ci").Want(0)
	clone.Replace(contractFile, "grep", "echo")
	clone.Commit()
	return clone, upstream
}

func TestAForgedObjectGetsNoContractTrusted(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		for _, object := range []struct {
			name, suffix string
			foolsGit     bool // git checks a commit and its top tree in some commands only
		}{
			{"blob", ":" + contractFile, true},
			{"tree", ":.proctor", true},
			{"top tree", "^{tree}", false},
			{"commit", "", false},
		} {
			t.Run(format+" "+object.name, func(t *testing.T) {
				p, _ := weakenedClone(t, format)
				p.With("SUFFIX=" + object.suffix).Sh(`
					loose() { git rev-parse "$1$SUFFIX" | sed 's|..|.git/objects/&/|'; }
					mine=$(loose HEAD); theirs=$(loose origin/main)
					rm -f "$theirs"; cp "$mine" "$theirs"`)
				if object.foolsGit && !strings.Contains(p.Sh("git show origin/main:"+contractFile), "echo") {
					t.Error("the forgery does not fool git, so it shows nothing")
				}
				p.Run("ci").Want(3, "the contract changed since it was approved")
			})
		}
	}
}

func TestTheSameContractIsTrustedOnceUpstreamHasIt(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			p, upstream := weakenedClone(t, format)
			p.Run("ci").Want(3)
			upstream.Sh("git pull -q --ff-only ../clone main")
			p.Sh("git fetch -q")
			p.Run("ci").Want(0)
		})
	}
}

func TestARemoteHeadThatNamesALocalBranchVouchesForNothing(t *testing.T) {
	p, _ := weakenedClone(t, "sha1")
	p.Sh("git symbolic-ref refs/remotes/origin/HEAD refs/heads/main")
	if !strings.Contains(p.Sh("git show origin/HEAD:"+contractFile), "echo") {
		t.Error("origin/HEAD does not lead to the local commit")
	}
	p.Run("ci").Want(3, "the contract changed since it was approved")
}
