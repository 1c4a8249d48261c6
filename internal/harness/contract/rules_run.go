package contract

import (
	"fmt"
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
