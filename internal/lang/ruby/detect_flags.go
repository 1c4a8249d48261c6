package ruby

import (
	"slices"

	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

const (
	keptRSpecFlags      = "-t --tag -P --pattern --exclude-pattern -r --require -I -O --options -w --warnings --order"
	reportingRSpecFlags = "-f --format -o --out -c --color --force-color --no-color --tty -b --backtrace --profile " +
		"--fail-fast"
	valuedRSpecFlags = "-t --tag -P --pattern --exclude-pattern -r --require -I -O --options --order -f " +
		"--format -o --out"
)

// ownWays returns how the project itself runs RSpec.
func (p *rubyProject) ownWays() []survey.Way {
	return p.Ways(survey.WayReader{
		Read:      func(c reach.Command, _ bool) (survey.Way, bool) { return p.readRSpec(c) },
		Variables: []string{"RAILS_ENV", "RACK_ENV"},
		Sources:   p.Named(`^spec/.*\.rb$`),
	})
}

func (p *rubyProject) readRSpec(c reach.Command) (survey.Way, bool) {
	var way survey.Way
	if c.Program() != "rspec" || c.Dir != p.Dir {
		return way, false
	}
	for _, flag := range survey.ParseFlags(c.Words[1:], valuedRSpecFlags) {
		name, inside := p.Local(c, flag.Value)
		switch {
		case flag.Name == "" && inside && p.Watches(name):
			way.Paths = append(way.Paths, name)
		case flag.In(keptRSpecFlags):
			way.Keep(flag)
		case !flag.In(reportingRSpecFlags):
			way.Drop(flag)
		}
		// A tag without ~ picks some of the examples.
		if flag.In("-t --tag") && flag.Value != "" && flag.Value[0] != '~' {
			way.Breadth--
		}
	}
	if slices.Equal(way.Paths, []string{"spec"}) {
		way.Paths = nil
	}
	return way, true
}
