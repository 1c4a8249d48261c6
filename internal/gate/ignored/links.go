package ignored

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"proctor/internal/lang"
	"proctor/internal/project/disk"
)

// linkTargets hashes what the links in a verifier's sight lead to, where that lies beyond the root.
func (s *survey) linkTargets(entries []*entry) (targets []Input) {
	links := s.listing.Links()
	for _, e := range entries {
		for _, f := range e.files {
			switch isShown := e.hidden == "" && f.hidden == ""; {
			case !f.stamp.IsLink():
			case !isShown || e.holdsDependencies():
				links = slices.DeleteFunc(links, func(link string) bool { return link == f.path })
			case e.kind == omitted:
				links = append(links, f.path)
			}
		}
	}
	for _, link := range links {
		target := disk.Resolve(s.Project.Abs(link))
		if !disk.Within(target, s.Project.Root) {
			targets = append(targets, Input{Path: link, Kind: linkTarget, Sum: s.sumBeyond(target), Read: true})
		}
	}
	return targets
}

// sumBeyond covers a file, or all in a folder but what tools make.
// Past the first files of a large folder it goes by stamps, which no write leaves as they were.
func (s *survey) sumBeyond(target string) string {
	sum, count := sha256.New(), 0
	home := disk.Resolve(s.Project.Home)
	_ = filepath.WalkDir(target, func(name string, found fs.DirEntry, _ error) error {
		if found == nil {
			return nil
		}
		count++
		isBeside := func(other string) bool { return disk.Exists(filepath.Join(name, "..", other)) }
		isTools := name != target && (found.Name() == ".git" || lang.AlwaysProduct(found.Name(), isBeside) != nil)
		if found.IsDir() && (isTools || name == s.Project.Root || name == home || name == home+"-work") {
			return fs.SkipDir
		}
		stamp, _ := disk.StampOf(name)
		switch {
		case isTools || !stamp.IsRegular():
		case count > mostFiles:
			fmt.Fprintf(sum, "%q %v\n", name[len(target):], stamp)
		default:
			fmt.Fprintf(sum, "%q %s\n", name[len(target):], s.hasher.sum(disk.Resolve(name), stamp))
		}
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}
