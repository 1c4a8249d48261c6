package session

import (
	"slices"
	"testing"

	"proctor/internal/project"
)

func TestWhichUpstreamCountsAfterASessionMovedIt(t *testing.T) {
	before, forged, later := Tip{"main", "1"}, Tip{"main", "2"}, Tip{"main", "3"}
	topic, topicLater := Tip{"topic", "4"}, Tip{"topic", "5"}
	for _, c := range []struct {
		name            string
		left, now, want Tip
		main            project.ObjectID
		fetched         []Tip
	}{
		{"moved", forged, forged, before, "2", nil},
		{"deleted", Tip{}, Tip{}, before, "", nil},
		{"moved, and another branch fetched", forged, forged, before, "2", []Tip{{"topic", "2"}}},
		{"moved, and fetched", forged, forged, forged, "2", []Tip{forged}},
		{"moved again by a person", forged, later, later, "3", nil},
		{"redirected", topic, topic, before, "1", nil},
		{"redirected, and all fetched", topic, topicLater, later, "3", []Tip{topicLater, later}},
		{"redirected, and that fetched", topic, topic, before, "1", []Tip{topic}},
		{"renamed on the remote", topic, topic, topic, "", []Tip{topic}},
		{"redirected back by a person", topic, later, later, "3", nil},
	} {
		last := lastMove{Move: Move{Trusted: before, Left: c.left}}
		wasFetched := func(tip Tip) bool { return slices.Contains(c.fetched, tip) }
		if got := last.settle(c.now, wasFetched, func(string) project.ObjectID { return c.main }); got != c.want {
			t.Errorf("%s: %v counts, want %v", c.name, got, c.want)
		}
	}
}
