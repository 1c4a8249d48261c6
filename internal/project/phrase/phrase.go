// Package phrase fits numbers and foreign text into a sentence.
package phrase

import (
	"fmt"
	"strings"
	"unicode"
)

// Count gives a number with its noun, as in "1 file" and "2 retries".
func Count(n int, noun string) string {
	if stem, isY := strings.CutSuffix(noun, "ry"); n != 1 && isY {
		noun = stem + "ries"
	} else if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// OneLine joins the words of a text, and cuts it to that many characters.
func OneLine(text string, most int) string {
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
	if len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return string(runes)
}
