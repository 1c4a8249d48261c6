"""Marks a test that passed although some of its subtests were skipped.

pytest's JUnit report gives a subtest's skip as the skip of the whole test.
"""

from __future__ import annotations

import collections

import pytest

seen: dict[str, set[str]] = collections.defaultdict(set)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call":
        is_subtest = hasattr(report, "context")
        seen[report.nodeid].add(("subtest " if is_subtest else "") + report.outcome)
    elif report.when == "teardown":
        outcomes = seen.pop(report.nodeid, None)
        if outcomes == {"passed", "subtest passed", "subtest skipped"}:
            report.user_properties.append(("passed_with_skipped_subtests", "true"))
