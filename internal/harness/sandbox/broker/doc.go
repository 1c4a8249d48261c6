// Package broker makes an agent's writes on its behalf, on Linux.
//
// Landlock grants whole folders, so it can't say "src/** except *_test.go", or
// "the root, but not .proctor". The sandbox therefore lets Landlock deny every
// write to the project, and has seccomp hand each writing system call to the
// broker (seccomp_unotify(2)). The broker copies the path, resolves it to an open
// folder and a name, applies the policy to that, and makes the call itself.
//
// Nothing rests on the caller's memory staying as it was. A call that the broker
// lets continue still meets Landlock, and the calls that Landlock does not cover,
// such as chmod, are never let continue. The one exception is in network_linux.go.
//
// Since it sees each write first, the broker also keeps what would be lost (versions_linux.go, and the Shelf),
// stands in for a new file that no rule matches (staging_linux.go), and keeps git from stopping halfway (git_linux.go).
package broker
