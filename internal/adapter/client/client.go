// Package client knows each coding agent: where its hooks are registered, what
// they are sent, and how they must answer. The policy is package hook's.
package client

import (
	"slices"
	"time"

	"proctor/internal/adapter/hook"
	"proctor/internal/cost"
)

// A Client is one coding agent.
type Client struct {
	Name    string // as on proctor's command line
	Program string
	Tested  string // the version whose contract was observed
	File    string // in the project: where the hooks go

	events []event
	// What the client's program must mention, beside its events, for our assumptions to hold.
	words []string

	millisecondTimeouts bool
	deniesAtTopLevel    bool
	failsClosed         bool // it knows onFailure
	plugin              bool
	borrowed            bool                 // other clients load its settings
	settingsFiles       func(Place) []string // those that can switch the hooks off; may be nil
	obstacles           func(Place) []string // why the hooks are switched off
	awaited             func(Place) []string // what a person must still confirm in the client; may be nil
	afterInstall        string
	longestEnd          time.Duration // of the hook at a session's end, if the client has a limit

	headless, headlessEnv []string
	printsTotals          bool
	recordsDir            func(getenv func(string) string) string
	readUsage             func(r records, session string, used cost.Models)
}

type event struct {
	name string
	kind hook.Kind
}

// All lists the clients.
func All() []*Client { return []*Client{claudeCode(), codex(), gemini(), openCode()} }

// Named returns nil if there is no such client.
func Named(name string) *Client {
	all := All()
	if i := slices.IndexFunc(all, func(c *Client) bool { return c.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func sharedEvents() []event {
	return []event{{"SessionStart", hook.Start}, {"UserPromptSubmit", hook.Prompt}, {"PreToolUse", hook.BeforeTool},
		{"PostToolUse", hook.AfterTool}, {"Stop", hook.Stop}, {"SessionEnd", hook.End}}
}
