package python

import (
	"testing"
	"testing/fstest"

	"proctor/internal/lang/survey"
)

func TestSatisfies(t *testing.T) {
	p := &pythonProject{Unit: survey.New(fstest.MapFS{}, nil, nil, "").Package("python", ".")}
	for spec, want := range map[string]bool{
		"a": true, "a==1.4.2": true, "a==1.4": false, "a==1.4.*": true, "a!=1.4.*": false, "a~=1.3": true, "a~=1.3.0": false,
		"a>=1.10": false, "a>1,<2": true, "a<=1.4": false, `a>=1; python_version < "0.1"`: true,
	} {
		if got := p.satisfies("1.4.2", spec); got != want {
			t.Errorf("1.4.2 against %s: %v", spec, got)
		}
	}
}
