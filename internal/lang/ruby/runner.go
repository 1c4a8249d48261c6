package ruby

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var runners = []kit.Runner{rspec, minitest}

var rspec = kit.Runner{
	Name: "rspec",
	Starts: func(words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "rspec" })
	},
	OwnReport: "rspec",
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		const plant = "\nRSpec.describe('%[1]s') { it('%[1]s') { expect(1).to eq(2) } }\n"
		return plantInFirst(c.WithRunnerArgs("--example", word), s, s.NamedFiles(), fmt.Sprintf(plant, word))
	},
}

//go:embed runner_report.rb
var reportHelper string

// minitest stands for test-unit too. Rake, Rails or ruby itself may start either, so
// no command gives it away, and it is steered through the environment and the planted code.
var minitest = kit.Runner{
	Name:   "minitest",
	Starts: func([]string) bool { return false },
	Hosts: func(words []string) bool {
		return slices.Contains([]string{"ruby", "rails", "rake", "bundle"}, kit.Program(words)) &&
			slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "test") })
	},
	Reporter: kit.Reporter{Kind: "tap", Ask: func(c kit.Command, in kit.Folders) kit.Command {
		c = c.WithHelper("proctor_report.rb", reportHelper).WithPath("RUBYLIB", in.Helpers)
		return c.WithEnv("RUBYOPT", "-rproctor_report").WithEnv("PROCTOR_REPORTS", in.Reports)
	}},
	Plant: plantForMinitest,
}

// The at_exit block runs before Minitest's own, which was registered earlier, and leaves it only this class to run.
const minitestPlant = `
class %[1]s < (defined?(Minitest::Test) ? Minitest::Test : Test::Unit::TestCase)
  def test_%[2]s
    assert_equal 1, 2
  end
end
at_exit { Minitest::Runnable.runnables.replace([%[1]s]) if defined?(Minitest::Runnable) }
`

func plantForMinitest(c kit.Command, s kit.Site, word string) kit.Tripwire {
	live := slices.DeleteFunc(slices.Clone(s.Sources), func(file string) bool {
		return !s.HoldsTests(file) || kit.StemEnds(file, "_spec", "helper") || kit.InFolder(file, "system", "dummy")
	})
	return plantInFirst(c, s, live, fmt.Sprintf(minitestPlant, "Test"+word, word))
}

// plantInFirst takes one file, since all of a suite's files share one process.
func plantInFirst(c kit.Command, s kit.Site, live []string, plant string) kit.Tripwire {
	tripwire := kit.Tripwire{Command: c, IsGuess: true}
	for _, file := range live {
		text := s.Read(file)
		if _, inside := kit.Below(c.Dir, file); inside && !strings.Contains(text, "\n__END__") {
			tripwire.Files = map[string]string{file: text + plant}
			break
		}
	}
	return tripwire
}
