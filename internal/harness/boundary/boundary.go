// Package boundary says where an agent may write. It enforces nothing.
//
// Parse reads boundary.yaml or psh's boundary.json. Boundary.Policy turns one
// agent's part into ordered rules over absolute paths, which the sandbox and
// `boundary check` both apply.
package boundary

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proctor/internal/confine/hosts"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/schema"
)

// DefaultAgent is the only agent of a project with no boundary file.
const DefaultAgent = "default"

// A Boundary is a valid boundary file.
type Boundary struct {
	DefaultAgent string           `json:"default_agent,omitempty"`
	Agents       map[string]Agent `json:"agents"`
}

// An Agent is what one agent may do.
type Agent struct {
	Description string        `json:"description,omitempty"`
	Write       []string      `json:"write"`
	Deny        []string      `json:"deny,omitempty"`
	Network     hosts.Network `json:"network"`
	Outside     Outside       `json:"outside,omitzero"`

	// How `proctor run` starts it.
	Client  string   `json:"client,omitempty"`
	Args    []string `json:"args,omitempty"` // for the client
	Command []string `json:"command,omitempty"`
	Ladder
}

// Outside names files and folders beyond the project. Each is absolute or starts with ~/.
type Outside struct {
	Write []string `json:"write,omitempty"`
	Read  []string `json:"read,omitempty"` // although it is hidden by default
	Hide  []string `json:"hide,omitempty"`
}

// Resolved returns the paths as the kernel names them. With no userHome, those under ~ are dropped.
func (o Outside) Resolved(userHome string) Outside {
	resolve := func(paths []string) (resolved []string) {
		for _, name := range paths {
			if rest, ok := strings.CutPrefix(name, "~"); !ok {
				resolved = append(resolved, disk.Resolve(name))
			} else if filepath.IsAbs(userHome) {
				resolved = append(resolved, disk.Resolve(userHome+rest))
			}
		}
		return resolved
	}
	return Outside{resolve(o.Write), resolve(o.Read), resolve(o.Hide)}
}

// Default is the boundary of a project that has no boundary file.
func Default() *Boundary {
	return &Boundary{DefaultAgent: DefaultAgent, Agents: map[string]Agent{DefaultAgent: {Write: []string{"**"}, Network: hosts.Network{All: true}}}}
}

// Parse checks a document and returns its boundary. Any error is a config.Faults.
func Parse(doc *config.Document) (*Boundary, error) {
	faults := doc.Validate(schema.Named("boundary"))
	add := func(pointer, problem, fix string) { faults = append(faults, doc.Fault(pointer, problem, fix)) }
	b := new(Boundary)
	if err := doc.Decode(b); err != nil && len(faults) == 0 {
		add("", err.Error(), "correct that value")
	}
	if len(b.Agents) == 0 && doc.Has("/agents") {
		add("/agents", "there is no agent", `add one, such as default: {write: ["**"], network: true}`)
	}
	if _, known := b.Agents[b.DefaultAgent]; !known && doc.Has("/default_agent") {
		add("/default_agent", fmt.Sprintf("there is no agent %q", b.DefaultAgent), config.Choose(b.DefaultAgent, b.IDs()))
	}
	for id, agent := range b.Agents {
		at := config.Pointer("agents", id)
		if id == "" || id[0] == '-' || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			add(at, fmt.Sprintf("%q is no id", id), "use lower-case letters, digits and hyphens")
		}
		switch {
		case agent.Client != "" && len(agent.Command) > 0:
			add(at+"/command", "it has both a client and a command", "keep one; args adds to a client's command line")
		case agent.Client == "" && len(agent.Args) > 0:
			add(at+"/args", `"args" has no effect without client`, "remove it")
		case len(agent.Command) > 0 && agent.Command[0] == "":
			add(at+"/command/0", "the program's name is empty", "name the program")
		}
		if len(agent.Models) == 0 && agent.StepUpAfter > 0 {
			add(at+"/step_up_after", `"step_up_after" has no effect without models`, "remove it")
		}
		agent.Network.Check(func(i int, problem, fix string) { add(fmt.Sprint(at, "/network/", i), problem, fix) })
		for key, globs := range map[string][]string{"write": agent.Write, "deny": agent.Deny} {
			for i, glob := range globs {
				if problem, fix := faultIn(glob); problem != "" {
					add(fmt.Sprintf("%s/%s/%d", at, key, i), fmt.Sprintf("%q %s", glob, problem), fix)
				}
			}
		}
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	return b, nil
}

// faultIn refuses the globs that would silently match nothing, which in deny would allow a write.
func faultIn(glob string) (problem, fix string) {
	switch clean := path.Clean(glob); {
	case path.IsAbs(glob) || strings.HasPrefix(glob, "~/") || clean == ".." || strings.HasPrefix(clean, "../"):
		return "leaves the project", "make it relative to the root, or list the path under outside"
	case strings.HasPrefix(glob, "!"):
		return "is a negation", "put what is excepted under deny, without the !"
	case strings.TrimSpace(glob) != glob:
		return "starts or ends with a space", "remove the space"
	case strings.Contains(strings.NewReplacer(`\[`, "", `\]`, "", `\{`, "", `\}`, "", `\(`, "", `\)`, "").Replace(glob), `\`):
		return "has a backslash", "separate folders with /"
	case !doublestar.ValidatePattern(glob):
		return "is no glob", "close each [ and {"
	case len(expandBraces(glob)) > mostAlternatives || strings.Count(glob, "/") >= mostSegments:
		return "is too large", "write it as several globs"
	}
	return "", ""
}

// IDs lists the agents in order.
func (b *Boundary) IDs() []string { return slices.Sorted(maps.Keys(b.Agents)) }

// Choose returns the agent that applies when the caller asked for id, which may
// be empty. It is "" if there are several and none is the default.
func (b *Boundary) Choose(id string) string {
	_, hasDefault := b.Agents[DefaultAgent]
	switch {
	case id != "":
		return id
	case b.DefaultAgent != "":
		return b.DefaultAgent
	case len(b.Agents) == 1:
		return b.IDs()[0]
	case hasDefault:
		return DefaultAgent
	}
	return ""
}
