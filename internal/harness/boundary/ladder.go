package boundary

import (
	"cmp"
	"fmt"
)

// A Ladder lists models, the cheapest first.
type Ladder struct {
	Models      []string `json:"models,omitempty"`
	StepUpAfter int      `json:"step_up_after,omitempty"` // red gates on each; 1 by default
}

// Choose returns the model that follows some red gates, and why. It is "" if the ladder is empty.
func (l Ladder) Choose(reds int) (model, why string) {
	rung := min(reds/cmp.Or(l.StepUpAfter, 1), len(l.Models)-1)
	after := fmt.Sprintf("after %d red gate", reds)
	if reds != 1 {
		after += "s"
	}
	switch {
	case rung < 0:
		return "", "no model is named, so the agent chooses"
	case len(l.Models) == 1:
		why = "the only model"
	case reds == 0:
		why = fmt.Sprintf("rung 1 of %d, to begin with", len(l.Models))
	case rung*cmp.Or(l.StepUpAfter, 1) == reds:
		why = fmt.Sprintf("stepped up to rung %d of %d %s", rung+1, len(l.Models), after)
	default:
		why = fmt.Sprintf("still rung %d of %d %s", rung+1, len(l.Models), after)
	}
	return l.Models[rung], why
}
