// Package fuzz has the targets that need only what packages export. Others lie beside their code, and .ci/fuzz runs them all.
package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"proctor/internal/adapter/client"
	"proctor/internal/adapter/hook/shell"
	"proctor/internal/audit/battery"
	"proctor/internal/audit/grade"
	"proctor/internal/audit/grade/prose"
	"proctor/internal/audit/target"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/consent/sshsig"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/requirement"
	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/ledger/share/vouch"
	"proctor/internal/llm/template"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/text/redact"
)

// Each text is read as every kind of file that people write.
func FuzzConfiguration(f *testing.F) {
	for _, text := range []string{
		"verifiers: [{id: a, run: [x], needs: [b], watch: ['**/*.go'], max_age: 2h, reports: [{kind: junit, file: '${OUT}/j'}]}, {id: b, review: {diff: true, rubric: r, min_score: 1}}]\n" +
			"assistant: &m {base_url: 'http://a.invalid', model: m}\nphases: [{id: p, next: [q], gate: {checks: [{kind: verifier, verifier: a, metric: tests.failed, max: 0}]}}, {id: q}]\n" +
			"integrity: {census: block, guard: [a]}\nledger: {name: n, keys: [k], witnesses: [{url: u, key: k}]}\nbudget: {time: 1d}",
		`{"agents": {"a": {"write": ["src/{a,b}/**", "[a-z]?"], "deny": ["x"], "outside": {"write": ["~/a"]}, "models": ["m"]}}, "default_agent": "a"}`,
		"base_url: http://a.invalid\nmodel: m\napi: http\nrequest: {url: '/{{model}}', body: {a: '{{messages}}'}}\nresponse: {reply: 'a[0].b'}\ntools: [{name: t}]",
		"canaries: [MINE]\ncases: [{id: a, check: must_contain, patterns: ['(?i)a{{MINE}}'], turns: [a, b]}, {id: b, check: field_trace, prompt: p, source: '5 kg', require: ['5 kg']}]",
		"\xff\xfea\x00:\x00 \x001\x00",
	} {
		f.Add(text, strings.HasPrefix(text, "{"))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, asJSON bool) {
		path := filepath.Join(dir, map[bool]string{true: "a.json", false: "a.yaml"}[asJSON])
		doc, err := config.Parse(path, []byte(text))
		errs := []error{err}
		if err == nil {
			if !json.Valid(doc.Canonical()) || os.WriteFile(path, []byte(text), 0o600) != nil {
				t.Fatalf("its canonical form is %q", doc.Canonical())
			}
			_, contractErr := contract.Parse(doc)
			_, boundaryErr := boundary.Parse(doc)
			_, batteryErr := battery.Load(path)
			if errs = append(errs, contractErr, boundaryErr, batteryErr); !doc.Has("/system_prompt_file") { // which would name any file
				_, err = target.Load(&project.Project{Root: dir}, path)
				errs = append(errs, err)
			}
		}
		for _, err := range errs {
			if faults, ok := errors.AsType[config.Faults](err); err != nil && (!ok || faults[0].Problem == "") {
				t.Errorf("an error that names no fault: %v", err)
			}
		}
	})
}

func FuzzWhatClientsSend(f *testing.F) {
	f.Add(`{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/p", "tool_name": "Bash", "tool_input": {"command": "cd a && sed -i s/a/b/ x >y; sh -c 'rm -rf ~/z'", "file_path": "a"}}`)
	f.Add("cat <<E | tee -a \"$HOME/a\" {b,c}\nx\nE\ngit -C d reset --hard; env A=1 cp -t d a b; apply_patch '*** Begin Patch\n*** Update File: a\n*** Move to: b'")
	clients := client.All()
	f.Fuzz(func(t *testing.T, text string) {
		shell.PatchedFiles(text)
		for _, w := range shell.Read(text, "/no-such-folder", "/no-such-home").Writes {
			if !filepath.IsAbs(w.Path) {
				t.Errorf("%q is not absolute", w.Path)
			}
		}
		for _, c := range clients {
			if _, err := c.Decode([]byte(text)); err == nil && !json.Valid(bytes.TrimPrefix([]byte(text), []byte("\ufeff"))) {
				t.Errorf("%s took what is not JSON", c.Name)
			}
			c.Spent(func(string) string { return "/no-such-home" }, strings.NewReader(text))
		}
	})
}

func FuzzPatternsAndTemplates(f *testing.F) {
	f.Add(`(?P<a>x+?)(?P=a)[^\]a-z]{2,}(?<!\d)\Z(?i:é)`, "a value & \"more\"/..")
	f.Add("- REQ-1 it works\n| REQ-2 |\n100644 ab \"a\\nb\"\n", "\r\nX: y")
	f.Fuzz(func(t *testing.T, text, value string) {
		_, _ = grade.CompilePattern(text), requirement.Defined(text)
		_, _ = template.Names(text), template.InHost(text)
		tree.Diff([]byte(text), []byte(value))
		if utf8.ValidString(text) && !prose.IsBlank(text) && grade.CompilePattern(grade.QuoteLiteral(text)) != nil {
			t.Error("a quoted literal is no pattern")
		}
		values := template.Values{"v": {Text: value}}
		values.JSON(text)
		u, err := url.Parse(values.URL("http://a.invalid/{{v}}?q={{v}}"))
		if err != nil || u.Host != "a.invalid" || u.Query().Get("q") != value || strings.ContainsAny(values.Header("{{v}}"), "\r\n") || !json.Valid([]byte(values.JSON(`{"a": "x {{v}}"}`))) {
			t.Errorf("%q does not stay text", value)
		}
	})
}

func FuzzRedaction(f *testing.F) {
	f.Add("a ghp_"+strings.Repeat("a1", 18)+" https://u:pw@h.invalid -----BEGIN PRIVATE KEY-----\nAAAA", "\\u0041\"")
	const secret = "open-sesame-1234"
	r := redact.Redactor{}.With(secret)
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + secret + after
		var streamed bytes.Buffer
		if err := r.Stream(strings.NewReader(text)).CopyTo(&streamed); err != nil || strings.Contains(streamed.String()+r.String(text), secret) {
			t.Errorf("the secret is left: %q, %v", &streamed, err)
		}
		if out := r.JSON(ledger.JSON([]string{text, after})).Bytes(); !json.Valid(out) || bytes.Contains(out, []byte(secret)) {
			t.Errorf("as JSON: %q", out)
		}
	})
}

func FuzzSignaturesOfOthers(f *testing.F) {
	const key = "w+00000000+BAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g"
	f.Add("o\n1\n"+strings.Repeat("A", 43)+"=\n", "o\n\n— w "+strings.Repeat("A", 104)+"\n")
	f.Add(key, "-----BEGIN SSH SIGNATURE-----\nU1NIU0lHAAAAAQ==\n-----END SSH SIGNATURE-----\n")
	witness, err := vouch.NewWitness("", key)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text, proof string) {
		bundle.ParseCheckpoint(text)
		_, _ = vouch.NewWitness("", text)
		_, cosigned := witness.Check(text, []byte(proof))
		_, signed := sshsig.Verify(proof, []byte(text), nil)
		if _, opened := bundle.Open(strings.NewReader(proof), int64(len(proof)), text); cosigned == nil || signed == nil || opened == nil {
			t.Error("a made-up signature was taken")
		}
	})
}
