package propose

import (
	"maps"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/survey"
	"proctor/internal/lang/switches"
)

// passSwitches gives each test verifier the variables that switch its tests on, or names them.
func passSwitches(s *survey.Survey) {
	for _, v := range s.Plan.Verifiers {
		if v.Role != survey.RoleTests || v.Problem != "" {
			continue
		}
		u := s.Package(v.Stack, v.Dir)
		found := switchesOf(u)
		for _, name := range slices.Sorted(maps.Keys(found)) {
			_, isSet := v.Env[name]
			if !isSet && !survey.IsGivenVariable(name) && isVariableName(name) && !slices.Contains(v.PassEnv, name) {
				passSwitch(u, v, name, found[name])
			}
		}
	}
}

func passSwitch(u *survey.Unit, v *survey.Verifier, name string, effect switches.Effect) {
	const fix = "add it to the verifier's pass_env"
	switch {
	case effect == switches.SwitchesOff:
		// Passing it would let whoever starts proctor skip those tests.
	case effect == switches.Unclear:
		u.Omit("the variable "+name, "tests may be skipped without it", fix)
	case hasPart(name, "KEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIALS"):
		u.Omit("the tests that need "+name, "it looks like a secret, which test code could read",
			fix+", with network: true if they call a service")
	default:
		v.PassEnv = append(v.PassEnv, name)
		v.Switches = append(v.Switches, name)
		namesServer := hasPart(name, "URL", "URI", "DSN", "HOST", "ADDR", "ADDRESS", "PORT", "ENDPOINT", "SERVER")
		value := u.Machine.Getenv(name)
		switch isLocal := strings.HasPrefix(value, "sqlite") || strings.HasPrefix(value, "file:"); {
		case !namesServer || isLocal:
		case value == "":
			v.Note("If you set " + name + " to a server's address, add network: true.")
		default:
			v.Network = true
			v.Note("It has the network, to reach the server in " + name + ".")
		}
	}
}

func hasPart(name string, parts ...string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToUpper(name), "_"), func(part string) bool {
		return slices.Contains(parts, part)
	})
}

func isVariableName(name string) bool {
	return name != "" && (name[0] < '0' || name[0] > '9') && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
}

// switchesOf reads the package's tests and their helpers, in the language of its stack.
func switchesOf(u *survey.Unit) switches.Found {
	found := switches.Found{}
	var texts []string
	var names []string
	for _, name := range u.Own(``, nil) {
		language := lang.Of(name)
		if language == nil || u.Stack != "generic" && !slices.Contains(language.Detection.Stacks, u.Stack) {
			continue
		}
		lower := strings.ToLower(name)
		forTests := strings.Contains(lower, "test") || strings.Contains(lower, "spec") || language.Syntax.Inline != nil
		if text := u.Text(name); forTests && switches.MayMatter(text) {
			names, texts = append(names, name), append(texts, text)
		}
	}
	var roots []*kit.Node
	for i, name := range names {
		root, err := lang.Parse(path.Join(u.Dir, name), texts[i])
		inline := lang.SyntaxOf(name).Inline
		switch {
		case err != nil:
			found.InText(texts[i])
		case inline != nil && !survey.InTestDir(name):
			roots = append(roots, &kit.Node{Kind: kit.File, Children: inline(root)})
		default:
			roots = append(roots, root)
		}
	}
	found.InTrees(roots)
	// A test that starts itself again as a helper process sets the variable for that.
	maps.DeleteFunc(found, func(variable string, _ switches.Effect) bool { return u.Mention(names, variable+"=1") })
	return found
}
