// Package reach finds the commands that another command would run, without running any.
//
// [Project.Follow] starts from one command line, such as `make test`, and follows it
// through Makefiles, justfiles, Taskfiles, package.json scripts, tox's settings and shell
// scripts. [Project.Pipelines] does the same for the jobs of the project's CI.
//
// The answer is what may run: both branches of a shell's condition count. What only a run
// could tell, such as a program's output, is replaced by [Unknown].
package reach

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// Unknown stands for a part of a word that can't be known without running something.
	Unknown = "…"
	// Root stands for the project's root in a word that holds an absolute path.
	Root = "/@root"

	// These bound the work on files that call each other without end.
	maxDepth = 24
	maxSteps = 20000
	maxWord  = 1 << 16
)

// A Project reads one file by its slash-separated path from the root. It returns "" for a
// file that is missing, and leaves out a byte order mark.
type Project func(name string) string

// A Command is one program that may be started.
type Command struct {
	// Words start at the program, after wrappers such as env and timeout.
	Words []string
	// Env has the variables that the project's files set for it.
	Env map[string]string
	// Dir is where it runs, from the root. It is Unknown if it can't be told or lies outside.
	Dir string
	// File is where the command is written. It is empty for the one that Follow was given.
	File string
	// Needs names what its CI job has that an ordinary machine lacks, if anything.
	Needs string
	// Followed is true if the commands that it runs come after it in the result.
	Followed bool
}

// Program is the last name of the command's first word.
func (c Command) Program() string { return path.Base(c.Words[0]) }

// NamesNoTask reports whether the command of a task runner leaves the choice to the task file.
func (c Command) NamesNoTask() bool {
	options := parseOptions(c.Words[1:], "-C", "--directory", "-f", "--file", "-j")
	return !slices.ContainsFunc(options.rest, func(word string) bool { return !strings.Contains(word, "=") })
}

// String spells the command for a person.
func (c Command) String() string { return strings.ReplaceAll(strings.Join(c.Words, " "), Root, ".") }

// A Result is all that a command reaches.
type Result struct {
	Commands []Command
	// TaskFiles are the Makefiles and the like whose tasks run.
	TaskFiles []string
	// Scripts are the project's own files that are run as programs or sourced, in any language.
	Scripts []string
	// Calls say how each of the scripts is reached.
	Calls []Call
	// ShellTexts are the scripts and recipes that a shell is given, with a task runner's variables filled in.
	ShellTexts []string
}

// A Call is one use of a script.
type Call struct {
	From, Script string // From is empty for the command that Follow was given
	Sourced      bool
	IsProgram    bool // it is started by its own path, and not given to an interpreter
}

func (w *walker) addCall(call Call) {
	addOnce(&w.Scripts, call.Script)
	if !slices.Contains(w.Calls, call) {
		w.Calls = append(w.Calls, call)
	}
}

// Follow returns argv, which runs in dir, and all that it reaches.
func (p Project) Follow(dir string, argv ...string) Result {
	w := &walker{project: p}
	w.command(scope{dir: path.Clean(dir)}, argv)
	return w.Result
}

// FollowScript is [Project.Follow] for the text of a shell script.
func (p Project) FollowScript(dir, script string) Result {
	w := &walker{project: p}
	w.shell(scope{dir: path.Clean(dir)}, script, nil)
	return w.Result
}

// Tasks lists the tasks of the task files in dir, each as the command line that runs it.
func (p Project) Tasks(dir string) [][]string {
	w := &walker{project: p}
	at := scope{dir: dir}
	var tasks [][]string
	for _, target := range w.loadMakefile(at, nil, nil).targets {
		tasks = append(tasks, []string{"make", target})
	}
	_, text := w.first(dir, justfileNames...)
	for _, recipe := range parseJustfile(text).recipes {
		if !recipe.needsArguments() {
			tasks = append(tasks, []string{"just", recipe.name})
		}
	}
	_, text = w.first(dir, taskfileNames...)
	for _, name := range slices.Sorted(maps.Keys(parseTaskfile(text).Tasks)) {
		tasks = append(tasks, []string{"task", name})
	}
	for _, name := range w.loadTox(dir).names() {
		tasks = append(tasks, []string{"tox", "-e", name})
	}
	return tasks
}

// FollowTasks follows all of [Project.Tasks].
func (p Project) FollowTasks(dir string) Result {
	w := &walker{project: p}
	m := w.loadMakefile(scope{dir: dir}, nil, nil)
	made := map[string]bool{}
	for _, target := range m.targets {
		m.build(target, made)
	}
	for _, task := range p.Tasks(dir) {
		if task[0] != "make" {
			w.command(scope{dir: dir}, task)
		}
	}
	return w.Result
}

// A scope is where a command is written, and what it inherits.
type scope struct {
	dir, file, needs string
	env              map[string]string
	// callers are the tasks and scripts that led here.
	callers []string
}

// with returns the scope with one more variable. Scopes share their maps, so it copies.
func (s scope) with(name, value string) scope {
	env := map[string]string{}
	maps.Copy(env, s.env)
	env[name] = value
	s.env = env
	return s
}

