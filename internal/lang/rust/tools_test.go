package rust

import (
	"os"
	"path"
	"testing"
)

func TestOnlyTheBuildsOfDependenciesStayInTarget(t *testing.T) {
	stays := map[string]bool{
		"CACHEDIR.TAG":                               true,
		"debug/deps/libserde-1a.rlib":                true,
		"debug/.fingerprint/serde-1a/lib":            true,
		"debug/build/my-app-sys-2b/out/gen.rs":       true,
		"wasm32/release/.fingerprint/serde-3c/lib":   true,
		"debug/.fingerprint/my-app-4d/lib":           false,
		"debug/build/my-app-5e/out/gone.rs":          false,
		"wasm32/release/.fingerprint/my-app-6f/test": false,
		"debug/old-program":                          false,
		"debug/examples/old":                         false,
		"tmp/left-by-a-test":                         false,
	}
	target, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer target.Close()
	for file := range stays {
		if err := target.MkdirAll(path.Dir(file), 0o755); err != nil || target.WriteFile(file, nil, 0o644) != nil {
			t.Fatal("cannot write", file, err)
		}
	}
	if err := trimTarget(target, [][]byte{[]byte("\ufeff[package]\r\nname = 'my-app'\r\n"), []byte("[workspace]")}); err != nil {
		t.Fatal(err)
	}
	for file, want := range stays {
		if _, err := target.Stat(file); (err == nil) != want {
			t.Errorf("%s: stays is %t", file, !want)
		}
	}
}
