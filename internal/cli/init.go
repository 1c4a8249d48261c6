package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"proctor/internal/harness"

	"github.com/spf13/cobra"

	"proctor/internal/adapter/ci"
	"proctor/internal/gate/propose"
	"proctor/internal/harness/contract"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
)

const contractFile = project.NativeDir + "/workflow.yaml"

// An initResult is what init planned and did. Its paths are relative to Root.
type initResult struct {
	Root string `json:"root"`
	*propose.Plan
	Contract string   `json:"contract"`
	Warnings []string `json:"warnings"`
	Written  []string `json:"written"`
	Backups  []string `json:"backups"`
	Error    string   `json:"error,omitempty"`
}

func (a *app) initCommand() *cobra.Command {
	var (
		options     propose.Options
		dryRun, yes bool
		system      string
	)
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a first contract for this project",
		Long: "Find the project's tests and tools, show a plan, and write " + contractFile + ".\n" +
			"An existing contract is backed up. Nothing is pinned or sealed until the contract is used.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if system != "" {
				return a.printPipeline(system)
			}
			p, result, err := planContract(cmp.Or(a.root, "."), options)
			if err != nil {
				return err
			}
			a.printPlan(p, result, dryRun)
			switch {
			case dryRun:
			case !yes && !isTerminal(a.stdin):
				err = errors.New("nothing was written, since there is no terminal to ask on; to accept this plan, add --yes")
			case !yes:
				err = a.confirm("This writes to " + p.Root + ".")
			}
			if err == nil && !dryRun {
				if err = result.write(p); err != nil {
					err = fmt.Errorf("%w; make room for the file, then run `proctor init` again", err)
				}
			}
			if err != nil {
				result.Error = err.Error()
			}
			a.show(result, func() { a.printWritten(result) })
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Profile, "profile", "", "psh's phases: "+strings.Join(propose.Profiles(), ", ")+" (default one standing gate)")
	flags.StringVar(&options.Stack, "stack", "", "detect only one of: "+strings.Join(propose.Names(), ", "))
	flags.StringVar(&system, "ci", "", "only print a pipeline for this `system`: github or gitlab")
	flags.BoolVar(&dryRun, "dry-run", false, "show the plan and the contract, and write nothing")
	flags.BoolVar(&yes, "yes", false, "write without asking")
	return cmd
}

func (a *app) printPipeline(system string) error {
	root := "."
	if p, err := a.findProject(); err == nil {
		root = p.InRepo()
	}
	text, err := ci.Template(system, root)
	if err == nil {
		a.show(struct {
			Pipeline string `json:"pipeline"`
		}{text}, func() { fmt.Fprint(a.stdout, text) })
	}
	return err
}

// planContract plans for the project whose root is dir itself, even inside another project.
func planContract(dir string, options propose.Options) (*project.Project, *initResult, error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err == nil {
		_, err = os.ReadDir(root)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start a project here: %w; choose a folder with --root", err)
	}
	home, err := project.Home()
	if err != nil {
		return nil, nil, err
	}
	p := &project.Project{Root: root, Config: filepath.Join(root, project.NativeDir), Home: home, Repo: project.FindRepo(root)}
	if p.Config == home {
		return nil, nil, fmt.Errorf("%s is proctor's home, not a project's; choose the project's folder with --root", home)
	}
	plan, err := propose.Inspect(p, options)
	if err != nil {
		return nil, nil, err
	}
	text := append(plan.Contract(), ledgerSettings(p)...)
	doc, err := config.Parse(contractFile, text)
	if err == nil {
		_, err = contract.Parse(doc)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the planned contract is invalid, so nothing was written; try --stack, or write %s by hand\n%w", contractFile, err)
	}
	return p, &initResult{Root: root, Plan: plan, Contract: string(text), Warnings: initWarnings(p), Written: []string{}, Backups: []string{}}, nil
}

