package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"proctor/internal/project/config"
	"proctor/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema workflow | boundary | target | battery | prices",
		Short: "Print a JSON Schema, for completion in an editor",
		Long:  "Print a JSON Schema. Save it, and start the YAML file with:\n\n  # yaml-language-server: $schema=PATH",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if !slices.Contains(schema.Names(), args[0]) {
				return fmt.Errorf("there is no schema %q; %s", args[0], config.Choose(args[0], schema.Names()))
			}
			_, err := a.stdout.Write(schema.Source(args[0]))
			return err
		},
	}
}
