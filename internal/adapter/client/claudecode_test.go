package client

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proctor/internal/project"
)

func TestManagedSettingsThatSwitchHooksOff(t *testing.T) {
	const base, first, second = "managed-settings.json", "managed-settings.d/10.json", "managed-settings.d/20.json"
	const only, off = `{"allowManagedHooksOnly": true}`, `{"disableAllHooks": true}`
	defer func(dirs []string) { claudeManagedDirs = dirs }(claudeManagedDirs)
	for _, c := range []struct {
		files  map[string]string
		blamed string
	}{
		{map[string]string{base: only}, base},
		{map[string]string{base: `{"disableAllHooks": false}`, first: only}, first},
		{map[string]string{base: `{"disableAllHooks": false}`, second: off}, second},
		{map[string]string{first: off, second: `{"disableAllHooks": false}`}, ""},
		{map[string]string{first: `{"strictPluginOnlyCustomization": ["hooks"]}`}, first},
		{map[string]string{first: `{"strictPluginOnlyCustomization": ["mcp"]}`}, ""},
		{map[string]string{"managed-settings.d/.hidden.json": off, first + ".bak": off}, ""},
	} {
		dir := t.TempDir()
		claudeManagedDirs = []string{dir}
		if err := os.Mkdir(filepath.Join(dir, "managed-settings.d"), 0o700); err != nil {
			t.Fatal(err)
		}
		for name, text := range c.files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		at := Place{Project: &project.Project{Root: t.TempDir()}, Getenv: func(string) string { return dir }}
		found := strings.Join(claudeObstacles(at), "\n")
		if (found == "") != (c.blamed == "") || !strings.Contains(found, c.blamed) {
			t.Errorf("%v: got %q, want %q named", c.files, found, c.blamed)
		}
	}
}
