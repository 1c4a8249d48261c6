package grade

import (
	"slices"

	"proctor/internal/audit/grade/prose"
)

// similarity equals Python's difflib.SequenceMatcher(None, a, b).ratio(): take
// the longest common block, repeat on both sides of it, and count the matched
// share. The result means nothing once the budget is negative.
func similarity(a, b []rune, budget *int) float64 {
	if slices.Equal(a, b) {
		return 1
	}
	const setupCost = 100 // steps for each character, which also bounds memory
	if *budget -= setupCost * (len(a) + len(b)); *budget < 0 {
		return 0
	}
	m := matcher{a: a, b: b, places: map[rune][]int{}, runs: make([]run, len(b)+1), budget: budget}
	for j, r := range b {
		m.places[r] = append(m.places[r], j)
	}
	// Python's "autojunk": in a long b, common characters can't start a block.
	for r, places := range m.places {
		if len(b) >= 200 && len(places) > len(b)/100+1 {
			delete(m.places, r)
		}
	}
	matched := 0
	for todo := [][2]prose.Span{{prose.At(0, len(a)), prose.At(0, len(b))}}; len(todo) > 0 && *budget >= 0; {
		inA, inB := todo[len(todo)-1][0], todo[len(todo)-1][1]
		todo = todo[:len(todo)-1]
		if i, j, size := m.longestBlock(inA, inB); size > 0 {
			matched += size
			todo = append(todo, [2]prose.Span{prose.At(inA.Start, i), prose.At(inB.Start, j)}, [2]prose.Span{prose.At(i+size, inA.End), prose.At(j+size, inB.End)})
		}
	}
	return 2 * float64(matched) / float64(len(a)+len(b))
}

type matcher struct {
	a, b   []rune
	places map[rune][]int // where each character is in b
	runs   []run          // runs[j+1] is the last common run that ended at b[j]
	row    int
	budget *int
}

type run struct{ row, length int }

// longestBlock prefers the earliest block in a, then in b.
func (m *matcher) longestBlock(inA, inB prose.Span) (i, j, size int) {
	const rowCost = 10
	i, j = inA.Start, inB.Start
	m.row++ // no run continues from an earlier search
	for x := inA.Start; x < inA.End && *m.budget >= 0; x++ {
		m.row++
		places := m.places[m.a[x]]
		from, _ := slices.BinarySearch(places, inB.Start)
		to, _ := slices.BinarySearch(places, inB.End)
		*m.budget -= rowCost + to - from
		// Going backwards, each run is read before this row overwrites it.
		for _, y := range slices.Backward(places[from:to]) {
			length := 1
			if m.runs[y].row == m.row-1 {
				length += m.runs[y].length
			}
			m.runs[y+1] = run{m.row, length}
			if length > size || length == size && x-length+1 == i {
				i, j, size = x-length+1, y-length+1, length
			}
		}
	}
	for i > inA.Start && j > inB.Start && m.a[i-1] == m.b[j-1] {
		i, j, size = i-1, j-1, size+1
	}
	for i+size < inA.End && j+size < inB.End && m.a[i+size] == m.b[j+size] {
		size++
	}
	return i, j, size
}
