package leaks

import (
	"testing"
)

func TestNoValueOfADotenvFileIsSealed(t *testing.T) {
	const printAll = `cat .env api/deep/.env.local prod.env; . ./prod.env; echo "$PEM"; echo "${URL#*app:}" | cut -d@ -f1`
	p := project(t, printAll+"; exit 1", printAll+"; cat prod.env >>copy.txt; echo LATE_TOKEN=hushlate >.env.new; cat .env.new")
	p.Write(".env", "\ufeffexport SMTP_PASS='hushword'\r\nHOOK=\"Hush1x9Qz\" # ours\r\nDEBUG=true\r\nPORT=8080\r\nHOST=localhost\r\n")
	p.Write("api/deep/.env.local", "API_KEY = hush-hush-key\n# OLD_SECRET=hushold\n")
	p.Write("api/deep/a", "")
	p.Write("prod.env", "PEM=\"Hush2aaaabbbbccccdddd\nHush3eeeeffff==\"\nURL=postgres://app:hushdb@db/shop\n")

	hook(p, `"hook_event_name": "UserPromptSubmit", "prompt": "log in with hushword"`)
	out := p.Run("run", "--budget-attempts=2", "Try Hush1x9Qz").Want(2)
	p.Run("exec", "--", "true", "hushword").Want(0)
	p.Run("remember", "the password is hushdb").Want(0)
	p.Run("memory", "consolidate").Want(0)
	hushed(t, "the ledger", sealed(p))
	hushed(t, "the output", out.Stdout+out.Stderr+p.Run("handoff").Want(0).Stdout+p.Sh(`cat "$PROCTOR_HOME"/projects/*/memory/*.md`))
	holds(t, "the ledger", sealed(p), "DEBUG=true", "PORT=8080", "HOST=localhost", "+++ b/copy.txt", "LATE_TOKEN=[redacted]")
}

func TestADotenvFileChangesNoVerdict(t *testing.T) {
	p := project(t, "true", "true")
	p.Write(".proctor/workflow.yaml", "verifiers: [{id: tests, run: [sh, test.sh], reports: [{kind: tap, from: stdout}]}]\nintegrity: {census: block}\n")
	p.Write("test.sh", "printf '1..3\\nok 1 - orders on localhost:8080\\nok 2 - postgres is true\\nok 3 - takes k8Jd72hQx\\n'")
	p.Commit()
	p.Run("ci").Want(0)
	p.Write(".env", "HOST=localhost\nPORT=8080\nON=true\nDB_PASSWORD=postgres\nMQ_PASSWORD=orders\nTOKEN=k8Jd72hQx\nA_SECRET=tests\n")
	p.Human("y", "approve", "dependencies").Want(0)
	p.Write("other", "a change")
	p.Run("ci").Want(0, "ok 2 - postgres is true")
	p.Replace("test.sh", "- orders", "- nothing")
	p.Run("ci").Want(2, "orders on localhost:8080")
}

func TestTestsThatDifferOnlyInASecretAreNotTakenForEachOther(t *testing.T) {
	p := project(t, "true", "true")
	p.Write(".proctor/workflow.yaml", "verifiers: [{id: tests, run: [sh, test.sh], reports: [{kind: tap, from: stdout}]}]\nintegrity: {census: block}\n")
	p.Write("test.sh", `. ./.env; echo 1..1; echo "ok 1 - logs in[a-$A_PASSWORD]"`)
	p.Write(".env", "A_PASSWORD=hushed\nB_PASSWORD=hushing\n")
	p.Commit()
	p.Run("ci").Want(0)
	p.Replace("test.sh", "$A_", "$B_")
	p.Run("ci").Want(2, "did not run")
	hushed(t, "the ledger", sealed(p))
}

func TestNoCredentialInACommandIsSealed(t *testing.T) {
	p := project(t, `echo --db-password hushone; echo hushone again`, "true")
	p.Run("ci").Want(0, "[redacted] again")
	p.Run("exec", "--", "true", "--api-key", "Hush2x9Qz", "--password", "hush three", "--port", "8080").Want(0)
	p.Run("exec", "--", "sh", "-c", "PGPASSWORD=hushfour true --token 'hushfive'").Want(0)
	hook(p, `"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "tool --password hushsix && git push --force"}`)
	hushed(t, "the ledger", sealed(p))
	holds(t, "the ledger", sealed(p), `"--password","[redacted]","--port","8080"`, "tool --password [redacted] && git push")
}
