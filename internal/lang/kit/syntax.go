package kit

// Syntax reads a language's sources with a real parser.
type Syntax struct{}
