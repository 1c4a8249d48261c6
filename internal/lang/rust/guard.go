package rust

import (
	"cmp"

	"github.com/pelletier/go-toml/v2"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
)

var guard = kit.Guard{
	Files: []kit.GuardedFile{
		{Globs: []string{"Cargo.toml"}, Read: cargoParts},
		{Globs: []string{"{,.}clippy.toml", ".config/nextest.toml", ".cargo/config{,.toml}", "{,.}tarpaulin.toml"}},
	},
	Checkers: []string{"clippy"},
}

func cargoParts(s kit.Source) (kit.Parts, error) {
	found, err := settings.TOMLKeys("lints", "workspace.lints", "workspace.exclude", "workspace.default-members",
		"profile.test", "package.autotests", "lib.test", "lib.doctest", "lib.harness")(s)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Test []settings.Table }
	if err := toml.Unmarshal([]byte(s.Text), &manifest); err != nil {
		return nil, err
	}
	for _, target := range manifest.Test {
		name, _ := target["name"].(string)
		file, _ := target["path"].(string)
		// Cargo finds a test's file by itself, so a new entry for an old file can switch its tests off.
		if s.Role(cmp.Or(file, name)) != kit.NewTest || s.Role(name).IsOld() {
			found.Add("test "+name, settings.Spell(target))
		}
	}
	return found, nil
}
