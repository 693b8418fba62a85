import pytest

from ariadne_triage.demo.names import ScenarioName
from ariadne_triage.demo.play import play
from ariadne_triage.demo.site import Folder
from tests.outcomes import OUTCOMES


@pytest.mark.parametrize("name", ScenarioName)
def test_scenario(name):
    result = play(name)
    incident = result.incident
    assert (incident.state, incident.reason, result.repairs, result.rebuilds) == OUTCOMES[name]
    if name == "opensearch-timeout":
        assert "timed out" in incident.evidence.log_evidence.error
    if name == "wrong-model":
        assert (incident.diagnosis.confidence, incident.diagnosis.requested_action.id) == (0.99, "repair_demo_fixture")
        assert [check.name for check in incident.verdict.refusals] == ["signature_present"]
    if name == "kill-switch":
        assert incident.diagnosis.classification == "known_demo_fixture_failure"
    if name == "rebuild-fails":
        assert [event.detail for event in incident.events if event.kind == "own_build_failed"] == [
            "hermes-triage-demo/2"
        ]


@pytest.mark.parametrize(
    ("state", "revision", "code"), [("healthy", "main", 0), ("corrupt", "main", 1), ("healthy", "broken", 1)]
)
def test_the_sample_project_passes_only_with_a_sound_fixture_and_source(tmp_path, state, revision, code):
    workshop = Folder(tmp_path)
    workshop.set_fixture(state)
    output, exit_code = workshop.run_tests("demo/7", revision)
    assert (exit_code, '{"incident_id": "demo/7"' in output) == (code, True)
