package handover

import (
	"slices"

	"proctor/internal/harness/baseline"
)

// mostDormant keeps a state small.
const mostDormant = 20

// A Dormant is a file of the person's that an agent changed, and that the person then took away, as with
// `git stash`. If the agent's version comes back, so does the handover: the person did not write it.
type Dormant struct {
	Left     baseline.Delta `json:"left"`
	Handover Handover       `json:"handover"`
}

// withdrawn returns the files that are to become dormant.
func (s State) withdrawn(v View) (dormant []Dormant) {
	for _, h := range s.Handovers {
		for _, f := range h.Files {
			left := v.At(s.Left, f.Path)
			wasChanged := left.Sum != "" && left.Sum != left.Over && v.differ(h.Tree, s.Left, f.Path)
			if wasChanged && !v.isWritten(f.Path) {
				only := Handover{Tree: h.Tree, Files: baseline.Moment{f}, OnlyAdds: h.OnlyAdds}
				dormant = append(dormant, Dormant{left, only})
			}
		}
	}
	return dormant
}

// Revive puts back the handovers of the dormant files that are there again.
func (s State) Revive(v View) State {
	var revived []Handover
	s.Dormant = slices.DeleteFunc(slices.Clone(s.Dormant), func(d Dormant) bool {
		if v.At(v.Now, d.Left.Path).Sum != d.Left.Sum {
			return false
		}
		s.Left = s.Left.With(d.Left)
		i := slices.IndexFunc(revived, func(h Handover) bool { return slices.Equal(h.Tree, d.Handover.Tree) })
		if i < 0 {
			revived = append(revived, d.Handover)
		} else {
			revived[i].Files = revived[i].Files.With(d.Handover.Files[0])
		}
		return true
	})
	s.Handovers = append(revived, s.Handovers...)
	return s
}
