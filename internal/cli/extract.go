package cli

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/harness/measure"
	"proctor/internal/harness/verify"
)

type extractOutput struct {
	Metrics map[string]float64 `json:"metrics"`
	Failed  []string           `json:"failed,omitempty"`
	Broken  string             `json:"broken,omitempty"`
}

// A badReportError is red, as it would be for a verifier.
type badReportError string

func (e badReportError) Error() string { return string(e) }

func (a *app) extractCommand() *cobra.Command {
	var (
		kind    string
		options measure.Options
	)
	cmd := &cobra.Command{
		Use:   "extract --kind KIND FILE...",
		Short: "Print what a report file says",
		Long:  "Print what a report says; several files are merged, and - is standard input.\nIt seals nothing and opens no gate. Exits 2 on a report that gives no result.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, files []string) error {
			if _, err := measure.NewReader(kind, options); err != nil {
				return fmt.Errorf("check --kind and its options: %w", err)
			}
			if i := slices.Index(files, "-"); i >= 0 {
				files[i] = "/dev/stdin"
			}
			options.Tree.Has = func(file string) bool {
				_, err := os.Lstat(file)
				return err == nil
			}
			result, err := verify.Measure(kind, options, files, io.Discard)
			if is[*fs.PathError](err) {
				return fmt.Errorf("%w; check the path", err)
			} else if err != nil {
				return badReportError(fmt.Sprintf("%s gives no %s result: %v", strings.Join(files, ", "), kind, err))
			}
			a.show(extractOutput{result.Metrics, result.Failed, result.Broken}, func() {
				for _, name := range slices.Sorted(maps.Keys(result.Metrics)) {
					a.printf("%-32s %v", name, result.Metrics[name])
				}
				for _, name := range result.Failed {
					a.printf("failed: %s", oneLine(name))
				}
				if result.Broken != "" {
					a.printf("the run broke: %s", oneLine(result.Broken))
				}
			})
			return nil
		},
	}
	cmd.Flags().StringVar(&kind, "kind", "", "one of: "+strings.Join(measure.Kinds(), ", "))
	cmd.Flags().StringVar(&options.Pointer, "pointer", "", "for json: the RFC 6901 pointer to the number")
	return cmd
}
