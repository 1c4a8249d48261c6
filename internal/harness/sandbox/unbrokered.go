package sandbox

import (
	"fmt"
	"os"

	"proctor/internal/harness/sandbox/revert"
)

// keepAhead stands in where nothing sees a write before it is made.
func (k *keeper) keepAhead() (err error) {
	if k.shelf == nil {
		return nil
	}
	if err := os.Setenv("PATH", k.OwnPath); err != nil { // for git
		return err
	}
	k.leftOut, err = k.shelf.FillAhead(k.Mode == Degraded)
	return err
}

// revertAtEnd stands in where nothing can stop a write by its pattern.
func (k *keeper) revertAtEnd() error {
	if !k.hasPolicy() {
		return nil
	}
	if err := k.keepAhead(); err != nil {
		return err
	}
	before, err := revert.Take(k.Policy, k.view, k.Aside, append(redirections(), k.Hide...))
	if err != nil {
		return fmt.Errorf("cannot copy the files that the agent may not write: %w", err)
	}
	k.finish = func() error { return before.Restore(k.journal, k.mayRevert) }
	return nil
}
