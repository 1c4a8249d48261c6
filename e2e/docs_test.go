package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func pages(t *testing.T) map[string]string {
	files, _ := filepath.Glob("../docs/*.md")
	texts := map[string]string{}
	for _, file := range append(files, "../README.md") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts[file] = string(text)
	}
	return texts
}

func TestTheManualsContractsAndTargetsLoad(t *testing.T) {
	t.Parallel()
	loaded := 0
	for _, text := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```yaml\n((verifiers|base_url|default_agent):.*?)```").FindAllStringSubmatch(text, -1) {
			p := rig.New(t)
			p.Write("prompts/support.txt", "Help.")
			p.Write(".proctor/targets/support-bot.yaml", "base_url: http://localhost\nmodel: m")
			p.Write(contractFile, "verifiers: [{id: bot, audit: support-bot}]")
			p.Write(map[string]string{"verifiers": contractFile, "base_url": ".proctor/targets/support-bot.yaml", "default_agent": ".proctor/boundary.yaml"}[block[2]], block[1])
			p.Run("status").Want(2, "Gate     red")
			loaded++
		}
	}
	equal(t, "some were found", loaded > 5, true)
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	for file, text := range texts {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := file
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(file), link[1])
			}
			headings := strings.NewReplacer(" ", "-", "'", "", "`", "").Replace(strings.ToLower(texts[target]))
			if _, err := os.Stat(target); err != nil || link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s links to %s", file, link[0])
			}
		}
	}
}
