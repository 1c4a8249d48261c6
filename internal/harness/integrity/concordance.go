package integrity

import (
	"index/suffixarray"
	"slices"
	"strings"
	"sync"

	"proctor/internal/harness/baseline"
	"proctor/internal/lang"
)

// A concordance finds tests' names in one version of the changed files, without reading them all for each name.
type concordance struct {
	lines  []func() []string // of each file
	index  *suffixarray.Index
	spans  []span
	breaks []int          // the offsets of the index's line ends
	bulky  map[int]string // fixtures that would cost more to index than to search
	known  map[string]places
}

type span struct{ file, start, end int }

// places holds a line's number for each file, which is named by its position among the changes.
type places map[int]int

func newConcordance(changes []baseline.Change, version func(baseline.Change) *baseline.Version) *concordance {
	const roomForFixtures = 4 << 20
	c := &concordance{bulky: map[int]string{}, known: map[string]places{}}
	var joined []byte
	for file, change := range changes {
		text := version(change).Text()
		c.lines = append(c.lines, sync.OnceValue(func() []string { return strings.Split(text, "\n") }))
		if lang.NameOf(change.Path) == "" && len(joined)+len(text) > roomForFixtures {
			c.bulky[file] = text
		} else if text != "" {
			c.spans = append(c.spans, span{file, len(joined), len(joined) + len(text)})
			joined = append(joined, text...)
		}
	}
	for offset, b := range joined {
		if b == '\n' {
			c.breaks = append(c.breaks, offset)
		}
	}
	c.index = suffixarray.New(joined)
	return c
}

// find returns where each file first has some words.
func (c *concordance) find(words string) places {
	found := places{}
	offsets := c.index.Lookup([]byte(words), -1)
	slices.Sort(offsets)
	for _, offset := range offsets {
		i, _ := slices.BinarySearchFunc(c.spans, offset+1, func(s span, end int) int { return s.end - end })
		if in := c.spans[i]; found[in.file] == 0 && offset+len(words) <= in.end {
			first, _ := slices.BinarySearch(c.breaks, in.start)
			line, _ := slices.BinarySearch(c.breaks, offset)
			found[in.file] = line - first + 1
		}
	}
	for file, text := range c.bulky {
		if before, _, has := strings.Cut(text, words); has {
			found[file] = strings.Count(before, "\n") + 1
		}
	}
	return found
}

// declarations returns where each file declares a test.
func (c *concordance) declarations(name string) places {
	own := declared(name)
	if c.known[own] == nil {
		c.known[own] = places{}
		for _, spelling := range spellings(own) {
			for file, line := range c.find(spelling) {
				if c.known[own][file] == 0 {
					c.known[own][file] = line
				}
			}
		}
	}
	return c.known[own]
}
