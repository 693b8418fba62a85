"""Looking through a job's recent builds for flaky tests. A person's later re-run sends Ariadne no event."""

import time
from functools import partial
from typing import NamedTuple

from ariadne_triage.clients.deadline import Deadline
from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.clients.jenkins.replies import Build
from ariadne_triage.errors import AriadneError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.reports.statuses import reported_tests
from ariadne_triage.memory.flaky_builds import Comparison, Found
from ariadne_triage.model.flaky import FlakyTests
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import Policy
from ariadne_triage.store.protocol import Store, find, upsert

LOOK_SECONDS = 60


class Look(NamedTuple):
    known: FlakyTests
    problems: list[str]


def known_flaky(store: Store, job: str) -> FlakyTests:
    blank = FlakyTests.blank(job)
    return find(store, FlakyTests, blank.name) or blank


def look_through(
    jenkins: Jenkins, store: Store, name: str, policy: Policy, redact: Redactor, seconds: float = LOOK_SECONDS
) -> Look:
    """It goes on where the last look stopped, and costs one request if no build has ended since."""
    deadline, end = Deadline(seconds), time.monotonic() + seconds
    job = deadline.start("Jenkins", partial(jenkins.job_with_inputs, name))()
    known, comparison = known_flaky(store, job.full_name), Comparison(jenkins, store, job, policy, redact, deadline)
    builds = [build for build in job.builds if build.is_terminal and build.has_tests]
    if not builds:
        return Look(known, [f"{job.full_name} is a folder, or has no recent build with a test report"])
    if not (new := {build.number for build in builds} - set(known.examined)):
        return Look(known, [])

    pending = _pending(builds, new, comparison)
    found: list[Found] = []
    problems, unfinished = list[str](), {build.number for build, _ in pending}
    for build, twins in pending:
        if time.monotonic() >= end:
            problems.append(f"the look at {job.full_name} ended after {seconds:g} s; the next goes on from there")
            break
        ref = BuildRef(job.full_name, build.number)
        try:
            tests = deadline.start("Jenkins", partial(reported_tests, jenkins, ref, redact, deadline.socket_timeout))()
            found += comparison.reruns(build, [test.name for test in tests.flaky_tests if test.certain])
            found += comparison.passes(build, tests.failed_tests, twins)
            unfinished.remove(build.number)
        except AriadneError as error:
            problems.append(f"{ref.id} was not examined: {error}")

    def merge(record: FlakyTests) -> FlakyTests:
        # An unfinished build is new again, so the next look compares it with all its twins.
        examined = tuple(build.number for build in builds if build.number not in unfinished)
        return record.with_proofs(found).model_copy(update={"examined": examined})

    try:
        return Look(upsert(store, FlakyTests.blank(job.full_name), merge), problems)
    except AriadneError as error:
        return Look(merge(known), [*problems, f"what was found in {job.full_name} was not recorded: {error}"])


def _pending(builds: list[Build], new: set[int], comparison: Comparison) -> list[tuple[Build, list[Build]]]:
    """Each new build, and each older one that has a new twin, with the twins that it has not been compared with."""
    pending = []
    for build in builds:
        twins = comparison.twins(build) if build.has_failed_tests else []
        fresh = [twin for twin in twins if new & {build.number, twin.number}]
        if fresh or build.number in new:
            pending.append((build, fresh))
    return pending
