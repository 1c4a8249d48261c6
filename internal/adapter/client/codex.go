package client

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

const codexFile = ".codex/hooks.json"

func codex() *Client {
	return &Client{Name: "codex", Program: "codex", Tested: "0.177.3", File: codexFile, events: sharedEvents(),
		settingsFiles: codexSettingsFiles, obstacles: codexObstacles, awaited: codexAwaited,
		words:      []string{"permissionDecisionReason", "additionalContext", "stop_hook_active", "systemMessage", "trusted_hash", "*** Update File:", "total_token_usage"},
		headless:   []string{"exec", "--json", "--sandbox=danger-full-access", "--skip-git-repo-check"},
		recordsDir: codexDir, readUsage: codexUsage, longestEnd: 3 * time.Second,
		afterInstall: "Codex skips hooks that you have not approved. Start it in this folder, and approve them in /hooks."}
}

func codexDir(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_HOME"), filepath.Join(getenv("HOME"), ".codex"))
}

type codexSettings struct {
	Features struct{ Hooks *bool }
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			Enabled     *bool
			TrustedHash string `toml:"trusted_hash"`
		}
	}
}

// codexSettingsFiles returns the user's, then the project's.
func codexSettingsFiles(at Place) []string {
	return []string{filepath.Join(codexDir(at.Getenv), "config.toml"), at.Project.Abs(".codex/config.toml")}
}

func readCodexSettings(path string) (s codexSettings) {
	text, _ := disk.ReadUpTo(path, largestSettings)
	_ = toml.Unmarshal(text, &s) // Codex reports its own faults
	return s
}

func codexObstacles(at Place) (found []string) {
	files := codexSettingsFiles(at)
	user, own := readCodexSettings(files[0]), readCodexSettings(files[1])
	if on := cmp.Or(own.Features.Hooks, user.Features.Hooks); on != nil && !*on {
		found = append(found, "features.hooks = false in config.toml switches them off; remove it")
	}
	source := codexSource(at.Project)
	if source != at.Project.Abs(codexFile) && len(registered(source, "codex")) < len(sharedEvents()) {
		found = append(found,
			"in a worktree Codex reads the main checkout's hooks, and "+source+" lacks some; install them there")
	}
	return found
}

func codexAwaited(at Place) (found []string) {
	user := readCodexSettings(codexSettingsFiles(at)[0])
	trusted := false
	for dir, p := range user.Projects {
		dir = disk.Resolve(dir)
		isMain := at.Project.Repo != nil && dir == filepath.Dir(at.Project.Repo.CommonDir)
		trusted = trusted || p.TrustLevel == "trusted" && (isMain || disk.Within(at.Project.Root, dir))
	}
	if !trusted {
		found = append(found,
			"Codex does not trust this project, so it reads no hooks here; start it in this folder, and say that you do")
	}
	var unapproved []string
	source := codexSource(at.Project)
	present := registered(source, "codex")
	for _, h := range present {
		state := user.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", source, snakeCase(h.event), h.group, h.index)]
		if state.TrustedHash != codexHash(h) || state.Enabled != nil && !*state.Enabled {
			unapproved = append(unapproved, h.event)
		}
	}
	if len(unapproved) > 0 {
		found = append(found, "these are unapproved or switched off, so Codex skips them: "+strings.Join(unapproved, ", ")+"; approve them in /hooks")
	}
	return found
}

// codexSource is the file from which Codex takes the hooks: for a linked worktree, the main checkout's.
func codexSource(p *project.Project) string {
	if p.Worktree() == "" || filepath.Base(p.Repo.CommonDir) != ".git" {
		return p.Abs(codexFile)
	}
	return filepath.Join(filepath.Dir(p.Repo.CommonDir), p.InRepo(), codexFile)
}

func snakeCase(name string) string {
	var snake []rune
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			snake = append(snake, '_')
		}
		snake = append(snake, unicode.ToLower(r))
	}
	return string(snake)
}

// codexHash is what Codex stores when a person approves a hook: a hash of its values, with the keys sorted.
func codexHash(h registration) string {
	var message, matcher string
	if h.statusMessage != nil {
		message = `"statusMessage":` + quoteJSON(*h.statusMessage) + ","
	}
	if h.matcher != "" && h.event != "Stop" && h.event != "UserPromptSubmit" { // those two take none
		matcher = `,"matcher":` + quoteJSON(h.matcher)
	}
	return string(ledger.Sum(fmt.Appendf(nil, `{"event_name":%q,"hooks":[{"async":false,"command":%s,%s"timeout":%d,"type":"command"}]%s}`,
		snakeCase(h.event), quoteJSON(h.Command), message, h.Timeout, matcher)))
}
