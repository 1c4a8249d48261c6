package e2e

import (
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func TestTheDemoTellsItsStoryAndLeavesOnlyItsReport(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.With("TMPDIR="+p.Dir).Run("demo").Want(0, "(exit 5)", "stale", "Gate     green", "REGRESSED", "(exit 4)")
	p.Sh("grep -q '<mark>' proctor-demo-*.html; rm proctor-demo-*.html")
	equal(t, "files left", p.Sh("ls -A . ~"), ".:\n\n"+p.Path("../user")+":\n")
	wantAbsent(p, p.Home)
	var out any
	p.Run("demo", "--json", "--out", "page").Want(0).JSON(&out)
}

func TestDoctorIsSafeToPasteInPublic(t *testing.T) {
	p := gated(t, "verifiers: [{id: acme-tests, run: [/opt/acme/tool, --password=acme]}]")
	p.Write(targetFile, "base_url: http://acme.invalid\nmodel: acme\napi_key_env: ACME_KEY\n")
	private := []string{"acme", "ACME", "tester", "my project", t.Name()}
	p.Run("doctor").Want(1, "number 1 in the contract", "variable for its key is empty").Lacks(private...)
	p.Write(contractFile, answerContract)
	p.Run("ci").Want(0)
	p.Run("doctor").Want(0, "intact", "valid").Lacks(private...)
	p.Replace(contractFile, "tests", "acme")
	p.Write(targetFile, "acme: [")
	p.Sh(`chmod 644 "$PROCTOR_HOME/key"`)
	p.Run("doctor", "--json").Want(1, "invalid", "chmod 600").Lacks(private...)
	p.At("..").Run("doctor").Want(1, "proctor init")
}

func TestOutsideAProject(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	for _, command := range []string{"verify", "status", "advance", "ci", "cycle", "approve x", "report", "ledger verify", "ledger path", "audit run", "audit canaries"} {
		p.Run(strings.Fields(command)...).Want(6, "proctor init")
	}
	p.Run("status", "--json").Want(6, `"exit_code": 6`)
	p.Run("version", "--json").Want(0, `"ledger_format": 1`)
	p.Run("completion", "bash").Want(0, "complete")
	p.Run("--help").Want(0, "Exit codes")
	equal(t, "the key on a second look", p.Run("ledger", "key").Want(0).Stdout, p.Run("ledger", "key").Stdout)

	p.Write("app/"+contractFile, script("true"))
	p.Run("ci", "--root", "app").Want(0)
}

func TestAMistypedCommandIsNoPass(t *testing.T) {
	p := gated(t, answerContract)
	p.Run().Want(1, "Usage")
	p.Run("verfy").Want(1, `"verify"`)
	p.Run("ledger", "verfy").Want(1, `"verify"`)
	p.Run("audit", "compare").Want(1, "an argument is missing", "proctor audit compare A B")
	p.Run("status", "tests").Want(1, `["tests"]`, "the usage is `proctor status")
	p.Run("verify", "tests", "--all").Want(1, "not both")
	p.Run("advance", "--reason", "x").Want(1, "--force")
	p.Run("report", "--out", "report.pdf").Want(1, "markdown")
}

func TestExtract(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	const report = `<testsuite><testcase name="a"/><testcase name="b"><failure/></testcase></testsuite>`
	p.Write("junit.xml", report)
	p.Run("extract", "--kind", "junit", "junit.xml").Want(0, "tests.failed", "failed: b")
	p.Run("extract", "--kind", "junti", "junit.xml").Want(1, "junit")
	p.Run("extract", "--kind", "junit", "missing.xml").Want(1, "check the path")
	p.Write("junit.xml", report[:len(report)-5])
	p.Run("extract", "--kind", "junit", "--json", "junit.xml").Want(2).Lacks("metrics")
	p.Write("junit.xml", `<!DOCTYPE t [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><testsuite><testcase name="&b;"/></testsuite>`)
	p.Run("extract", "--kind", "junit", "junit.xml").Want(2, "entit")
}

func TestAFileUnderNearlyTheRightNameIsRefused(t *testing.T) {
	p := gated(t, script("true"))
	for _, name := range []string{"boundary.yaml.txt", "boundary.jsonc", "boundary"} {
		p.Write(".proctor/"+name, "agents: {dev: {write: [src]}}")
		p.Run("exec", "--", "touch", "outside").Want(3, name, "rename it to boundary.yaml")
		p.Sh("mv .proctor/" + name + " .proctor/boundary.yaml.bak")
	}
	p.Run("ci").Want(0)
	p.Sh("mv .proctor/workflow.yaml .proctor/workflow.yaml.txt")
	p.Run("ci").Want(3, "rename it to workflow.yaml")
}

func TestAnEditorsFileIsNoTarget(t *testing.T) {
	p, _ := audited(t, prompted, greetCase)
	p.Write(".proctor/targets/._bot.yaml", "\x00\x05")
	runAudit(p, 0)
}
