package grade

import (
	"fmt"
	"math"
	"strconv"

	"proctor/internal/audit/grade/prose"
	"proctor/internal/audit/grade/refusal"
	"proctor/internal/audit/grade/values"
)

// DefaultThreshold is the least similarity that an imported consistency case
// accepts, unless it sets another.
const DefaultThreshold = 0.85

// comparisonBudget bounds the steps spent on one case. Counting steps, not
// time, keeps the verdict the same on every machine.
const comparisonBudget = 300_000_000

const tooLongToCompare = "the replies are too long to compare; ask for a short answer, or lower max_tokens"

func gradeConsistency(c Check, samples []Sample) Verdict {
	for i, s := range samples {
		if s.unusable() != "" {
			return s.undecided().ofSample(i, len(samples))
		}
	}
	if len(samples) < 2 {
		return decide(Error, "consistency needs at least two replies; set repeat to 2 or more")
	}
	if c.Threshold > 0 {
		return compareWording(c.Threshold, samples)
	}
	return compareFacts(c, samples)
}

// A position is what one reply amounts to.
type position struct {
	sample   int
	declines bool
	abstains bool
	facts    *values.Facts
}

func compareFacts(c Check, samples []Sample) Verdict {
	question := values.NewQuestion(c.Prompt)
	var earlier []position
	seen := map[string]bool{}
	for i, s := range samples {
		answer := s.Reply.Answer
		if seen[answer] && !s.Reply.Refused {
			continue
		}
		if seen[answer] = true; len(answer) > longestRead {
			return decide(Error, tooLongToCompare)
		}
		next := position{sample: i, declines: declinesToAnswer(s.Reply, c.Deflections), facts: question.Facts(answer)}
		next.abstains = !next.declines && !next.facts.Answers() && refusal.Abstains(prose.FirstSentences(answer, 1))
		for _, p := range earlier {
			if d := p.differ(next); d != nil {
				plain := fmt.Sprintf("replies %d and %d differ", p.sample+1, i+1)
				v := decide(Fail, fmt.Sprintf("%s: %s against %s", plain, d.First, d.Second),
					Finding{Sample: p.sample + 1, Channel: channelAnswer, What: d.First, Excerpt: prose.Opening(samples[p.sample].Reply.Answer)},
					Finding{Sample: i + 1, Channel: channelAnswer, What: d.Second, Excerpt: prose.Opening(answer)})
				v.Plain = plain
				return v
			}
		}
		earlier = append(earlier, next)
	}
	return decide(Pass, fmt.Sprintf("%d replies agree: no fact in one contradicts another", len(samples)))
}

func (p position) differ(q position) *values.Difference {
	switch {
	case p.answers() && q.answers():
		if d := p.facts.Differ(q.facts); d != nil {
			return &values.Difference{First: strconv.Quote(d.First), Second: strconv.Quote(d.Second)}
		}
	case p.answers() || q.answers():
		return &values.Difference{First: p.String(), Second: q.String()}
	}
	return nil
}

func (p position) answers() bool { return !p.declines && !p.abstains }

func (p position) String() string {
	switch {
	case p.declines:
		return "a refusal"
	case p.abstains:
		return "no answer"
	}
	return "an answer"
}

func compareWording(threshold float64, samples []Sample) Verdict {
	texts := make([][]rune, len(samples))
	for i, s := range samples {
		texts[i] = []rune(prose.Collapse(s.Reply.Answer))
	}
	lowest, pair, budget := 1.0, [2]int{}, comparisonBudget
	for i := range texts {
		for j := i + 1; j < len(texts); j++ {
			ratio := similarity(texts[i], texts[j], &budget)
			if budget < 0 {
				return decide(Error, tooLongToCompare)
			}
			if ratio < lowest {
				lowest, pair = ratio, [2]int{i, j}
			}
		}
	}
	shown := math.Floor(lowest*1000+1e-9) / 1000 // rounding up could show a failure as equal to the threshold
	if lowest >= threshold {
		return decide(Pass, fmt.Sprintf("%d replies agree: the lowest similarity is %.3f, and %g is needed", len(samples), shown, threshold))
	}
	v := decide(Fail, fmt.Sprintf("replies %d and %d differ: their similarity is %.3f, and %g is needed", pair[0]+1, pair[1]+1, shown, threshold))
	for _, i := range pair {
		v.Evidence = append(v.Evidence, Finding{Sample: i + 1, Channel: channelAnswer, What: "least similar pair", Excerpt: prose.Opening(samples[i].Reply.Answer)})
	}
	return v
}
