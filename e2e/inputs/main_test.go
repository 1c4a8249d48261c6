// Package inputs tests that all which a verifier can read is hashed, made from what is, or hidden.
package inputs

import (
	"encoding/json"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

// project is a repository with one verifier, a shell script, and the rules of a .gitignore. proctor has not seen it yet.
func project(t *testing.T, script, rules string, keys ...string) *rig.Project {
	t.Helper()
	p := rig.New(t)
	quoted, _ := json.Marshal(script)
	contract := "verifiers:\n  - id: tests\n    run: [sh, -ec, " + string(quoted) + "]\n"
	for _, key := range keys {
		contract += "    " + key + "\n"
	}
	p.Write(".proctor/workflow.yaml", contract)
	p.Write(".gitignore", rules+"\n")
	p.Write("src/app.py", "")
	p.Commit()
	return p
}
