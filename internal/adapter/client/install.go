package client

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"proctor/internal/adapter/hook"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A Place is a project on this machine.
type Place struct {
	Project *project.Project
	Getenv  func(string) string
}

// Timing bounds the hooks.
type Timing struct{ Timeout, Budget time.Duration }

// self is the bare name if that leads here, so that settings can be shared with a team.
func self() string {
	path, _ := os.Executable()
	if found, err := exec.LookPath("proctor"); err == nil && disk.Resolve(found) == disk.Resolve(path) {
		return "proctor"
	}
	return path
}

func hookArgv(client string, t Timing) []string {
	argv := []string{self(), "adapter", client, "hook"}
	if t.Budget != hook.DefaultBudget {
		argv = append(argv, fmt.Sprint("--budget=", int(t.Budget.Seconds())))
	}
	return argv
}

func shellLine(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/=-") != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Advice is what a person must still do or know after installing.
func (c *Client) Advice() string { return c.afterInstall }

// Installation returns the client's file as it would be with the hooks in.
func (c *Client) Installation(at Place, t Timing) ([]Edit, error) {
	e, err := newEdit(at.Project, at.Project.Abs(c.File), 0o644)
	switch {
	case err != nil:
		return nil, err
	case c.plugin && e.before != nil && !isPlugin(e.before):
		return nil, fmt.Errorf("%s is not proctor's; move it away", c.File)
	case c.plugin:
		e.after = []byte(pluginFor(hookArgv(c.Name, t)))
		return []Edit{e}, nil
	}
	s, err := parseSettings(e.before)
	wanted := map[string]handler{}
	for _, event := range c.events {
		wanted[event.name] = c.handlerFor(event.kind, t)
	}
	present := registered(e.path, c.Name)
	if e.after = e.before; len(present) == len(wanted) && len(c.missing(present)) == 0 && !slices.ContainsFunc(present, func(r registration) bool { return r.handler != wanted[r.event] }) {
		return []Edit{e}, nil
	} else if err == nil {
		s.remove(c.Name)
	}
	for _, event := range c.events {
		if err == nil {
			err = s.add(event.name, wanted[event.name])
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s was left alone, since it can't be read: %w; correct it", c.File, err)
	}
	e.after, e.wasOurs = s.bytes(), len(present) > 0
	return []Edit{e}, nil
}

func isPlugin(text []byte) bool {
	opening, _, _ := strings.Cut(plugin, ". ")
	return bytes.HasPrefix(text, []byte(opening))
}

func (c *Client) handlerFor(kind hook.Kind, t Timing) handler {
	h := handler{Type: "command", Command: shellLine(hookArgv(c.Name, t))}
	switch {
	case kind == hook.Stop:
		t.Timeout += t.Budget
	case kind == hook.End && c.longestEnd > 0:
		t.Timeout = min(t.Timeout, c.longestEnd)
	case kind == hook.BeforeTool && c.failsClosed:
		h.OnFailure = "block"
	}
	if h.Timeout = int64(t.Timeout.Seconds()); c.millisecondTimeouts {
		h.Timeout *= 1000
	}
	return h
}

// Removal returns the client's file as it would be with the hooks out.
func (c *Client) Removal(at Place) ([]Edit, error) {
	e, err := newEdit(at.Project, at.Project.Abs(c.File), 0o644)
	switch e.after = e.before; {
	case err != nil || e.before == nil || e.undo():
	case c.plugin && isPlugin(e.before):
		e.after = nil
	case !c.plugin:
		var s *settings
		if s, err = parseSettings(e.before); err != nil {
			return nil, fmt.Errorf("%s was left alone, since it can't be read: %w; correct it", c.File, err)
		}
		s.remove(c.Name)
		e.after = s.bytes()
	}
	return []Edit{e}, err
}

func (c *Client) missing(present []registration) (names []string) {
	for _, event := range c.events {
		if !slices.ContainsFunc(present, func(r registration) bool { return r.event == event.name && (r.matcher == "" || r.matcher == "*") }) {
			names = append(names, event.name)
		}
	}
	return names
}
