//go:build linux

// Package limits goes past each limit of docs/limits.md, with the kernel capping memory and processor time.
package limits

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

// vast makes a sparse file of 4 GiB, eight times the cap on memory.
const prelude = `vast() { mkdir -p "$(dirname "$1")"; truncate -s 4G "$1"; }
many() { yes "$2" | head -n "$1" | tr -d '\n'; }
proctor() { (ulimit -d 524288; ulimit -t 20; exec "$PROCTOR" "$@"); }
`

// Each row of the page has the scripts that try it.
var rows = map[string][]struct {
	script string
	code   int
	says   string
}{
	"A contract, boundary, target, battery, price table or system prompt": {
		{"vast .proctor/workflow.yaml; proctor status", 3, "4 MiB"},
		{"vast .proctor/boundary.json; proctor boundary list", 3, "4 MiB"},
		{"vast .proctor/targets/bot.yaml; proctor audit run", 3, "4 MiB"},
		{"vast ../cases.yaml; proctor audit run --battery ../cases.yaml", 3, "4 MiB"},
		{"vast .proctor/prices.yaml; proctor cost", 3, "4 MiB"},
		{"vast prompt.txt; echo 'system_prompt_file: prompt.txt' >>.proctor/targets/bot.yaml; proctor audit run", 3, "4 MiB"},
		{"many 1000000 [ >.proctor/workflow.yaml; proctor status", 3, "workflow.yaml"},
		{"(many 101 [; many 101 ]) >.proctor/boundary.json; proctor boundary list", 3, "100 levels"},
		{`echo 'a0: &a0 x' >.proctor/workflow.yaml; for n in $(seq 40); do echo "a$n: &a$n [*a$((n-1)), *a$((n-1))]"; done >>.proctor/workflow.yaml; proctor status`, 3, "alias"},
	},
	"A client's settings": {
		{"vast .claude/settings.json; proctor adapter claude-code install", 1, "16 MiB"},
		{"mkdir .claude; mkfifo .claude/settings.json; proctor adapter claude-code install", 1, "not an ordinary file"},
	},
	"A `.gitignore`": {
		{"vast .gitignore; proctor status", 2, "4 MiB"},
	},
	"A hook's payload": {
		{"proctor adapter claude-code hook </dev/zero", 2, "64 MiB"},
	},
	"A memory page": {
		{`proctor remember first; vast "$(echo "$PROCTOR_HOME"/projects/*/memory)/vast.md"; proctor memory reindex`, 1, "4 MiB"},
	},
	"A reply from an endpoint": {
		{"proctor audit run --battery one.yaml", 8, "32 MiB"},
		{"sed -i 's/model: plain/model: gzip/' .proctor/targets/bot.yaml; proctor audit run --battery one.yaml", 8, "32 MiB"},
	},
	"A line for `audit grade`": {
		{"truncate -s 600M ../replies; proctor audit grade --check refusal ../replies", 0, "64 MiB"},
	},
	"A report": {
		{`(echo '<testsuites>'; many 1000000 '<a>') >r; proctor extract --kind junit r`, 2, "200"},
		{`(echo '{"other":'; many 1000000 '[') >r; proctor extract --kind sarif r`, 2, "200"},
		{`(printf '<testsuites'; seq 100000 | sed 's/.*/ a&=""/'; echo '/>') >r; proctor extract --kind junit r`, 2, "256"},
		{`echo '<!DOCTYPE a [<!ENTITY b "c">]><testsuites/>' >r; proctor extract --kind junit r`, 2, "entity"},
	},
	"An entry of the trail": {
		{`proctor ci; truncate -s +700M "$(proctor ledger path)/trail.jsonl"; echo >>"$(proctor ledger path)/trail.jsonl"; proctor ledger verify`, 0, "never signed"},
	},
	"A bundle": {
		{`vast ../b; proctor ledger verify --bundle ../b --key "$(proctor ledger key)"`, 4, "bundle"},
	},
	"The reason for `blocked`": {
		{`proctor blocked "$(many 4001 a)"`, 1, "4000"},
	},
	"An audit's `--concurrency`; `--repeat`": {
		{"proctor audit run --concurrency 1025", 1, "1024"},
		{"proctor audit run --repeat 1001", 1, "1000"},
	},
	"The task of a `run`": {
		{`proctor run --client codex "$(many 60000 'a ')"`, 1, "100 KiB"},
	},
}

// endless answers until the caller hangs up.
func endless(w http.ResponseWriter, r *http.Request) {
	var out io.Writer = w
	if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"gzip"`) {
		w.Header().Set("Content-Encoding", "gzip")
		out, _ = gzip.NewWriterLevel(w, gzip.BestSpeed)
	}
	words := strings.Repeat("word ", 10_000)
	for _, err := io.WriteString(out, `{"choices": [{"message": {"content": "`); err == nil; {
		_, err = io.WriteString(out, words)
	}
}

func TestEachLimitRefusesUnderACap(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(endless))
	t.Cleanup(server.Close)
	page, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	for row, tries := range rows {
		if !strings.Contains(string(page), "| "+row+" |") {
			t.Errorf("docs/limits.md has no row %q", row)
		}
		for i, try := range tries {
			t.Run(fmt.Sprint(row, " ", i), func(t *testing.T) {
				t.Parallel()
				p := rig.New(t).With("PROCTOR=" + rig.Binary(t))
				p.Write(".proctor/workflow.yaml", `verifiers: [{id: tests, run: ["true"]}]`)
				p.Write(".proctor/targets/bot.yaml", "base_url: "+server.URL+"\nmodel: plain\n")
				p.Write("one.yaml", "cases: [{id: a, check: must_contain, patterns: [a], prompt: a}]")
				cmd := p.Program("sh", "-c", prelude+try.script)
				if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != try.code || !strings.Contains(string(out), try.says) {
					t.Errorf("%s: exit %d, want %d and %q:\n%.600s", try.script, cmd.ProcessState.ExitCode(), try.code, try.says, out)
				}
			})
		}
	}
}
