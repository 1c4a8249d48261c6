package boundary

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// What no agent may write, whatever its boundary says. The globs are in lower case.
var (
	inProject = []string{
		project.NativeDir,
		project.PshDir + "/{evidence,reviews,audit,approvals,memory,state.json,harness.db*,{boundary,workflow}.*}",
		".claude/{settings.json,settings.local.json,hooks}", ".codex/{hooks.json,config.toml}", ".gemini/settings.json", ".cursor/hooks.json",
		".github/{hooks,copilot/settings.json,copilot/settings.local.json}",
		".opencode/{plugin,plugins,opencode.json,opencode.jsonc}", "{opencode.json,opencode.jsonc}",
	}
	// Each of these has git run a program, or believe something else of the upstream branch.
	inGit = []string{"hooks", "config", "config.worktree", "commondir", "gitdir", "packed-refs", remoteRefs, "refs/replace", "info/grafts", "shallow"}
	// The same, of other worktrees, submodules and nested repositories.
	inOtherGit = "{hooks/**,config,config.worktree,commondir,gitdir}"
)

// AlwaysDenied lists, for people, what no boundary can allow.
func AlwaysDenied() []string {
	return append(slices.Clone(inProject), ".git/{"+strings.Join(inGit, ",")+"}")
}

// A Setting is what a policy depends on, beside the boundary.
type Setting struct {
	Project *project.Project
	Getenv  func(string) string
	Program string   // the agent's command, which says whose state folder it needs
	Self    string   // proctor's own binary
	Private []string // proctor's folders
}

// Policy returns an agent's rules. An unknown agent may write nothing.
func (b *Boundary) Policy(id string, s Setting) Policy {
	agent, known := b.Agents[id]
	root := s.Project.Root
	p := &Policy{Root: root}
	if s.Self != "" {
		p.add(InstallDir, s.Self, ".")
	}
	for _, dir := range s.Private {
		p.add(DenyAlways, dir, ".")
	}
	p.forbid(root, inProject...)
	for _, c := range clients {
		p.forbid(c.settingsDir(s.Getenv), c.settings...)
	}
	gitDirs := p.forbidGit(s.Project)
	if !known {
		p.add(UnknownAgent, "/", ".")
	}

	p.decideGit(agent, gitDirs)
	for _, glob := range agent.Deny {
		p.add(AgentDeny, root, glob)
	}
	for _, glob := range agent.Write {
		p.add(AgentWrite, root, glob)
	}
	p.add(NoMatch, root, ".")
	for _, dir := range agent.Outside.Resolved(s.Getenv("HOME")).Write {
		p.add(OutsideWrite, dir, ".")
	}
	for _, c := range clientsFor(s.Program) {
		c.allowState(p, s.Getenv)
	}
	return *p
}

func (p *Policy) add(name, base, glob string) {
	for _, segments := range alternatives(glob) {
		p.Rules = append(p.Rules, Rule{Name: name, Base: base, Segments: segments, Glob: glob})
	}
}

// forbid also covers where the paths lead, if they are links.
func (p *Policy) forbid(base string, globs ...string) {
	if base == "" {
		return
	}
	first := len(p.Rules)
	for _, glob := range globs {
		for _, one := range expandBraces(glob) {
			p.add(DenyAlways, base, one)
		}
	}
	for _, r := range p.Rules[first:] {
		if target := disk.ResolveIn(base, r.Glob); isLiteral(r.Glob) && target != r.Fixed() {
			p.add(DenyAlways, target, ".")
		}
	}
}

// forbidGit returns git's folders, none of which lies in another.
func (p *Policy) forbidGit(at *project.Project) (dirs []string) {
	if repo := at.Repo; repo != nil {
		p.Top, p.Git = repo.Top, repo.CommonDir
		if dirs = []string{repo.CommonDir}; !disk.Within(repo.GitDir, repo.CommonDir) {
			dirs = append(dirs, repo.GitDir)
		}
		if hooks := repo.HooksPath(); hooks != "" && !disk.Within(at.Root, hooks) {
			p.add(DenyAlways, hooks, ".")
		}
	}
	for _, dir := range dirs {
		p.forbid(dir, inGit...)
		p.addExact(dir, "{worktrees/*,modules/**}/"+inOtherGit)
	}
	if own := filepath.Join(at.Root, ".git"); !slices.Contains(dirs, own) {
		p.add(DenyAlways, own, ".")
	}
	p.addExact(at.Root, "*/**/.git{,/"+inOtherGit+"}")
	return dirs
}

func (p *Policy) addExact(base, glob string) {
	for _, one := range expandBraces(glob) {
		p.Rules = append(p.Rules, Rule{Name: DenyAlways, Base: base, Segments: strings.Split(one, "/"), Glob: one})
	}
}

// decideGit treats git's folders as one thing, wherever they lie, so that a glob
// for the project's files, such as **/*.lock, does not break a commit.
func (p *Policy) decideGit(agent Agent, dirs []string) {
	decision, because := NoMatch, ""
	for _, choice := range []struct {
		name  string
		globs []string
	}{{AgentWrite, agent.Write}, {AgentDeny, agent.Deny}} {
		for _, glob := range choice.globs {
			if slices.ContainsFunc(alternatives(glob), func(segments []string) bool { ok, _ := follow(segments, ".git/HEAD"); return ok }) {
				decision, because = choice.name, glob
			}
		}
	}
	for _, dir := range dirs {
		for _, glob := range agent.Deny {
			if rest, ok := strings.CutPrefix(path.Clean(glob), ".git/"); ok {
				p.add(AgentDeny, dir, rest)
			}
		}
		p.Rules = append(p.Rules, Rule{Name: decision, Base: dir, Segments: []string{anyDepth}, Glob: because})
	}
}
