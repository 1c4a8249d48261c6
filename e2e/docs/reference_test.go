package docs

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/note"

	"proctor/e2e/rig"
	"proctor/internal/cli"
)

var (
	flagName   = regexp.MustCompile(`(?:^|[ \[])--([a-z][a-z-]*)`)
	plainWord  = regexp.MustCompile(`^[a-z][a-z-]*$`)
	invocation = regexp.MustCompile(`(?:^|&& |\$\(|-- )proctor ([^&)#\n]*)`)
)

func commandTree() *cobra.Command {
	top := cli.Commands()
	top.InitDefaultCompletionCmd()
	return top
}

func everyCommand(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, everyCommand(sub)...)
	}
	return all
}

// resolve finds the command that a line names, less its "proctor", and checks its flags.
func resolve(top *cobra.Command, line string) (*cobra.Command, error) {
	line, _, _ = strings.Cut(strings.Replace(line, "adapter CLIENT", "adapter codex", 1), " -- ")
	cmd, rest, _ := top.Find(strings.Fields(line))
	if cmd.HasSubCommands() && len(rest) > 0 && plainWord.MatchString(rest[0]) {
		return nil, fmt.Errorf("%s has no command %s", cmd.CommandPath(), rest[0])
	}
	for _, m := range flagName.FindAllStringSubmatch(line, -1) {
		if m[1] != "help" && cmd.Flag(m[1]) == nil {
			return nil, fmt.Errorf("%s has no --%s", cmd.CommandPath(), m[1])
		}
	}
	return cmd, nil
}

func TestCommandsAndFlagsAreReal(t *testing.T) {
	top := commandTree()
	all := everyCommand(top)
	othersFlags := []string{"--bare", "--pure", "--no-verify", "--experimental-test-coverage", "--security-opt", "--cap-add",
		"--release", "--exclude", "--test-threads", "--doctest-modules", "--ignore", "--require",
		"--no-gpg-sign", "--token", "--password=VALUE", "--coverage", "--fix"}
	named := map[*cobra.Command]bool{}
	for _, p := range manual() {
		var lines []string
		code := p.spans()
		for _, text := range code {
			first, _, _ := strings.Cut(text, " ")
			if slices.ContainsFunc(top.Commands(), func(c *cobra.Command) bool { return c.Name() == first }) {
				lines = append(lines, text) // the tables leave out "proctor"
			} else if strings.HasPrefix(first, "--") && !slices.Contains(othersFlags, first) &&
				!slices.ContainsFunc(all, func(c *cobra.Command) bool { return c.Flag(first[2:]) != nil }) {
				t.Errorf("%s: no command has %s", p.name, first)
			}
		}
		for _, b := range p.blocks {
			if b.language == "sh" {
				code = append(code, strings.Split(b.text, "\n")...)
			}
		}
		for _, text := range code {
			for _, m := range invocation.FindAllStringSubmatch(text, -1) {
				if text != "proctor bundle" { // a line of a bundle's seal
					lines = append(lines, m[1])
				}
			}
		}
		for _, line := range lines {
			cmd, err := resolve(top, line)
			if err != nil {
				t.Errorf("%s: `%s`: %v", p.name, line, err)
			}
			named[cmd] = true
		}
	}
	for _, cmd := range all {
		path := cmd.CommandPath()
		// One table serves all clients, and one row all shells.
		if cmd.IsAvailableCommand() && !cmd.HasSubCommands() && !named[cmd] && !strings.Contains(path, " adapter ") && !strings.Contains(path, " completion ") {
			t.Errorf("no page names `%s`", path)
		}
	}
}

func TestEveryKeyOfTheSchemasIsNamed(t *testing.T) {
	var code []string
	for _, p := range manual() {
		code = append(code, p.spans()...)
		for _, b := range p.blocks {
			code = append(code, b.text)
		}
	}
	words := regexp.MustCompile(`[\w-]+`).FindAllString(strings.Join(code, " "), -1)
	for _, name := range []string{"workflow", "boundary", "target", "battery", "prices"} {
		var visit func(node any)
		visit = func(node any) {
			switch node := node.(type) {
			case []any:
				for _, item := range node {
					visit(item)
				}
			case map[string]any:
				properties, _ := node["properties"].(map[string]any)
				for key := range properties {
					if key != "$schema" && !slices.Contains(words, key) {
						t.Errorf("no page names the key %s of a %s", key, name)
					}
				}
				for _, item := range node {
					visit(item)
				}
			}
		}
		var schema any
		if err := json.Unmarshal(must(os.ReadFile(root+"/schema/"+name+".schema.json")), &schema); err != nil {
			t.Fatal(err)
		}
		visit(schema)
	}
}

