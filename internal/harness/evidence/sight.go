package evidence

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/gate/ignored"
	"proctor/internal/ledger"
	"proctor/internal/text/redact"
)

// Sight is what a run could see of the project besides the tree, and what it could not.
type Sight struct {
	Inputs     ledger.Hash `json:"inputs_sha256,omitempty"`      // a blob, with each ignored.Input
	InputsRead ledger.Hash `json:"inputs_read_sha256,omitempty"` // of those that it may have read

	Ignored    []string         `json:"ignored_in_sight,omitempty"`
	Hidden     []ignored.Hidden `json:"hidden,omitempty"`            // all if it failed or skipped, or else the source code
	ReadCode   []string         `json:"ignored_code_read,omitempty"` // the first few files
	MoreHidden int              `json:"more_hidden,omitempty"`
}

// PutInputs binds the evidence to a run's inputs.
func (s *Sight) PutInputs(l *ledger.Ledger, inputs []ignored.Input) (err error) {
	if len(inputs) == 0 {
		return nil
	}
	read := slices.DeleteFunc(slices.Clone(inputs), func(in ignored.Input) bool { return !in.Read })
	if len(read) > 0 {
		s.InputsRead = ledger.SumJSON(read)
	}
	const mostNamed = 3
	for _, in := range read {
		if in.MayBeOldBuild() && len(s.ReadCode) < mostNamed {
			s.ReadCode = append(s.ReadCode, in.Path)
		}
	}
	s.Inputs, err = l.Put(redact.Exempt(ledger.JSON(inputs)))
	return err
}

// ReadInputs returns what PutInputs sealed.
func (s *Sight) ReadInputs(l *ledger.Ledger) (inputs []ignored.Input, err error) {
	if s.Inputs != "" {
		err = l.BlobJSON(s.Inputs, &inputs)
	}
	return inputs, err
}

// Notes are what a reader of the result should know.
func (e *Evidence) Notes() []string { return slices.Concat(e.Warnings, e.Sight.Notes(e.Status)) }

// Notes name the ignored files that were seen or hidden. Each stands for all the verifiers that it is true of.
func (s *Sight) Notes(status string) (notes []string) {
	if len(s.Ignored) > 0 {
		notes = append(notes, "verifiers could see what git won't ship: "+first(s.Ignored, 0))
	}
	const mostExplained = 8
	var others []string
	explained := 0
	for _, h := range s.Hidden {
		if h.Routine || explained == mostExplained {
			others = append(others, h.Path)
			continue
		}
		explained++
		notes = append(notes, "hidden from verifiers, since git won't ship it: "+h.String())
	}
	if len(others) > 0 {
		notes = append(notes, "hidden from verifiers, as in a fresh clone: "+first(others, s.MoreHidden))
	}
	if explained > 0 && status != OK {
		notes = append(notes, "if a verifier needs a hidden file, have git ship that, or have the verifier or its setup make it; "+
			"or a person can run `proctor approve dependencies PATH`")
	}
	return notes
}

func first(names []string, more int) string {
	const most = 12
	more += max(0, len(names)-most)
	text := strings.Join(names[:min(len(names), most)], ", ")
	if more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
