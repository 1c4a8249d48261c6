package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// arguments are a command's, apart into flags and operands.
type arguments struct {
	flags    []string
	operands []string
	values   map[string]string
}

// split is told which flags take the next word.
func split(words []string, valued ...string) arguments {
	a := arguments{values: map[string]string{}}
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "--":
			a.operands = append(a.operands, words[i+1:]...)
			return a
		case slices.Contains(valued, word) && i+1 < len(words):
			i++
			a.flags, a.values[word] = append(a.flags, word), words[i]
		case len(word) > 1 && word[0] == '-':
			name, value, _ := strings.Cut(word, "=")
			a.flags, a.values[name] = append(a.flags, name), value
		default:
			a.operands = append(a.operands, word)
		}
	}
	return a
}

// has looks for one of some letters among the short flags, or for a long one.
func (a arguments) has(letters string, long ...string) bool {
	return slices.ContainsFunc(a.flags, func(flag string) bool {
		return slices.Contains(long, flag) || !strings.HasPrefix(flag, "--") && strings.ContainsAny(flag[1:], letters)
	})
}

func (r *reader) alert(why string) { r.Destructive = cmp.Or(r.Destructive, why) }

func (r *reader) command(words []string, input string) {
	if len(words) == 0 {
		return
	}
	program, rest := filepath.Base(words[0]), words[1:]
	for _, word := range rest {
		r.name(word)
	}
	switch a := split(rest); program {
	case "sudo", "env", "command", "builtin", "exec", "nohup", "nice", "timeout", "stdbuf", "xargs":
		first := slices.IndexFunc(rest, func(word string) bool {
			return word != "" && !strings.ContainsAny(word[:1], "-0123456789") && !strings.Contains(word, "=")
		})
		if first >= 0 && (program != "command" || !split(rest[:first]).has("vV")) {
			r.command(rest[first:], input)
		}
	case "sh", "bash", "zsh", "dash":
		if a.has("c") && len(a.operands) > 0 {
			input = a.operands[0]
		}
		r.apart().script(input)
	case "eval":
		r.apart().script(strings.Join(rest, " "))
	case "cd", "pushd", "popd":
		if r.dir = r.path(append(a.operands, r.variables["HOME"])[0]); program == "popd" || slices.Contains(rest, "-") {
			r.dir = ""
		}
	case "git":
		r.git(rest)
	case "apply_patch":
		r.write(Content, PatchedFiles(append(a.operands, input)[0])...)
	case "proctor":
		r.Uninstalls = r.Uninstalls || slices.Contains(rest, "adapter") && slices.Contains(rest, "uninstall") && !slices.Contains(rest, "--dry-run")
	default:
		r.fileCommand(program, rest)
		r.otherDestruction(program, rest, input)
	}
}

func (r *reader) fileCommand(program string, rest []string) {
	switch a := split(rest); program {
	case "tee", "sponge":
		r.write(Content, a.operands...)
	case "touch", "truncate":
		r.write(Content, split(rest, "-s", "-r", "-d", "-t", "--size", "--reference", "--date").operands...)
	case "mkdir":
		r.write(Folder, split(rest, "-m").operands...)
	case "rm", "rmdir", "unlink", "shred":
		if r.write(Sweep, a.operands...); program == "shred" || a.has("rR", "--recursive") {
			r.alert("it removes files for good")
		}
	case "chmod", "chown", "chgrp":
		files := a.operands
		if len(files) > 0 && !a.has("wx") { // a mode such as -w is among the flags
			files = files[1:]
		}
		if r.write(Sweep, files...); a.has("R", "--recursive") {
			r.alert("it changes the rights of a whole folder")
		}
	case "cp", "mv", "install", "ln":
		r.transfer(program, split(rest, "-t", "--target-directory", "-m", "-o", "-g", "-S"))
	case "sed", "perl":
		a = split(rest, "-e", "-f", "--expression", "--file")
		inPlace := slices.ContainsFunc(a.flags, func(flag string) bool {
			return flag == "--in-place" || strings.HasPrefix(strings.TrimLeft(flag[1:], "nEprszul0"), "i")
		})
		scripted := slices.ContainsFunc(a.flags, func(flag string) bool { return slices.Contains([]string{"-e", "-f", "--expression", "--file"}, flag) })
		files := slices.DeleteFunc(a.operands, func(word string) bool { return word == "" })
		if len(files) > 0 && !scripted {
			files = files[1:]
		}
		if inPlace {
			r.write(Content, files...)
		}
	case "dd":
		for _, word := range rest {
			if file, ok := strings.CutPrefix(word, "of="); ok {
				if r.write(Content, file); strings.HasPrefix(file, "/dev/") && file != os.DevNull {
					r.alert("it overwrites a device")
				}
			}
		}
	}
}

