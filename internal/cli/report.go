package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/audit"
	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/report"
	"proctor/internal/report/page"
)

const githubSummary = "github"

func (a *app) reportCommand() *cobra.Command {
	var (
		format, out   string
		choice        runChoice
		noTranscripts bool
	)
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Write the gate, the newest audits and their drift as HTML, Markdown, JUnit XML or SARIF",
		Long: "Write the gate, the newest audit of each target and battery, and its drift, after checking the whole\n" +
			"ledger. Canaries are masked. It exits 0 whatever the report says. The format follows --out's extension.\n" +
			"--format github adds a job summary to the file that GITHUB_STEP_SUMMARY names.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			format, err := reportFormat(format, out)
			if err != nil {
				return err
			}
			content, err := a.gatherReport(choice)
			if err != nil {
				return err
			}
			mode := os.O_TRUNC
			if summary := os.Getenv("GITHUB_STEP_SUMMARY"); summary != "" && a.caller == nil && (out == summary || out == "" && format == githubSummary) {
				out, mode = summary, os.O_APPEND
			}
			if noTranscripts || format == githubSummary || mode == os.O_APPEND {
				content, noTranscripts = content.WithoutReplies(), true
			}
			text, err := a.renderReport(format, content, noTranscripts)
			if err != nil {
				return err
			}
			result := struct {
				report.Content
				Path string `json:"path,omitempty"`
			}{content, out}
			if out == "" {
				a.show(result, func() { fmt.Fprint(a.stdout, text) })
				return nil
			}
			if err := writeReport(out, mode, text); err != nil {
				return fmt.Errorf("cannot write the report: %w; choose another --out", err)
			}
			a.show(result, func() { a.printf("Wrote %s", out) })
			if content.Gate != nil && content.Gate.Green {
				if after, err := a.gateStatus(); err == nil && !after.Green {
					a.notef("%s is in the watched tree, so the evidence is now stale. Move it out, or name it in .gitignore.", out)
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "html, markdown, junit, sarif or github")
	cmd.Flags().BoolVar(&noTranscripts, "no-transcripts", false, "leave out the conversations, and all that quotes a reply")
	cmd.Flags().StringVar(&out, "out", "", "write to this `file` instead of standard output")
	choice.register(cmd)
	return cmd
}

var reportFormats = map[string]func(report.Content) string{"markdown": report.Markdown, githubSummary: report.Summary, "junit": report.JUnit, "sarif": report.SARIF}

func reportFormat(format, out string) (string, error) {
	if format == "" {
		extension := strings.ToLower(filepath.Ext(strings.TrimSuffix(out, ".json"))) // as in a.sarif.json
		format = map[string]string{".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown", ".txt": "markdown", ".xml": "junit", ".sarif": "sarif"}[extension]
		if filepath.Ext(out) == "" {
			format = "markdown"
		}
	}
	if reportFormats[format] == nil && format != "html" {
		return "", errors.New("give --format html, markdown, junit, sarif or github; or an --out that ends in .html, .md, .xml or .sarif")
	}
	return format, nil
}

func (a *app) renderReport(format string, c report.Content, noTranscripts bool) (string, error) {
	if render := reportFormats[format]; render != nil {
		return render(c), nil
	}
	p, l, err := a.open()
	if err != nil {
		return "", err
	}
	// A confined agent is not to learn what a leak looks like, or what a system prompt says.
	s := page.Sources{Ledger: l, Project: filepath.Base(p.Root), Worktree: p.Worktree(), NoTranscripts: noTranscripts || a.caller != nil}
	if contract, _, err := harness.ReadContract(p); err == nil {
		s.Project = cmp.Or(contract.Ledger.Name, s.Project)
	}
	if s.Canaries, err = audit.LiveCanaries(p, os.Getenv); err != nil {
		return "", err
	} else if s.Prices, err = cost.LoadPrices(p); err != nil {
		return "", err
	}
	var text strings.Builder
	err = page.Write(&text, c, s)
	return text.String(), err
}

func writeReport(path string, mode int, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

func (a *app) gateStatus() (*harness.Status, error) {
	h, err := a.openHarness()
	if err != nil {
		return nil, err
	}
	return h.Status(false)
}

func (a *app) gatherReport(choice runChoice) (c report.Content, err error) {
	p, l, err := a.open()
	if err != nil {
		return c, err
	}
	if _, err := l.Verify(); err != nil {
		return c, err
	}
	if c.Audits, err = a.latestRuns(p, l, choice); err != nil {
		return c, err
	}
	c.Version, c.Root, c.Conditions = version(), p.InRepo(), a.conditions()
	contract, _, invalid := harness.ReadContract(p)
	if contracts := p.ConfigFiles("workflow"); choice == (runChoice{}) && len(contracts) > 0 && (invalid != nil || contract.HasGate()) {
		c.Contract = p.Rel(contracts[0])
		if c.Gate, err = a.gateStatus(); err != nil {
			return c, err
		}
	} else if len(c.Audits) == 0 {
		return c, errors.New("there is no contract and no audit to report on; run `proctor init` or `proctor audit init`")
	}
	c.Ledger, err = l.Health()
	return c, err
}
