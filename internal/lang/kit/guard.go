package kit

// A Guard names the settings that decide how a language's tests and linters run.
type Guard struct{}
