package launch_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/launch"
)

type scripts = map[string]string

// dropQuotes takes the single quotes out of each argument, as cross-env does.
const dropQuotes = `for word; do shift; set -- "$@" "$(printf %s "$word" | tr -d "'")"; done; `

// Each stand-in prints its name and arguments, and fails if one is "fail". The wrappers start what follows them.
var standIns = map[string]string{
	"ava jest mocha eslint tsc own run-s": `echo "${0##*/}" "$@"; case " $* " in *" fail "*) exit 1; esac`,
	"c8 npx":                              `shift; exec "$@"`,
	"cross-env":                           dropQuotes + `exec env "$@"`,
	"npm":                                 `[ "$1" = exec ] && exec sh -c "$3"; echo npm "$@"`,
	"pnpm yarn":                           `[ "$1" = exec ] && shift 2 && exec "$@"; echo "${0##*/}" "$@"`,
}

func TestAdjustedCommandsRunWhatTheyShould(t *testing.T) {
	bin, dir := t.TempDir(), t.TempDir()
	for names, text := range standIns {
		for name := range strings.FieldsSeq(names) {
			if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+text), 0o700); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "a.js"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	const alone, tolerate = launch.OnlyBuilds, launch.Tolerate
	for _, c := range []struct {
		command string
		scripts scripts
		others  launch.Others
		want    string // what ran, and "red" if the command failed
	}{
		{"npm test", scripts{"test": "eslint && jest && own"}, 0, "eslint; jest +; own"},
		{"npm test", scripts{"test": "eslint fail && jest"}, 0, "eslint fail; red"},
		{"npm test", scripts{"test": "jest && own fail"}, 0, "jest +; own fail; red"},
		{"npm test", scripts{"pretest": "own 1", "test": "jest", "posttest": "own fail"}, 0,
			"own 1; jest +; own fail; red"},
		{"npm test", scripts{"test": `A="x y" cross-env B=1 c8 --all jest *.js '*.js' "$HOME" a\ b`}, 0,
			"jest a.js *.js /home a b +"},
		{"npm run test -- -- --ci", scripts{"test": "npm run -s unit", "unit": "npx --no jest"}, 0, "jest --ci +"},
		{"npm test", scripts{"test": "c8 --all npm run unit && jest b", "unit": "own && jest a"}, 0,
			"own; jest a +; jest b +"},
		{"npm test", scripts{"test": "cross-env B=1 npm run unit", "unit": `jest '*.js' 'a;b' "$B"`}, 0,
			"jest *.js a;b 1 +"},
		{"npm test", scripts{
			"test": "A=1 npm run all", "all": "cross-env B=2 npm run unit && own $A", "unit": `jest '*.js' $A$B fail`,
		}, 0, "jest *.js 12 fail +; red"},
		{"yarn test", scripts{"test": "yarn lint && yarn jest", "jest": "jest a"}, 0, "yarn lint; jest a +"},
		{"pnpm test", scripts{"test": "pnpm jest"}, 0, "pnpm jest +"},
		{"npm test", scripts{"test": "run-s lint t:*", "lint": "own", "t:a": "jest", "t:a:b": "jest no"}, 0,
			"run-s lint; jest +"},
		{"npm test", scripts{"test": "jest fail | cat; own"}, 0, "jest fail +; own"},
		{"npm test", scripts{"test": "own jest && mocha -- a"}, 0, "own jest; mocha + -- a"},
		{"npm test", scripts{"test": `concurrently -r -n a,b "own 1" npm:t:*`, "t:a": "jest a", "t:b": "jest b"}, 0,
			"own 1; jest a +; jest b +"},
		{"npm test", scripts{"test": `concurrently "own fail" jest`}, 0, "own fail; red"},

		// An audit would need the network.
		{"npm test", scripts{"test": "jest", "posttest": "npx --no npm@10 audit --production"}, 0, "jest +"},
		{"npm test", scripts{"test": "npm run all && jest", "all": "npm audit && own fail"}, 0, "own fail; red"},
		{"yarn test", scripts{"test": "jest && yarn audit", "audit": "own"}, 0, "jest +; yarn audit"},
		{"npm audit", nil, 0, "npm audit"},

		// What can't be followed is left alone.
		{"npm test", scripts{"test": "npm test"}, 0, "npm test"},
		{"npm test", scripts{"test": "jest 'unclosed"}, 0, "npm test"},
		{"npm test", scripts{"test": "cd sub && npm run unit", "unit": "jest"}, 0, "npm test"},
		{"npm test", scripts{"test": "npm run unit --workspaces", "unit": "jest"}, 0, "npm test"},
		{"npm test", scripts{"test": "run-p --race own unit", "own": "own", "unit": "jest"}, 0, "npm test"},
		{"npm test", scripts{"test": "concurrently --kill-others own jest"}, 0, "npm test"},
		{"npm test", scripts{"test": "for a in 1 2; do jest; done"}, alone, "npm test"},

		{"npm test", scripts{"test": "eslint fail && own fail && jest && own fail"}, alone,
			"own fail; jest +; own fail"},
		{"npm test", scripts{"test": "tsc --noEmit fail && jest fail && eslint"}, alone, "jest fail +; red"},
		{"npm test", scripts{"test": "tsc fail && jest"}, alone, "tsc fail; red"},
		{"npm test", scripts{"test": "tsc fail && jest"}, tolerate, "tsc fail; jest +"},
		{"npm test", scripts{"pretest": "npm run all", "all": "own fail && tsc", "test": "jest"}, alone,
			"own fail; tsc; jest +"},
		{"npm test", scripts{"test": "set -e; own fail; jest fail; exit $?"}, alone, "own fail; jest fail +; red"},
		{"sh -c own\tfail\t&&\tjest", nil, alone, "own fail; jest +"},
		{"sh -c #c\nset\t-e\nif\ttrue\nthen\town\tfail\nfi\ncat\t<<E\nx\nE\njest\t#c",
			nil, alone, "own fail; x; jest +"},
	} {
		manifest, _ := json.Marshal(map[string]scripts{"scripts": c.scripts})
		argv := launch.Adjust(launch.Request{
			Command:    kit.Command{Argv: strings.Split(c.command, " "), RunnerArgs: []string{"+"}},
			Candidates: lang.Runners(),
			Launchers:  lang.Launchers(),
			Others:     c.others,
			Offline:    true,
			Read:       func(file string) string { return map[string]string{"package.json": string(manifest)}[file] },
		}).Argv
		cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `"$@" || echo red`, "sh"}, argv...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=/home"}
		out, err := cmd.CombinedOutput()
		if got := strings.ReplaceAll(strings.TrimSpace(string(out)), "\n", "; "); err != nil || got != c.want {
			t.Errorf("%s with %v:\n got %s (%v)\nwant %s\nfrom %q", c.command, c.scripts, got, err, c.want, argv)
		}
	}
}
