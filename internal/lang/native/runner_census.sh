#!/bin/sh
# census.sh HELPERS REPORT COMMAND... runs a command that compiles and starts tests in C.
# It writes TAP to REPORT: one point for each test function that ran, and one for the exit code.
helpers=$1
report=$2
shift 2

mkdir -p "$helpers/bin" "$helpers/counts" || exit
chmod +x "$helpers/compiler.sh" || exit
for compiler in cc gcc c++ g++; do
	# The first of them to take -dumpdir for its counts is GCC 11.
	"$compiler" -dumpfullversion 2>/dev/null | awk -F. '{ major = $1 } END { exit major < 11 }' || continue
	ln -sf "$helpers/compiler.sh" "$helpers/bin/$compiler"
done

PROCTOR_HELPERS=$helpers PATH=$helpers/bin:$PATH "$@"
code=$?

root=$(pwd -P)
for counts in "$helpers"/counts/*/*.gcda; do
	[ -f "$counts" ] || continue
	# gcov looks for each source from where the compiler was started.
	from=$(cat "${counts%/*}/from")
	(cd "$from" && LC_ALL=C gcov --stdout --branch-probabilities "$counts") 2>/dev/null |
		FROM=$from ROOT=$root LC_ALL=C awk -f "$helpers/functions.awk"
done | LC_ALL=C sort -u | sed 's/[\\#]/\\&/g; s/^/ok - /' >"$report"

if [ ! -s "$report" ] && [ "$code" = 0 ]; then
	echo "ok - the tests' functions # SKIP GCC 11 or later counted none" >>"$report"
fi
if [ "$code" = 0 ]; then
	echo "ok - the suite as a whole" >>"$report"
else
	echo "not ok - the suite as a whole" >>"$report"
fi
points=$(grep -c '' "$report")
echo "1..$points" >>"$report"
exit "$code"
