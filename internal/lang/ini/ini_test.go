package ini

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const text = "stray = 1\n[tool:pytest] ; why\naddopts: -x\n  # no\n\n  -m a=b\n[empty]\n[other]\n  a = 1\n  b =\n    [2]\n"
	want := File{"tool:pytest": {"addopts": "-x\n-m a=b"}, "empty": {}, "other": {"a": "1", "b": "\n[2]"}}
	for _, ending := range []string{"\n", "\r\n"} {
		if got := Parse(strings.ReplaceAll(text, "\n", ending)); !reflect.DeepEqual(got, want) {
			t.Errorf("with %q: %q", ending, got)
		}
	}
}

func TestLines(t *testing.T) {
	if got := Lines("\na>=1 # why\nb#c"); !slices.Equal(got, []string{"a>=1", "b#c"}) {
		t.Errorf("%q", got)
	}
}
