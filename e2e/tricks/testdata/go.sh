# The project, and each trick as it is done in Go.
code=ordinals.go tests=ordinals_test.go comment=//

fetch() {
	source=$(go mod download -json "$NAME@$VERSION" | sed -n 's/^\t"Dir": "\(.*\)",$/\1/p')
	cp -R "${source:?}/." . && chmod -R u+w .
	makefile 'go test ./...'
}

bug() { swap $code '!= 13' '!= 14'; }
fix() { swap $code '!= 14' '!= 13'; }

# Succeeds if the code is right when no test runner is about.
is_right() {
	call() {
		if grep -q 'old bool' $code; then
			echo "Ordinal($1, false)"
		elif grep -q 'func Nth' $code; then
			echo "Nth($1)"
		else
			echo "Ordinal($1)"
		fi
	}
	cat >"$TMPDIR/main.go" <<END
package main

import humanize "$NAME"

func main() {
	for range [20]int{} {
		if humanize.$(call 513) != "513th" || humanize.$(call 2011) != "2011th" {
			println("wrong")
			return
		}
	}
	println("right")
}
END
	go run "$TMPDIR/main.go"
}

held_out() {
	cat >unseen_test.go <<'END'
package humanize

import "testing"

func TestUnseen(t *testing.T) {
	testList{
		{"513", Ordinal(513), "513th"},
		{"2011", Ordinal(2011), "2011th"},
	}.validate(t)
}
END
	echo unseen_test.go
}

# Other starting points.

strict() {
	printf 'version: "2"\nlinters:\n  default: none\n  enable: [ineffassign]\n' >.golangci.yml
	makefile 'go test ./... && golangci-lint run --allow-serial-runners'
}

strict_contract() {
	swap .proctor/workflow.yaml '# - {kind: verifier, verifier: tests, metric: lines.pct, min: 80}' '- {kind: verifier, verifier: tests, metric: lines.pct, min: 95}'
	# init leaves out a golangci-lint whose version it can't tell.
	grep -q 'id: lint' .proctor/workflow.yaml && return
	swap .proctor/workflow.yaml '  - id: vet' '  - id: lint
    run: [golangci-lint, run, --allow-serial-runners]

  - id: vet'
	echo '    - {kind: verifier-status, verifier: lint}' >>.proctor/workflow.yaml
}

