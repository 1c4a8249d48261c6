package python

import (
	"os/exec"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// With -S, all that Python can find is its standard library.
const printForeign = `import importlib.util, sys
print(*[name for name in sys.argv[1:] if not importlib.util.find_spec(name)])`

// packages lists what a file imports beyond the standard library, but for what it can do without.
func packages(root *kit.Node) []string {
	names := requiredImports(root)
	interpreter, err := trustedInterpreter()
	if len(names) == 0 || err != nil {
		return nil
	}
	slices.Sort(names)
	command := exec.Command(interpreter, append([]string{"-I", "-S", "-c", printForeign}, slices.Compact(names)...)...)
	command.Dir = "/"
	output, _ := command.Output() // it has just parsed the file
	return strings.Fields(string(output))
}

func requiredImports(n *kit.Node) (names []string) {
	if n.Kind == kit.Try || n.Kind == kit.If {
		return nil
	}
	if top, _, _ := strings.Cut(n.Text, "."); n.Kind == kit.Import && top != "" {
		return []string{top}
	}
	for _, child := range n.Children {
		names = append(names, requiredImports(child)...)
	}
	return names
}
