package dotenv

import (
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"proctor/internal/text/redact"
)

// Parse returns each reading of each assignment, of those in comments too. Loaders
// disagree on quotes, escapes and comments, and a library would follow only one of them.
func Parse(content string) (settings []redact.Setting) {
	if !utf8.ValidString(content) {
		decoded, _ := charmap.Windows1252.NewDecoder().String(content) // it takes any byte
		settings = Parse(decoded)
	}
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	values := map[string]string{}
	for content != "" {
		line, next, _ := strings.Cut(content, "\n")
		name, at := assignment(line)
		if name != "" {
			all := readings(strings.TrimLeft(content[at:], " \t"))
			all = append(all, expand(all[0], values))
			values[name] = all[len(all)-1]
			for _, value := range slices.Compact(all) {
				if value != "" && !isReference(value) {
					settings = append(settings, redact.Setting{Name: name, Value: value})
				}
			}
		}
		content = next // even within quotes, since a stray one must not hide the lines after it
	}
	return settings
}

// assignment finds NAME in `NAME=`, `export NAME =` or `NAME: `, and where the value starts.
func assignment(line string) (name string, at int) {
	at = strings.IndexByte(line, '=')
	if colon := strings.Index(line, ": "); colon >= 0 && (at < 0 || colon < at) && !strings.Contains(line[:colon], "#") {
		at = colon
	}
	if at < 0 {
		return "", 0
	}
	const mostWords = len([...]string{"declare", "-x", "NAME"})
	words := strings.Fields(strings.TrimLeft(line[:at], "# \t"))
	if len(words) == 0 || len(words) > mostWords {
		return "", 0
	}
	return words[len(words)-1], at + 1
}

// readings takes the rest of the file from a value's start. The first is the likeliest.
func readings(rest string) []string {
	line, _, _ := strings.Cut(rest, "\n")
	line = strings.TrimSpace(line)
	if line == "" || !strings.ContainsAny(line[:1], "\"'`") {
		beforeComment, _, _ := strings.Cut(strings.ReplaceAll(" "+line, "\t#", " #"), " #")
		beforeHash, _, _ := strings.Cut(line, "#") // Node's dotenv wants no space
		return []string{strings.TrimSpace(beforeComment), strings.TrimSpace(beforeHash)}
	}
	quote := rest[0]
	for end := 1; end < len(rest); end++ {
		if rest[end] == '\\' && quote == '"' {
			end++
		} else if rest[end] == quote {
			raw := rest[1:end]
			unescaped := strings.NewReplacer(`\n`, "\n", `\r`, "", `\t`, "\t", `\\`, `\`, `\"`, `"`, `\$`, "$").Replace(raw)
			return append([]string{raw, unescaped}, toLastQuote(line, end)...)
		}
	}
	return []string{line[1:]}
}

// toLastQuote reads a line whose value goes on after its first closing quote, as 'it\'s' does.
func toLastQuote(line string, closed int) []string {
	last := strings.LastIndexByte(line, line[0])
	if last <= closed || strings.Contains(line[closed:last], " #") {
		return nil
	}
	inner, quote := line[1:last], line[:1]
	return []string{inner, strings.ReplaceAll(inner, `\`+quote, quote)}
}

// expand fills in earlier values, and the default of ${NAME:-DEFAULT}. A value that needs any other stays as it is.
func expand(value string, values map[string]string) string {
	isWhole := true
	expanded := os.Expand(value, func(reference string) string {
		name, fallback, hasDefault := strings.Cut(reference, ":-")
		if name == "$" {
			return name
		}
		known, isKnown := values[name]
		if isKnown {
			return known
		}
		isWhole = isWhole && hasDefault
		return fallback
	})
	if !isWhole {
		return value
	}
	return expanded
}

// isReference is true of ${NAME} and $(COMMAND), which are no secret themselves.
func isReference(value string) bool {
	return strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}") ||
		strings.HasPrefix(value, "$(") && strings.HasSuffix(value, ")")
}
