package ruby

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/survey"
)

var detection = kit.Detection{Stacks: []string{"ruby"}, Detect: detectRuby}

type rubyProject struct {
	*survey.Unit
	// bundled is true if there is a Gemfile, which then decides what is available.
	bundled bool
	gems    string
}

func detectRuby(s *survey.Survey) {
	projects := s.Packages("Gemfile", "gems.rb", "Rakefile", ".rspec")
	for _, dir := range projects {
		p := rubyProject{Unit: s.Package("ruby", dir)}
		p.bundled = p.Has("Gemfile", "gems.rb")
		p.gems = p.Text(append(p.Named(`^[^/]+\.gemspec$`), "Gemfile", "gems.rb", "Gemfile.lock", "gems.locked")...)
		specs := p.Own(`^spec/.*_spec\.rb$`, projects)
		tests := p.Own(`^test/(.*_test|(.*/)?test_.*)\.rb$`, projects)
		tests = slices.DeleteFunc(tests, func(name string) bool { return strings.HasSuffix(name, "test_helper.rb") })
		switch {
		case len(specs)+len(tests) == 0:
			p.OmitUntested()
		case !s.Machine.Has("ruby"):
			p.LacksToolchain("ruby")
		case p.bundled && !s.Machine.Has("bundle"):
			p.LacksToolchain("bundle")
		default:
			p.prepare()
			var last *survey.Verifier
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
	p.Shared.PassEnv = []string{"GEM_HOME", "GEM_PATH"}
	if !p.bundled {
		return
	}
	p.Shared.PassEnv = append(p.Shared.PassEnv, "BUNDLE_PATH")
	p.Shared.Setup = [][]string{{"sh", "-c", "bundle check || bundle install"}}
	if p.Watches("Gemfile.lock") || p.Watches("gems.locked") {
		p.Shared.SetEnv("BUNDLE_FROZEN", "true")
	}
}

// command returns the way to run a program of a gem, or nil if the project lacks it.
func (p *rubyProject) command(program, gem string) []string {
	switch {
	case p.bundled && p.Matches(`(?m)^[^#\n]*(["']`+gem+`[\w-]*["']|  `+gem+` \()`, p.gems):
		return []string{"bundle", "exec", program}
	case !p.bundled && p.Machine.Has(program):
		return []string{program}
	}
	return nil
}

func (p *rubyProject) addRSpec() *survey.Verifier {
	rspec := p.command("rspec", "rspec")
	if rspec == nil {
		p.CannotTest("there are specs but no rspec", "install it or add it to the Gemfile"+survey.ThenInit)
		return nil
	}
	const results = "${OUT}/rspec.json"
	v := p.Add(survey.RoleTests, "tests", survey.Join(rspec, "--format=progress", "--format=json", "--out="+results)...)
	v.Report("rspec", results)
	helpers := p.Text("spec/spec_helper.rb", "spec/rails_helper.rb")
	if file := p.Find(`(?m)^[^#\n]*example_status_persistence_file_path\s*=\s*["']([^"'#]+)["']`, helpers); file != "" {
		p.Writes(file)
	}
	p.addSimpleCov(v, helpers)
	p.RunIn(p.ownWays(), v)
	return v
}

// addMinitest adds the tests under test/. They follow the specs, if there are any, since
// both would write to one coverage directory and one test database.
func (p *rubyProject) addMinitest(specs *survey.Verifier) {
	run := []string{"ruby", "-Ilib", "-Itest", "-e", `Dir["./test/**/{*_test,test_*}.rb"].sort.each { |f| require f }`}
	if p.bundled {
		run = survey.Join([]string{"bundle", "exec"}, run...)
	}
	const testTask = `(?m)^[^#\n]*(TestTask\.(new|create)\s*(\(?\s*(:test\b|["']test["'])|do\b|\{|$)|` +
		`task\s*\(?\s*(:test\b|test:))`
	if p.Executable("bin/rails") {
		run = []string{"bin/rails", "test"}
	} else if rake := p.command("rake", "rake"); rake != nil && p.Matches(testTask, p.Text("Rakefile")) {
		run = survey.Join(rake, "test")
	}
	v := p.Add(survey.RoleTests, "tests", run...)
	v.AskRunner(minitest.Name, minitest.Reporter.Kind)
	if specs != nil {
		v.Name, v.Needs = "minitest", []*survey.Verifier{specs}
	}
	p.addSimpleCov(v, p.Text("test/test_helper.rb", "test/helper.rb"))
}

// addSimpleCov reads coverage if the helpers start SimpleCov always, or whenever one
// variable is set.
func (p *rubyProject) addSimpleCov(v *survey.Verifier, helpers string) {
	if !p.Matches(`(?m)^[^#\n]*require\s*\(?["']simplecov["']`, helpers) {
		p.Omit("coverage", "the test helper does not load SimpleCov", "start SimpleCov there"+survey.ThenInit)
		return
	}
	config := helpers + "\n" + p.Text(".simplecov")
	dir := "coverage"
	if custom := p.Find(`(?m)^[^#\n]*coverage_dir\s*\(?["']([\w./-]+)["']`, config); custom != "" {
		dir = custom
	}
	p.Writes(dir)
	const start = `SimpleCov\.start(\s*\(?["':][\w-]+["']?\)?)?`
	const variable = `ENV\[["'](\w+)["']\]`
	guard := p.Find(`(?m)^if `+variable+`[ \t]*\n(?:[ \t]+require.*\n|\s*\n)*[ \t]+`+start, config) +
		p.Find(`(?m)^SimpleCov\.start\b.* if `+variable+`[ \t]*$`, config)
	always := p.Matches(`(?m)^`+start+`[ \t]*(do\b.*|\{.*)?$`, config) &&
		p.Matches(`(?m)^require\s*\(?["']simplecov["']\)?[ \t]*$`, helpers)
	if guard == "" && !always {
		p.Omit("coverage", "SimpleCov starts only under a condition", "add a simplecov report to the verifier")
		return
	}
	if guard != "" {
		v.SetEnv(guard, "true")
	}
	v.Report("simplecov", dir+"/.last_run.json")
	v.RequireCoverage(p.FindNumber(`(?m)^[^#\n]*minimum_coverage[ (]+(?:line: *)?([\d.]+)`, config))
}

func (p *rubyProject) addTools() {
	configured := p.Has(".rubocop.yml")
	if standard := p.command("standardrb", "standard"); standard != nil && p.Has(".standard.yml") {
		p.Add(survey.RoleLint, "lint", survey.Join(standard, "--no-fix")...)
	} else if rubocop := p.command("rubocop", "rubocop"); rubocop != nil {
		if v := p.Add(survey.RoleLint, "lint", rubocop...); !configured {
			v.Ungated = survey.MerelyInstalled
		}
	} else if configured {
		p.Omit("rubocop", "it is configured but not available", "install it or add it to the Gemfile"+survey.ThenInit)
	}
	if sorbet := p.command("srb", "sorbet"); sorbet != nil && p.Has("sorbet/config") {
		p.Add(survey.RoleTypes, "types", survey.Join(sorbet, "tc")...)
	}
	if audit := p.command("bundler-audit", "bundler-audit"); audit != nil && p.bundled {
		p.AddScan(survey.Join(audit, "check", "--update")...)
	}
}
