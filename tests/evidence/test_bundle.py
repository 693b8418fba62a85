from datetime import UTC, datetime

from ariadne_triage.evidence.bundle import CUT_TO_FIT, MAX_BUNDLE_BYTES, assemble
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.model.context import Context
from ariadne_triage.model.evidence import Bundle, JenkinsEvidence

NOW = datetime(2026, 1, 1, tzinfo=UTC)
KIB = "é" * 512


def record(matched_by):
    names = dict.fromkeys(("index", "namespace", "pod", "container"), "a")
    return {**names, "timestamp": NOW, "message": KIB, "matched_by": matched_by}


COMMIT = {"id": "a", "build": 1, "author": "a", "subject": KIB, "paths": [], "more_paths": False}
CONTEXT = {
    "log_evidence": {"records": [record(how) for how in ("incident_id", "agent_pod", "namespace")] * 4},
    "quality_metrics": {"items": [{"name": "a", "series": KIB}] * 4},
    "runtime_context": {"commits": {"items": [COMMIT] * 4}},
}


def assembled(steps, **fields):
    failed = [{"stage": str(n), "ending": KIB} for n in range(steps)]
    build = JenkinsEvidence(source="jenkins", retrieved_at=NOW, job="app", build=1, failed_steps=failed, **fields)
    bundle = assemble(build, Context.model_validate(CONTEXT), Redactor(), NOW)
    assert len(bundle.model_dump_json().encode()) <= MAX_BUNDLE_BYTES
    return bundle


def test_context_goes_before_the_builds_own_records_and_its_loss_is_no_gap():
    bundle = assembled(42)
    assert [record.matched_by for record in bundle.log_evidence.records] == ["incident_id", "agent_pod"] * 4
    assert (bundle.quality_metrics.items, len(bundle.jenkins.failed_steps), bundle.jenkins.gaps) == ((), 42, ())
    assert [part.truncated for part in (bundle.log_evidence, bundle.quality_metrics)] == [True, True]


def test_losing_a_failed_step_adds_a_gap_to_those_there_are():
    build = assembled(60, gaps=("earlier",)).jenkins
    assert (build.gaps, build.failed_steps[-1].stage) == (("earlier", CUT_TO_FIT), "59")


def test_huge_single_values_are_given_up_too():
    huge = KIB * 70
    build = assembled(0, branch=huge, first_failed_stage=huge, gaps=(huge,), console_excerpt=huge + "end").jenkins
    assert (build.gaps, build.console_excerpt[-3:]) == ((CUT_TO_FIT,), "end")


def test_a_bundle_stored_before_there_was_context_still_opens():
    stored = assembled(1).model_dump_json(exclude={"quality_metrics", "runtime_context"})
    assert Bundle.model_validate_json(stored).runtime_context.commits is None
