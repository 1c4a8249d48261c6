package survey

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/precommit"
	"proctor/internal/lang/shell/reach"
)

// Project reads the files for package reach.
func (s *Survey) Project() reach.Project { return s.Read }

// automation is what the project's CI and task files run.
type automation struct {
	ci      []reach.Command
	actions []reach.Action
	// tasks has the commands of every task, by the directory of its file.
	tasks map[string][]reach.Command
}

func (s *Survey) automation() *automation {
	if s.automated == nil {
		result, actions := s.Project().Pipelines(s.Files)
		s.automated = &automation{ci: result.Commands, actions: actions, tasks: map[string][]reach.Command{}}
	}
	return s.automated
}

// CI returns the commands of the project's CI jobs.
func (s *Survey) CI() []reach.Command { return s.automation().ci }

func (s *Survey) tasksIn(dir string) []reach.Command {
	tasks := s.automation().tasks
	if _, read := tasks[dir]; !read {
		tasks[dir] = s.Project().FollowTasks(dir).Commands
	}
	return tasks[dir]
}

// Automated returns the commands of the project's task files, CI and pre-commit hooks that
// have these words one after the other, each from the first of those words on.
func (u *Unit) Automated(words ...string) [][]string {
	commands := slices.Concat(u.CI(), u.tasksIn("."), u.Sessions)
	if u.Dir != "." {
		commands = append(commands, u.tasksIn(u.Dir)...)
	}
	for _, hook := range u.Hooks() {
		commands = append(commands, u.Project().FollowScript(".", hook.Entry).Commands...)
	}
	var found [][]string
	for _, c := range commands {
		if at := indexOfWords(c.Words, words); at >= 0 && !IsChore(c) {
			found = append(found, c.Words[at:])
		}
	}
	return found
}

// indexOfWords takes a tool's path or module, with or without a version, for its name.
func indexOfWords(words, wanted []string) int {
	names := make([]string, len(words))
	for i, word := range words {
		names[i], _, _ = strings.Cut(path.Base(word), "@")
	}
	for i := range len(names) - len(wanted) + 1 {
		if slices.Equal(names[i:i+len(wanted)], wanted) {
			return i
		}
	}
	return -1
}

// Automates reports whether the project itself runs a tool, which counts as configuring one
// that has no file of its own. A GitHub action or a pre-commit hook with the tool's name counts too.
func (u *Unit) Automates(words ...string) bool {
	name := strings.Join(words, "-")
	return len(u.Automated(words...)) > 0 ||
		slices.ContainsFunc(u.automation().actions, func(a reach.Action) bool {
			return strings.Contains(a.Name, name) || a.With["command"] == name
		}) ||
		slices.ContainsFunc(u.Hooks(), func(h precommit.Hook) bool { return strings.Contains(h.ID, name) })
}

// IsIdle reports whether a command only prints, or steers its shell.
func IsIdle(c reach.Command) bool {
	const programs = "echo printf true : exit return set unset trap wait test [ command type which read shift pwd " +
		"dirname basename uname date sleep tput"
	return slices.Contains(strings.Fields(programs), c.Words[0])
}

// IsChore reports whether a command only installs, compiles or moves files, and so is no test or check.
func IsChore(c reach.Command) bool {
	const programs = "mkdir rm rmdir cp mv ln touch chmod cat tee sed awk grep head tail sort tr cut wc find ls git " +
		"realpath readlink mktemp tar cc c++ gcc g++ clang clang++ ar ranlib ld strip rustup apt apt-get brew"
	installs := slices.ContainsFunc(c.Words[1:min(len(c.Words), 4)], func(word string) bool {
		return slices.Contains([]string{"install", "sync", "mod", "clean", "--version", "version"}, word)
	})
	return IsIdle(c) || installs || slices.Contains(strings.Fields(programs), c.Program())
}

// An Entry is a task or script by which people run the project's tests.
type Entry struct {
	Dir  string
	Argv []string
	// Commands are all that it reaches.
	Commands []reach.Command
}

func (e Entry) String() string { return strings.Join(e.Argv, " ") }

// Entries lists the tasks and scripts of the package that are named for tests, the likeliest first.
func (u *Unit) Entries() []Entry {
	if entries, ok := u.entries[u.Dir]; ok {
		return entries
	}
	var lines [][]string
	tasks := u.Project().Tasks(u.Dir)
	for _, name := range []string{"test", "tests", "check"} {
		for _, task := range tasks {
			if len(task) == 2 && task[1] == name {
				lines = append(lines, task)
			}
		}
	}
	var entries []Entry
	for _, argv := range slices.Concat(lines, u.testScripts()) {
		entries = append(entries, Entry{u.Dir, argv, u.Project().Follow(u.Dir, argv...).Commands})
	}
	u.entries[u.Dir] = entries
	return entries
}

func (u *Unit) testScripts() [][]string {
	var lines [][]string
	for _, dir := range []string{"./", "script/", "scripts/", "bin/", "test/", "tests/"} {
		names := []string{"test", "test.sh", "run-tests", "run-tests.sh", "run_tests.sh", "runtests.sh"}
		if strings.HasPrefix(dir, "test") {
			names = append(names, "run", "run.sh")
		}
		for _, name := range names {
			script := dir + name
			text := u.Text(script)
			firstLine, _, _ := strings.Cut(text, "\n")
			switch {
			case !u.Watches(script) || text == "":
			case u.Executable(script) && strings.HasPrefix(text, "#!"):
				lines = append(lines, []string{script})
			case strings.HasPrefix(text, "#!") && strings.Contains(firstLine, "bash"):
				lines = append(lines, []string{"bash", script})
			case strings.HasSuffix(name, ".sh"):
				lines = append(lines, []string{"sh", script})
			}
		}
	}
	return lines
}
