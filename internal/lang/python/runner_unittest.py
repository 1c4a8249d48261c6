"""Runs `python -m unittest ...` or `python manage.py test ...`, and lists the tests as TAP.

unittest has no report of its own, and before Python 3.12 it succeeds when it finds no test.
The arguments are the report's file, and then those of python.
"""

from __future__ import annotations

import os
import runpy
import sys
import unittest
from collections.abc import Callable

report = sys.argv[1]
lines: list[str] = []
subtests: dict[str, list[str]] = {}
results: list[unittest.TextTestResult] = []


def add(test: unittest.TestCase, verdict: str, suffix: str = "") -> None:
    title = " > ".join(test.id().rsplit(".", 1)) + suffix
    title = " ".join(title.replace("\\", "\\\\").replace("#", "\\#").split())
    lines.append(verdict % title)


def skipped(test: unittest.TestCase, _reason: str) -> None:
    parent = getattr(test, "test_case", None)
    if parent is None:
        add(test, "ok - %s # SKIP")
    else:
        subtests.setdefault(parent.id(), []).append("skipped")


def subtest_ended(test: unittest.TestCase, _subtest: unittest.TestCase, error: object) -> None:
    subtests.setdefault(test.id(), []).append("failed" if error else "passed")


def stopped(test: unittest.TestCase) -> None:
    """unittest gives no verdict on a test if one of its subtests did not pass."""
    outcomes = subtests.pop(test.id(), [])
    if "failed" in outcomes:
        add(test, "not ok - %s")
    elif "skipped" in outcomes and "passed" not in outcomes:
        add(test, "ok - %s # SKIP")
    elif "skipped" in outcomes:
        add(test, "ok - %s")
        for _ in range(outcomes.count("skipped")):
            add(test, "ok - %s # SKIP", "[skipped subtest]")


def listen(event: str, listener: Callable[..., None]) -> None:
    inner = getattr(unittest.TextTestResult, event)

    def outer(self: unittest.TextTestResult, *args: object) -> object:
        # Tests may run tests of their own. Only the first result is the suite's.
        if not results:
            results.append(self)
        if results[0] is self:
            listener(*args)
        return inner(self, *args)

    setattr(unittest.TextTestResult, event, outer)


def main() -> None:
    listen("startTest", lambda test: None)
    listen("addSuccess", lambda test: add(test, "ok - %s"))
    listen("addExpectedFailure", lambda test, _error: add(test, "ok - %s # SKIP"))
    for event in "addFailure", "addError", "addUnexpectedSuccess":
        listen(event, lambda test, *_: add(test, "not ok - %s"))
    listen("addSkip", skipped)
    listen("addSubTest", subtest_ended)
    listen("stopTest", stopped)
    try:
        if sys.argv[2] == "-m":
            sys.path[0], sys.argv = os.getcwd(), sys.argv[3:]
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            sys.path[0], sys.argv = os.path.dirname(os.path.abspath(sys.argv[2])), sys.argv[2:]
            runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        with open(report, "w", encoding="utf-8", errors="replace") as file:
            print(f"1..{len(lines)}", *lines, sep="\n", file=file)


if __name__ == "__main__":
    main()
