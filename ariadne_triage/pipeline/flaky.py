"""The evidence step's part in flaky tests: learn from this build, and mark its failed tests that are known.

It is optional, so no failure here blocks anything. A mark is only a hint: the test still counts as failed.
"""

from collections import defaultdict
from functools import partial

from ariadne_triage.clients.deadline import Deadline
from ariadne_triage.clients.jenkins.client import Jenkins
from ariadne_triage.errors import AriadneError
from ariadne_triage.memory.flaky import known_flaky
from ariadne_triage.memory.flaky_builds import Comparison, Found
from ariadne_triage.model.evidence import Bundle, JenkinsEvidence
from ariadne_triage.model.flaky import FlakyTests
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.results import FailedTest
from ariadne_triage.model.rules import sight
from ariadne_triage.pipeline.run import Run
from ariadne_triage.store.protocol import upsert

MAX_BUILDS, MAX_SECONDS = 3, 5


def with_flaky_marked(run: Run, jenkins: Jenkins, bundle: Bundle) -> Bundle:
    """The bundle grows no larger, since `true` is shorter than `false`."""
    facts, deadline = bundle.jenkins, Deadline(MAX_SECONDS)
    failed, reruns = defaultdict[BuildRef, list[FailedTest]](list), defaultdict[BuildRef, list[str]](list)
    for test in facts.failed_tests:
        ref, name = _place(facts, test.name)
        failed[ref].append(test.model_copy(update={"name": name}))
    for ref, name in (_place(facts, test.name) for test in facts.flaky_tests if test.certain):
        reruns[ref].append(name)

    known: set[tuple[BuildRef, str]] = set()
    for index, ref in enumerate({**failed, **reruns}):
        try:
            if run.lasting is None and index < MAX_BUILDS:
                _learn(run, jenkins, ref, [] if _is_known_failure(run, bundle) else failed[ref], reruns[ref], deadline)
        except AriadneError as error:
            run.say(f"flaky tests were not learnt: {error}")
        try:
            if failed[ref]:
                known |= {(ref, name) for name in known_flaky(run.shared, ref.job).lately(run.clock.now())}
        except AriadneError as error:
            run.say(f"the known flaky tests were not read: {error}")
    tests = tuple(t.model_copy(update={"known_flaky": _place(facts, t.name) in known}) for t in facts.failed_tests)
    return bundle.model_copy(update={"jenkins": facts.model_copy(update={"failed_tests": tests})})


def _place(facts: JenkinsEvidence, name: str) -> tuple[BuildRef, str]:
    """The build whose report lists a test of the bundle, and its name there. A matrix's lists those of its runs."""
    builds = [(facts.job, facts.build), *((below.job, below.build) for below in facts.downstream)]
    for below in facts.downstream:
        if (bare := name.removesuffix(f" in {below.job}/{below.build}")) != name:
            parent, _, axes = below.job.rpartition("/")
            if "=" in axes and (parent, below.build) in builds:
                return BuildRef(parent, below.build), f"{bare} [{axes}]"
            return BuildRef(below.job, below.build), bare
    return BuildRef(facts.job, facts.build), name


def _is_known_failure(run: Run, bundle: Bundle) -> bool:
    """Then the tests failed for what its repair mends, though they passed on this commit before."""
    actions = run.policy.actions_for(run.ref.job).values()
    return any(action.repair and action.signature and sight(action.signature, bundle) for action in actions)


def _learn(
    run: Run, jenkins: Jenkins, ref: BuildRef, failed: list[FailedTest], reruns: list[str], deadline: Deadline
) -> None:
    if not (failed or reruns):
        return
    job = deadline.start("Jenkins", partial(jenkins.job_with_inputs, ref.job))()
    listed = next((build for build in job.builds if build.number == ref.number), None)
    build = listed or deadline.start("Jenkins", partial(jenkins.build, ref))()
    comparison = Comparison(jenkins, run.store, job, run.policy, run.redact, deadline)
    found: list[Found] = comparison.reruns(build, reruns)
    try:
        if failed:
            found.extend(comparison.passes(build, failed, comparison.twins(build)))
    finally:  # What was found before a slow or broken report stands.
        if found:
            upsert(run.store, FlakyTests.blank(ref.job), lambda record: record.with_proofs(found))
