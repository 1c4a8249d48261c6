package ignored

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"proctor/internal/project"
)

func TestEveryFileOfALargeLinkedFolderCounts(t *testing.T) {
	dir := t.TempDir()
	for i := range mostFiles {
		if err := os.Symlink("nowhere", filepath.Join(dir, fmt.Sprint(i))); err != nil {
			t.Fatal(err)
		}
	}
	s := &survey{Keeper: Keeper{Project: &project.Project{Root: "/none", Home: "/none"}}}
	sums := map[string]bool{}
	for _, content := range []string{"one", "other"} {
		if err := os.WriteFile(filepath.Join(dir, "last"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		sums[s.sumBeyond(dir)] = true
	}
	if len(sums) != 2 {
		t.Error("an edit past the first files left the sum as it was")
	}
}
