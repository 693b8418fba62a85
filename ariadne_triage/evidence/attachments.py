"""Files that a person hands in beside a build."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ariadne_triage.evidence.log.watched import Watched
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.results import results_of_files
from ariadne_triage.model.results import Results


class Attachments(NamedTuple):
    junit: Sequence[Path] = ()
    reports: Sequence[Path] = ()
    baselines: Sequence[Iterable[bytes]] = ()

    def read(self, watched: Watched, redact: Redactor) -> Results:
        for baseline in self.baselines:
            watched.learn_baseline(baseline)
        return results_of_files(self.junit, self.reports, redact)


def beside(own: Results, given: Results) -> Results:
    """Tests that were handed in replace the build's own, which they may well repeat. Reports are added."""
    tests = own if given.failed_test_count is None else given
    return Results(
        failed_tests=tests.failed_tests,
        failed_test_count=tests.failed_test_count,
        flaky_tests=tests.flaky_tests,
        scanner_reports=(*given.scanner_reports, *own.scanner_reports),
        unread_reports=(*given.unread_reports, *own.unread_reports),
    )
