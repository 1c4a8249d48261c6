package wire

import "cmp"

// wireUsage has every format's names for token counts.
type wireUsage struct {
	Usage
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`

	PromptDetails     usageDetails `json:"prompt_tokens_details"`
	InputDetails      usageDetails `json:"input_tokens_details"`
	CompletionDetails usageDetails `json:"completion_tokens_details"`
	OutputDetails     usageDetails `json:"output_tokens_details"`
}

type usageDetails struct {
	Cached    int `json:"cached_tokens"`
	Reasoning int `json:"reasoning_tokens"`
}

// noteUsage takes the newest counts. Anthropic's streams give the input's only at the start.
func (g *gathered) noteUsage(u *wireUsage) {
	if u == nil {
		return
	}
	old := g.usage
	g.usage = *u
	g.usage.Input, g.usage.CacheWrite, g.usage.CacheRead = cmp.Or(u.Input, old.Input), cmp.Or(u.CacheWrite, old.CacheWrite), cmp.Or(u.CacheRead, old.CacheRead)
}

// total drops negative counts, which would pay tokens back into a budget.
func (w wireUsage) total() Usage {
	u := Usage{
		PromptTokens:     max(cmp.Or(w.PromptTokens, w.Input+w.CacheWrite+w.CacheRead), 0),
		CompletionTokens: max(cmp.Or(w.CompletionTokens, w.Output), 0),
		ReasoningTokens:  max(w.CompletionDetails.Reasoning, w.OutputDetails.Reasoning, w.ReasoningTokens, 0),
		CachedTokens:     max(w.PromptDetails.Cached, w.InputDetails.Cached, w.CacheRead, w.CachedTokens, 0),
		CacheWriteTokens: max(w.CacheWrite, 0),
	}
	u.TotalTokens = max(w.TotalTokens, u.PromptTokens+u.CompletionTokens)
	return u
}
