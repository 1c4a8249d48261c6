package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/audit/target"
	"proctor/internal/confine/hosts"
	"proctor/internal/confine/selftest"
	"proctor/internal/harness"
	"proctor/internal/harness/pin"
	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

// A finding is one line of doctor's output. To be safe to paste in public, it
// holds only our own words and counts: never a path, name, URL or error's text.
type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"` // ok, warn or fail
	Detail string `json:"detail"`
}

type checkup struct {
	OK bool `json:"ok"`
	ledger.Conditions
	Findings []finding `json:"checks"`

	compromised bool
}

func (c *checkup) add(check, status, format string, args ...any) {
	c.Findings = append(c.Findings, finding{check, status, fmt.Sprintf(format, args...)})
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up; the output is safe to paste in public",
		Long:  "Check the set-up. The output holds no path, name, URL, command or value of yours.\nExits 1 if a check fails, and 4 if the ledger is compromised.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			selftest.Again(homeLedger(), sandbox.Probe())
			c := &checkup{Conditions: a.conditions()}
			c.machine()
			p, l, err := a.openUnchecked()
			if err != nil {
				c.add("project", "warn", "none here; run `proctor init` or `proctor audit init`")
			} else {
				c.project(p, l)
				c.contract(a.harnessOptions(p, l))
				c.targets(p)
			}
			c.diskUse(p)
			c.OK = !slices.ContainsFunc(c.Findings, func(f finding) bool { return f.Status == "fail" })
			a.show(c, func() {
				for _, f := range c.Findings {
					a.printf("%-4s  %-9s %s", f.Status, f.Check, f.Detail)
				}
			})
			switch {
			case c.compromised:
				return exitWith(exitCompromised)
			case !c.OK:
				return exitWith(exitError)
			}
			return nil
		},
	}
}

func (c *checkup) machine() {
	c.add("proctor", "ok", "%s, %s/%s, %s, ledger format %d", version(), runtime.GOOS, runtime.GOARCH, runtime.Version(), ledger.Format)
	if out, err := exec.Command("git", "version").Output(); err == nil && len(strings.Fields(string(out))) > 2 {
		c.add("git", "ok", "%s", strings.Fields(string(out))[2])
	} else {
		c.add("git", "warn", "not found; install it, or tracked files that .gitignore names go unhashed")
	}
	c.sandbox()
	c.selfTest()
	c.home()
}

func (c *checkup) home() {
	home, err := project.Home()
	if err != nil {
		c.add("home", "fail", "unknown; set PROCTOR_HOME")
		return
	}
	info, err := os.Stat(home)
	switch {
	case err != nil && canMake(home):
		c.add("home", "ok", "not created yet")
		return
	case err != nil:
		c.add("home", "fail", "can't be made; mend the folder above it, or set PROCTOR_HOME to a writable place")
		return
	case !canWriteIn(home):
		c.add("home", "fail", "not writable; mend its permissions, or set PROCTOR_HOME")
		return
	}
	if key, err := os.Stat(filepath.Join(home, "key")); err == nil && key.Mode().Perm()&0o077 != 0 {
		c.add("home", "fail", "other users can read the signing key; chmod 600 the file `key` in proctor's home")
	} else if info.Mode().Perm()&0o077 != 0 {
		c.add("home", "warn", "other users can list it; chmod 700 it")
	} else {
		c.add("home", "ok", "private and writable")
	}
}

// canMake tries the nearest entry above a folder that is missing, and leaves nothing behind.
func canMake(dir string) bool {
	_, err := os.Lstat(dir)
	if errors.Is(err, os.ErrNotExist) {
		return canMake(filepath.Dir(dir))
	}
	return err == nil && canWriteIn(dir)
}

func canWriteIn(dir string) bool {
	probe, err := os.MkdirTemp(dir, ".doctor-")
	return err == nil && os.Remove(probe) == nil
}

func (c *checkup) selfTest() {
	switch test := c.SelfTest; {
	case test == nil:
	case test.Passed():
		c.add("self-test", "ok", "%d ways out were tried, and all are closed", test.Tried)
	case test.Tried == 0:
		c.add("self-test", "warn", "%s", sandbox.Explain(sandbox.GapUntested))
	default:
		c.add("self-test", "fail", "%s, so agents are only watched; "+
			"run proctor outside whatever emulates system calls, or report this output", harness.Unearned(test))
	}
}

