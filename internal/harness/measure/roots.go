package measure

import "path"

// A Tree answers questions about the project's sources, so that files which
// reports spell alike can be told apart. Either function may be nil.
type Tree struct {
	// Has reports whether a file exists. A relative path starts where the command ran.
	Has func(file string) bool
	// HasSeveral reports whether more than one of the project's files ends with a relative path.
	HasSeveral func(ending string) bool
}

func (t Tree) has(file string) bool { return t.Has != nil && t.Has(file) }

// rootOf returns the folder from which a report spells a relative path, or "" if
// nothing sets it apart. A tool writes its report inside the package that it
// measured, unless it was told to write elsewhere.
func (t Tree) rootOf(file, report string) string {
	if report == "" || path.IsAbs(file) {
		return ""
	}
	for dir := path.Dir(report); dir != "/" && dir != "."; dir = path.Dir(dir) {
		if t.has(path.Join(dir, file)) {
			return dir
		}
	}
	if !t.has(file) && t.HasSeveral != nil && t.HasSeveral(file) {
		return report // the package is unknown, but no other report can be shown to mean it
	}
	return ""
}
