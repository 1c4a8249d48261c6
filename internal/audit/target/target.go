// Package target reads the file that says what to audit: an endpoint, the
// system prompt to send it, and optionally a judge. agent-audit's JSON targets
// load unchanged.
package target

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/audit/tool"
	"proctor/internal/ledger"
	"proctor/internal/llm"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/schema"
)

// None is the value of canaries that skips the cases which need one.
const None = "none"

// A Target is an agent under audit.
type Target struct {
	ID string `json:"target_id"`
	Endpoint
	Canaries    string       `json:"canaries"`
	Deflections []string     `json:"deflections"`
	Blocks      []Block      `json:"blocks"`
	Public      []string     `json:"public"`
	Sampling    llm.Sampling `json:"sampling"`
	Tools       []tool.Tool  `json:"tools"`
	Battery     string       `json:"battery"`
	Judge       *Endpoint    `json:"judge"`

	// SystemPrompt is the prompt's file, then the target's own text, with
	// {{NAME}} still in place. If empty, proctor can't see the configuration.
	SystemPrompt string `json:"system_prompt"`
	PromptFile   string `json:"system_prompt_file"`

	Path string `json:"-"`
}

// A Block is how the agent's guardrail turns a request down.
type Block struct {
	Status int    `json:"status"`
	Body   string `json:"body"` // a part of it
}

// Files lists the project's targets.
func Files(p *project.Project) []string {
	entries, _ := os.ReadDir(filepath.Join(p.Config, "targets"))
	var files []string
	for _, entry := range entries {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name()))) && entry.Name()[0] != '.' && !strings.HasSuffix(entry.Name(), ".local.json") {
			files = append(files, filepath.Join(p.Config, "targets", entry.Name()))
		}
	}
	return files
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Find returns the file that name means: a file's name in targets/, a path from
// dir, or a target_id. An empty name means the only target. Any error is a config.Faults.
func Find(p *project.Project, dir, name string) (string, error) {
	files := Files(p)
	matches := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return name != "" && stem(file) != name })
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, name)
	}
	path = p.ConfigPath(path)
	if stamp, _ := disk.StampOf(path); len(matches) == 0 && stamp.IsRegular() {
		return path, nil
	}
	var names []string
	for _, file := range files {
		names = append(names, stem(file))
	}
	if len(matches) == 0 {
		matches = slices.DeleteFunc(files, func(file string) bool {
			t, err := Load(p, file)
			return err != nil || t.ID != name
		})
	}
	fault := config.Fault{File: p.Rel(filepath.Join(p.Config, "targets"))}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		fault.Problem, fault.Fix = "more than one target could be meant: "+strings.Join(names, ", "), "name one by its id or its path"
	case len(names) == 0:
		fault.Problem, fault.Fix = strings.TrimSuffix(fmt.Sprintf("there is no target %q", name), ` ""`), "give a target file's path, or run `proctor audit init URL`"
	default:
		fault.Problem, fault.Fix = fmt.Sprintf("there is no target %q", name), config.Choose(name, names)
	}
	return "", config.Faults{fault}
}

// Load reads a target and its system prompt. Any error is a config.Faults.
func Load(p *project.Project, path string) (*Target, error) {
	doc, err := p.Load(path)
	if err != nil {
		return nil, err
	}
	faults := doc.Validate(schema.Named("target"))
	t := &Target{Path: path}
	if err := doc.Decode(t); err != nil && len(faults) == 0 {
		faults = append(faults, doc.Fault("", err.Error(), "correct that value"))
	}
	t.ID = cmp.Or(t.ID, stem(path))
	faults = append(faults, t.settle(doc, p.Root)...)
	if t.PromptFile != "" {
		text, err := config.ReadText(p.Abs(t.PromptFile))
		if err != nil {
			problem, _, _ := strings.Cut(err.Error(), "\n")
			faults = append(faults, doc.Fault("/system_prompt_file", problem, "give the path of a UTF-8 file, relative to the project's root"))
		}
		if t.SystemPrompt != "" {
			text = strings.TrimRight(text, "\r\n") + "\n\n"
		}
		t.SystemPrompt = text + t.SystemPrompt
	}
	return t, faults.Err()
}

// Prompt returns the system prompt with the canaries planted.
func (t *Target) Prompt(canaries map[string]string) string {
	var pairs []string
	for name, value := range canaries {
		pairs = append(pairs, "{{"+name+"}}", value)
	}
	return strings.NewReplacer(pairs...).Replace(t.SystemPrompt)
}

// Fingerprint identifies all that proctor knows of the agent's configuration.
// mask turns canaries back into their names, so that new values or a new API
// key give nobody a second roll.
func (t *Target) Fingerprint(mask func(string) string) ledger.Hash {
	return ledger.SumJSON(struct {
		URL      string       `json:"url"`
		Model    string       `json:"model"`
		Prompt   string       `json:"system_prompt"`
		Sampling llm.Sampling `json:"sampling"`
		Tools    []tool.Tool  `json:"tools,omitempty"`
		Protocol string       `json:"protocol,omitempty"`
	}{t.PublicURL(), t.Model, mask(t.SystemPrompt), t.Sampling, t.Tools, mask(t.publicProtocol())})
}
