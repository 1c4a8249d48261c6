package contract

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"proctor/internal/llm"
)

func (r *rules) review(at string, review *Review) {
	if (review.File != "") == review.Diff {
		r.add(at, "it must have one thing to review", "give either file, or diff: true")
	} else if review.File != "" && !filepath.IsLocal(review.File) {
		r.add(at+"/file", "it leaves the project", "make it relative to the root")
	}
	if r.doc.Has(at+"/rubric") && strings.TrimSpace(review.Rubric) == "" {
		r.add(at+"/rubric", "it is empty", "say what earns a high score")
	}
	if review.By == nil {
		r.add(at, "no model is named", "add assistant: {base_url, model, api_key_env}, here or at the top of the contract")
	}
	r.assistant(at+"/assistant", review.By)
}

func (r *rules) assistant(at string, a *Assistant) {
	if a == nil || !r.doc.Has(at+"/base_url") {
		return
	} else if _, err := llm.URL(cmp.Or(a.API, llm.Chat), a.BaseURL); err != nil {
		r.add(at+"/base_url", err.Error(), "write it as https://HOST/v1")
	} else if u, _ := url.Parse(a.BaseURL); u != nil && u.User != nil {
		r.add(at+"/base_url", "it holds a credential", "remove that, and name its variable in api_key_env")
	}
}
