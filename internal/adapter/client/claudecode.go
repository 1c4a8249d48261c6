package client

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/adapter/hook"
)

func claudeCode() *Client {
	return &Client{Name: "claude-code", Program: "claude", Tested: "2.1.358", File: ".claude/settings.json",
		failsClosed: true, borrowed: true, settingsFiles: claudeSettingsFiles, obstacles: claudeObstacles,
		events:      append(sharedEvents(), event{"PostToolUseFailure", hook.AfterTool}, event{"ConfigChange", hook.Settings}),
		words:       []string{"permissionDecisionReason", "additionalContext", "stop_hook_active", "systemMessage", "disableAllHooks", "onFailure", "notebook_path", "cost-state"},
		headless:    []string{"--print", "--output-format=stream-json", "--verbose", "--permission-mode=bypassPermissions"},
		headlessEnv: []string{"IS_SANDBOX=1"}, // without it, root may not bypass the questions
		recordsDir:  claudeDir, readUsage: claudeUsage}
}

func claudeDir(getenv func(string) string) string {
	return cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(getenv("HOME"), ".claude"))
}

// claudeManagedDirs hold an administrator's settings, on Linux and on macOS.
var claudeManagedDirs = []string{"/etc/claude-code", "/Library/Application Support/ClaudeCode"}

// claudeManaged lists the managed files, the strongest first. Drop-ins are merged over the main file, by name.
func claudeManaged() (files []string) {
	for _, dir := range claudeManagedDirs {
		files = append(files, filepath.Join(dir, "managed-settings.json"))
		dropIns := filepath.Join(dir, "managed-settings.d")
		entries, _ := os.ReadDir(dropIns) // most machines have none
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".json" && !strings.HasPrefix(entry.Name(), ".") {
				files = append(files, filepath.Join(dropIns, entry.Name()))
			}
		}
	}
	slices.Reverse(files)
	return files
}

func claudeSettingsFiles(at Place) []string {
	return append(claudeManaged(), at.Project.Abs(".claude/settings.local.json"),
		at.Project.Abs(".claude/settings.json"), filepath.Join(claudeDir(at.Getenv), "settings.json"))
}

// firstSetting returns a key's value in the first file that has it, which is the one that counts.
func firstSetting(files []string, key string) (value json.RawMessage, file string) {
	for _, file := range files {
		var values map[string]json.RawMessage
		readSettings(file, &values)
		if value, ok := values[key]; ok && string(value) != "null" {
			return value, file
		}
	}
	return nil, ""
}

func claudeObstacles(at Place) (found []string) {
	for _, key := range []string{"allowManagedHooksOnly", "strictPluginOnlyCustomization"} {
		value, file := firstSetting(claudeManaged(), key)
		var locked []string
		_ = json.Unmarshal(value, &locked) // it may be a boolean instead
		if string(value) == "true" || slices.Contains(locked, "hooks") {
			found = append(found, key+" in "+file+" switches them off; ask your administrator")
		}
	}
	if value, file := firstSetting(claudeSettingsFiles(at), "disableAllHooks"); string(value) == "true" {
		found = append(found, "disableAllHooks in "+at.Project.Rel(file)+" switches them off; remove it")
	}
	return found
}
