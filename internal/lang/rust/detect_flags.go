package rust

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

const (
	keptCargoFlags = "--all-features --no-default-features --release --exclude"
	// otherCargoFlags choose a part of what the verifier runs anyway, or change only what is printed.
	otherCargoFlags = "--workspace --all -p --package --lib --bins --bin --tests --test --doc --examples " +
		"--all-targets --verbose -v -vv --quiet -q --locked --frozen --offline --no-fail-fast --color " +
		"--manifest-path -j --jobs --nocapture --no-capture --show-output"
	valuedCargoFlags = "--features -F --exclude -p --package --bin --test --color --manifest-path -j --jobs --target " +
		"--profile --test-threads --skip -Z"
)

// ownWays returns how the project itself runs the workspace's tests.
func (w *cargoWorkspace) ownWays() []survey.Way {
	return w.Ways(survey.WayReader{
		Read:      func(c reach.Command, _ bool) (survey.Way, bool) { return w.readCargoTest(c) },
		Variables: []string{"RUST_TEST_THREADS", "RUST_MIN_STACK"},
		Sources:   w.Named(`\.rs$`),
	})
}

// cargoTestArguments returns what follows `cargo test` or `cargo nextest run`, and the toolchain that it names.
func cargoTestArguments(words []string) (args []string, toolchain string, ok bool) {
	if path.Base(words[0]) != "cargo" {
		return nil, "", false
	}
	args = words[1:]
	if len(args) > 0 && strings.HasPrefix(args[0], "+") {
		toolchain, args = args[0][1:], args[1:]
	}
	if len(args) > 1 && args[0] == "nextest" && args[1] == "run" {
		return args[2:], toolchain, true
	}
	if len(args) > 0 && args[0] == "test" {
		return args[1:], toolchain, true
	}
	return nil, "", false
}

func (w *cargoWorkspace) readCargoTest(c reach.Command) (survey.Way, bool) {
	var way survey.Way
	args, toolchain, ok := cargoTestArguments(c.Words)
	if !ok || c.Dir != w.Dir {
		return way, false
	}
	if strings.HasPrefix(toolchain, "nightly") {
		way.Needs = "a nightly toolchain"
	}
	for _, flag := range survey.ParseFlags(args, valuedCargoFlags) {
		switch {
		case flag.In("--no-run --benches --list"),
			flag.Name == "--manifest-path" && path.Clean(flag.Value) != "Cargo.toml":
			return way, false
		case flag.In("--target -Z"):
			way.Needs = "another platform or toolchain"
			way.Keep(flag)
		case flag.In("--features -F"):
			if features := strings.Fields(strings.ReplaceAll(flag.Value, ",", " ")); len(features) > 0 {
				flag.Name, flag.Value = "--features", strings.Join(features, ",")
				way.Keep(flag)
			}
		case flag.Name == "--test-threads" && reach.Known(flag.Value):
			way.Env = map[string]string{"RUST_TEST_THREADS": flag.Value}
		case flag.In(keptCargoFlags):
			way.Keep(flag)
		case !flag.In(otherCargoFlags + " --"):
			way.Drop(flag)
		}
	}
	// Warnings come and go with the compiler's version, so a lint level is no part of the tests.
	if flags := c.Env["RUSTFLAGS"]; strings.Contains(flags, "--cfg") || strings.Contains(flags, "-Z") {
		way.Needs = "RUSTFLAGS=" + flags
	}
	way.Breadth = breadthOfFeatures(way.Flags)
	return way, true
}

func breadthOfFeatures(flags []string) int {
	const many = 1000
	breadth := 1
	for _, flag := range flags {
		if features, ok := strings.CutPrefix(flag, "--features="); ok {
			breadth += 2 * len(strings.Split(features, ","))
		}
	}
	if slices.Contains(flags, "--release") {
		breadth--
	}
	if slices.Contains(flags, "--all-features") {
		return breadth + many
	}
	if slices.Contains(flags, "--no-default-features") {
		return breadth - many
	}
	return breadth
}
