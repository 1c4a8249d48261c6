package guard

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
	"proctor/internal/lang/shell"
	"proctor/internal/lang/shell/reach"
	"proctor/internal/project"
)

// A chain is all that lies between the verifiers' commands and the tests. Both the baseline's version
// and the present one count, or an edit could take a script out of the chain and change it at once.
type chain struct {
	files       map[string]kit.Reader
	words       []string
	runsDefault bool

	commands []reach.Command // all that the deciding verifiers run, but for their setups
}

func follow(c *contract.Contract, changes []baseline.Change, sides ...side) *chain {
	ch := &chain{files: map[string]kit.Reader{}}
	deciding := decidingVerifiers(c)
	for _, s := range sides {
		for _, v := range c.Verifiers {
			for i, argv := range append([][]string{v.Run}, v.Setup...) {
				argv = withRoot(argv)
				ch.addWords(shell.Words(strings.Join(argv, " ")))
				r := reach.Project(s.text).Follow(v.Cwd, argv...)
				ch.add(s, r)
				if i == 0 && deciding[v.ID] {
					ch.commands = append(ch.commands, r.Commands...)
				}
			}
		}
	}
	codeChanged := slices.ContainsFunc(changes, func(c baseline.Change) bool {
		return lang.Of(c.Path) != nil || path.Ext(c.Path) == ""
	})
	for _, s := range sides {
		if codeChanged {
			ch.addLoaded(s)
		}
	}
	return ch
}

// decidingVerifiers are those on which some gate rests. With no gate written, all are.
func decidingVerifiers(c *contract.Contract) map[string]bool {
	var ids []string
	if c.Gate == nil {
		ids = c.VerifierIDs()
	}
	for _, check := range c.Checks() {
		ids = append(ids, check.Verifier)
	}
	for _, ratchet := range c.Integrity.Metrics {
		ids = append(ids, ratchet.Verifier)
	}
	deciding := map[string]bool{}
	for _, v := range c.WithNeeds(ids) {
		deciding[v.ID] = true
	}
	return deciding
}

func withRoot(argv []string) (words []string) {
	for _, word := range argv {
		words = append(words, strings.ReplaceAll(word, "${ROOT}", reach.Root))
	}
	return words
}

func (ch *chain) source(file, text string) kit.Source {
	s := kit.Source{Path: file, Text: text, Words: ch.words, RunsDefault: ch.runsDefault}
	if lang.SyntaxOf(file).Parse != nil {
		s.Parse = func() (*kit.Node, error) { return lang.Parse(file, text) }
	}
	return s
}

func (ch *chain) addWords(words []string) {
	for _, word := range words {
		if !slices.Contains(ch.words, word) {
			ch.words = append(ch.words, word)
		}
	}
}

// addLoaded adds the files that runners' settings name, and what any package's test script reaches.
func (ch *chain) addLoaded(s side) {
	for _, file := range s.files() {
		loader := lang.LoaderOf(file)
		if loader == nil || integrity.IsForeign(file) || integrity.IsData(file) {
			continue
		}
		loaded, scripts := loader.Loads(ch.source(file, s.text(file)))
		for _, name := range loaded {
			ch.addNamed(s, name)
		}
		for _, script := range scripts {
			ch.add(s, reach.Project(s.text).FollowScript(path.Dir(file), script))
		}
	}
}

func (ch *chain) addNamed(s side, name string) {
	for _, file := range s.named(name) {
		if !integrity.HoldsTests(file) && ch.files[file] == nil {
			ch.files[file] = settings.Whole
		}
	}
}

// add takes what one command reaches.
func (ch *chain) add(s side, r reach.Result) {
	w := newWalk(s, r)
	for _, file := range w.harness {
		read := settings.Whole
		if w.isShell(file) {
			read = shell.ScriptParts
		}
		ch.files[file], ch.files[s.resolve(file)] = read, read
	}
	for _, c := range r.Commands {
		if w.isOutside(c.File) {
			continue
		}
		if shell.IsTaskRunner(c.Words[0]) {
			ch.addWords(c.Words)
			ch.runsDefault = ch.runsDefault || c.NamesNoTask()
		}
		for _, name := range settingsNamedBy(c) {
			ch.addNamed(s, name)
		}
	}
	ch.addIncluded(s, r.TaskFiles)
}

// addIncluded guards the Makefiles that have other names. A rule in one may use another's variables and rules.
func (ch *chain) addIncluded(s side, taskFiles []string) {
	var definitions []reach.Definition
	makefiles := 0
	for _, file := range taskFiles {
		isIncluded := lang.GuardedFile(file) == nil
		if isIncluded {
			ch.files[file] = shell.MakeParts
		}
		if isIncluded || strings.HasSuffix(file, "akefile") {
			definitions = append(definitions, reach.MakeDefinitions(s.text(file))...)
			makefiles++
		}
	}
	if makefiles < 2 {
		return
	}
	for _, d := range reach.Reached(definitions, ch.words, ch.runsDefault) {
		ch.addWords(d.Names)
	}
}

// settingsNamedBy returns the files that a command is told to load, and those that it takes from proctor's folder.
func settingsNamedBy(c reach.Command) (files []string) {
	loading := []string{"--config", "--config-file", "--rcfile", "--require", "--import", "--loader", "--setup"}
	for i, word := range c.Words {
		flag, value, isJoined := strings.Cut(word, "=")
		if !isJoined {
			flag, value = c.Words[max(i-1, 0)], word
		}
		file := reach.Resolve(c.Dir, value)
		isSettings := flag == "-c" && slices.Contains([]string{".ini", ".toml", ".cfg", ".json", ".yml"}, path.Ext(file))
		if isSettings || slices.Contains(loading, flag) || strings.HasPrefix(file, project.NativeDir+"/") && !isPinned(file) {
			files = append(files, file)
		}
	}
	return files
}

// isPinned is true of the files whose changes `approve contract` sees to.
func isPinned(file string) bool {
	return path.Dir(file) == project.NativeDir && slices.Contains([]string{"workflow", "boundary"}, kit.Stem(file)) &&
		slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file))
}
