package client

import (
	"cmp"
	"path/filepath"
	"slices"

	"proctor/internal/adapter/hook"
)

func claudeCode() *Client {
	return &Client{Name: "claude-code", Program: "claude", Tested: "2.1.358", File: ".claude/settings.json", failsClosed: true,
		settingsFiles: claudeSettingsFiles, obstacles: claudeObstacles,
		events:      append(sharedEvents(), event{"PostToolUseFailure", hook.AfterTool}, event{"ConfigChange", hook.Settings}),
		words:       []string{"permissionDecisionReason", "additionalContext", "stop_hook_active", "systemMessage", "disableAllHooks", "onFailure", "notebook_path", "cost-state"},
		headless:    []string{"--print", "--output-format=stream-json", "--verbose", "--permission-mode=bypassPermissions"},
		headlessEnv: []string{"IS_SANDBOX=1"}, // without it, root may not bypass the questions
		recordsDir:  claudeDir, readUsage: claudeUsage}
}

func claudeDir(getenv func(string) string) string {
	return cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(getenv("HOME"), ".claude"))
}

var claudeManaged = []string{"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"}

func claudeSettingsFiles(at Place) []string {
	return append(slices.Clone(claudeManaged), at.Project.Abs(".claude/settings.local.json"), at.Project.Abs(".claude/settings.json"), filepath.Join(claudeDir(at.Getenv), "settings.json"))
}

func claudeObstacles(at Place) []string {
	// The first file that says anything decides.
	for _, file := range claudeSettingsFiles(at) {
		var s struct {
			Disable     *bool `json:"disableAllHooks"`
			ManagedOnly bool  `json:"allowManagedHooksOnly"`
		}
		readSettings(file, &s)
		switch {
		case s.ManagedOnly && slices.Contains(claudeManaged, file):
			return []string{"allowManagedHooksOnly in " + file + " switches them off; ask your administrator"}
		case s.Disable != nil && *s.Disable:
			return []string{"disableAllHooks in " + at.Project.Rel(file) + " switches them off; remove it"}
		case s.Disable != nil:
			return nil
		}
	}
	return nil
}
