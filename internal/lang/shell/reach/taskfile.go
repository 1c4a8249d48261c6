package reach

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var taskfileNames = []string{"Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml"}

// A taskfile is what is read of Task's settings.
type taskfile struct {
	Vars, Env variables
	Tasks     map[string]task
}

// A task is also one of a task's steps: a command, or a call of another task.
type task struct {
	Cmd, Task, Dir string
	Cmds, Deps     []task
	Vars, Env      variables
}

// UnmarshalYAML takes the short forms too: one command, or a list of them.
func (t *task) UnmarshalYAML(node *yaml.Node) error {
	type longForm task
	switch node.Kind {
	case yaml.ScalarNode:
		return node.Decode(&t.Cmd)
	case yaml.SequenceNode:
		return node.Decode(&t.Cmds)
	}
	_ = node.Decode((*longForm)(t)) // A key of another shape does not lose the task.
	return nil
}

// variables is a YAML mapping in which any value but a scalar is Unknown.
type variables map[string]string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (v *variables) UnmarshalYAML(node *yaml.Node) error {
	var nodes map[string]yaml.Node
	_ = node.Decode(&nodes) // An expression in place of the mapping sets nothing that is known.
	*v = variables{}
	for name, value := range nodes {
		var text string
		if value.Decode(&text) != nil {
			text = Unknown
		}
		(*v)[name] = text
	}
	return nil
}

func parseTaskfile(text string) taskfile {
	var t taskfile
	_ = yaml.Unmarshal([]byte(text), &t) // What can be read is followed.
	return t
}

func (w *walker) task(at scope, args []string) {
	options := parseOptions(args, "-d", "--dir", "-t", "--taskfile")
	at = options.moveTo(at, "-d", "--dir")
	file, text := w.first(at.dir, slices.Concat(options.all("-t", "--taskfile"), taskfileNames)...)
	if file == "" {
		return
	}
	addOnce(&w.TaskFiles, file)
	t := parseTaskfile(text)
	values := variables{"CLI_ARGS": strings.Join(options.passed, " "), "ROOT_DIR": path.Join(Root, path.Dir(file))}
	maps.Copy(values, t.Vars)
	names := options.rest
	if len(names) == 0 {
		names = []string{"default"}
	}
	for _, name := range names {
		w.runTask(at, file, t, name, values)
	}
}

func (w *walker) runTask(at scope, file string, t taskfile, name string, inherited variables) {
	at, ok := at.enter(file, name)
	if !ok || w.exhausted() {
		return
	}
	current := t.Tasks[name]
	values := maps.Clone(inherited)
	maps.Copy(values, current.Vars)
	fill := func(text string) string {
		return fillIn(text, "{{", "}}", func(expression string) string {
			value, set := values[strings.TrimPrefix(expression, ".")]
			if !set || strings.Contains(value, "{{") {
				return Unknown
			}
			return value
		})
	}
	for _, dependency := range current.Deps {
		w.runTask(at, file, t, cmp.Or(dependency.Task, dependency.Cmd), inherited)
	}
	own := at
	own.dir = Resolve(path.Dir(file), fill(current.Dir))
	for _, env := range []variables{t.Env, current.Env} {
		for name, value := range env {
			own = own.with(name, fill(value))
		}
	}
	w.shell(own, fill(current.Cmd), nil)
	for _, step := range current.Cmds {
		if step.Task == "" {
			w.shell(own, fill(step.Cmd), nil)
			continue
		}
		passed := maps.Clone(inherited)
		maps.Copy(passed, step.Vars)
		w.runTask(at, file, t, step.Task, passed)
	}
}
