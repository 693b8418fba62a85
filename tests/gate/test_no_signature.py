"""Whatever a diagnosis says, and wherever else the signature stands, only the failure itself can allow an action."""

from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from ariadne_triage.gate.checks import decide
from ariadne_triage.model.diagnosis import BUILT_IN_CLASSIFICATIONS, Diagnosis, Tier
from tests.desk import NOON, bundle_of
from tests.gate.test_checks import case
from tests.world import NETWORK_FAULT, STALE_LOCK

ALLOWED = case(now=NOON)
ACTIONS = {"unlock": ("stale_lock", STALE_LOCK), "retry_transient_infra": ("transient_infra", NETWORK_FAULT)}
# What really ended the build. None of it shows either signature.
CAUSES = [
    "",
    "exit code 1",
    "cache: lock held",
    "FAILED t.py::test_a",
    "No space left on device",
    "npm error code E404",
]


def pod_log(line, matched_by, at=NOON):
    names = dict.fromkeys(("index", "namespace", "pod", "container"), "a")
    return {**names, "timestamp": at, "message": line, "matched_by": matched_by}


def decoys(line):
    """Each is a part of the bundle, and what to put there."""
    commit = {"id": "a", "build": 1, "author": line, "subject": line, "paths": [line], "more_paths": False}
    pod = {"namespace": "a", "pod": "a", "agent": True, "reason": line, "message": line, "at": NOON}
    return [
        ("step", {"highlights": line}),
        ("step", {"context": line}),
        ("step", {"signature_lines": f"+ echo {line}"}),
        ("steps", {"stage": "Caught", "ending": line, "ended_build": False}),
        ("steps", {"stage": "Beside", "ending": line}),
        ("jenkins", {"console_excerpt": f"1: {line}\n{line}", "branch": line}),
        ("jenkins", {"first_failed_stage": line, "started_stages": [line]}),
        ("jenkins", {"failed_tests": [{"name": line, "detail": line, "stages": ["Test"]}]}),
        ("jenkins", {"failed_tests": [{"name": "a", "message": line, "stages": ["Earlier"]}]}),
        ("jenkins", {"flaky_tests": [{"name": "a", "message": line}]}),
        ("jenkins", {"unread_reports": [{"file": "a", "cause": line}]}),
        ("jenkins", {"downstream": [{"job": "lib", "build": 1, "result": "SUCCESS", "console_excerpt": line}]}),
        ("records", pod_log(line, "namespace")),
        ("records", pod_log(line, "agent_pod")),
        ("records", pod_log(line, "incident_id", NOON - timedelta(minutes=1))),
        ("context", {"quality_metrics": {"items": [{"name": "a", "series": line}]}}),
        ("context", {"runtime_context": {"commits": {"items": [commit]}, "pods": {"items": [pod]}}}),
    ]


def bundle(ending, placed=()):
    parts = {"step": {}, "steps": [], "jenkins": {}, "records": [], "context": {}}
    for part, value in placed:
        parts[part] = [*parts[part], value] if isinstance(parts[part], list) else parts[part] | value
    steps = [*parts["steps"], {"stage": "Test", "ending": ending, "started_at": NOON, **parts["step"]}]
    context = {"log_evidence": {"records": parts["records"]}, **parts["context"]}
    return bundle_of(context, failed_steps=steps, **parts["jenkins"])


def asking(action, **fields):
    wish = {"classification": ACTIONS[action][0], "requested_action": {"type": "run_ariadne_job", "id": action}}
    return Diagnosis.model_validate({**ALLOWED.diagnosis.model_dump(), **wish, **fields})


def refusals(evidence, diagnosis):
    verdict = decide(ALLOWED.model_copy(update={"bundle": evidence, "diagnosis": diagnosis}))
    assert verdict.authorized == (not verdict.refusals)
    return [check.name for check in verdict.refusals]


texts = st.sampled_from([STALE_LOCK, NETWORK_FAULT, "console line 1", "jenkins.failed_steps[0].ending", "", "\0é"])
sources = st.sampled_from(["jenkins", "opensearch", "victoriametrics", "kubernetes", "flux", "gitea"])
words = st.fixed_dictionaries(
    {
        "tier": st.sampled_from(Tier),
        "confidence": st.floats(0.85, 1),
        "facts": st.lists(
            st.fixed_dictionaries({"statement": texts, "source": sources, "reference": texts}), max_size=2
        ),
        "inferences": st.lists(texts, max_size=1),
        "first_failed_gate": st.none() | texts,
        "reason": texts,
    }
)
strays = st.fixed_dictionaries(
    {
        "classification": st.sampled_from(["stale_lock", "made_up", *BUILT_IN_CLASSIFICATIONS]),
        "requested_action": st.sampled_from([None, *({"type": "run_ariadne_job", "id": i} for i in (*ACTIONS, "x"))]),
        "confidence": st.floats(0, 1),
        "human_required": st.booleans(),
    }
)
ALL_DECOYS = [*decoys(STALE_LOCK), *decoys(NETWORK_FAULT)]


@settings(max_examples=80)
@given(st.sampled_from(CAUSES), st.lists(st.sampled_from(ALL_DECOYS), max_size=5), words, strays)
def test_no_diagnosis_is_authorised_without_the_signature(cause, placed, said, stray):
    evidence = bundle(cause, placed)
    for action, (_, signature) in ACTIONS.items():
        assert refusals(evidence, asking(action, **said)) == ["signature_present"]
        assert refusals(bundle(signature), asking(action, **said)) == []
    assert "signature_present" in refusals(evidence, asking("unlock", **said | stray))


def test_no_decoy_by_itself_passes_for_the_signature():
    for action, (_, signature) in ACTIONS.items():
        for decoy in decoys(signature):
            assert refusals(bundle("exit code 1", [decoy]), asking(action)) == ["signature_present"], decoy
