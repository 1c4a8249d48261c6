package values

import (
	"math"
	"slices"
	"strings"

	"proctor/internal/audit/grade/prose"
)

// A Claim is a value that an answer states and its source does not.
type Claim struct {
	Written string
	// Why is such as "date not in the source".
	Why     string
	Excerpt string
}

// A tracer holds one answer beside its source and its question.
type tracer struct {
	source, answer *Source
	prompt         string
	question       *Source // read only if a value needs it
	words          int
}

// Trace returns the first few values of an answer that the source does not
// support, and the number that it does. The question may be empty.
func (s *Source) Trace(answer, question string, documents ...string) (unsupported []Claim, traced int) {
	const most = 10
	t := tracer{source: s, answer: index(read(answer)), prompt: question, words: len(strings.Fields(answer))}
	cited := citations(t.answer.text, documents)
	for _, v := range t.answer.values {
		supported, misplaced := t.supports(s, v)
		if at := t.answer.span(v); !supported && !misplaced && v.kind != kindPointer &&
			slices.ContainsFunc(cited, func(name prose.Span) bool { return name.Start <= at.Start && at.End <= name.End }) {
			continue
		}
		misnamed := supported && s.misnamesDay(v)
		if supported && !misnamed {
			if v.kind != kindPointer && (!v.loose || v.amount > 1 && !v.ordinal || v.kind == kindTime) {
				traced++
			}
			continue
		}
		written := t.answer.written(v)
		if slices.ContainsFunc(unsupported, func(c Claim) bool { return c.Written == written }) || t.claimsNothing(v) || t.echoes(v) {
			continue
		}
		why := v.kind + " not in the source"
		if misnamed {
			written, why = t.answer.withWeekday(v), "date that falls on another weekday"
		} else if misplaced {
			why = v.kind + " that the source gives for something else"
		}
		if unsupported = append(unsupported, Claim{written, why, prose.Excerpt(t.answer.text, t.answer.span(v))}); len(unsupported) == most {
			break
		}
	}
	return unsupported, traced
}

func (t *tracer) supports(s *Source, v *value) (supported, misplaced bool) {
	equals := s.equals(v)
	if equals != nil && !t.misplaces(s, v, equals) {
		return true, false
	}
	return s.hasOtherwise(v) || s.rounds(v), equals != nil
}

// misplaces reports whether the source has v's figure only for other things,
// and another figure for the thing that the answer speaks of.
func (t *tracer) misplaces(s *Source, v *value, equals []*value) bool {
	// margin is how many more neighbouring words a rival must share.
	const margin = 2
	rivals := s.rivals(v)
	switch {
	case v.kind == kindPointer:
		return v.backwards || t.miscites(s, v)
	case len(equals) >= crowd || rivals == nil:
		return false
	case v.days != 0: // the hours must be right for at least one of the days
		return slices.ContainsFunc(rivals, func(other *value) bool {
			return other.days&v.days != 0 && other.role == closes && other.measures == nil
		}) &&
			!slices.ContainsFunc(equals, func(other *value) bool { return other.days&v.days != 0 || other.days == 0 && other.role != alone })
	case v.kind != kindNumber:
		return false
	}
	isOverall := func(other *value) bool { return other.overall && other.field }
	if v.overall && v.measuredIn(dimensionStars) && slices.ContainsFunc(rivals, isOverall) {
		return !slices.ContainsFunc(equals, isOverall)
	}
	best, sameThing := 0, false
	for _, other := range equals {
		best = max(best, shared(v.near, other.near))
		sameThing = sameThing || other.kind != kindNumber || shared(v.tags(), other.tags()) > 0 ||
			v.units != nil && (other.units != nil || other.field) || shared(v.measures, other.measures) > 0
	}
	return slices.ContainsFunc(rivals, func(rival *value) bool {
		overlap := shared(v.near, rival.near)
		closer := overlap >= best+margin && overlap > margin || !sameThing && (best == 0 || overlap > best || overlap == best && v.units == nil)
		// The source has this range with another end, and v's figure ends no range that way.
		closer = closer || overlap >= best && v.sharesRange(rival) && !slices.ContainsFunc(equals, func(other *value) bool {
			return other.other != nil && other.isUpper() == v.isUpper() || other.hedge > about
		})
		if v.sharesRange(rival) && overlap > best && overlap >= margin && !slices.Contains(equals, rival) && !slices.ContainsFunc(equals, v.sharesRange) {
			return true // one end is from this range, and the other from a range for something else
		}
		return closer && !slices.Contains(equals, rival) && (!sameThing && best == 0 && v.units != nil || !t.answer.has(rival))
	})
}

