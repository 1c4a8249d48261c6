package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"proctor/internal/lang/precommit"
	"proctor/internal/lang/survey"
	"proctor/internal/project/config"
)

func (a *app) preCommitCommand() *cobra.Command {
	var settings string
	var globs, defaultArgs []string
	cmd := &cobra.Command{
		Use:   "pre-commit TOOL -- COMMAND...",
		Short: "Run a command with the {version}, {major}, {dependencies}, {args} and {files} of a tool's hook",
		Args:  cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			tool, command := args[0], args[1:]
			hook, err := pinnedHook(settings, tool)
			if err != nil {
				return err
			}
			if hook.Args == nil {
				hook.Args = defaultArgs
			}
			files, err := hookFiles(hook, settings, globs)
			if err != nil {
				return err
			}
			if len(files) == 0 && slices.Contains(command, precommit.Files) {
				return fmt.Errorf("%s gives %s no file to check; correct its files and exclude", settings, tool)
			}
			return becomeCommand(hook.Fill(command, files))
		},
	}
	cmd.Flags().StringVar(&settings, "config", precommit.File, "pre-commit's settings `file`")
	cmd.Flags().StringArrayVar(&globs, "files", nil, "a `glob` of files that the hook chooses from")
	cmd.Flags().StringSliceVar(&defaultArgs, "default-args", nil, "the arguments of a hook that sets none")
	return cmd
}

func pinnedHook(settings, tool string) (precommit.Hook, error) {
	text, err := config.ReadText(settings)
	if err != nil {
		return precommit.Hook{}, err
	}
	hooks, err := precommit.Parse(text)
	if err != nil {
		return precommit.Hook{}, fmt.Errorf("%s does not parse: %w; correct it", settings, err)
	}
	hook, found := precommit.Pinned(hooks, tool)
	if !found {
		return hook, fmt.Errorf("%s no longer pins a version of %s; run `proctor init` again", settings, tool)
	}
	return hook, nil
}

// hookFiles lists the files of the current folder that match a glob and that the hook is given.
func hookFiles(hook precommit.Hook, settings string, globs []string) ([]string, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	root, _ := filepath.Abs(filepath.Dir(settings)) // It fails only where Getwd does.
	fromRoot, err := filepath.Rel(root, here)
	if err != nil {
		return nil, err
	}
	chooses := hook.Chooses()
	var files []string
	for _, glob := range globs {
		names, err := doublestar.Glob(os.DirFS("."), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("--files %s: %w", glob, err)
		}
		for _, name := range names {
			if !survey.Foreign(path.Dir(name)) && chooses(path.Join(fromRoot, name)) {
				files = append(files, "./"+name) // so that no name is taken for a flag
			}
		}
	}
	return files, nil
}

// becomeCommand replaces proctor with a command. It returns only if that can't start.
func becomeCommand(argv []string) error {
	if len(argv) == 0 {
		return errors.New("the command is empty; name a program after --")
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return fmt.Errorf("%w; install it, or correct the verifier's setup", err)
	}
	return syscall.Exec(program, argv, os.Environ())
}
