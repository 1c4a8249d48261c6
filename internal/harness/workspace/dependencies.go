package workspace

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"proctor/internal/project/disk"
)

// Rules say how a mirror gets the dependencies that the tree's hash leaves out.
//
// Where a setup installs them, the project's own are never read. Otherwise they
// are copied once, and again when a lock file changes, unless a confined agent
// has written them since a person last approved.
type Rules struct {
	Setups     []string // the words of every setup in the contract
	Approved   int64    // when a person last approved the project's own, in nanoseconds
	AgentWrote func(at int64) bool
	Overlay    Overlay
}

// dependencyFolders has, for each name, the commands that fill it.
var dependencyFolders = map[string]string{
	"node_modules": `\b(npm|pnpm|yarn|bun)( install| ci| i\b|\n| --frozen| --immutable)`, "bower_components": `\bbower\b`,
	".venv": `(-m venv|\b(uv venv|uv sync|virtualenv|poetry install|pdm (install|sync)|pipenv (install|sync)))\b`, "__pypackages__": `\bpdm\b`,
	"vendor": `\b(composer install|go mod vendor|cargo vendor|bundle install)\b`, "deps": `\bmix deps\.get\b`, "Pods": `\bpod install\b`,
	".pnp.cjs": `\byarn\b`, ".pnp.loader.mjs": `\byarn\b`,
}

func isDependencies(source *os.Root, name string) bool {
	if _, named := dependencyFolders[name]; named {
		return true
	}
	_, err := source.Lstat(name + "/pyvenv.cfg")
	return strings.Contains(name, "env") && err == nil
}

func (r Rules) installs(name string) bool {
	commands, named := dependencyFolders[name]
	if !named {
		commands = dependencyFolders[".venv"]
	}
	return slices.ContainsFunc(r.Setups, func(setup string) bool { return regexp.MustCompile(commands).MatchString(setup + "\n") })
}

func (m *Mirror) adoptDependencies() error {
	for _, rel := range m.found {
		if _, adopted := m.state.Adopted[rel]; m.rules.installs(path.Base(rel)) || m.state.keeps(rel) && (!adopted || !slices.Contains(m.outdated, rel) || m.rules.Overlay != nil) {
			continue
		}
		from, began := disk.Resolve(filepath.Join(m.space.project.Root, rel)), time.Now().UnixNano()
		if changed := m.agentsChange(rel, from); changed != "" {
			m.Warnings = append(m.Warnings, fmt.Sprintf("an agent wrote %s, so %s was not taken from the project. Give the verifier a setup that installs it, or have a person run `proctor approve dependencies`", changed, rel))
			continue
		}
		if err := m.adopt(from, rel); err != nil {
			return err
		}
		m.state.Kept[rel], m.state.Adopted[rel] = m.fingerprint(rel), began
		m.Warnings = append(m.Warnings, rel+" was copied from the project, unchecked, since no setup installs it")
	}
	return nil
}

// agentsChange names an entry that changed while a confined agent ran, or returns "".
func (m *Mirror) agentsChange(rel, from string) (changed string) {
	if link := ownStamp(filepath.Join(m.space.project.Root, rel)); link.IsLink() && m.rules.AgentWrote(link.Ctime) ||
		disk.Holds(from, m.space.Private()...) || disk.Within(from, m.space.Private()...) {
		return rel
	}
	visit(from, func(name string, stamp disk.Stamp) {
		if changed != "" || !m.rules.AgentWrote(stamp.Ctime) || m.listing.Has(rel+name) {
			return
		}
		// Tools make caches at the top, which moves its times. Anywhere else, that could hide a deletion.
		if entries, _ := os.ReadDir(from); name != "" || !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isCache(e.Name()) }) {
			changed = rel + name
		}
	})
	return changed
}

func (m *Mirror) adopt(from, rel string) (err error) {
	to, root := filepath.Join(m.Dir, rel), m.space.project.Root
	source, err := os.OpenRoot(filepath.Dir(from))
	if err != nil {
		return err
	}
	defer source.Close()
	err = disk.RemoveAll(to)
	visit(from, func(name string, stamp disk.Stamp) {
		if err != nil {
			return
		} else if stamp.IsDir() {
			err = os.Mkdir(to+name, 0o755)
			return
		}
		err = m.copyIfDifferent(source, filepath.Base(from)+name, to+name, time.Unix(0, stamp.Mtime))
		// A virtual environment's scripts and editable installs name the project by its path.
		names := strings.HasPrefix(name, "/bin/") || strings.HasSuffix(name, ".pth") || strings.Contains(name, "/__editable__")
		if m.View != root && stamp.IsRegular() && stamp.Size < 1<<20 && names {
			if text, _ := os.ReadFile(to + name); !bytes.Contains(text, []byte{0}) {
				_ = os.WriteFile(to+name, bytes.ReplaceAll(text, []byte(root), []byte(m.View)), 0) // a read-only one stays as it was
			}
		}
	})
	if err != nil {
		return err
	}
	return m.copyTreeFiles(rel + "/")
}

// Stale says which of the project's dependency folders have changed since the mirror took them.
func (m *Mirror) Stale() (advice []string) {
	for _, rel := range m.found {
		at, adopted := m.state.Adopted[rel]
		newer := false
		if adopted {
			visit(disk.Resolve(filepath.Join(m.space.project.Root, rel)), func(_ string, stamp disk.Stamp) { newer = newer || !stamp.IsDir() && stamp.Ctime > at })
		}
		if newer {
			advice = append(advice, rel+" has changed since verifiers took their copy of it. Give the verifier a setup that installs it, or have a person run `proctor approve dependencies`")
		}
	}
	return advice
}
