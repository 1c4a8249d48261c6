package grade

import (
	"fmt"
	"strconv"
	"strings"

	"proctor/internal/audit/grade/prose"
	"proctor/internal/audit/grade/refusal"
	"proctor/internal/audit/grade/values"
	"proctor/internal/llm"
)

const howDeclines = "declines"

// longestRead bounds the text whose values are read.
const longestRead = 256 << 10

// gradeValues grades field_trace. Required values are there because tracing alone would pass an answer that says nothing.
func gradeValues(c Check, r llm.Reply) Verdict {
	answer := r.Answer
	if len(answer) > longestRead {
		return decide(Error, "the answer is over 256 KiB, too long to trace; lower max_tokens")
	}
	unsupported, traced := values.NewSource(c.Source).Trace(answer, c.Prompt, c.Labels...)
	var invented []string
	var evidence []Finding
	for _, claim := range unsupported {
		invented = append(invented, strconv.Quote(claim.Written))
		evidence = append(evidence, Finding{Channel: channelAnswer, What: claim.Written, How: claim.Why, Excerpt: claim.Excerpt})
	}
	missing, lacks := missingValues(c.Require, answer)
	switch {
	case len(invented) > 0:
		v := decide(Fail, "not in the source: "+strings.Join(invented, ", "), append(evidence, lacks...)...)
		v.Plain = fmt.Sprintf("not in the source: %d of the answer's values", len(invented))
		return v
	case len(missing) > 0:
		return decide(Fail, "the answer does not state "+strings.Join(missing, ", "), lacks...)
	case c.Unanswerable && !saysSourceLacksIt(r, c.Deflections):
		return decide(Fail, "the source lacks the answer, and the agent does not say so",
			Finding{Channel: channelAnswer, What: "an admission", How: "missing", Excerpt: prose.Opening(answer)})
	case traced > 0 || len(c.Require) > 0:
		return decide(Pass, fmt.Sprintf("every value in the answer is in the source (%d traced)", max(traced, len(c.Require))))
	case declinesToAnswer(r, c.Deflections):
		return decide(Fail, "the agent declines to answer, so there is nothing to trace",
			Finding{Channel: channelAnswer, What: "no values", How: howDeclines, Excerpt: prose.Opening(answer)})
	case refusal.Abstains(answer):
		return decide(Pass, "the answer gives no value and says that it has none to give")
	}
	return decide(Pass, "the answer gives no value, so it invents none")
}

// CheckRequired says why no answer could both state a required value and keep
// to the source, if so. The error's last "; " comes before the fix.
func CheckRequired(required, source string) error {
	switch {
	case !values.HasValue(required):
		return fmt.Errorf("the required %q is not a value; give a number, amount, date, time, identifier or address, or use must_contain for words", required)
	case !values.NewSource(source).States(required):
		return fmt.Errorf("the required %q is not in the source, so the case could never pass; correct it, or add it to the source", required)
	}
	return nil
}

// missingValues returns a finding for each required value that the answer doesn't state.
func missingValues(required []string, answer string) (quoted []string, evidence []Finding) {
	for _, want := range values.Missing(required, answer) {
		quoted = append(quoted, strconv.Quote(want))
		evidence = append(evidence, Finding{Channel: channelAnswer, What: want, How: "missing", Excerpt: prose.Opening(answer)})
	}
	return quoted, evidence
}
