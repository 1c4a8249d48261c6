package python

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

//go:embed runner_unittest.py
var listingHelper string

const listingHelperName = "proctor_unittest.py"

// unittest stands for Django's runner too, which is built on it.
var unittest = kit.Runner{
	Name:      "unittest",
	Starts:    func(words []string) bool { return unittestAt(words) > 0 },
	Arguments: unittestArguments,
	Reporter: kit.Reporter{Kind: "tap", Ask: func(c kit.Command, in kit.Folders) kit.Command {
		c = c.WithHelper(listingHelperName, listingHelper)
		return c.WithRunnerArgs(path.Join(in.Helpers, listingHelperName), kit.ReportFile)
	}},
	Plant: plantForUnittest,
}

// unittestAt returns the position of the first argument in `python -m unittest` or `python manage.py test`, or -1.
func unittestAt(words []string) int {
	for i := 1; i+1 < len(words); i++ {
		isModule := words[i] == "-m" && words[i+1] == "unittest"
		isDjango := path.Base(words[i]) == "manage.py" && words[i+1] == "test"
		if isModule || isDjango {
			return i
		}
	}
	return -1
}

// unittestArguments puts the helper and its report, which come last, in front of what python was to run.
func unittestArguments(words, args []string) []string {
	helper := slices.IndexFunc(args, func(arg string) bool { return path.Base(arg) == listingHelperName })
	if helper < 0 {
		return slices.Concat(words, args)
	}
	at := unittestAt(words)
	return slices.Concat(words[:at], args[helper:], words[at:], args[:helper])
}

const unittestPlant = `

class Test%[1]s(__import__("unittest").TestCase):
    def test_%[1]s(self):
        self.assertEqual(1, 2)
`

// plantForUnittest takes one file, since all of them are loaded into one process.
func plantForUnittest(c kit.Command, s kit.Site, word string) kit.Tripwire {
	tripwire := kit.Tripwire{Command: c.WithRunnerArgs("-k", word), IsGuess: true}
	for _, file := range s.NamedFiles() {
		if _, inside := kit.Below(c.Dir, file); inside && !strings.HasPrefix(path.Base(file), "_") {
			tripwire.Files = map[string]string{file: s.Read(file) + fmt.Sprintf(unittestPlant, word)}
			break
		}
	}
	return tripwire
}
