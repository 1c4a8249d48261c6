package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"proctor/internal/adapter/mcp"
	"proctor/internal/project/phrase"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve status, verify, advance, blocked, handoff and the memory over MCP",
		Long:  "Serve an agent over MCP, on standard input and output. No human act is offered.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ctx, stop := a.interruptible()
			defer stop()
			err := mcp.Serve(ctx, version(), func(ctx context.Context, client string, args []string, stdout, stderr io.Writer) int {
				call := &app{stdout: stdout, stderr: stderr, ctx: ctx, client: phrase.OneLine(client, 40), rootDefault: a.root}
				return call.run(args)
			})
			if ctx.Err() != nil {
				return nil
			}
			return err
		},
	}
}
