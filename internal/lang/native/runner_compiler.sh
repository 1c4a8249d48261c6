#!/bin/sh
# Stands in for the compiler that it is named after, and has it count the calls of each function.
# The counts go to a folder of their own, so the tree gets no new file.
PATH=$(printf '%s\n' "$PATH" | tr : '\n' | grep -Fvx "$PROCTOR_HELPERS/bin" | paste -sd: -)
counts=$(mktemp -d "$PROCTOR_HELPERS/counts/XXXXXX") || exit
pwd -P >"$counts/from"
# A function that is inlined early has no count of its own.
exec "${0##*/}" "$@" --coverage -fno-early-inlining -dumpdir "$counts/"
