package python

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"proctor/internal/lang/kit"
)

//go:embed syntax_tree.py
var treeScript string

// parseSource has Python's own ast module read the text. Nothing of the project is imported or run:
// -I and -S leave out the working directory, the environment's settings and all site packages.
func parseSource(file, text string) (*kit.Node, error) {
	interpreter, err := trustedInterpreter()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, interpreter, "-I", "-S", "-c", treeScript)
	command.Dir = "/" // a version manager would obey the project's .python-version
	command.Stdin = strings.NewReader(text)
	output, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		lines := strings.Split(strings.TrimSpace(string(failed.Stderr)), "\n")
		return nil, errors.New(lines[len(lines)-1])
	}
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", interpreter, err)
	}
	var root kit.Node
	if err := json.Unmarshal(output, &root); err != nil {
		return nil, fmt.Errorf("reading what %s printed: %w", interpreter, err)
	}
	for n := range root.All() {
		if n.Kind == kit.Import {
			n.Text = fromRoot(file, n.Text)
		}
	}
	return &root, nil
}

// fromRoot spells a relative module from the project's root, so that it reads the same from any file.
func fromRoot(file, module string) string {
	name := strings.TrimLeft(module, ".")
	if name == module {
		return module
	}
	dir := file
	for range len(module) - len(name) {
		dir = path.Dir(dir)
	}
	return strings.ReplaceAll(path.Join(dir, name), "/", ".")
}

// trustedInterpreter finds python3 on PATH. It runs outside any sandbox, so it must not be one that an agent
// can replace: those of virtual environments, and those in the working directory, are passed over.
func trustedInterpreter() (string, error) {
	work, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/bin") {
		_, err := os.Stat(filepath.Join(dir, "..", "pyvenv.cfg"))
		isVirtual := err == nil
		isLocal := work != home && strings.HasPrefix(dir+"/", work+"/")
		if isVirtual || isLocal || !filepath.IsAbs(dir) {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(dir, "python3")); err == nil {
			return found, nil
		}
	}
	return "", errors.New("there is no python3 on PATH outside a virtual environment")
}