func (r *reader) transfer(program string, a arguments) {
	sources, target := a.operands, cmp.Or(a.values["-t"], a.values["--target-directory"])
	switch {
	case program == "install" && a.has("d"):
		r.write(Folder, sources...)
		return
	case target == "" && len(sources) < 2:
		return
	case target == "":
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	info, err := os.Stat(r.path(target))
	intoFolder := err == nil && info.IsDir() && !a.has("T") || len(sources) > 1 || strings.HasSuffix(target, "/")
	for _, source := range sources {
		to, kind := target, Entry
		if program == "cp" {
			kind = Content
		}
		if intoFolder && source == unknown || target == unknown {
			continue
		} else if intoFolder {
			to += "/" + filepath.Base(source)
		}
		if info, err := os.Stat(r.path(source)); err == nil && info.IsDir() && program != "ln" {
			kind = Folder
		}
		if r.write(kind, to); program == "mv" {
			r.write(Sweep, source)
		}
	}
}

func (r *reader) git(words []string) {
	r = r.apart()
	for len(words) > 1 && strings.HasPrefix(words[0], "-") {
		if words[0] == "-C" {
			r.dir = r.path(words[1])
		} else if words[0] == "-c" && strings.HasPrefix(strings.ToLower(words[1]), "core.hookspath") {
			r.alert("it skips git's hooks")
		}
		if words[0] == "-C" || words[0] == "-c" {
			words = words[1:] // it takes a value
		}
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	verb, a := words[0], split(words[1:], "-m", "-F", "-b", "-B", "--source")
	forced := a.has("f", "--force", "--force-with-lease")
	switch {
	case verb == "rm" && !a.has("n", "--cached"):
		r.write(Sweep, a.operands...)
	case verb == "mv":
		r.transfer("mv", a)
	case verb == "config" && len(a.operands) > 1 && strings.EqualFold(a.operands[len(a.operands)-2], "core.hooksPath") && a.operands[0] != "get":
		r.write(Content, ".git/config")
	case (verb == "commit" || verb == "push") && a.has("", "--no-verify") || verb == "commit" && a.has("n"):
		r.alert("it skips git's hooks")
	case verb == "push" && (forced || a.has("d", "--delete", "--mirror") || slices.ContainsFunc(a.operands, func(ref string) bool { return strings.IndexAny(ref, "+:") == 0 })):
		r.alert("it overwrites or deletes what the remote has")
	case verb == "reset" && a.has("", "--hard"), verb == "clean" && forced, verb == "restore" && !a.has("S", "--staged"),
		verb == "checkout" && (forced || slices.Contains(words, "--") || slices.Contains(words, ".")):
		r.alert("it throws away work that is not committed")
	case verb == "branch" && a.has("D"), verb == "filter-branch", verb == "filter-repo", verb == "stash" && (slices.Contains(words, "drop") || slices.Contains(words, "clear")):
		r.alert("it throws away commits")
	}
}

func (r *reader) otherDestruction(program string, rest []string, input string) {
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(rest, word) })
	}
	text := strings.ToLower(strings.Join(strings.Fields(strings.Join(rest, " ")+" "+input), " "))
	switch {
	case strings.HasPrefix(program, "mkfs") || program == "wipefs":
		r.alert("it overwrites a device")
	case program == "find" && says("-delete", "rm"), program == "rsync" && says("--delete"):
		r.alert("it removes files for good")
	case slices.Contains([]string{"terraform", "tofu", "pulumi", "kubectl", "helm", "docker", "aws", "gcloud", "az"}, program) && says("destroy", "delete", "uninstall", "prune", "rb"):
		r.alert("it removes deployed things")
	case program == "dropdb", slices.Contains([]string{"psql", "mysql", "sqlite3", "redis-cli"}, program) &&
		slices.ContainsFunc([]string{"drop table", "drop database", "drop schema", "truncate ", "flushall"}, func(act string) bool { return strings.Contains(text, act) }):
		r.alert("it drops stored data")
	}
}

// PatchedFiles returns the paths that a patch in Codex's format names.
func PatchedFiles(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		for _, opening := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if path, ok := strings.CutPrefix(strings.TrimSpace(line), opening); ok {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}
