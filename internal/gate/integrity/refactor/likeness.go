package refactor

import "proctor/internal/lang/kit"

const (
	leastKept = 0.7 // the share of its words that a declaration must keep to be the same one
	copyFrom  = 0.8 // the likeness from which a second new function is a copy of an old one
)

// A ruler measures how alike two declarations are, by the names, values and operators that they hold.
type ruler struct {
	unsettled map[string]bool // names that came or went, which may be renamings of each other
	counted   map[*kit.Node]words
}

type words map[string]int

func newRuler(gone, fresh []*declaration) ruler {
	r := ruler{map[string]bool{}, map[*kit.Node]words{}}
	for _, list := range [][]*declaration{gone, fresh} {
		for _, d := range list {
			r.unsettled[d.name] = true
		}
	}
	return r
}

func (r ruler) words(n *kit.Node) words {
	if known, ok := r.counted[n]; ok {
		return known
	}
	counts := words{}
	body := n
	if n.Kind == kit.Function {
		body = n.Child(kit.Block)
	}
	variables := variablesOf(n)
	for inner := range body.All() {
		switch {
		case inner.Text == "" || inner.Kind == kit.Doc:
		case (inner.Kind == kit.Name || inner.Kind == kit.Param) && variables[inner.Text]:
			counts["<variable>"]++
		case !isConstant(inner) && r.unsettled[inner.Text]:
			counts["<renamed>"]++
		default:
			counts[inner.Text]++
		}
	}
	r.counted[n] = counts
	return counts
}

// variablesOf returns the receivers, parameters and variables that a tree declares.
func variablesOf(n *kit.Node) map[string]bool {
	names := map[string]bool{}
	for inner := range n.All() {
		switch inner.Kind {
		case kit.Param:
			names[inner.Text] = true
		case kit.Receiver:
			names[rootOf(inner)] = true
		case kit.Define:
			for target := range inner.Children[0].All() {
				names[target.Text] = true
			}
		}
	}
	return names
}

// measure returns the share of the old words that are kept, and the share of all words that both have.
func (r ruler) measure(old, now *kit.Node) (kept, likeness float64) {
	var common, before, after int
	for word, count := range r.words(old) {
		common += min(count, r.words(now)[word])
		before += count
	}
	for _, count := range r.words(now) {
		after += count
	}
	if before == 0 {
		return 1, 1 / float64(1+after)
	}
	return float64(common) / float64(before), 2 * float64(common) / float64(before+after)
}

// closest returns the position of the candidate that an old declaration most likely became, or -1.
// Of equals it takes the one whose file is most like the old one's, and then the first,
// so fields that are renamed together keep their order.
func (r ruler) closest(old *declaration, candidates []*declaration, allowed func(*declaration) bool) int {
	best, bestLikeness := -1, 0.0
	for i, now := range candidates {
		if now.kind != old.kind || !allowed(now) {
			continue
		}
		if old.kind == kit.Field && now.owner != old.owner && now.name != old.name && !r.unsettled[old.owner] {
			continue // a field of another type
		}
		kept, likeness := r.measure(old.node, now.node)
		if kept < leastKept {
			continue
		}
		isTie := best >= 0 && likeness == bestLikeness
		if likeness > bestLikeness || isTie && r.isCloserFile(old.file, now.file, candidates[best].file) {
			best, bestLikeness = i, likeness
		}
	}
	return best
}

func (r ruler) isCloserFile(old, one, other *source) bool {
	if one == other {
		return false
	}
	_, ofOne := r.measure(old.root, one.root)
	_, ofOther := r.measure(old.root, other.root)
	return ofOne > ofOther
}

func (r ruler) isCopy(old, other *declaration) bool {
	_, likeness := r.measure(old.node, other.node)
	return likeness >= copyFrom
}
