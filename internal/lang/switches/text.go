package switches

import (
	"slices"
	"strings"
	"unicode"
)

// InText adds the switches of a file that can't be parsed. It goes by words alone: a variable
// that is read beside a word for skipping is taken to switch tests on, unless its name or an
// annotation says otherwise. Any other that a file with such a word reads is unclear.
func (f Found) InText(text string) {
	lines := strings.Split(text, "\n")
	fileSkips := speaksOfSkipping(text)
	for i, line := range lines {
		for _, name := range variablesIn(line) {
			nearby := strings.Join(lines[i:min(i+3, len(lines))], "\n")
			switch {
			case strings.Contains(line, "DisabledIf") || strings.Contains(line, " if ENV") || namesAnOmission(name):
				f.add(SwitchesOff, name)
			case speaksOfSkipping(nearby):
				f.add(SwitchesOn, name)
			case fileSkips:
				f.add(Unclear, name)
			}
		}
	}
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// variablesIn finds ENV["NAME"], ENV.fetch("NAME"), getenv("NAME"), JUnit's annotations,
// and a shell's [ -n "$NAME" ].
func variablesIn(line string) []string {
	var names []string
	reading := false
	for _, word := range wordsOf(line) {
		switch {
		case word == "ENV" || word == "getenv" || strings.HasSuffix(word, "IfEnvironmentVariable"):
			reading = true
		case strings.Contains(line, "[ -") && (strings.Contains(line, `"$`+word) || strings.Contains(line, `"${`+word)):
			if word == strings.ToUpper(word) && (strings.Contains(line, "[ -n ") || strings.Contains(line, "[ -z ")) {
				names = append(names, word)
			}
		case reading && (strings.Contains(line, `"`+word+`"`) || strings.Contains(line, "'"+word+"'")):
			names = append(names, word)
			reading = false
		}
	}
	return names
}

func speaksOfSkipping(text string) bool {
	return slices.ContainsFunc(wordsOf(strings.ToLower(text)), func(word string) bool {
		return slices.ContainsFunc([]string{"skip", "gtest_skip", "assume", "assuming", "omit", "pending",
			"enabledif", "filter_run"},
			func(start string) bool { return strings.HasPrefix(word, start) })
	}) || strings.Contains(text, "if: ENV") || strings.Contains(text, "unless: ")
}

func namesAnOmission(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToUpper(name), "_"), func(part string) bool {
		return slices.Contains([]string{"SKIP", "NO", "DISABLE", "WITHOUT", "FAST", "QUICK", "SHORT", "OFFLINE"}, part)
	})
}
