package ignored

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"proctor/internal/project"
)

// restOfRepository hashes the tracked files beside a project in a subfolder, which its verifiers can read.
// A commit that changes none of them leaves the sum as it is.
func restOfRepository(p *project.Project) (rest []Input) {
	if p.Repo == nil || p.InRepo() == "." {
		return nil
	}
	// The listing reports a fault of git's.
	staged, _ := p.Repo.Git(p.Repo.Top, "ls-files", "-z", "--stage")
	touched, _ := p.Repo.Git(p.Repo.Top, "ls-files", "-z", "--modified")
	isTouched := map[string]bool{}
	for file := range strings.SplitSeq(string(touched), "\x00") {
		isTouched[file] = true
	}
	sum := sha256.New()
	for record := range strings.SplitSeq(string(staged), "\x00") {
		about, file, _ := strings.Cut(record, "\t")
		if file == "" || strings.HasPrefix(file, p.InRepo()+"/") {
			continue
		}
		id := project.ObjectID(strings.Fields(about)[1])
		if isTouched[file] {
			id = project.BlobID(filepath.Join(p.Repo.Top, file), id)
		}
		if id != "" {
			fmt.Fprintf(sum, "%q %s\n", file, id)
		}
	}
	return []Input{{Path: "../", Kind: besideRoot, Sum: fmt.Sprintf("%x", sum.Sum(nil)[:16]), Read: true}}
}
