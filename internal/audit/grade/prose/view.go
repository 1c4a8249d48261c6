package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A View is text reduced for searching: lower case, without accents, invisible
// characters or compatibility forms. A squashed view keeps only letters and
// digits; the other kind keeps punctuation and single spaces.
type View struct {
	Text     string
	source   string
	squashed bool
	origins  []int32 // the source offset of each byte of text, built at the first hit
}

// NewView reduces source.
func NewView(source string, squashed bool) *View {
	v := &View{source: source, squashed: squashed}
	var text strings.Builder
	text.Grow(len(source))
	v.walk(func(r rune, _ int) { text.WriteRune(r) })
	v.Text = text.String()
	return v
}

// Squash keeps only letters and digits, in lower case.
func Squash(text string) string { return NewView(text, true).Text }

func (v *View) walk(emit func(r rune, origin int)) {
	afterSpace := true
	keep := func(r rune, origin int) {
		switch {
		case IsInvisible(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r):
		case IsAlphanumeric(r):
			emit(unicode.ToLower(unicode.ToUpper(r)), origin)
			afterSpace = false
		case v.squashed:
		case !unicode.IsSpace(r):
			emit(r, origin)
			afterSpace = false
		case !afterSpace:
			emit(' ', origin)
			afterSpace = true
		}
	}
	for i, r := range v.source {
		switch {
		case r == utf8.RuneError && v.squashed:
		case r < utf8.RuneSelf || r == utf8.RuneError:
			keep(r, i)
		default:
			parts := norm.NFKD.PropertiesString(v.source[i:]).Decomposition()
			if parts == nil {
				keep(r, i)
			}
			for _, part := range string(parts) {
				keep(part, i)
			}
		}
	}
}

// Find returns up to limit places in the source where needle occurs and accept agrees.
func (v *View) Find(needle string, limit int, accept func(Span) bool) []Span {
	var found []Span
	for from := 0; needle != "" && len(found) < limit; {
		i := strings.Index(v.Text[from:], needle)
		if i < 0 {
			break
		}
		if v.origins == nil {
			v.origins = make([]int32, 0, len(v.Text))
			v.walk(func(r rune, origin int) {
				for range utf8.RuneLen(r) {
					v.origins = append(v.origins, int32(origin))
				}
			})
		}
		from += i
		last := int(v.origins[from+len(needle)-1])
		_, size := utf8.DecodeRuneInString(v.source[last:])
		if at := (At(int(v.origins[from]), last+size)); accept(at) {
			found = append(found, at)
			from += len(needle)
		} else {
			from++
		}
	}
	return found
}

// IsBoundary reports whether offset i is not inside a word or a number.
func IsBoundary(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	// Scripts without case are mostly written without spaces, or join particles to words.
	cased := func(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
	inWord := cased(before) && cased(after)
	inNumber := unicode.IsDigit(before) && unicode.IsDigit(after)
	return !inWord && !inNumber
}
