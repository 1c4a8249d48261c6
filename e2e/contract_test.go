package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnInvalidContractListsAllItsFaults(t *testing.T) {
	lines := []struct{ text, problem string }{
		{"verifiers:", ""},
		{"  - {id: a, run: [x], timout_s: 5}", "timeout_s"},
		{"  - {id: a, run: [x]}", "used twice"},
		{"  - {id: b}", `"run" is missing`},
		{"  - {id: c, run: go test}", "[go, test, ./...]"},
		{"  - {id: d, run: [x], needs: [d]}", "cycle"},
		{"  - {id: e, run: [x], watch: ['src/{a']}", "not a valid glob"},
		{"  - {id: f, run: [x], watch: ['!src']}", "watch_exclude"},
		{"  - {id: g, run: [x], max_age: soon}", "24h"},
		{"  - {id: h, run: [x], reports: [{kind: json, from: stdout, file: x, pointer: /a}]}", "no effect with from: stdout"},
		{"  - {id: i, run: [x], reports: [{kind: tap, file: x}, {kind: junit, file: y}]}", "same names"},
		{"  - {id: j, run: [cat, '${OUT:a}/x']}", "add it to needs"},
		{"  - {id: k, run: [x], battery: core}", "without audit"},
		{"  - {id: l, run: [x], setup: [a, [b]]}", "mixes words and lists"},
		{"  - {id: m, run: [x], extract: {kind: lcov, file: x}}", `"metric" is missing`},
		{"gate:", ""},
		{"  checks:", ""},
		{"    - {kind: verifier, verifier: a, min: 1}", "only an exit code"},
		{"    - {kind: verifier, verifier: m}", "needs a bound"},
		{"    - {kind: verifier, verifier: m, min: 2, max: 1}", "min is above max"},
		{"    - {kind: verifier, verifier: i, metric: tests.fail, max: 0}", "tests.failed"},
		{"    - {kind: verifier-status, verifier: z}", `no verifier "z"`},
		{"    - {kind: user-approval, subject: contract}", "a meaning of its own"},
		{"phases:", ""},
		{"  - {id: p, next: [nowhere], gate: {type: none}}", `no phase "nowhere"`},
		{"  - {id: q, terminal: false, gate: {type: none}}", "exactly when next is empty"},
		{"  - {id: r, gate: {type: none, on_fail: {action: rework}}}", `"loopback_to" is missing`},
		{"  - {id: s, gate: {type: all-of}}", "has no checks"},
	}
	var contract strings.Builder
	for _, line := range lines {
		contract.WriteString(line.text + "\n")
	}
	var out struct {
		Faults []struct {
			File, Problem, Fix string
			Line               int
		}
	}
	p := gated(t, contract.String())
	p.Run("verify", "--json").Want(3).JSON(&out)
	said := map[int]string{}
	for _, f := range out.Faults {
		if said[f.Line] += f.Problem + " " + f.Fix + "\n"; f.File != contractFile || f.Fix == "" {
			t.Errorf("fault %+v", f)
		}
	}
	for i, line := range lines {
		if !strings.Contains(said[i+1], line.problem) {
			t.Errorf("line %d has %q, want %q", i+1, said[i+1], line.problem)
		}
	}
	p.Run("ci", "--json").Want(3, `"exit_code": 3`, "psh-ci-report")
}

func TestAnInvisibleCauseIsNamed(t *testing.T) {
	p := gated(t, strings.Replace(answerContract, "run: ", "run:\u00a0", 1))
	p.Run("ci").Want(3, "workflow.yaml:3", "U+00A0")
	p.Sh("mkdir .harness; mv " + contractFile + " .harness/workflow.json")
	p.Run("ci").Want(3, ".harness/workflow.json is not read")
}

func aliasBomb() string {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return bomb
}

func TestAHostileContractIsRefused(t *testing.T) {
	p := gated(t, answerContract)
	for content, cause := range map[string]string{
		"description: " + strings.Repeat("x", 4<<20):                   "4 MiB",
		"gate: " + strings.Repeat("[", 101) + strings.Repeat("]", 101): "100 levels",
		aliasBomb(): "alias",
	} {
		p.Write(contractFile, content)
		p.Run("status").Want(3, cause)
	}
}

func TestAFileThatDoesNotParseIsNamedFromTheRoot(t *testing.T) {
	p := gated(t, answerContract)
	for _, c := range [][2]string{{"prices.json", "cost"}, {"boundary.json", "status"}, {"workflow.yaml", "status"}} {
		p.Write(".proctor/"+c[0], "{")
		p.Run(c[1]).Want(3, "proctor: .proctor/"+c[0]+":1: is not valid")
	}
}
