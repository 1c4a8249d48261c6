# Reads what gcov prints, and writes "FILE > FUNCTION" for each test function that ran:
#
#           -:    0:Source:test/main.c
#   function test_add called 1 returned 100% blocks executed 100%
#           1:    3:static void test_add(void) {
#
# A test function lies in a C file that is named for tests, or that has a main and lies in such a folder.
# One that takes arguments is a helper, unless it is named for tests too.

# fromRoot spells a source's path from the verifier's folder.
function fromRoot(path,    parts, count, kept, depth, i, joined) {
	if (path !~ /^\//)
		path = ENVIRON["FROM"] "/" path
	count = split(path, parts, "/")
	for (i = 1; i <= count; i++) {
		if (parts[i] == "..")
			depth--
		else if (parts[i] != "." && parts[i] != "")
			kept[++depth] = parts[i]
	}
	for (i = 1; i <= depth; i++)
		joined = joined "/" kept[i]
	if (index(joined, ENVIRON["ROOT"] "/") != 1)
		return ""
	return substr(joined, length(ENVIRON["ROOT"]) + 2)
}

function takesArguments(name, line) {
	return line ~ ("[^A-Za-z0-9_]" name "[ \t]*\\(") && line !~ (name "[ \t]*\\([ \t]*(void)?[ \t]*\\)")
}

/^ *-: *0:Source:/ {
	file = fromRoot(substr($0, index($0, ":Source:") + length(":Source:")))
	next
}

$1 == "function" && $3 == "called" {
	name = $4 > 0 ? $2 : ""
	next
}

# This is the line that defines it.
name != "" {
	if (name == "main")
		hasMain[file] = 1
	if (name == "main" || tolower(name) ~ /test/ || !takesArguments(name, $0))
		fileOf[file " > " name] = file
	name = ""
}

END {
	for (test in fileOf) {
		path = tolower(fileOf[test])
		isNamedSo = path ~ /(^|[\/_.-])(unit)?test[^\/]*\.c$/
		liesAmongTests = path ~ /(^|\/)tests?\/.*\.c$/
		if (isNamedSo || liesAmongTests && (fileOf[test] in hasMain))
			print test
	}
}
