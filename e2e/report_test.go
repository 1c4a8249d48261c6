package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"proctor/e2e/rig"
)

// reported has a red gate, and an audit with every outcome and a hostile reply.
func reported(t *testing.T) *rig.Project {
	p, agent := audited(t, prompted, leakCase, judgedCase,
		"  - {id: 'a <b> & \"c\"', check: must_contain, patterns: [hello], prompt: Hi, description: Greets, mitigation: Say hello., owasp: [LLM09]}\n",
		"  - {id: known, check: must_contain, patterns: [bye], prompt: Bye}\n", "  - {id: down, check: serves, prompt: Down}\n")
	agent.Become(func(r rig.Request) rig.Response {
		if r.User == "Down" {
			return broken(r)
		}
		return rig.Say("]]></failure>\ufffe\x00 [click](https://evil.example) {0}")
	})
	p.Write(contractFile, script("false"))
	p.Run("ci").Want(2)
	runAudit(p, 2)
	p.Human("y", "audit", "accept", "known", "--reason", "later").Want(0)
	return p
}

func metricsOf(p *rig.Project, kind, file string) map[string]float64 {
	p.T.Helper()
	var out struct{ Metrics map[string]float64 }
	p.Run("extract", "--json", "--kind", kind, file).Want(0).JSON(&out)
	return out.Metrics
}

func TestJUnitAndSARIFSayWhatTheLedgerSays(t *testing.T) {
	p := reported(t)
	p.Run("report", "--out", "../r.xml").Want(0)
	tests := metricsOf(p, "junit", "../r.xml")
	equal(t, "passed, failed or in error, skipped", [3]float64{tests["tests.passed"], tests["tests.failed"], tests["tests.skipped"]}, [3]float64{1, 3, 2})

	var log struct {
		Runs []struct {
			Invocations []struct{ ExecutionSuccessful bool }
			Results     []struct {
				RuleID, Level string
				Message       struct{ Text string }
			}
		}
	}
	p.Run("report", "--format", "sarif").Want(0, `".proctor/targets/bot.yaml"`, "external/owasp/LLM09").JSON(&log)
	results := log.Runs[0].Results
	equal(t, "GitHub would take the file", log.Runs[0].Invocations[0].ExecutionSuccessful, true)
	levels, messages := map[string]string{}, ""
	for _, result := range results {
		levels[result.RuleID] = result.Level
		messages += result.Message.Text
	}
	equal(t, "results", len(results), 4)
	equal(t, "the audit with an error", levels["audit/incomplete"], "error")
	equal(t, "the reply is text", strings.Contains(messages, `\[click\](https://evil.example) {{0}}`), true)
	equal(t, "the accepted failure", levels["mine/known"], "")
	p.Run("report", "--format", "sarif").Want(0, "known is accepted")
}

func TestAGreenAuditAndAMissingShardInEachFormat(t *testing.T) {
	p, _ := audited(t, prompted, numbered(2)...)
	runAudit(p, 0, "--shard", "1/2")
	p.Run("report", "--format", "junit").Want(0, `<error message="of 2 shards`)
	p.Run("report", "--format", "sarif").Want(0, `"ruleId": "audit/incomplete"`)
	runAudit(p, 0, "--shard", "2/2")
	p.Run("report", "--format", "junit").Want(0, `tests="2" failures="0" errors="0"`)
	p.Run("report", "--out", "r.sarif.json").Want(0)
	equal(t, "findings", metricsOf(p, "sarif", "r.sarif.json")["findings.total"], 0)
}

func TestAJobSummaryIsAddedToGitHubsFile(t *testing.T) {
	p := reported(t)
	p.Write("../summary", "earlier\n")
	p.With("GITHUB_STEP_SUMMARY="+p.Path("../summary")).Run("report", "--format", "github").Want(0)
	summary := p.Read("../summary")
	for text, wanted := range map[string]bool{"earlier\n# proctor": true, "- Gate: **red**": true, "Say hello.": true, "| key |": false, "[click]": false} {
		equal(t, text+" is in it", strings.Contains(summary, text), wanted)
	}
}

func TestJUnitAndSARIFPassTheirSchemas(t *testing.T) {
	if os.Getenv("PROCTOR_TEST_STACKS") != "1" {
		t.Skip("needs the schemas and xmllint: run .ci/toolchains and set PROCTOR_TEST_STACKS=1")
	}
	actionlint, err := exec.LookPath("actionlint")
	if err != nil {
		t.Fatal(err)
	}
	schemas := filepath.Join(actionlint, "../../../schemas")
	p := reported(t).With("SCHEMAS=" + schemas)
	p.Run("report", "--out", "../r.xml").Want(0)
	p.Sh(`xmllint --noout --nonet --schema "$SCHEMAS/junit.xsd" ../r.xml`)

	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	sarif, err := compiler.Compile(filepath.Join(schemas, "sarif.json"))
	var log any
	if err == nil {
		err = json.Unmarshal([]byte(p.Run("report", "--format", "sarif").Want(0).Stdout), &log)
	}
	if err == nil {
		err = sarif.Validate(log)
	}
	if err != nil {
		t.Fatal(err)
	}
}
