package native

import (
	_ "embed"
	"path"
	"slices"

	"proctor/internal/lang/kit"
)

var (
	//go:embed runner_census.sh
	censusHelper string
	//go:embed runner_compiler.sh
	compilerHelper string
	//go:embed runner_functions.awk
	functionsHelper string
)

// plainC stands for test programs in C that write no report. Any command may build and start them,
// so it is steered through the compiler: gcov tells which functions of the tests' files ran.
var plainC = kit.Runner{
	Name:       "c",
	Starts:     func([]string) bool { return false },
	OneVerdict: true,
	Reporter: kit.Reporter{Kind: "tap", Ask: func(c kit.Command, in kit.Folders) kit.Command {
		c = c.WithHelper("census.sh", censusHelper)
		c = c.WithHelper("compiler.sh", compilerHelper)
		c = c.WithHelper("functions.awk", functionsHelper)
		census := []string{"sh", path.Join(in.Helpers, "census.sh"), in.Helpers, path.Join(in.Reports, "functions")}
		c.Argv = slices.Concat(census, c.Argv)
		return c
	}},
}
