package ci

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
)

//go:embed templates
var templates embed.FS

// Template returns a pipeline that gates each pull request. root is the project's path in the repository.
func Template(system, root string) (string, error) {
	text, err := templates.ReadFile("templates/" + system + ".yml")
	if err != nil {
		return "", fmt.Errorf("there is no template for %q; use github or gitlab", system)
	}
	quoted := literal(root)
	if system == "gitlab" {
		quoted = strconv.Quote(strings.ReplaceAll(root, "$", "$$"))
	}
	return strings.Replace(string(text), "@ROOT@", quoted, 1), nil
}
