package guard

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"proctor/internal/lang"
	"proctor/internal/project/config"
)

// whole names the one part of a file that is guarded as a whole, or can't be parsed.
const whole = "(all)"

// plain drops what a formatter or a comment would change.
func plain(file, text string) string {
	switch extension := path.Ext(file); {
	case extension == ".json" || extension == ".jsonc" || lang.NameOf(file) == "js":
		return strings.NewReplacer(",}", "}", ",]", "]", ",)", ")").Replace(squeeze(text))
	case extension == ".yml" || extension == ".yaml":
		if doc, err := config.Parse(file, []byte(text)); err == nil {
			return string(doc.Canonical())
		}
	case extension == ".toml":
		all := tomlKeys("")(text)
		return all[""] + all[whole]
	}
	var kept []string
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed != "" && (trimmed[0] != '#' || strings.HasPrefix(line, "#!") || strings.Contains(line, "coding")) {
			kept = append(kept, strings.TrimRight(line, " \t\n"))
		}
	}
	return strings.Join(kept, "\n")
}

var scriptTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`" + `|\\.|//.*|/\*(?s:.*?)\*/|[\s;]+`)
})

// squeeze takes the comments and spacing out of JavaScript or JSON, and spells all strings alike.
func squeeze(text string) string {
	return scriptTokens().ReplaceAllStringFunc(text, func(token string) string {
		switch token[0] {
		case '\'':
			return `"` + token[1:len(token)-1] + `"`
		case '"', '`', '\\':
			return token
		}
		return ""
	})
}

// pick takes values by their dotted keys. A null counts, and an absent key does not.
func pick(document map[string]any, keys ...string) parts {
	found := parts{}
	for _, key := range keys {
		var value any = document
		present := true
		for step := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' }) {
			table, _ := value.(map[string]any)
			value, present = table[step]
		}
		if text, err := json.Marshal(value); present && err == nil {
			found[key] = string(text)
		} else if present {
			found[key] = fmt.Sprint(value)
		}
	}
	return found
}

func tomlKeys(keys ...string) reader {
	return func(text string) parts {
		var document map[string]any
		if toml.Unmarshal([]byte(text), &document) != nil {
			return parts{whole: text}
		}
		return pick(document, keys...)
	}
}

func iniSections(prefixes ...string) reader {
	return func(text string) parts {
		found, section := parts{}, ""
		for line := range strings.Lines(text) {
			trimmed := strings.TrimSpace(line)
			if name, opens := strings.CutPrefix(line, "["); opens {
				name, _, _ = strings.Cut(name, "]")
				section = strings.TrimSpace(name)
			}
			if trimmed != "" && trimmed[0] != '#' && trimmed[0] != ';' && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(section, prefix) }) {
				found["["+section+"]"] += strings.ReplaceAll(strings.Join(strings.Fields(trimmed), " "), " = ", "=") + "\n"
			}
		}
		return found
	}
}

// linesWith guards the lines that hold a sign and one of the words.
func linesWith(sign string, words ...string) reader {
	return func(text string) parts {
		found := parts{}
		for line := range strings.Lines(text) {
			for _, word := range words {
				if strings.Contains(line, sign) && strings.Contains(strings.ReplaceAll(strings.ToLower(line), "_", "-"), word) {
					found[word] += strings.Join(strings.Fields(strings.TrimPrefix(line, "replace")), " ") + "\n"
				}
			}
		}
		return found
	}
}

