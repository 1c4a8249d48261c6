package stack

import (
	"slices"
	"strings"
)

type rubyProject struct {
	*unit
	// bundled is true if there is a Gemfile, which then decides what is available.
	bundled bool
	gems    string
}

func detectRuby(s *survey) {
	projects := s.packages("Gemfile", "gems.rb", "Rakefile", ".rspec")
	for _, dir := range projects {
		p := rubyProject{unit: s.unit("ruby", dir)}
		p.bundled = p.has("Gemfile", "gems.rb")
		p.gems = p.text(append(p.named(`^[^/]+\.gemspec$`), "Gemfile", "gems.rb", "Gemfile.lock", "gems.locked")...)
		specs := p.own(`^spec/.*_spec\.rb$`, projects)
		tests := p.own(`^test/(.*_test|(.*/)?test_.*)\.rb$`, projects)
		tests = slices.DeleteFunc(tests, func(name string) bool { return strings.HasSuffix(name, "test_helper.rb") })
		switch {
		case len(specs)+len(tests) == 0:
			p.omitUntested()
		case !s.machine.Has("ruby"):
			p.lacksToolchain("ruby")
		case p.bundled && !s.machine.Has("bundle"):
			p.lacksToolchain("bundle")
		default:
			p.prepare()
			var last *Verifier
			if len(specs) > 0 {
				last = p.addRSpec()
			}
			if len(tests) > 0 {
				p.addMinitest(last)
			}
			p.addTools()
		}
	}
}

func (p *rubyProject) prepare() {
	p.shared.PassEnv = []string{"GEM_HOME", "GEM_PATH"}
	if !p.bundled {
		return
	}
	p.shared.PassEnv = append(p.shared.PassEnv, "BUNDLE_PATH")
	p.shared.Setup = [][]string{{"sh", "-c", "bundle check || bundle install"}}
	if p.watches("Gemfile.lock") || p.watches("gems.locked") {
		p.shared.setEnv("BUNDLE_FROZEN", "true")
	}
}

// command returns the way to run a program of a gem, or nil if the project lacks it.
func (p *rubyProject) command(program, gem string) []string {
	switch {
	case p.bundled && p.matches(`(?m)^[^#\n]*(["']`+gem+`[\w-]*["']|  `+gem+` \()`, p.gems):
		return []string{"bundle", "exec", program}
	case !p.bundled && p.machine.Has(program):
		return []string{program}
	}
	return nil
}

func (p *rubyProject) addRSpec() *Verifier {
	rspec := p.command("rspec", "rspec")
	if rspec == nil {
		p.cannotTest("there are specs but no rspec", "install it or add it to the Gemfile"+thenInit)
		return nil
	}
	const results = "${OUT}/rspec.json"
	v := p.add(RoleTests, "tests", join(rspec, "--format=progress", "--format=json", "--out="+results)...)
	v.report("rspec", results)
	helpers := p.text("spec/spec_helper.rb", "spec/rails_helper.rb")
	if file := p.find(`(?m)^[^#\n]*example_status_persistence_file_path\s*=\s*["']([^"'#]+)["']`, helpers); file != "" {
		p.writes(file)
	}
	p.addSimpleCov(v, helpers)
	return v
}

// addMinitest adds the tests under test/. They follow the specs, if there are any, since
// both would write to one coverage directory and one test database.
func (p *rubyProject) addMinitest(specs *Verifier) {
	run := []string{"ruby", "-Ilib", "-Itest", "-e", `Dir["./test/**/{*_test,test_*}.rb"].sort.each { |f| require f }`}
	if p.bundled {
		run = join([]string{"bundle", "exec"}, run...)
	}
	const testTask = `(?m)^[^#\n]*(TestTask\.(new|create)\s*(\(?\s*(:test\b|["']test["'])|do\b|\{|$)|task\s*\(?\s*(:test\b|test:))`
	if p.executable("bin/rails") {
		run = []string{"bin/rails", "test"}
	} else if rake := p.command("rake", "rake"); rake != nil && p.matches(testTask, p.text("Rakefile")) {
		run = join(rake, "test")
	}
	v := p.add(RoleTests, "tests", run...)
	v.note(exitCodeOnly)
	if specs != nil {
		v.name, v.needs = "minitest", []*Verifier{specs}
	}
	p.addSimpleCov(v, p.text("test/test_helper.rb", "test/helper.rb"))
}

// addSimpleCov reads coverage if the helpers start SimpleCov always, or whenever one
// variable is set.
func (p *rubyProject) addSimpleCov(v *Verifier, helpers string) {
	if !p.matches(`(?m)^[^#\n]*require\s*\(?["']simplecov["']`, helpers) {
		p.omit("coverage", "the test helper does not load SimpleCov", "start SimpleCov there"+thenInit)
		return
	}
	config := helpers + "\n" + p.text(".simplecov")
	dir := "coverage"
	if custom := p.find(`(?m)^[^#\n]*coverage_dir\s*\(?["']([\w./-]+)["']`, config); custom != "" {
		dir = custom
	}
	p.writes(dir)
	const start = `SimpleCov\.start(\s*\(?["':][\w-]+["']?\)?)?`
	const variable = `ENV\[["'](\w+)["']\]`
	guard := p.find(`(?m)^if `+variable+`[ \t]*\n(?:[ \t]+require.*\n|\s*\n)*[ \t]+`+start, config) +
		p.find(`(?m)^SimpleCov\.start\b.* if `+variable+`[ \t]*$`, config)
	always := p.matches(`(?m)^`+start+`[ \t]*(do\b.*|\{.*)?$`, config) &&
		p.matches(`(?m)^require\s*\(?["']simplecov["']\)?[ \t]*$`, helpers)
	if guard == "" && !always {
		p.omit("coverage", "SimpleCov starts only under a condition", "add a simplecov report to the verifier")
		return
	}
	if guard != "" {
		v.setEnv(guard, "true")
	}
	v.report("simplecov", dir+"/.last_run.json")
	v.requireCoverage(p.findNumber(`(?m)^[^#\n]*minimum_coverage[ (]+(?:line: *)?([\d.]+)`, config))
}

func (p *rubyProject) addTools() {
	configured := p.has(".rubocop.yml")
	if standard := p.command("standardrb", "standard"); standard != nil && p.has(".standard.yml") {
		p.add(RoleLint, "lint", join(standard, "--no-fix")...)
	} else if rubocop := p.command("rubocop", "rubocop"); rubocop != nil {
		if v := p.add(RoleLint, "lint", rubocop...); !configured {
			v.Ungated = merelyInstalled
		}
	} else if configured {
		p.omit("rubocop", "it is configured but not available", "install it or add it to the Gemfile"+thenInit)
	}
	if sorbet := p.command("srb", "sorbet"); sorbet != nil && p.has("sorbet/config") {
		p.add(RoleTypes, "types", join(sorbet, "tc")...)
	}
	if audit := p.command("bundler-audit", "bundler-audit"); audit != nil && p.bundled {
		p.addScan(join(audit, "check", "--update")...)
	}
}
