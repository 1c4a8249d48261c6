package propose

import (
	"fmt"
	"os"

	"proctor/internal/harness/tree"
	"proctor/internal/lang/survey"
	"proctor/internal/project"
)

// Inspect is [Detect] for a real project on this machine. It sees the same files as
// verification will, so it does not mistake ignored build output for a package.
func Inspect(p *project.Project, options Options) (*Plan, error) {
	snapshot, err := tree.New(p, nil).List().Snapshot(tree.Watch{})
	if err != nil {
		return nil, fmt.Errorf("reading the project: %w", err)
	}
	var files []string
	for entry := range tree.Entries(snapshot.Manifest) {
		files = append(files, entry.Path)
	}
	return Detect(os.DirFS(p.Root), files, survey.Host{Root: p.Root}, options)
}
