package client

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/adapter/hook"
	"proctor/internal/project/disk"
)

const geminiFile = ".gemini/settings.json"

func gemini() *Client {
	return &Client{Name: "gemini", Program: "gemini", Tested: "0.72.0", File: geminiFile, millisecondTimeouts: true, deniesAtTopLevel: true,
		settingsFiles: geminiSettingsFiles, obstacles: geminiObstacles,
		events: []event{{"SessionStart", hook.Start}, {"BeforeAgent", hook.Prompt}, {"BeforeTool", hook.BeforeTool},
			{"AfterTool", hook.AfterTool}, {"AfterAgent", hook.Stop}, {"SessionEnd", hook.End}},
		words:      []string{"additionalContext", "stop_hook_active", "systemMessage", "hooksConfig", "run_shell_command", "write_file"},
		headless:   []string{"--approval-mode=yolo", "--output-format=stream-json", "--skip-trust"},
		recordsDir: geminiDir, readUsage: geminiUsage, printsTotals: true}
}

func geminiDir(getenv func(string) string) string {
	return filepath.Join(cmp.Or(getenv("GEMINI_CLI_HOME"), getenv("HOME")), ".gemini")
}

func geminiSettingsFiles(at Place) []string {
	return []string{filepath.Join(geminiDir(at.Getenv), "settings.json"), at.Project.Abs(geminiFile), "/etc/gemini-cli/settings.json"}
}

func geminiObstacles(at Place) (found []string) {
	var s struct {
		HooksConfig struct {
			Enabled  *bool
			Disabled []string
		}
		Security struct{ FolderTrust struct{ Enabled *bool } }
	}
	for _, file := range geminiSettingsFiles(at) {
		if readSettings(file, &s); slices.ContainsFunc(s.HooksConfig.Disabled, func(name string) bool { return strings.Contains(name, "adapter gemini hook") }) {
			return []string{"hooksConfig.disabled in " + at.Project.Rel(file) + " switches them off; remove them from it"}
		}
	}
	if on := s.HooksConfig.Enabled; on != nil && !*on {
		found = append(found, "hooksConfig.enabled is false in Gemini CLI's settings, which switches them off; remove it")
	}
	var folders map[string]string
	readSettings(filepath.Join(geminiDir(at.Getenv), "trustedFolders.json"), &folders)
	asks := s.Security.FolderTrust.Enabled
	trusted := at.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || asks != nil && !*asks
	for dir, level := range folders {
		trusted = trusted || level == "TRUST_FOLDER" && disk.Within(at.Project.Root, disk.Resolve(dir)) || level == "TRUST_PARENT" && disk.Within(at.Project.Root, filepath.Dir(disk.Resolve(dir)))
	}
	if !trusted {
		found = append(found, "Gemini CLI does not trust this folder, so they are unapproved; start it here, and say that you do")
	}
	return found
}
