// Package released holds proctor to its two promises. Each folder in testdata has what one release stored
// and printed in the stories; every later version must open the one, and print no less than the other.
//
// Add a folder with `go test ./e2e/released -record VERSION`. Never change one that was released.
// Its keys and canaries were made for it, and guard nothing.
package released

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var record = flag.String("record", "", "keep what this build stores and prints, as the release of that `version`")

// decisive are the members whose values programs branch on.
var decisive = []string{"outcome", "verdict", "status", "passed", "green", "fresh", "type", "kind", "check", "decision", "method", "problem", "first_bad", "allowed", "permissionDecision"}

// facts lists each place in a JSON value that holds something, with its type, and with its value if that is decisive.
func facts(v any, path string, found map[string]bool) map[string]bool {
	switch v := v.(type) {
	case nil:
		return found
	case map[string]any:
		for name, member := range v {
			if name != "sandbox_gaps" { // which most machines don't have
				facts(member, path+"."+name, found)
			}
		}
	case []any:
		for _, item := range v {
			facts(item, path+"[]", found)
		}
	default:
		if slices.Contains(decisive, path[strings.LastIndex(path, ".")+1:]) {
			found[fmt.Sprintf("%s = %v", path, v)] = true
		}
	}
	found[fmt.Sprintf("%s (%T)", path, v)] = true
	return found
}

// releases returns each release's folder for a story.
func releases(t *testing.T, story string) []string {
	here, _ := os.Getwd()
	folders, _ := filepath.Glob(filepath.Join(here, "testdata", "*", story))
	if len(folders) == 0 {
		t.Fatal("there is no release in testdata")
	}
	return folders
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestProgramsFindWhatEachReleasePrinted(t *testing.T) {
	for name, tell := range map[string]func(*testing.T) *story{"first-day": firstDay, "a-year-on": aYearOn} {
		now := tell(t)
		if *record != "" {
			now.keep(t, filepath.Join("testdata", *record, name))
		}
		for _, release := range releases(t, name) {
			var then map[string]answer
			check(t, json.Unmarshal([]byte(now.Read(release+"/answers.json")), &then))
			for command, was := range then {
				if code := now.answers[command].Code; code != was.Code {
					t.Errorf("%s: `%s` exits %d, not %d", release, command, code, was.Code)
				}
				has := facts(now.answers[command].Output, "", map[string]bool{})
				for fact := range facts(was.Output, "", map[string]bool{}) {
					if !has[fact] {
						t.Errorf("%s: `%s` no longer prints %s", release, command, fact)
					}
				}
			}
		}
	}
}

// keep stores the project's first commit as a git bundle, and its files as they are now.
func (s *story) keep(t *testing.T, folder string) {
	text, err := json.MarshalIndent(s.answers, "", " ")
	check(t, err)
	check(t, os.MkdirAll(filepath.Dir(folder), 0o755))
	check(t, os.Mkdir(folder, 0o755))
	check(t, os.WriteFile(filepath.Join(folder, "answers.json"), append(text, '\n'), 0o644))
	folder, _ = filepath.Abs(folder)
	s.With("TO=" + folder).Sh(`git bundle create -q "$TO/commits" main; [ ! -d ../remote.git ] || git -C ../remote.git bundle create -q "$TO/remote" --all
		rm -rf .git ../state/locks ../state/projects/*/cache ../state/projects/*/remote*
		cp -R . "$TO/project"; cp -R ../state "$TO/home"; cp ../bundle ../public-key "$TO"; pwd >"$TO/root"`)
}

// reopen moves what a release stored to a new place, and checks what all stories have.
func reopen(t *testing.T, release string) *rig.Project {
	p := newProject(t).With("FROM=" + release)
	p.Sh(`git clone -q -b main "$FROM/commits" .; git remote remove origin; cp -R "$FROM/project/." .; cp -R "$FROM/home" ../state; chmod -R go= ../state`)
	p.Human("y", "ledger", "relink", strings.TrimSpace(p.Read(release+"/root"))).Want(0)
	p.Run("ledger", "verify").Want(0)
	trail, _ := filepath.Glob(release + "/home/projects/*/ledger/trail.jsonl")
	if now := p.Read(strings.TrimSpace(p.Run("ledger", "path").Stdout) + "/trail.jsonl"); !strings.HasPrefix(now, p.Read(trail[0])) {
		t.Error("the trail was rewritten")
	}
	p.Run("ledger", "verify", "--bundle", release+"/bundle", "--key", release+"/public-key").Want(0)
	p.Run("report", "--format", "html").Want(0, "Your key?")
	p.Run("status").Want(0) // the stored evidence is still of this tree
	return p
}

func TestEachReleasesFirstDayOpensWhole(t *testing.T) {
	for _, release := range releases(t, "first-day") {
		p := reopen(t, release)
		p.Run("audit", "drift").Want(2, "key")
		p.Run("audit", "compare", "february", "march").Want(0, "worse")
		p.Run("memory", "search", "fridays").Want(0, "Lamps-ship-on-Fridays")
		p.Run("ci").Want(0, "pinned at first use")
		p.Replace(".proctor/workflow.yaml", "census: block", `census: "off"`)
		p.Run("ci").Want(3, "approve contract")
	}
}

func TestWhatTheFirstReleaseSealedInItsTrailStaysAtHome(t *testing.T) {
	p := reopen(t, releases(t, "first-day")[0])
	p.Run("ledger", "export", "--no-transcripts", "--out", "../bare").Want(0, "left out whole", "may quote replies")
	p.Run("ledger", "verify", "--bundle", "../bare", "--key", strings.TrimSpace(p.Run("ledger", "key").Stdout)).Want(0, "have a prompt")
	p.Sh(`grep -q '"task":"fix"' ../state/projects/*/ledger/trail.jsonl; if grep -q '"task":"fix"' ../bare; then exit 1; fi`)
	p.Run("run", "--show").Want(0, "> fix")
	p.Run("report").Want(0, "Hello.")
	p.Run("report", "--format", "github").Want(0).Lacks("Hello.")

	p.Sh(`git init -q --bare ../remote.git; git remote add origin ../remote.git; printf '\nledger: {name: shop}\n' >>.proctor/workflow.yaml`)
	p.Human("y", "approve", "contract").Want(0)
	p.Run("ledger", "push").Want(0, "may quote replies, and stayed here")
	p.Sh("if git -C ../remote.git cat-file --batch-all-objects --batch | grep -q Hello; then exit 1; fi")
}

func TestEachReleasesYearOpensWhole(t *testing.T) {
	for _, release := range releases(t, "a-year-on") {
		p := reopen(t, release)
		p.Run("status").Want(0, "Phase    build", "reanchored at entry")
		p.Run("verify", "tests").Want(0)
		p.Run("audit", "drift").Want(0, "accepted")

		p.Sh(`git clone -q --mirror "$FROM/remote" ../remote.git; git remote add origin ../remote.git`)
		fresh := p.With("PROCTOR_HOME="+p.Path("../fresh"), "PROCTOR_SIGNING_KEY="+p.Read(p.Home+"/key"))
		fresh.Run("ledger", "pull").Want(0)
		fresh.Run("audit", "drift").Want(2, "REGRESSED key") // its acceptance was never merged

		p.Sh("rm .proctor/approvals/changes-*")
		p.Run("verify", "tests").Want(2)
	}
}
