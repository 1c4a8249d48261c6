package ruby

import "proctor/internal/lang/kit"

// There is no parser for Ruby, so its files are guarded whole.
var guard = kit.Guard{
	Files: []kit.GuardedFile{
		{Globs: []string{".rspec", ".simplecov", ".rubocop{,_todo}.yml", ".standard{,_todo}.yml", "sorbet/config"}},
		{Globs: []string{"spec/{spec,rails}_helper.rb", "test/test_helper.rb"}, IsHook: true},
	},
}
