package shell

import (
	"strings"
	"testing"

	"proctor/internal/lang/kit"
)

func TestANewTestIsFreeOnlyWhereItHidesNoOldOne(t *testing.T) {
	roles := map[string]kit.Role{"old": kit.OldTest, "new": kit.NewTest}
	role := func(word string) kit.Role { return roles[word] }
	for script, isFree := range map[string]bool{
		"set -e\nsh old\nsh new\nexit $?":                  true,
		"sh old || code=$?\nsh new || code=$?\nexit $code": true,
		"run old\nrun new\nexit $failed":                   true,
		"run new\nrun old || code=$?\nrun old":             true,
		"sh old && sh new":                                 true,
		"pytest new old":                                   true,
		"python3 -m pytest new old":                        true,

		"sh old\nsh new":                                    false,
		"sh old\nsh new\nexit $?":                           false,
		"sh old\nsh new\nexit":                              false,
		"sh old\nsh new\ncode=$?\nrm -f log\nexit $code":    false,
		"sh old\nsh new\n[ $? = 0 ] || exit 1":              false,
		"sh old\nsh new\nif [ $? != 0 ]; then exit 1; fi":   false,
		"sh old && echo ok\nsh new && echo ok":              false,
		"sh old | cat\nsh new | cat\nexit ${PIPESTATUS[0]}": false,
		"sh new old":       false,
		"@python3 new old": false,
		"new old":          false,
	} {
		trimmed := WithoutAdditions(script, role)
		if strings.Contains(trimmed, "new") == isFree {
			t.Errorf("%q became %q", script, trimmed)
		}
	}
}