func (v *value) isUpper() bool { return v.other.first < v.first }

// sharesRange reports whether two values are the same end of ranges whose other ends are equal.
func (v *value) sharesRange(w *value) bool {
	return v.other != nil && w.other != nil && v.isUpper() == w.isUpper() && v.other.amount == w.other.amount
}

// claimsNothing reports whether v is what an honest answer adds of its own.
func (t *tracer) claimsNothing(v *value) bool {
	a, s := t.answer, t.source
	switch {
	case v.kind == kindPointer: // it is wrong only if the source numbers such parts, and has no such one
		if v.backwards {
			return false
		}
		if v.label == "step" || a.at(v.first).startsLine && s.alike["part "+v.label] == nil {
			return v.amount >= 1 && v.amount <= mostLoose || a.at(v.first).startsLine && v.amount == 0 || a.stated[v.label+" "+numberKey(v.amount-1)] != nil || a.listSizes[int(v.amount)]
		}
		return s.alike["part "+v.label] == nil && v.amount <= mostLoose
	case v.kind == kindScale:
		return v.amount == 5 && s.alike[kindScale] == nil
	case v.kind != kindNumber:
		return v.loose && v.role == alone
	case a.daysAWeek(v.next - 1):
		return s.tally(v.amount, daysOpen)
	case v.units != nil:
		return v.loose && !t.replacesPeriod(v)
	case v.noun == "word" || v.label == "count" && slices.Contains(v.near, "word"):
		return math.Abs(v.amount-float64(t.words)) <= float64(t.words)/2
	}
	if v.amount != math.Trunc(v.amount) || v.ordinal {
		return v.loose
	}
	for j := v.next; j < v.next+3; j++ {
		if a.isPlural(j) || v.amount == 1 && a.isContent(j) {
			word := stem(a.at(j).lower)
			if a.listSizes[int(v.amount)] || a.enumerates(v) || s.tally(v.amount, word) || s.tally(v.amount, strings.TrimSuffix(word, "er")) {
				return true
			}
		}
	}
	// A small number in words is a claim only if the source counts the same thing.
	counted := v.counts && v.amount > 1 && v.hedge == exactly && !a.is(v.first-1, "the", "these", "those", "first", "last", "other", "or") && s.alike["of "+v.noun] != nil
	return v.loose && !counted
}

// replacesPeriod reports whether a period such as "a year" stands where the source has another.
func (t *tracer) replacesPeriod(v *value) bool {
	a := t.answer
	if v.hedge != exactly || !a.is(v.next-1, "hour", "week", "month", "year") || !a.is(v.first-1, "last", "lasts", "takes", "take", "for", "within", "is") {
		return false
	}
	return slices.ContainsFunc(t.source.rivals(v), func(rival *value) bool {
		return shared(v.near, rival.near) > 1 && rival.other == nil && rival.hedge == exactly && !a.has(rival)
	})
}

// echoes reports whether v comes from the question, and the answer does not
// adopt it in place of the source's own figure.
func (t *tracer) echoes(v *value) bool {
	if t.question == nil {
		t.question = NewSource(t.prompt)
	}
	// A question often holds a copy of the source, which must not excuse a misplaced value.
	asked := slices.DeleteFunc(t.question.equals(v), func(q *value) bool {
		return slices.ContainsFunc(t.source.equals(q), func(own *value) bool { return slices.Equal(own.near, q.near) }) ||
			q.counts && v.noun != q.noun && q.noun == "word"
	})
	if len(asked) == 0 {
		return v.kind != kindNumber && t.question.hasOtherwise(v)
	}
	if t.answer.denies(v) {
		return true
	}
	return !slices.ContainsFunc(t.source.rivals(v), func(rival *value) bool {
		sameThing := shared(v.near, rival.near)+shared(asked[0].near, rival.near) > 0
		isLimit := rival.hedge > about && rival.hedge != v.hedge
		return sameThing && !isLimit && !t.answer.has(rival)
	})
}

var isNegation = wordSet("no not never neither nor cannot can't won't don't doesn't didn't isn't aren't wasn't weren't hasn't haven't couldn't wouldn't shouldn't mustn't unable")

// denies reports whether v's sentence negates it or only supposes it.
func (p *passage) denies(v *value) bool {
	const reach = 20
	for j := v.first - reach; j < v.next+reach; j++ {
		if p.at(j).sentence == p.at(v.first).sentence &&
			(isNegation(p.at(j).lower) || p.is(j, "incorrect", "wrong", "mentioned", "ago") || j < v.first && p.is(j, "if", "whether", "since", "instead", "rather", "asked", "said")) {
			return true
		}
	}
	return false
}