// enter returns the scope of a task or script, or false if that is already running.
func (s scope) enter(file, task string) (scope, bool) {
	caller := file + " " + task
	if len(s.callers) >= maxDepth || slices.Contains(s.callers, caller) {
		return s, false
	}
	s.file = file
	s.callers = append(slices.Clip(s.callers), caller)
	return s, true
}

// Resolve returns the path from the root of a word that a command in dir uses, or Unknown.
func Resolve(dir, word string) string {
	if rest, ok := strings.CutPrefix(word, Root); ok {
		dir, word = ".", "."+rest
	}
	name := path.Join(dir, word)
	if path.IsAbs(word) || strings.HasPrefix(word, "~") || !fs.ValidPath(name) || !Known(dir, word) {
		return Unknown
	}
	return name
}

// Known reports whether no part of the words is [Unknown].
func Known(words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, Unknown) })
}

type walker struct {
	project Project
	steps   int
	Result
}

// exhausted counts one step of work, and reports whether there have been too many.
func (w *walker) exhausted() bool {
	w.steps++
	return w.steps > maxSteps
}

func (w *walker) read(name string) string {
	if !Known(name) {
		return ""
	}
	return strings.ReplaceAll(w.project(name), "\r\n", "\n")
}

// first returns the path and text of the first of the names that is in dir.
func (w *walker) first(dir string, names ...string) (file, text string) {
	for _, name := range names {
		file = Resolve(dir, name)
		if text = w.read(file); text != "" {
			return file, text
		}
	}
	return "", ""
}

func addOnce(list *[]string, name string) {
	if !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
}

// command records one command and follows it.
func (w *walker) command(at scope, words []string) {
	at, words = unwrap(at, words)
	if len(words) == 0 || w.exhausted() {
		return
	}
	index := len(w.Commands)
	w.Commands = append(w.Commands, Command{Words: words, Env: at.env, Dir: at.dir, File: at.file, Needs: at.needs})
	switch args := words[1:]; path.Base(words[0]) {
	case "make", "gmake":
		w.make(at, args)
	case "just":
		w.just(at, args)
	case "task", "go-task":
		w.task(at, args)
	case "npm", "pnpm", "yarn", "bun":
		w.packageScript(at, path.Base(words[0]), args)
	case "tox":
		w.tox(at, args)
	case "sh", "bash", "dash", "zsh", "ksh":
		w.startShell(at, args)
	default:
		w.program(at, words)
	}
	w.Commands[index].Followed = len(w.Commands) > index+1
}

// startShell follows `sh -c TEXT` and `sh FILE`.
func (w *walker) startShell(at scope, args []string) {
	inline := false
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		flag := args[0]
		args = args[1:]
		if strings.HasPrefix(flag, "--") {
			continue
		}
		inline = inline || strings.Contains(flag, "c")
		if strings.HasSuffix(flag, "o") && len(args) > 0 {
			args = args[1:]
		}
	}
	switch {
	case len(args) == 0:
	case inline:
		if inner, ok := at.enter(at.file, args[0]); ok {
			w.shell(inner, args[0], args[1:])
		}
	default:
		w.shellScript(at, args)
	}
}

func (w *walker) shellScript(at scope, words []string) {
	file, text := w.first(at.dir, words[0])
	inner, ok := at.enter(file, "")
	if file == "" || !ok {
		return
	}
	w.addCall(Call{From: at.file, Script: file})
	w.shell(inner, text, slices.Concat([]string{path.Join(Root, file)}, words[1:]))
}

// program notes a file of the project that is run by its path or by an interpreter, and
// follows it if it is a shell script.
func (w *walker) program(at scope, words []string) {
	if isInterpreter(path.Base(words[0])) {
		operands := parseOptions(words[1:], "-m", "-c", "-e", "-W", "-X", "-r", "--require", "--import")
		if len(operands.rest) > 0 && !operands.has("-m", "-c", "-e", "--test") {
			if file, _ := w.first(at.dir, operands.rest[0]); file != "" {
				w.addCall(Call{From: at.file, Script: file})
			}
		}
		return
	}
	if !strings.Contains(words[0], "/") {
		return
	}
	file, text := w.first(at.dir, words[0])
	switch {
	case file == "" || strings.Contains(text, "\x00"):
	case IsShellScript(text):
		w.shellScript(at, words)
	default:
		w.addCall(Call{From: at.file, Script: file, IsProgram: true})
	}
}

// StartsScripts reports whether a program is a shell or an interpreter.
func StartsScripts(program string) bool {
	return isInterpreter(program) || slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, program)
}

func isInterpreter(program string) bool {
	name := strings.TrimRight(program, "0123456789.")
	return slices.Contains([]string{"python", "pypy", "node", "tsx", "ruby", "perl", "php", "lua", "tclsh"}, name)
}

// IsShellScript is also true of a file with no #! line, which a shell runs itself.
func IsShellScript(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	interpreter, ok := strings.CutPrefix(line, "#!")
	return !ok || slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(word))
	})
}