// packageParts are the runners' settings, the scripts that a verifier can reach, and any stand-in for a runner.
func (g *Guard) packageParts(text string) parts {
	var document map[string]any
	if json.Unmarshal([]byte(text), &document) != nil {
		return parts{whole: text}
	}
	found := pick(document, "jest", "vitest", "mocha", "ava", "tap", "nyc", "c8", "eslintConfig", "eslintIgnore")
	scripts, _ := document["scripts"].(map[string]any)
	for queue := append([]string{"test"}, g.words...); len(queue) > 0; queue = queue[1:] {
		for name, value := range scripts {
			wanted := strings.TrimPrefix(queue[0], "npm:")
			globbed, _ := path.Match(wanted, name)
			script, _ := value.(string)
			if reached := name == wanted || name == "pre"+wanted || name == "post"+wanted || globbed && strings.Contains(wanted, ":"); reached && found["scripts."+name] == "" {
				found["scripts."+name] = " " + strings.Join(strings.Fields(script), " ")
				queue = append(queue, wordsOf(script)...)
			}
		}
	}
	standIn := regexp.MustCompile(`"((?:@?(?:jest|vitest)[^"]*)|expect|mocha|chai|eslint|typescript)":"((?:file|link|portal|npm|patch|git\w*|git\+\w+|https?):[^"]*|[^"]*/[^"]*)"`)
	for _, list := range pick(document, "dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions", "pnpm.overrides") {
		for _, m := range standIn.FindAllStringSubmatch(list, -1) {
			found["the source of "+m[1]] = m[2]
		}
	}
	return found
}

func typeScriptParts(text string) parts {
	var document map[string]any
	if json.Unmarshal([]byte(plain(".json", text)), &document) != nil {
		return parts{whole: text}
	}
	keys := []string{"extends", "include", "exclude", "files"}
	options, _ := document["compilerOptions"].(map[string]any)
	for name := range options {
		if regexp.MustCompile(`(?i)strict|check|^no[IUFPS]|^allowUn|^suppress|^exact|^useUnknown`).MatchString(name) {
			keys = append(keys, "compilerOptions."+name)
		}
	}
	return pick(document, keys...)
}

func viteParts(text string) parts {
	text, found := plain(".js", text), parts{}
	for _, at := range regexp.MustCompile(`[{,]"?test"?[:,}]|\.test=`).FindAllStringIndex(text, -1) {
		end, depth := at[1], 0
		for ; end < len(text) && (depth > 0 || !strings.ContainsRune(",})", rune(text[end]))); end++ {
			depth += strings.Count(text[end:end+1], "{") + strings.Count(text[end:end+1], "[") + strings.Count(text[end:end+1], "(")
			depth -= strings.Count(text[end:end+1], "}") + strings.Count(text[end:end+1], "]") + strings.Count(text[end:end+1], ")")
		}
		if found["test"] += text[at[1]-1 : end]; !strings.HasPrefix(text[at[1]:], "{") {
			return parts{whole: text} // its settings are made elsewhere
		}
	}
	return found
}

// loadedBy returns the paths that settings have a runner load.
func loadedBy(text string) (paths []string) {
	keys := regexp.MustCompile(`(?:setupFiles\w*|global(?:Setup|Teardown)|reporters|testEnvironment|environment|testResultsProcessor|testRunner|runner|testSequencer)"?:(\[[^\]]*|"[^"]*")`)
	for _, value := range keys.FindAllStringSubmatch(squeeze(text), -1) {
		for _, quoted := range regexp.MustCompile(`"([^"]*[./][^"]*)"`).FindAllStringSubmatch(value[1], -1) {
			paths = append(paths, strings.TrimPrefix(quoted[1], "<rootDir>"))
		}
	}
	return paths
}

func mavenParts(text string) parts {
	text, found := regexp.MustCompile(`(?s)<!--.*?-->|\s+|<version>[^<]*</version>`).ReplaceAllString(text, ""), parts{}
	tools := regexp.MustCompile(`<artifactId>([\w-]*(?:surefire|failsafe|jacoco|checkstyle|pmd|spotbugs|spotless)[\w-]*)<`)
	for _, plugin := range regexp.MustCompile(`<plugin>.*?</plugin>`).FindAllString(text, -1) {
		if m := tools.FindStringSubmatch(plugin); m != nil {
			found[m[1]] += plugin
		}
	}
	for _, m := range regexp.MustCompile(`<(skipTests|skipITs|test|testSourceDirectory|(?:maven\.test|surefire|jacoco|checkstyle|pmd|spotbugs)\.[\w.]+)>([^<]*)<`).FindAllStringSubmatch(text, -1) {
		if !strings.HasSuffix(m[1], "version") {
			found[m[1]] += m[2] + " "
		}
	}
	return found
}
