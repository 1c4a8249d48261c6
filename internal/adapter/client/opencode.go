package client

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"strings"
)

// OpenCode has no command hooks. The plugin sends its events in Claude Code's form.
//
//go:embed opencode.js
var plugin string

const pluginCommand = `["proctor", "adapter", "opencode", "hook"]`

func openCode() *Client {
	return &Client{Name: "opencode", Program: "opencode", Tested: "1.19.5", File: ".opencode/plugins/proctor.js", events: sharedEvents(), plugin: true,
		words: []string{"tool.execute.before", "tool.execute.after", "chat.message", "experimental.chat.system.transform", "session.idle", "session.compacted", "filePath", "patchText"},
		// With a title it asks no model for one, a call that its records leave out.
		headless:  []string{"run", "--format=json", "--auto", "--title=proctor run"},
		readUsage: openCodeUsage,
		recordsDir: func(getenv func(string) string) string {
			return filepath.Join(cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(getenv("HOME"), ".local/share")), "opencode")
		},
		afterInstall: "OpenCode can't be sent back on a red gate. Run `proctor ci` when it has ended, or start it with `proctor run`.",
		obstacles: func(at Place) []string {
			if at.Getenv("OPENCODE_PURE") != "" {
				return []string{"OPENCODE_PURE switches plugins off; unset it"}
			}
			return nil
		}}
}

func pluginFor(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = quoteJSON(word)
	}
	return strings.Replace(plugin, pluginCommand, "["+strings.Join(words, ", ")+"]", 1)
}
