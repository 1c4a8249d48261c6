package inspect

import (
	"io"
	"math/rand/v2"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
)

func (x *examination) tripwire() error {
	var plans []plan
	overlay := workspace.Overlay{}
	for _, s := range x.wanting(contract.Tripwire) {
		word := make([]byte, 10+rand.IntN(8))
		for i := range word {
			word[i] = byte('a' + rand.IntN(26))
		}
		site := x.site(s.verifier, s.evidence.Seen.Tests)
		read := site.Read
		site.Read = func(file string) string {
			if planted := overlay[file]; planted != nil { // for another verifier
				return string(planted.Content)
			}
			return read(file)
		}
		t := s.verifier.TestRunner().Plant(s.verifier.Command(), site, string(word))
		if len(t.Files) == 0 {
			s.results = append(s.results, integrity.Tripwire(t, string(word), nil))
			continue
		}
		for file, content := range t.Files {
			overlay[file] = &workspace.File{Content: []byte(content)}
		}
		plans = append(plans, plan{s, s.verifier.WithCommand(t.Command), func(e *evidence.Evidence) integrity.Result { return integrity.Tripwire(t, string(word), e.Seen.Tests) }})
	}
	return x.carryOut(verify.Trial{Name: contract.Tripwire, Overlay: overlay}, "planting a test that must fail", plans, io.Discard)
}