// ledgerSettings returns the ledger key of the present contract as YAML, since no detection could write it again.
func ledgerSettings(p *project.Project) []byte {
	var old struct {
		Ledger any `json:"ledger" yaml:"ledger"`
	}
	if _, doc, err := harness.ReadContract(p); err != nil || doc.Decode(&old) != nil || old.Ledger == nil {
		return nil
	}
	text := bytes.NewBufferString("\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	_ = encoder.Encode(old) // any JSON value encodes
	return text.Bytes()
}

func initWarnings(p *project.Project) []string {
	warnings := []string{}
	if disk.Exists(p.Abs(project.PshDir)) {
		warnings = append(warnings, project.NativeDir+"/ will shadow psh's "+project.PshDir+"/, which proctor can use as it is, with no init")
	}
	if outer, err := project.Find(p.Root); err == nil && outer.Root != p.Root {
		warnings = append(warnings, "this folder lies in the project at "+outer.Root+", and will become a project of its own")
	}
	if p.Repo != nil {
		if _, err := p.Repo.Git(p.Root, "--no-literal-pathspecs", "check-ignore", "--quiet", contractFile); err == nil {
			warnings = append(warnings, "git ignores "+contractFile+", so no commit or pipeline would have it; add !"+
				project.NativeDir+"/ to .gitignore")
		}
	}
	return warnings
}

func (a *app) printPlan(p *project.Project, r *initResult, dryRun bool) {
	say := a.printf
	if a.json {
		say = a.notef // whoever is asked must see it
	}
	say("%sFiles:", r.Summary())
	say("  write    %s", contractFile)
	for _, document := range r.Documents {
		say("  write    %s", document.Path)
	}
	for _, old := range p.ConfigFiles("workflow") {
		say("  back up  %s", p.Rel(old))
	}
	if dryRun && !a.json {
		say("\n%s", r.Contract)
	}
	for _, warning := range r.Warnings {
		a.notef("Warning: %s.", warning)
	}
	if dryRun {
		a.notef("This was a dry run: nothing was written.")
	}
}

// write puts the contract last, so that a failure leaves the old one in force.
func (r *initResult) write(p *project.Project) error {
	for _, document := range r.Documents {
		file := p.Abs(document.Path)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := disk.CreateFile(file, []byte(document.Text), 0o644); err == nil {
			r.Written = append(r.Written, document.Path)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := os.MkdirAll(p.Config, 0o777); err != nil {
		return err
	}
	olds := p.ConfigFiles("workflow")
	for _, old := range olds {
		backup, err := backUp(old)
		if err != nil {
			return err
		}
		r.Backups = append(r.Backups, p.Rel(backup))
	}
	if err := disk.WriteFile(p.Abs(contractFile), []byte(r.Contract), 0o644); err != nil {
		return err
	}
	r.Written = append(r.Written, contractFile)
	for _, old := range olds {
		if old != p.Abs(contractFile) {
			if err := os.Remove(old); err != nil {
				return err
			}
		}
	}
	return nil
}

// backUp copies a file to NAME.bak-TIME, and never over an earlier backup.
func backUp(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	base := file + ".bak-" + time.Now().UTC().Format("20060102T150405Z")
	for n, backup := 2, base; ; n++ {
		if err := disk.CreateFile(backup, data, 0o644); !errors.Is(err, fs.ErrExist) {
			return backup, err
		}
		backup = fmt.Sprintf("%s-%d", base, n)
	}
}

func (a *app) printWritten(r *initResult) {
	if len(r.Written) == 0 {
		return
	}
	a.printf("\nWrote %s.", strings.Join(r.Written, ", "))
	if len(r.Backups) > 0 {
		a.printf("The old contract is %s. If it was in use, a person must run `proctor approve contract`.", strings.Join(r.Backups, ", "))
	}
	switch {
	case r.Error != "":
	case r.HasStandIn():
		a.printf("The gate stays red until the verifiers marked \"always red\" can run. Fix that before the first `proctor verify`, which pins the contract.")
	default:
		a.printf("Read it and commit it. Then run `proctor verify` and `proctor status`; the first use pins it.")
	}
}
