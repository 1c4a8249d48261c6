package propose

import "testing"

func TestRuby(t *testing.T) {
	specs := files{"Gemfile": `gem "rspec"`, "spec/a_spec.rb": ""}
	helper := func(text string) files { return specs.with(files{"spec/spec_helper.rb": text}) }
	minitest := files{"Gemfile": `gem "rake"`, "test/a_test.rb": "", "Rakefile": "Rake::TestTask.new do |t|\nend\n"}
	ruby := tools("ruby", "bundle")
	type want = []string
	check(t, []detection{
		{name: "rspec", files: specs, machine: ruby, ids: "tests",
			has: want{"bundle exec rspec", "kind: rspec"}, lacks: want{"FROZEN", "kind: simplecov"}},
		{name: "lock file", files: specs.with(files{"Gemfile.lock": ""}), machine: ruby, ids: "tests", has: want{"BUNDLE_FROZEN"}},
		{name: "rspec is commented out", files: specs.with(files{"Gemfile": `# gem "rspec"`}), machine: tools("ruby", "bundle", "rspec"), ids: "tests!"},
		{name: "no Gemfile", files: files{".rspec": "", "spec/a_spec.rb": ""}, machine: tools("ruby", "rspec", "rubocop"),
			ids: "tests lint?", lacks: want{"bundle"}},
		{name: "no ruby", files: specs, ids: "tests!"},
		{name: "no bundler", files: specs, machine: tools("ruby"), ids: "tests!"},
		{name: "a Gemfile for a site", files: files{"docs/Gemfile": ""}, machine: ruby, ids: "tests!"},
		{name: "simplecov", files: helper("require 'simplecov'\nSimpleCov.start do\n  minimum_coverage line: 92.5\n  coverage_dir 'out/cov'\nend\n"),
			machine: ruby, ids: "tests", has: want{"out/cov/.last_run.json", "lines.pct >= 92.5", "watch_exclude: [out/cov]"}},
		{name: "simplecov behind a variable", files: helper("if ENV['COV']\n  require 'simplecov'\n  SimpleCov.start\nend\n").with(files{".gitignore": "/coverage/\n"}),
			machine: ruby, ids: "tests", has: want{`COV: "true"`, "kind: simplecov"}, lacks: want{"watch_exclude"}},
		{name: "simplecov behind a condition", files: helper("require 'simplecov'\nSimpleCov.start if RUBY_VERSION > '9'\n"),
			machine: ruby, ids: "tests", lacks: want{"kind: simplecov"}},
		{name: "rake", files: minitest, machine: ruby, ids: "tests", has: want{"bundle exec rake test"}},
		{name: "no test task", files: minitest.with(files{"Rakefile": "Rake::TestTask.new(:unit)\n"}), machine: ruby, ids: "tests", has: want{"bundle exec ruby -Ilib"}},
		{name: "rails", files: minitest.with(files{"bin/rails": "#!/usr/bin/env ruby"}), machine: ruby, ids: "tests", has: want{"bin/rails test"}},
		{name: "both suites", files: minitest.with(specs), machine: ruby, ids: "tests minitest", has: want{"needs: [tests]"}},
		{name: "tools", machine: ruby, ids: "tests lint types audit?", files: specs.with(files{
			"a.gemspec": "s.add_development_dependency 'rubocop'\n'sorbet'\n'bundler-audit'", ".rubocop.yml": "", "sorbet/config": "",
		})},
		{name: "rubocop outside the bundle", files: specs.with(files{".rubocop.yml": ""}), machine: tools("ruby", "bundle", "rubocop"), ids: "tests"},
	})
}
