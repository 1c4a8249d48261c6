// Package docs holds the manual to the binary. Its tests take their commands,
// files and expected output from the Markdown, so an edit there is tested too.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	root         = "../.."
	contractFile = ".proctor/workflow.yaml"
	boundaryFile = ".proctor/boundary.yaml"
	targetFile   = ".proctor/targets/support-bot.yaml"
	pricesFile   = ".proctor/prices.yaml"
)

var (
	fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	span  = regexp.MustCompile("`([^`\n]+)`")
)

type block struct{ language, text string }

// A page is a Markdown file, named from the repository's root.
type page struct {
	name   string
	prose  string // all but the blocks
	blocks []block
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(name string) page {
	text := string(must(os.ReadFile(filepath.Join(root, name))))
	p := page{name: name, prose: fence.ReplaceAllString(text, "")}
	for _, m := range fence.FindAllStringSubmatch(text, -1) {
		p.blocks = append(p.blocks, block{m[1], m[2]})
	}
	return p
}

// manual returns the README, and then each page of docs/.
func manual() []page {
	pages := []page{read("README.md")}
	for _, file := range must(filepath.Glob(root + "/docs/*.md")) {
		pages = append(pages, read("docs/"+filepath.Base(file)))
	}
	return pages
}

// spans returns the code within the prose.
func (p page) spans() (texts []string) {
	for _, m := range span.FindAllStringSubmatch(p.prose, -1) {
		texts = append(texts, m[1])
	}
	return texts
}

// commands returns the lines of its shell blocks that start proctor.
func (p page) commands() (lines []string) {
	for _, b := range p.blocks {
		for line := range strings.Lines(b.text) {
			if b.language == "sh" && strings.HasPrefix(line, "proctor ") {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
	}
	return lines
}

// block returns the first block that holds text.
func (p page) block(t *testing.T, text string) string {
	t.Helper()
	for _, b := range p.blocks {
		if strings.Contains(b.text, text) {
			return b.text
		}
	}
	t.Fatalf("%s has no block with %q", p.name, text)
	return ""
}
