"""A build's test results and reports together with those of the builds below it."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import TypeVar

from ariadne_triage.model.results import Results

MAX_TESTS, MAX_OTHER_RESULTS = 20, 8

T = TypeVar("T")


def summed(own: Results, below: list[Results], where: str, *, own_includes_theirs: bool) -> Results:
    """`where` is put after the names of the build's own."""
    tests = [test.model_copy(update={"name": test.name + where}) for test in own.failed_tests]
    theirs = [test for results in below for test in results.failed_tests]
    counts = [results.failed_test_count for results in below if results.failed_test_count is not None]
    count = own.failed_test_count
    if counts and own_includes_theirs:
        tests, count = theirs or tests, max(count or 0, sum(counts))
    elif counts:
        tests, count = [*tests, *theirs], (count or 0) + sum(counts)
    kept = tests[: max(MAX_TESTS, len(own.failed_tests))]
    own = _placed(own, where)
    return Results(
        failed_tests=tuple(kept),
        failed_test_count=count,
        flaky_tests=_first(own.flaky_tests, (results.flaky_tests for results in below)),
        scanner_reports=_first(own.scanner_reports, (results.scanner_reports for results in below)),
        unread_reports=_first(own.unread_reports, (results.unread_reports for results in below)),
    )


def _placed(results: Results, where: str) -> Results:
    """With the build named after each flaky test and each file."""
    named = {"flaky_tests": "name", "scanner_reports": "file", "unread_reports": "file"}
    return results.model_copy(
        update={
            field: tuple(one.model_copy(update={key: getattr(one, key) + where}) for one in getattr(results, field))
            for field, key in named.items()
        }
    )


def _first(own: tuple[T, ...], others: Iterable[tuple[T, ...]]) -> tuple[T, ...]:
    return tuple(islice(chain(own, *others), max(MAX_OTHER_RESULTS, len(own))))
