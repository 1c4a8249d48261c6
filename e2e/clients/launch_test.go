package clients

import (
	"fmt"

	"proctor/e2e/rig"
)

// A client is how to run one coding agent against a mock, and how its model calls its tools.
type client struct {
	name    string
	bin     string // under node_modules
	prepare func(p *rig.Project, url string) (env []string)
	argv    []string // the prompt follows
	ladder  [2]string
	write   func(file string) step
	shell   func(command string) step
}

const madeUpKey = "not-a-real-key"

var claudeCode = client{
	name: "claude-code", bin: "@anthropic-ai/claude-code-linux-x64", ladder: [2]string{"claude-haiku-4-5", "claude-opus-4-5"},
	prepare: func(_ *rig.Project, url string) []string {
		return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + madeUpKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1"}
	},
	argv:  []string{"claude", "--allowedTools=Write,Edit,Bash,mcp__proctor", "--permission-mode=default", "--output-format=json", "-p"},
	write: func(file string) step { return step{tool: "Write", input: object{"file_path": file, "content": "x"}} },
	shell: func(command string) step { return step{tool: "Bash", input: object{"command": command}} },
}

var codex = client{
	name: "codex", bin: ".bin", ladder: [2]string{"gpt-5.4-mini", "gpt-5.5"},
	prepare: func(p *rig.Project, url string) []string {
		p.Write("../user/.codex/config.toml", fmt.Sprintf(`model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {plugins = false, apps = false}
model_providers.mock = {name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses"}
[projects.%q]
trust_level = "trusted"
`, url, p.Dir))
		return []string{"MOCK_KEY=" + madeUpKey}
	},
	argv: []string{"codex", "exec", "--json", "-s", "danger-full-access", "--dangerously-bypass-hook-trust"},
	write: func(file string) step {
		return step{tool: "apply_patch", freeform: "*** Begin Patch\n*** Add File: " + file + "\n+x\n*** End Patch"}
	},
	shell: func(command string) step {
		return step{tool: "exec_command", input: object{"cmd": command, "login": false}}
	},
}

var geminiCLI = client{
	name: "gemini", bin: ".bin", ladder: [2]string{"gemini-2.5-flash-lite", "gemini-2.5-pro"},
	prepare: func(p *rig.Project, url string) []string {
		p.Write("../user/.gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "general": {"enableAutoUpdate": false},
			"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}}`)
		return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + madeUpKey, "GEMINI_CLI_TRUST_WORKSPACE=true"}
	},
	argv: []string{"gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-o", "json", "-p"},
	write: func(file string) step {
		return step{tool: "write_file", input: object{"file_path": file, "content": "x"}}
	},
	shell: func(command string) step { return step{tool: "run_shell_command", input: object{"command": command}} },
}

var openCode = client{
	name: "opencode", bin: "opencode-linux-x64/bin", ladder: [2]string{"anthropic/claude-haiku-4-5", "anthropic/claude-opus-4-5"},
	prepare: func(p *rig.Project, url string) []string {
		p.Write("../user/.config/opencode/opencode.json", text(object{"$schema": "https://opencode.ai/config.json", "model": "anthropic/claude-sonnet-4-5", "autoupdate": false, "permission": object{"edit": "allow", "bash": "allow"},
			"provider": object{"anthropic": object{"options": object{"baseURL": url + "/v1", "apiKey": madeUpKey}}}}))
		return []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true"}
	},
	argv:  []string{"opencode", "run", "--format", "json"},
	write: func(file string) step { return step{tool: "write", input: object{"filePath": file, "content": "x"}} },
	shell: func(command string) step {
		return step{tool: "bash", input: object{"command": command, "description": "a command"}}
	},
}
