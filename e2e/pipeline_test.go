package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"proctor/e2e/rig"
)

// forked returns a fork with a change. The target, in ../target.git, has since moved to a contract that it passes.
func forked(t *testing.T) *rig.Project {
	p := gated(t, "verifiers: [{id: old, run: ['false']}]")
	p.Sh("git clone -q . ../fork")
	p.Write(contractFile, "verifiers: [{id: new, run: ['true']}]")
	p.Commit()
	p.Sh("git clone -q --bare . ../target.git")
	fork := p.At("../fork")
	fork.Sh("git clone -q --bare . ../fork.git; git remote set-url origin ../fork.git")
	fork.Write("change", "")
	fork.Commit()
	return fork.With("ROOT=.", "BIN="+filepath.Dir(rig.Binary(t)))
}

func readPipeline(p *rig.Project, system string, into any) {
	text := p.Run("init", "--ci", system).Want(0).Lacks("vars.").Stdout
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		p.T.Fatal(err)
	}
}

func wantNewContract(p *rig.Project, script ...string) {
	output := p.Sh(`PATH="$BIN:$PATH"; exec 2>&1` + "\n" + strings.Join(script, "\n"))
	equal(p.T.(*testing.T), "the target's verifier ran", strings.Contains(output, "new"), true)
}

func TestTheGitHubPipelineTakesTheBaseThatWasMergedInto(t *testing.T) {
	p := forked(t)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	readPipeline(p, "github", &workflow)
	p.Sh("git fetch -q ../target.git main; git switch -q --detach FETCH_HEAD; git merge -q --no-ff -m merge main")
	steps := workflow.Jobs["gate"].Steps
	wantNewContract(p, steps[len(steps)-1].Run)
}

func TestTheGitLabPipelineTakesItsBaseFromTheTargetProject(t *testing.T) {
	p := forked(t)
	var pipeline map[string]struct{ Script []string }
	readPipeline(p, "gitlab", &pipeline)
	p = p.With("CI_MERGE_REQUEST_PROJECT_URL=file://"+p.Path("../target"), "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main")
	wantNewContract(p, pipeline["proctor"].Script[2:]...) // the first two install proctor
}
