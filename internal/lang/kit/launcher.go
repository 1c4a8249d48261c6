package kit

// A Launcher knows the commands through which a language's projects start their test runners.
// Any of its functions may be nil. Each takes the words of one simple command, and a reader
// for the files beside it, which returns "" for one that is missing.
type Launcher struct {
	// Wrapper counts the words at the front that only start the rest, as in `npx --no jest`.
	Wrapper func(words []string, read func(file string) string) int
	// Script returns the project's script that a command runs, as `npm test` does.
	Script func(words []string, read func(file string) string) (Script, bool)
	// Step says what a command beside the runner is for.
	Step func(words []string) Step
	// Audits reports whether a command only asks a registry for known vulnerabilities.
	Audits func(words []string) bool
}

// A Script is shell text that a project keeps under a name.
type Script struct {
	Before, Main, After string   // each runs if the one before it succeeded
	Args                []string // for the end of Main
	// Shell returns the command that runs other text as the script would be run. It is nil if any shell will do.
	Shell func(text string) []string
}

// A Step is what a command beside the runner is for.
type Step int

// The steps, in the order of how much a trial needs them.
const (
	OnlyChecks  Step = iota + 1 // a linter, formatter or type checker
	UnknownStep                 // it may prepare something
	Builds                      // without it, the runner could find old code or none
)
