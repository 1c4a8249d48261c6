package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"proctor/internal/ledger"
)

// release is set by the linker when a tag is built.
var release = "0.1.0"

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return release + "+" + setting.Value[:min(12, len(setting.Value))]
			}
		}
	}
	return release
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print proctor's version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			out := struct {
				Version      string `json:"version"`
				LedgerFormat int    `json:"ledger_format"`
				Platform     string `json:"platform"`
			}{version(), ledger.Format, runtime.GOOS + "/" + runtime.GOARCH}
			a.show(out, func() { a.printf("proctor %s (%s, ledger format %d)", out.Version, out.Platform, out.LedgerFormat) })
		},
	}
}
