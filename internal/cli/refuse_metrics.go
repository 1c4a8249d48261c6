package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/measure"
	"proctor/internal/ledger"
)

// metricFlags are psh's list of the ways in which a caller might hand in a result.
var metricFlags = []string{"metric", "metrics", "set", "value", "score", "coverage", "vulnerabilities"}

type forgedMetricError string

func (e forgedMetricError) Error() string {
	return "refused " + string(e) + ": proctor takes no result from its caller. Run `proctor verify`, and it measures for itself"
}

// refuseMetrics looks, before any parsing, for a result on the command line: a
// flag or NAME=VALUE that names a metric or one of the contract's verifiers.
func (a *app) refuseMetrics(root *cobra.Command, args []string) error {
	cmd, _, _ := root.Find(args)
	var suspects []string
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		word, value, assigned := strings.Cut(args[i], "=")
		name, isFlag := strings.CutPrefix(word, "--")
		flag := cmd.Flag(name)
		if cmd.Name() == "exec" && !isFlag && args[i] != "exec" {
			break // the rest is the child's
		} else if !isFlag || flag == nil {
			if isFlag && name != "help" && name != "version" || assigned && !slices.Contains([]string{"approve", "blocked", "remember", "search"}, cmd.Name()) && commandName(cmd) != "run" && !strings.HasPrefix(commandName(cmd), "boundary ") {
				suspects = append(suspects, word)
			}
			continue
		}
		if !assigned && flag.NoOptDefVal == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		// These two must hold even if parsing never happens.
		if name == "root" {
			a.root = value
		}
		a.json = a.json || name == "json" && value != "false"
	}
	if len(suspects) == 0 {
		return nil
	}
	names := slices.Clone(metricFlags)
	for _, kind := range measure.Kinds() {
		names = append(names, measure.MetricNames(kind)...)
	}
	p, l, openErr := a.openUnchecked()
	if openErr == nil {
		if c, _, err := harness.ReadContract(p); err == nil {
			for i := range c.Verifiers {
				names = append(append(names, c.Verifiers[i].ID), c.Verifiers[i].MetricNames()...)
			}
		}
	}
	i := slices.IndexFunc(suspects, func(word string) bool { return namesMetric(word, names) })
	if i < 0 {
		return nil
	}
	if a.isInside() {
		return a.forward(args, a.stdout) // the supervisor seals the attempt
	} else if _, _, err := a.open(); err == nil {
		// The refusal stands whether or not it can be sealed.
		_, _ = l.Append(ledger.Record{Type: "metric.refused", Body: struct {
			Arguments []string `json:"arguments"`
		}{l.Redactor.WithCommand(args...).Strings(args)}})
	}
	return forgedMetricError(suspects[i])
}

// namesMetric also matches spellings such as --lines-pct and tests.lines.pct=99.
func namesMetric(word string, names []string) bool {
	plain := func(s string) string {
		return strings.ToLower(strings.NewReplacer("-", ".", "_", ".", ":", ".").Replace(s))
	}
	word = plain(strings.TrimLeft(word, "-"))
	return slices.ContainsFunc(names, func(name string) bool {
		name = plain(name)
		return word == name || strings.Contains(name, ".") && strings.HasSuffix(word, "."+name)
	})
}
