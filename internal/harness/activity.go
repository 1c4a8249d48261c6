package harness

import (
	"encoding/json"
	"os"
	"slices"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// An activity is the last that the hooks saw of any agent in a checkout.
// No client tells them of an interruption, so this is all that shows where the agent's work ended.
type activity struct {
	at int64
	Act
}

// An Act is what an agent is about to do.
type Act struct {
	Writes []string `json:"writes,omitempty"`
	// Untold is for a command, or a whole turn: until the next act, the agent may write any file.
	Untold bool `json:"untold,omitempty"`
	// Rests says that the checkout is now the person's, although another session may think itself at work.
	Rests bool `json:"rests,omitempty"`
}

func activityFile(p *project.Project) string {
	return p.State("activity", ledger.SumJSON([]string{p.Root, p.Worktree()}).Short())
}

// AgentActs notes that an agent under hooks is at work now.
func AgentActs(p *project.Project, next Act) {
	_ = disk.WriteCache(activityFile(p), ledger.JSON(next)) // without it, more tests are protected
}

// HasRested reports whether the last that the hooks saw in a checkout is that some agent rested.
func HasRested(p *project.Project) bool { return lastActivity(p).Rests }

func lastActivity(p *project.Project) activity {
	file := activityFile(p)
	// The file's own time is of the same coarse clock as the project's files.
	stamp, _ := disk.OwnStamp(file)
	last := activity{at: stamp.Ctime}
	text, _ := os.ReadFile(file)
	_ = json.Unmarshal(text, &last.Act)
	return last
}

func (a activity) mayHaveWritten(path string, changed int64) bool {
	return changed <= a.at || slices.ContainsFunc(a.Writes, func(written string) bool {
		return disk.Within(disk.Resolve(path), disk.Resolve(written))
	})
}

// wasIdle reports whether the agent was surely not at work on a file when that changed.
func (a activity) wasIdle(path string, changed int64) bool {
	return !a.Untold && !a.mayHaveWritten(path, changed)
}
