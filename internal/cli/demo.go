package cli

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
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
			if out == "" {
				out = filepath.Join(os.TempDir(), "proctor-demo-"+strings.ToLower(rand.Text()[:8])+".html")
			}
			ctx, stop := a.interruptible()
			defer stop()
			steps, err := demo.Run(ctx, self, absolute(out), story)
			if err == nil && a.json {
				a.printJSON(struct {
					Steps  []demo.Step `json:"steps"`
					Report string      `json:"report"`
				}{steps, absolute(out)})
			}
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `file` for its report (default a temporary one)")
	return cmd
}
