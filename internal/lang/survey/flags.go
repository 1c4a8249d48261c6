package survey

import (
	"slices"
	"strings"

	"proctor/internal/lang/shell/reach"
)

// A Flag is one option of a command line. An operand has no Name.
type Flag struct {
	Name, Value string
	hasValue    bool
}

// ParseFlags splits arguments. valued lists the flags whose value may be the next word,
// separated by spaces. A flag of one letter may also be joined to its value.
func ParseFlags(args []string, valued string) []Flag {
	takesValue := strings.Fields(valued)
	var flags []Flag
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !strings.HasPrefix(arg, "-"):
			flags = append(flags, Flag{Value: arg})
		case slices.Contains(takesValue, arg) && i+1 < len(args):
			i++
			flags = append(flags, Flag{arg, args[i], true})
		case len(arg) > 2 && !slices.Contains(takesValue, name) && slices.Contains(takesValue, arg[:2]):
			flags = append(flags, Flag{arg[:2], arg[2:], true})
		default:
			flags = append(flags, Flag{name, value, joined})
		}
	}
	return flags
}

// In reports whether the flag is one of the names, which are separated by spaces.
func (f Flag) In(names string) bool { return slices.Contains(strings.Fields(names), f.Name) }

// Words spells the flag: a long one as one word, and one of a single letter as two.
func (f Flag) Words() []string {
	switch {
	case f.Name == "":
		return []string{f.Value}
	case !f.hasValue:
		return []string{f.Name}
	case len(f.Name) == 2:
		return []string{f.Name, f.Value}
	}
	return []string{f.Name + "=" + f.Value}
}

// Keep adds a flag to the way's, unless only a run could tell its value.
func (w *Way) Keep(f Flag) {
	if !reach.Known(f.Name, f.Value) || strings.Contains(f.Value, "${") {
		w.Drop(f)
		return
	}
	f.Value = strings.ReplaceAll(f.Value, reach.Root, "${ROOT}")
	w.Flags = append(w.Flags, f.Words()...)
}

// Drop notes a flag that is not kept, for the plan to name.
func (w *Way) Drop(f Flag) { w.Dropped = append(w.Dropped, f.Words()...) }
