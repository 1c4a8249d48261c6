package cli

import (
	"os"

	"github.com/spf13/cobra"

	"proctor/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "See both jobs at work, in a temporary folder",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			story := a.stdout
			if a.json {
				story = a.stderr
			}
			ctx, stop := a.interruptible()
			defer stop()
			steps, err := demo.Run(ctx, self, story)
			if err == nil && a.json {
				a.printJSON(struct {
					Steps []demo.Step `json:"steps"`
				}{steps})
			}
			return err
		},
	}
}
