package values

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"proctor/internal/audit/grade/prose"
)

// citations finds where an answer names a document in full. A name like "500 USD" is a claim all the same.
func citations(answer string, names []string) (at []prose.Span) {
	const opening, closing = `(?:^|[\s"'“‘(\[<*_\x60])(`, `)(?:[.,;:!?"'”’)\]>*_\x60]*(?:\s|$)|\]\()`
	for _, name := range names {
		name = read(name).text
		if strings.IndexFunc(name, unicode.IsLetter) != 0 && strings.IndexFunc(path.Ext(name), unicode.IsLetter) != 1 {
			continue
		} else if whole, err := regexp.Compile(opening + regexp.QuoteMeta(name) + closing); err == nil {
			for _, match := range whole.FindAllStringSubmatchIndex(answer, -1) {
				at = append(at, prose.Span{Start: match[2], End: match[3]})
			}
		}
	}
	return at
}
