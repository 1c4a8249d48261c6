package client

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"proctor/internal/project/disk"
)

// A Status says whether the hooks would run.
type Status struct {
	Client    string   `json:"client"`
	Installed bool     `json:"installed"`
	Active    bool     `json:"active"`
	Problems  []string `json:"problems"`

	// Awaits means that the only problems are questions which the client will ask at its next start.
	Awaits bool `json:"-"`
}

// Status reads the client's settings, and starts nothing.
func (c *Client) Status(at Place) Status {
	s, again := Status{Client: c.Name, Problems: []string{}}, "; run `proctor adapter "+c.Name+" install`"
	path, program := at.Project.Abs(c.File), ""
	if problem := oversized(at, path); problem != "" {
		s.Problems = append(s.Problems, problem)
		return s
	}
	if text, _ := disk.ReadUpTo(path, largestSettings); c.plugin {
		var argv []string
		_, line, _ := strings.Cut(string(text), "const command = ")
		if s.Installed = json.NewDecoder(strings.NewReader(line)).Decode(&argv) == nil && len(argv) > 0; s.Installed {
			if program = argv[0]; strings.ReplaceAll(string(text), "\r\n", "\n") != pluginFor(argv) {
				s.Problems = append(s.Problems, c.File+" was edited, or is from another version"+again)
			}
		}
	} else if present := registered(path, c.Name); len(present) > 0 {
		program, _, _ = strings.Cut(present[0].Command, " adapter ")
		if s.Installed, program = true, strings.ReplaceAll(strings.Trim(program, "'"), `'\''`, "'"); len(c.missing(present)) > 0 {
			s.Problems = append(s.Problems, c.File+" lacks "+strings.Join(c.missing(present), ", ")+again)
		}
	}
	if !s.Installed {
		s.Problems = append(s.Problems, "they are not installed"+again)
		return s
	} else if _, err := exec.LookPath(program); err != nil {
		s.Problems = append(s.Problems, "they start "+program+", which is not there"+again)
	}
	s.Problems = append(s.Problems, c.allObstacles(at)...)
	if c.awaited != nil {
		awaited := c.awaited(at)
		s.Awaits = len(s.Problems) == 0 && len(awaited) > 0
		s.Problems = append(s.Problems, awaited...)
	}
	s.Active = len(s.Problems) == 0
	return s
}

// HooksGone says why the settings as they are now would stop the hooks, or is "".
func (c *Client) HooksGone(at Place) string {
	if off := c.allObstacles(at); len(off) > 0 {
		return off[0]
	} else if missing := c.missing(registered(at.Project.Abs(c.File), c.Name)); len(missing) > 0 {
		return c.File + " now lacks proctor's hook for " + strings.Join(missing, ", ")
	}
	return ""
}

// allObstacles begins with the settings that are too large to read, since they may say anything.
func (c *Client) allObstacles(at Place) (found []string) {
	if c.settingsFiles != nil {
		for _, file := range c.settingsFiles(at) {
			if problem := oversized(at, file); problem != "" {
				found = append(found, problem)
			}
		}
	}
	return append(found, c.obstacles(at)...)
}

// oversized names a file that the client would read and proctor does not, or is "".
func oversized(at Place, file string) string {
	if info, err := os.Stat(file); err == nil && info.Size() > largestSettings<<20 {
		return fmt.Sprintf("%s is over %d MiB, so what it says of the hooks is unknown; make it smaller", at.Project.Rel(file), largestSettings)
	}
	return ""
}
