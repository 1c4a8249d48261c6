package kit

// Syntax reads a language's sources with a real parser. A language that has none leaves it empty.
// Call it through package lang, which remembers what was parsed.
type Syntax struct {
	// Parse returns a tree of kind [File]. file is the path from the project's root; text has no byte order mark.
	Parse func(file, text string) (*Node, error)

	// Packages lists the packages that a file needs, beyond the standard library.
	// It is nil for a language whose tools find no package that the project did not declare.
	Packages func(root *Node) []string

	// Tests lists the tests that a file declares, in the order written.
	Tests func(root *Node) []SourceTest

	// Doctests lists the examples in a file's comments that run as tests. It may be nil.
	Doctests func(root *Node, text string) []Doctest

	// Omit returns what to write in place of a statement among the tests, so that it has no effect.
	Omit func(statement *Node) string

	// Inline lists the parts of a source file that exist only for tests. It is nil where tests have their own files.
	Inline func(root *Node) []*Node

	// Asserts reports whether a node, taken by itself, is a way to fail a test.
	Asserts func(n *Node) bool

	// Messages returns those children of a node that only word a failure, or a log line. It may be nil.
	Messages func(n *Node) []*Node

	// IsPlumbing reports whether a node does nothing to what a test checks,
	// such as an empty context or the marking of a helper. It may be nil.
	IsPlumbing func(n *Node) bool

	// RunsUnasked reports whether a declaration among the tests takes effect although nothing names it. It may be nil.
	RunsUnasked func(declaration *Node) bool

	// BuildErrors picks out of a run's output what the compiler or the importer said of tests that did not load.
	BuildErrors func(output string) []string

	// Constructor is the name of the method that a call of a class runs, or "".
	Constructor string

	// LoadsByName says that importing one more name from a module can take effect, as a submodule or a fixture does.
	LoadsByName bool

	// HasIdleItems says that no import or declaration takes effect until something uses it, and none must be used.
	HasIdleItems bool

	// Compiled says that a call which no longer fits its callee stops the build, and never fails a running test.
	Compiled bool
}

// A SourceTest is one test, as its source declares it.
type SourceTest struct {
	Title  string   // the function's name, or the title that a call such as it("...") gives
	Groups []string // the classes, modules or describe blocks around it, the outermost first
	Node   *Node    // the whole declaration, with its decorators
	Body   *Node    // a Block; nil if the test is declared without one
}

// A Doctest is the examples in the documentation of one item. Its test's node holds their tokens, and has no position.
type Doctest struct {
	Item string
	Test SourceTest
}
