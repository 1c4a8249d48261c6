package contract

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"proctor/internal/llm"
)

func (r *rules) run(c *Contract) {
	if r.doc.Has("/budget/time") && c.Budget.Duration() == 0 {
		r.add("/budget/time", fmt.Sprintf("%q is not a length of time", c.Budget.Time), "write a number and a unit, such as 90m or 2h")
	}
	if r.doc.Has("/budget/usd") && c.Budget.USD == 0 {
		r.add("/budget/usd", "nothing can be done for no money", "raise it, or remove it")
	}
	r.assistant("/assistant", c.Assistant)
	for i, p := range c.Phases {
		if len(p.Models) == 0 {
			r.forbid(fmt.Sprint("/phases/", i), "without models", "step_up_after")
		}
	}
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
