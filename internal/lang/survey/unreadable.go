package survey

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// OmitUnreadable names each file of settings that detection read and that does not parse.
// The languages take what they can from such a file, so the plan may lack what it says.
func (s *Survey) OmitUnreadable() {
	for _, file := range slices.Sorted(maps.Keys(s.wasRead)) {
		s.NoteUnreadable(file, syntaxError(file, []byte(s.Read(file))))
	}
}

func syntaxError(file string, text []byte) error {
	var value any
	switch path.Ext(file) {
	case ".yml", ".yaml":
		return yaml.Unmarshal(text, &value)
	case ".toml":
		return toml.Unmarshal(text, &value)
	case ".json":
		_, err := hujson.Parse(text) // Many tools allow comments.
		return err
	}
	return nil
}

// NoteUnreadable says in the plan that a file does not parse, if err is not nil.
func (s *Survey) NoteUnreadable(file string, err error) {
	if err != nil && !s.claimed["unreadable "+file] {
		s.claimed["unreadable "+file] = true
		why := "it does not parse (" + strings.Join(strings.Fields(err.Error()), " ") + ")"
		s.Package("generic", ".").Omit("what "+file+" says", why, "correct the file"+ThenInit)
	}
}