// diskUse takes a nil project outside any.
func (c *checkup) diskUse(p *project.Project) {
	home, err := project.Home()
	if err != nil {
		return
	}
	home = disk.Resolve(home)
	work := workspace.Base(cmp.Or(p, &project.Project{Home: home, Root: home}))
	projects, _ := os.ReadDir(filepath.Join(home, "projects"))
	var ledgers int64
	apart := []string{work}
	for _, entry := range projects {
		dir := ledger.Open(ledger.Options{Home: home, Project: entry.Name()}).Dir()
		ledgers += disk.Use(dir)
		apart = append(apart, dir)
	}
	c.add("disk", "ok", "the home takes %s for ledgers, and %s for kept copies and the rest; see `proctor ledger prune`",
		phrase.Size(ledgers), phrase.Size(disk.Use(home, apart...)))
	if disk.Exists(home) && !canMake(work) {
		c.add("disk", "fail", "the workspace can't be written; remove or mend what is named as proctor's home with -work added")
		return
	}
	c.add("disk", "ok", "the workspace takes %s; it is held to %s, or to the %d checkouts that were used last",
		phrase.Size(disk.Use(work)), phrase.Size(workspace.Bound), workspace.Spared)
}

func (c *checkup) sandbox() {
	probed := sandbox.Probe()
	if len(probed.Gaps) == 0 {
		c.add("sandbox", "ok", "%s", probed.Mode)
		return
	}
	c.add("sandbox", "warn", "%s; for more, %s", probed.Mode, cmp.Or(probed.Fix, "use Linux"))
	for _, gap := range probed.Gaps {
		c.add("sandbox", "warn", "%s: %s", gap, sandbox.Explain(gap))
	}
}

func (c *checkup) project(p *project.Project, l *ledger.Ledger) {
	where := "in git"
	if p.Repo == nil {
		where = "outside git"
	}
	if old := p.MovedFrom(); !l.Exists() && old != nil && old.Certain {
		c.add("project", "fail", "it was moved; have a person run `proctor ledger relink`")
	} else {
		c.add("project", "ok", "%s/, %s", filepath.Base(p.Config), where)
	}
	summary, err := l.Verify()
	if found, ok := errors.AsType[*ledger.CompromisedError](err); ok {
		c.add("ledger", "fail", "compromised (%s); see `proctor ledger verify`", found.Problem)
		c.compromised = true
	} else if err != nil {
		c.add("ledger", "fail", "cannot be read; see `proctor ledger verify`")
	} else {
		c.add("ledger", "ok", "intact, %d entries", summary.Entries)
	}
}

func (c *checkup) contract(o harness.Options) {
	if len(o.Project.ConfigFiles("workflow")) == 0 {
		c.add("contract", "warn", "none; run `proctor init` to gate this project")
		return
	}
	h, err := harness.Load(o)
	if err != nil {
		faults, _ := errors.AsType[config.Faults](err)
		c.add("contract", "fail", "invalid, with %d faults; `proctor status` lists them", max(len(faults), 1))
		return
	}
	if err := h.CheckApproved(); is[*pin.UnapprovedError](err) {
		c.add("contract", "fail", "changed since it was approved; `proctor status` shows how")
	} else {
		c.add("contract", "ok", "valid: %d verifiers, %d phases", len(h.Contract.Verifiers), len(h.Contract.Phases))
	}
	if required := h.Contract.RequireSandbox; !sandbox.Probe().Mode.AtLeast(sandbox.Mode(required)) {
		c.add("sandbox", "fail", "the contract requires mode %s", required)
	}
	c.hosts(h)
	runner := verify.Runner{Project: o.Project, Environ: o.Environ}
	for i := range h.Contract.Verifiers {
		if v := &h.Contract.Verifiers[i]; !runner.CanStart(v) {
			c.add("verifier", "fail", "number %d in the contract names a program or folder that is missing; `proctor verify --all` says which", i+1)
		}
	}
}

func (c *checkup) hosts(h *harness.Harness) {
	var networks []hosts.Network
	for _, agent := range h.Boundary.Agents {
		networks = append(networks, agent.Network)
	}
	for i := range h.Contract.Verifiers {
		networks = append(networks, h.Contract.Verifiers[i].Network)
	}
	for _, network := range networks {
		if err := h.RequireHosts("an agent or verifier", network); err != nil {
			c.add("sandbox", "fail", "%v", err) // which holds only our own words
			return
		}
	}
}

func (c *checkup) targets(p *project.Project) {
	for i, path := range target.Files(p) {
		switch t, err := target.Load(p, path); {
		case err != nil:
			c.add("target", "fail", "number %d is invalid; `proctor audit run` lists its faults", i+1)
		case t.APIKeyEnv != "" && t.Wire(os.Getenv).APIKey == "":
			c.add("target", "warn", "number %d is valid, but the variable for its key is empty", i+1)
		case len(t.Unset(os.Getenv)) > 0:
			c.add("target", "warn", "number %d is valid, but a variable that it needs is empty", i+1)
		default:
			c.add("target", "ok", "number %d is valid", i+1)
		}
	}
}
