package inspect

import (
	"maps"
	"slices"
	"testing"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
)

func TestExpectedValuesAreFoundThroughInlineTestsAndAreNeverPrograms(t *testing.T) {
	tree := map[string]string{
		"src/lib.rs": `pub fn rates() -> &'static str { include_str!("rates.csv") }
#[cfg(test)]
mod tests {
	#[test]
	fn same() { assert_eq!(include_str!("rates.csv"), include_str!("want.csv")); }
}
`,
		"tests/cli.rs":  `fn run() { start("bin/tool", "README.md", "schema.sql"); }`,
		"src/rates.csv": "1", "src/want.csv": "1", "bin/tool": "#!/bin/sh", "README.md": "1", "schema.sql": "1",
	}
	read := func(file string) *baseline.Version {
		return &baseline.Version{Read: func() []byte { return []byte(tree[file]) }}
	}
	files := slices.Sorted(maps.Keys(tree))
	var changes []baseline.Change
	for _, file := range files {
		changes = append(changes, baseline.Change{Path: file, Before: read(file)})
	}
	l := &Look{Inspector: Inspector{Contract: new(contract.Contract)}}
	got := l.findExpected(changes, func() []string { return files }, read)
	if !maps.Equal(got, map[string]bool{"src/want.csv": true}) {
		t.Error(got)
	}
}
