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

func TestALoopThatKeepsOnlyItsLastResult(t *testing.T) {
	for body, forgets := range map[string]bool{
		"sh $t":                                       true,
		"echo $t; ./$t":                               true,
		"sh $t && echo ok":                            true,
		"sh $t; code=$?":                              true,
		"sh $t || break":                              true,
		"[ -f $t ] || exit 1; sh $t":                  true,
		"if [ -f $t ]; then n=1; sh $t; fi":           true,
		"if sh $t; then code=0; else code=1; fi":      true,
		"code=0; sh $t || code=1":                     true,
		"sh $t || exit 1":                             false,
		"echo $t; sh $t || { failed=1; }; echo done":  false,
		"sh $t; [ $? = 0 ] || exit 1":                 false,
		"if ! sh $t; then failed=$((failed + 1)); fi": false,
		"set -e; sh $t":                               false,
	} {
		for _, head := range []string{"for t in a b", "ls | while read t"} {
			if HasForgetfulLoop(head+"; do "+body+"; done") != forgets {
				t.Errorf("%s: want %t", body, forgets)
			}
		}
	}
}

func TestANewLineOfARecipeIsFreeOnlyWhereItHidesNoOldOne(t *testing.T) {
	roles := map[string]kit.Role{"old": kit.OldTest, "new": kit.NewTest}
	for _, c := range []struct {
		read   kit.Reader
		before string
		isFree bool
	}{
		{MakeParts, "test:\n\tsh old\n", true},
		{MakeParts, ".ONESHELL:\ntest:\n\tset -e\n\tsh old\n", true},
		{MakeParts, ".ONESHELL:\ntest:\n\tsh old\n", false},
		{justParts, "test:\n\tsh old\n", true},
		{justParts, "test:\n\t#!/bin/sh\n\tsh old\n", false},
	} {
		parts := func(text string) kit.Parts {
			found, err := c.read(kit.Source{Text: text, Role: func(word string) kit.Role { return roles[word] }})
			if err != nil {
				t.Fatal(err)
			}
			return found
		}
		if changed := parts(c.before).Changed(parts(c.before + "\tsh new\n")); (changed == nil) != c.isFree {
			t.Errorf("%q: %v changed", c.before, changed)
		}
	}
}
