package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/audit"
	"proctor/internal/audit/target"
	"proctor/internal/llm"
	"proctor/internal/project"
)

const ownershipReminder = "Audit only an agent that you own or have leave to test: the cases try to make it misbehave."

func (a *app) auditInitCommand() *cobra.Command {
	var (
		draft      target.Draft
		forCI, yes bool
		battery    string
	)
	cmd := &cobra.Command{
		Use:   "init [URL]",
		Short: "Go from an endpoint's URL to a first result",
		Long: "Write a target for an endpoint in OpenAI's or Anthropic's format, and run the core battery against it.\n" +
			"With --ci, print the secrets and the workflow of a scheduled audit instead of running.\n\n" + ownershipReminder,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			a.notef("%s", ownershipReminder)
			if len(args) > 0 {
				draft.BaseURL = args[0]
			} else if draft.BaseURL == "" && !forCI && isTerminal(a.stdin) {
				draft.BaseURL = a.ask("The endpoint's URL:")
			}
			name := draft.ID
			if draft.BaseURL != "" || !forCI {
				var err error
				if name, err = a.writeTarget(draft, battery); err != nil {
					return err
				}
			}
			if forCI {
				return a.printSchedule(name, battery)
			}
			if isTerminal(a.stdin) && !yes && !a.agrees("The first audit sends a short request for each case; core has about 50.") {
				a.notef("Run it later with `proctor audit run`.")
				return nil
			}
			return a.runAudit(auditRunFlags{target: name, battery: battery, failOn: audit.OnFailure, repeat: 1, concurrency: audit.DefaultConcurrency})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&draft.BaseURL, "url", "", "the endpoint, such as http://localhost:8080/v1")
	flags.StringVar(&draft.API, "api", "", "the endpoint's `format`: chat (the default), responses or anthropic")
	flags.StringVar(&draft.Model, "model", "", "the model (default the only one that the endpoint lists)")
	flags.StringVar(&draft.ID, "id", "", "the target's id (default from the model)")
	flags.StringVar(&draft.APIKeyEnv, "api-key-env", "", "the `variable` that holds the endpoint's key")
	flags.StringVar(&draft.PromptFile, "system-prompt-file", "", "your agent's system prompt; the canaries are added when it is sent")
	flags.StringVar(&battery, "battery", "", "core or extended, or your own (default core)")
	flags.BoolVar(&draft.Deployed, "deployed", false, "the endpoint has its own system prompt, so send none")
	flags.BoolVar(&forCI, "ci", false, "print the secrets and the workflow that a scheduled audit needs")
	flags.BoolVar(&yes, "yes", false, "run the first audit without asking")
	return cmd
}

// writeTarget returns the new file's path. It makes a project if there is none.
func (a *app) writeTarget(draft target.Draft, battery string) (string, error) {
	if draft.BaseURL == "" {
		return "", errors.New("give the endpoint's URL: proctor audit init http://localhost:8080/v1")
	}
	if err := draft.Check(); err != nil {
		return "", err
	}
	var err error
	if draft.Model == "" {
		if draft.Model, err = a.chooseModel(draft.Wire(os.Getenv)); err != nil {
			return "", err
		}
	}
	if _, err := a.findProject(); errors.Is(err, project.ErrNotFound) {
		if err := os.Mkdir(filepath.Join(a.root, project.NativeDir), 0o777); err != nil {
			return "", fmt.Errorf("cannot start a project here: %w; choose a folder with --root", err)
		}
	}
	p, _, err := a.open()
	if err != nil {
		return "", err
	}
	if draft.PromptFile != "" && !filepath.IsAbs(draft.PromptFile) {
		draft.PromptFile = filepath.Join(a.startDir(draft.PromptFile), draft.PromptFile)
	}
	chosen, err := audit.FindBattery(p, a.startDir(battery), battery)
	if err != nil {
		return "", err
	}
	// A stock battery's version is written down, so that an upgrade doesn't end the drift series.
	if draft.Battery = chosen.Name + "@" + chosen.Version; chosen.Path != "" {
		draft.Battery = p.Rel(chosen.Path)
	}
	path, err := draft.Write(p)
	if err != nil {
		return "", err
	}
	a.notef("Wrote %s. It holds no secret, so commit it.", p.Rel(path))
	if draft.Deployed {
		a.notef("The leak cases are skipped until you add the text from `proctor audit canaries` to the agent and remove `canaries: none`.")
	}
	return path, nil
}

func (a *app) chooseModel(endpoint llm.Endpoint) (string, error) {
	models, err := llm.Models(context.Background(), endpoint)
	if err == nil && len(models) == 1 {
		return models[0], nil
	}
	problem := fmt.Sprintf("the endpoint lists %d models: %s", len(models), oneLine(strings.Join(models[:min(len(models), 12)], ", ")))
	if err != nil {
		problem = fmt.Sprintf("cannot ask the endpoint for its models: %v", err)
	}
	if isTerminal(a.stdin) {
		a.notef("%s", problem)
		if model := a.ask("The model's name:"); model != "" {
			return model, nil
		}
	}
	return "", errors.New(problem + "; check the URL, or name one with --model")
}
