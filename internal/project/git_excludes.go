package project

import (
	"os"
	"path/filepath"
	"strings"
)

// Excludes are the files of ignore rules that git reads and does not ship. They may not exist.
type Excludes struct {
	Local    string   // the repository's info/exclude
	Global   string   // the person's own, for all repositories; "" if there is none
	Settings []string // the files that choose Global, but for those that they include
}

// Excludes asks git with the person's own configuration, since their `git add` decides what ships.
func (r *Repo) Excludes() Excludes {
	e := Excludes{Local: filepath.Join(r.CommonDir, "info", "exclude")}
	e.Settings = []string{filepath.Join(r.CommonDir, "config")}
	configHome := os.Getenv("XDG_CONFIG_HOME")
	if home := os.Getenv("HOME"); home != "" {
		e.Settings = append(e.Settings, filepath.Join(home, ".gitconfig"))
		if configHome == "" {
			configHome = filepath.Join(home, ".config")
		}
	}
	if configHome != "" {
		e.Global = filepath.Join(configHome, "git", "ignore")
		e.Settings = append(e.Settings, filepath.Join(configHome, "git", "config"))
	}

	cmd := r.command(r.Top, "config", "--null", "--path", "--get", "core.excludesFile")
	cmd.Env = append(cmd.Env, "GIT_CONFIG_NOSYSTEM=0")
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"} {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if out, err := cmd.Output(); err == nil { // it fails where the key is not set
		e.Global = strings.TrimSuffix(string(out), "\x00")
	}
	if e.Global != "" && !filepath.IsAbs(e.Global) {
		e.Global = filepath.Join(r.Top, e.Global)
	}
	return e
}