// anchors returns the fragment that GitHub gives to each heading.
func (p page) anchors() (names []string) {
	dropped := regexp.MustCompile(`[^\w -]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksResolveAndTheReadmeListsEveryPage(t *testing.T) {
	pages := manual()
	for _, p := range pages[1:] {
		if !strings.Contains(pages[0].prose, "]("+p.name+")") {
			t.Errorf("the README has no link to %s", p.name)
		}
	}
	for _, file := range must(filepath.Glob(root + "/examples/*/README.md")) {
		pages = append(pages, read(must(filepath.Rel(root, file))))
	}
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, p := range pages {
		for _, m := range link.FindAllStringSubmatch(p.prose, -1) {
			target := p.name
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(p.name), m[1])
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil || m[2] != "" && !slices.Contains(read(target).anchors(), m[2]) {
				t.Errorf("%s: %s leads nowhere", p.name, m[0])
			}
		}
	}
}

// strangers returns a witness's key and an authority's certificate, which have vouched for nothing.
func strangers(t *testing.T) (key, certificate string) {
	_, key, err := note.GenerateKey(nil, "witness.example")
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	return key, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

func TestEveryYAMLExampleLoads(t *testing.T) {
	t.Parallel()
	const (
		contract = "verifiers: [{id: bot, audit: support-bot}]\n"
		target   = "base_url: http://localhost\nmodel: m\n"
	)
	key, certificate := strangers(t)
	placeholders := strings.NewReplacer(
		"NAME+ID+DATA", key,
		"witness.example+1a2b3c4d+BASE64", key,
		"-----BEGIN CERTIFICATE-----\n        ...", strings.ReplaceAll(certificate, "\n", "\n        "),
		"AAAAC3NzaC1lZDI1NTE5AAAAI...", "AAAAC3NzaC1lZDI1NTE5AAAAI"+strings.Repeat("A", 43))
	firstKey := regexp.MustCompile(`(?m)^(\w+):`)
	for _, page := range manual() {
		for _, b := range page.blocks {
			if b.language != "yaml" {
				continue
			}
			text, first := placeholders.Replace(b.text), firstKey.FindStringSubmatch(b.text)[1]
			t.Run(filepath.Base(page.name)+" "+first, func(t *testing.T) {
				// `status` loads the contract, the boundary and the targets that they name, and asks no server.
				file, args, code, output := contractFile, "status", 2, "Gate     red"
				switch first {
				case "verifiers", "assistant":
				case "approvers", "budget", "ledger", "require_sandbox":
					text = contract + text
				case "reports":
					text = "verifiers:\n- id: a\n  run: [make]\n  " + strings.ReplaceAll(text, "\n", "\n  ")
				case "default_agent":
					file = boundaryFile
				case "base_url", "api":
					file = targetFile
				case "judge":
					file, text = targetFile, target+text
				case "canaries", "cases":
					file, args, code, output = ".proctor/batteries/mine.yaml", "audit cases --battery mine", 0, "mine: "
				case "date":
					file, args, code, output = pricesFile, "cost --json", 0, "prices.yaml"
				default:
					t.Fatal("this test does not know which file starts with that key")
				}
				p := rig.New(t)
				p.Write("prompts/support.txt", "Help.")
				p.Write(contractFile, contract)
				p.Write(targetFile, target)
				// The twin shows that the command reads this file, and reads it strictly.
				p.Write(file, text+"\nmisspelt: 1\n")
				p.Run(strings.Fields(args)...).Want(3, "misspelt")
				p.Write(file, text)
				p.Run(strings.Fields(args)...).Want(code, output)
			})
		}
	}
}
