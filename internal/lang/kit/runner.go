package kit

// A Runner is a test runner that proctor can steer.
type Runner struct{}
