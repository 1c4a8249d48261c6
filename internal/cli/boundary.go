package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/boundary"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
)

func (a *app) boundaryCommand() *cobra.Command {
	return group("boundary", "Show, test and widen what each agent may write", a.boundaryListCommand(), a.boundaryCheckCommand(), a.boundaryAddCommand())
}

func (a *app) boundaryListCommand() *cobra.Command {
	var only string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the agents and what each may do",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			h, err := a.openForAgent()
			if err != nil {
				return err
			}
			b := *h.Boundary
			if agent, known := b.Agents[only]; known {
				b.Agents = map[string]boundary.Agent{only: agent}
			} else if only != "" {
				return harness.RefusedError(fmt.Sprintf("the boundary has no agent %q; %s", only, config.Choose(only, b.IDs())))
			}
			b.DefaultAgent = h.Boundary.Choose("")
			a.show(struct {
				boundary.Boundary
				File       string   `json:"file,omitempty"`
				DenyAlways []string `json:"deny_always"`
			}{b, h.BoundaryFile(), boundary.AlwaysDenied()}, func() { a.printBoundary(b, h.BoundaryFile()) })
			return nil
		},
	}
	cmd.Flags().StringVar(&only, "agent", "", "only this `id`")
	return cmd
}

func (a *app) printBoundary(b boundary.Boundary, file string) {
	a.printf("%s", cmp.Or(file, "There is no boundary file, so the default applies."))
	for _, id := range b.IDs() {
		agent := b.Agents[id]
		if id == b.DefaultAgent {
			id += " (default)"
		}
		a.printf("\n%s", oneLine(id+" "+agent.Description))
		a.printf("  write    %s", cmp.Or(strings.Join(agent.Write, "  "), "nothing"))
		for i, list := range [][]string{agent.Deny, agent.Outside.Write, agent.Outside.Read, agent.Outside.Hide} {
			if len(list) > 0 {
				a.printf("  %s %s", []string{"deny    ", "outside  write", "outside  read", "outside  hide"}[i], strings.Join(list, "  "))
			}
		}
		a.printf("  network  %s", agent.Network)
	}
	a.printf("\nAlways denied\n  %s", strings.Join(boundary.AlwaysDenied(), "\n  "))
}

func (a *app) boundaryCheckCommand() *cobra.Command {
	var agent string
	cmd := &cobra.Command{
		Use:   "check PATH",
		Short: "Say whether an agent may write a path, and by which rule; exits 7 if not",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			h, err := a.openForAgent()
			if err != nil {
				return err
			}
			dir, _ := filepath.Abs(".")
			if a.caller != nil {
				agent, dir = cmp.Or(agent, a.caller.agent), a.caller.dir
			}
			if agent, err = h.ChooseAgent(agent); err != nil {
				return err
			}
			path := args[0]
			if dir = disk.Resolve(dir); !disk.Within(dir, h.Project.Root) {
				dir = h.Project.Root
			}
			if !filepath.IsAbs(path) {
				path = dir + "/" + path
			}
			policy, path := h.Policy(agent, ""), disk.Resolve(path)
			rule := policy.Check(path)
			verdict := struct {
				Path    string `json:"path"`
				Agent   string `json:"agent"`
				Allowed bool   `json:"allowed"`
				Rule    string `json:"rule"`
				Glob    string `json:"glob,omitempty"`
			}{policy.Show(path), agent, rule.Allows(), rule.Name, strings.TrimSuffix(rule.Glob, ".")}
			a.show(verdict, func() {
				answer := "denied"
				if verdict.Allowed {
					answer = "allowed"
				}
				a.printf("%s  %s  for agent %s, by %s", answer, verdict.Path, agent, strings.TrimSpace(rule.Name+" "+verdict.Glob))
			})
			if !verdict.Allowed {
				return exitWith(exitViolation)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&agent, "agent", "", "the agent's `id` in the boundary file")
	return cmd
}

func (a *app) boundaryAddCommand() *cobra.Command {
	var human humanFlags
	cmd := &cobra.Command{
		Use:   "add AGENT GLOB",
		Short: "Let an agent write what a glob matches (a human act)",
		Args:  cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			person, err := a.requirePerson(&human, false)
			if err != nil {
				return err
			}
			h, err := a.openForAgent()
			if err != nil {
				return err
			}
			added, err := h.Widen(args[0], args[1], person)
			if err != nil {
				return err
			}
			a.show(struct {
				Agent string `json:"agent"`
				Glob  string `json:"glob"`
				Added bool   `json:"added"`
			}{args[0], args[1], added}, func() {
				may := "could already"
				if added {
					may = "may now"
				}
				a.printf("Agent %s %s write %s, unless a deny rule matches. A running agent must be started again.", args[0], may, args[1])
			})
			return nil
		},
	}
	human.register(cmd)
	return cmd
}
