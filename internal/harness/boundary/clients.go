package boundary

import (
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/project/disk"
)

// A client is a coding agent's program, and what it keeps in the user's home.
type client struct {
	program  string
	variable string   // moves dir
	dir      string   // its settings and state
	settings []string // in dir: those that register hooks, or switch them off
	state    []string // other places; the last name may be a glob
}

var clients = []client{
	{"claude", "CLAUDE_CONFIG_DIR", ".claude", []string{"settings.json", "settings.local.json", "hooks"},
		[]string{".claude.json*", ".local/state/claude"}},
	{"codex", "CODEX_HOME", ".codex", []string{"hooks.json", "config.toml"}, nil},
	{"gemini", "", ".gemini", []string{"settings.json"}, nil},
	{"opencode", "OPENCODE_CONFIG_DIR", ".config/opencode", []string{"plugin", "plugins", "opencode.json", "opencode.jsonc", "config.json"},
		[]string{".local/share/opencode", ".local/state/opencode"}},
}

// clientsFor returns all of them for a shell or a wrapper, which may start any.
func clientsFor(program string) []client {
	if i := slices.IndexFunc(clients, func(c client) bool { return c.program == filepath.Base(program) }); i >= 0 {
		return clients[i : i+1]
	}
	return clients
}

func (c client) settingsDir(getenv func(string) string) string {
	if moved := getenv(c.variable); filepath.IsAbs(moved) {
		return disk.Resolve(moved)
	} else if home := getenv("HOME"); filepath.IsAbs(home) {
		return disk.Resolve(filepath.Join(home, c.dir))
	}
	return ""
}

func (c client) allowState(p *Policy, getenv func(string) string) {
	if dir := c.settingsDir(getenv); dir != "" {
		p.add(OutsideWrite, dir, ".")
	}
	home := getenv("HOME")
	if !filepath.IsAbs(home) {
		return
	}
	for _, place := range c.state {
		if isLiteral(place) {
			p.add(OutsideWrite, disk.Resolve(filepath.Join(home, place)), ".")
		} else {
			p.add(OutsideWrite, disk.Resolve(filepath.Join(home, filepath.Dir(place))), filepath.Base(place)+"/")
		}
	}
}

// credentials are hidden from agents and verifiers unless outside.read names them.
const credentials = `.ssh .gnupg .netrc .git-credentials .config/git/credentials .config/gh .config/glab-cli .password-store .local/share/keyrings
	.aws .azure .config/gcloud .oci .config/doctl .config/hcloud .kube .docker/config.json .boto .s3cfg .config/rclone
	.terraform.d/credentials.tfrc.json .vault-token .pypirc .cargo/credentials.toml .gem/credentials`

// Hidden returns what may not be read: the default credentials and o.Hide, less
// those that o names under Read or Write. o must be resolved.
func (o Outside) Hidden(userHome string) []string {
	var hidden []string
	if filepath.IsAbs(userHome) {
		userHome = disk.Resolve(userHome)
		for name := range strings.FieldsSeq(credentials) {
			if path := disk.ResolveIn(userHome, name); !slices.Contains(o.Read, path) && !slices.Contains(o.Write, path) {
				hidden = append(hidden, path)
			}
		}
	}
	return append(hidden, o.Hide...)
}
