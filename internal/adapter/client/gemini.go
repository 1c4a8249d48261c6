package client

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"

	"proctor/internal/adapter/hook"
	"proctor/internal/project/disk"
)

const geminiFile = ".gemini/settings.json"

func gemini() *Client {
	return &Client{Name: "gemini", Program: "gemini", Tested: "0.72.0", File: geminiFile, millisecondTimeouts: true, deniesAtTopLevel: true,
		settingsFiles: geminiSettingsFiles, obstacles: geminiObstacles, awaited: geminiAwaited,
		events: []event{{"SessionStart", hook.Start}, {"BeforeAgent", hook.Prompt}, {"BeforeTool", hook.BeforeTool},
			{"AfterTool", hook.AfterTool}, {"AfterAgent", hook.Stop}, {"SessionEnd", hook.End}},
		words:      []string{"additionalContext", "stop_hook_active", "systemMessage", "hooksConfig", "run_shell_command", "write_file"},
		headless:   []string{"--approval-mode=yolo", "--output-format=stream-json", "--skip-trust"},
		recordsDir: geminiDir, readUsage: geminiUsage, printsTotals: true}
}

func geminiDir(getenv func(string) string) string {
	return filepath.Join(cmp.Or(getenv("GEMINI_CLI_HOME"), getenv("HOME")), ".gemini")
}

// geminiSettingsFiles returns the weakest first.
func geminiSettingsFiles(at Place) []string {
	system := "/etc/gemini-cli/settings.json"
	if runtime.GOOS == "darwin" {
		system = "/Library/Application Support/GeminiCli/settings.json"
	}
	system = cmp.Or(at.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), system)
	defaults := filepath.Join(filepath.Dir(system), "system-defaults.json")
	defaults = cmp.Or(at.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), defaults)
	return []string{defaults, filepath.Join(geminiDir(at.Getenv), "settings.json"), at.Project.Abs(geminiFile), system}
}

type geminiSettings struct {
	HooksConfig struct {
		Enabled  *bool
		Disabled []string
	}
	Security struct{ FolderTrust struct{ Enabled *bool } }
}

func geminiObstacles(at Place) (found []string) {
	switchedOffBy := ""
	for _, file := range geminiSettingsFiles(at) {
		var s geminiSettings
		readSettings(file, &s)
		name := at.Project.Rel(file)
		if slices.ContainsFunc(s.HooksConfig.Disabled, func(command string) bool { return isOurs(command, "gemini") }) {
			found = append(found, "hooksConfig.disabled in "+name+" switches them off; remove them from it")
		}
		if on := s.HooksConfig.Enabled; on != nil && *on {
			switchedOffBy = ""
		} else if on != nil {
			switchedOffBy = name
		}
	}
	if switchedOffBy != "" {
		found = append(found, "hooksConfig.enabled is false in "+switchedOffBy+", which switches them off; remove it")
	}
	return found
}

func geminiAwaited(at Place) []string {
	var s geminiSettings
	for _, file := range geminiSettingsFiles(at) {
		readSettings(file, &s)
	}
	asks := s.Security.FolderTrust.Enabled
	if at.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || asks != nil && !*asks {
		return nil
	}
	var folders map[string]string
	readSettings(filepath.Join(geminiDir(at.Getenv), "trustedFolders.json"), &folders)
	for dir, level := range folders {
		dir = disk.Resolve(dir)
		if level == "TRUST_FOLDER" && disk.Within(at.Project.Root, dir) ||
			level == "TRUST_PARENT" && disk.Within(at.Project.Root, filepath.Dir(dir)) {
			return nil
		}
	}
	return []string{"Gemini CLI does not trust this folder, so they are unapproved; start it here, and say that you do"}
}