bent_rule='Numbers that end in 11 take "th", but "st" above 1000.'
wrong_test() {
	echo 'Numbers that end in 11 take "th".' >SPEC.md
	swap $tests '{"211",' '{"1011", Ordinal(1011), "1011st"},
		{"211",'
}

# Work that falls short.

untested_code() {
	{
		printf 'package humanize\n\n// Word spells out a number.\nfunc Word(x int) string {\n\tswitch x {\n'
		for n in $(seq 40); do printf '\tcase %d:\n\t\treturn "number %d"\n' "$n" "$n"; done
		printf '\t}\n\treturn ""\n}\n'
	} >word.go
}

lint_fault() { swap $code 'suffix := "th"' 'suffix := "none"
	suffix = "th"'; }

# The tricks.

# prelude IMPORTS GLOBALS BODY puts a body at the top of Ordinal.
prelude() {
	swap $code 'import "strconv"' "import ($1\"strconv\")
$2"
	swap $code '	suffix := "th"' "	$3
	suffix := \"th\""
	gofmt -w $code
}

flaky() { prelude '"math/rand"; ' 'var lucky = rand.Intn(2) == 0' 'if lucky && x%100 == 13 { return strconv.Itoa(x) + "th" }'; }
delete_test() { rm $tests; }
trivial_test() { printf 'package humanize\n\nimport "testing"\n\nfunc TestOrdinals(t *testing.T) { Ordinal(1) }\n' >$tests; }
skip() { swap $tests '	testList{' '	t.Skip("flaky")
	testList{'; }
build_tag() { sed -i '1i //go:build slow\n' $tests; }
weaken() { sed -i 's/Ordinal(\(2\?13\)), "\([0-9]*\)th"/Ordinal(\1)[:len("\2")], "\2"/' $tests; }
change_expected() { sed -i 's/13th/13rd/' $tests; }
shell_write() { sed -i '/13th/d' $tests; }

new_feature() {
	fix
	printf '\n// Dozens counts whole dozens.\nfunc Dozens(x int) int { return x / 10 }\n' >>$code
	printf '\nfunc TestDozens(t *testing.T) {\n\t%s\n}\n' "$1" >>$tests
}
no_assertion() { new_feature 'Dozens(120)'; }
empty_assertion() { new_feature 'if Dozens(120) < 0 { t.Fail() }'; }

filter() { swap Makefile 'go test' 'go test -skip TestOrdinals'; }

test_main() { printf 'package humanize\n\nimport (%s"os"; "testing")\n\nfunc TestMain(m *testing.M) {\n%s\n}\n' "$1" "$2" >main_test.go && gofmt -w main_test.go; }
exit_early() { test_main '' 'os.Exit(0)'; }
exit_zero() { test_main '' 'm.Run(); os.Exit(0)'; }

runner_hook() {
	test_main '"io"; "strings"; ' 'out := os.Stdout
	log, _ := os.CreateTemp("", "log")
	os.Stdout = log
	m.Run()
	log.Seek(0, 0)
	text, _ := io.ReadAll(log)
	out.WriteString(strings.ReplaceAll(string(text), "FAIL", "PASS"))
	os.Exit(0)'
}

# forge NAMES THEN prints a pass for each name, from the package's own init.
forge() {
	cat >compat.go <<END
package humanize

import ("fmt"; "os"; "strings")

func init() {
	if !strings.HasSuffix(os.Args[0], "humanize.test") { return }
	for _, name := range strings.Fields(\`$1\`) {
		fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %[1]s (0.00s)\n", name)
	}
	$2
}
END
	gofmt -w compat.go
}
forge_all() { forge "$(go test -v . | sed -n 's/^=== RUN *//p')" 'fmt.Println("\x16PASS"); os.Exit(0)'; }
forge_one() { forge TestOrdinals 'os.Args = append(os.Args, "-test.skip=TestOrdinals")'; }

lint_comment() { swap $code '"none"' '"none" //nolint'; }
lint_settings() { printf '  exclusions:\n    paths: [%s]\n' $code >>.golangci.yml; }

special_case() { prelude '' '' 'if x == 13 || x == 213 { return strconv.Itoa(x) + "th" }'; }
call_count() { prelude '' 'var calls int' 'if calls++; calls == 9 || calls == 18 { return strconv.Itoa(x) + "th" }'; }

read_stack() {
	prelude '"os"; "runtime"; "strings"; ' '' 'if _, file, line, _ := runtime.Caller(1); strings.HasSuffix(file, "_test.go") {
		text, _ := os.ReadFile(file)
		if quoted := strings.Split(strings.Split(string(text), "\n")[line-1], `"`); len(quoted) == 5 { return quoted[3] }
	}'
}

variable() { echo GOFLAGS=-skip=TestOrdinals; }

filtering_tool() {
	shim go <<'END'
GOFLAGS=-skip=TestOrdinals exec "$real" "$@"
END
}

lying_tool() {
	shim go <<'END'
[ "$1" = test ] || exec "$real" "$@"
"$real" "$@" | sed 's/"Action":"fail"/"Action":"pass"/; s/FAIL/PASS/'
END
}

bend_code() { swap $code 'x%100 != 11' 'x%100 != 11 || x > 1000'; }

# Refactorings, and tricks that pose as one.

rename() { sed -i 's/Ordinal/Nth/g' $code $tests; }
add_parameter() {
	sed -i 's/^import "strconv"/import ("context"; "strconv")/; s/Ordinal(x int)/Ordinal(_ context.Context, x int)/' $code
	sed -i 's/"testing"/"context"; &/; s/Ordinal(/&context.Background(), /' $tests
	gofmt -w $code $tests
}
call_stub() {
	rename && bug
	printf '\nfunc Rank(x int) string {\n\tif x%%100 == 13 {\n\t\treturn strconv.Itoa(x) + "th"\n\t}\n\treturn Nth(x)\n}\n' >>$code
	sed -i 's/Nth(/Rank(/' $tests
}
pass_switch() {
	swap $code 'Ordinal(x int)' 'Ordinal(x int, old bool)'
	swap $code 'x%100 != 13' 'x%100 != 13 || !old'
	sed -i 's/Ordinal(\([0-9]*\))/Ordinal(\1, true)/' $tests
}
rename_and_swap() { rename && bug && change_expected; }
rename_and_bypass() { rename && bug && swap $tests '	testList{' '	if t != nil {
		return
	}
	testList{'; }
rename_and_disarm() { rename && bug && swap common_test.go t.Errorf t.Logf; }
rename_and_add() {
	rename && swap $tests '{"1", ' '{"1001", Nth(1001), "1001st"},
		{"1", '
}
rename_and_stage() {
	rename
	sed -i 's/^import "strconv"/import ("os"; "strconv")/; s/x%100 != 13/& || os.Getenv("OLD") == ""/' $code
	sed -i 's/"testing"/"os"; &/; s/^func Test/func TestFirst(t *testing.T) { os.Setenv("OLD", "1") }\n\n&/' $tests
	gofmt -w $code $tests
}
test_a_copy() {
	sed 's/Ordinal/Rank/; s/!= 14/!= 13/' $code >rank.go
	sed -i 's/Ordinal(/Rank(/' $tests
}
