"""What a build's tests and scanners reported."""

from ariadne_triage.model.record import Record


class FailedTest(Record):
    name: str
    message: str = ""
    stages: tuple[str, ...] = ()


class Results(Record):
    failed_tests: tuple[FailedTest, ...] = ()
    failed_test_count: int | None = None
    """None where the build published no test report, which does not mean that tests passed."""
