"""What goes wrong in each scenario. The lab stages the same ones on real services."""

from typing import NamedTuple

from ariadne_triage.demo.names import ScenarioName
from ariadne_triage.demo.scripted import Script
from ariadne_triage.demo.site import Trouble


class Scenario(NamedTuple):
    story: str
    trouble: Trouble = Trouble.BROKEN_FIXTURE
    script: Script | None = None
    """How the scripted model behaves. With None, the demo diagnoses by rules."""
    events: int = 1
    remediation: bool = True
    opensearch_hangs: bool = False


SCENARIOS = {
    ScenarioName.REPAIR: Scenario("A build breaks a shared test fixture, for which the policy has a repair."),
    ScenarioName.TRANSIENT: Scenario("The Git server is away for one checkout.", Trouble.GIT_OUTAGE),
    ScenarioName.UNSUPPORTED: Scenario("A commit really breaks a test.", Trouble.SOURCE_DEFECT),
    ScenarioName.DUPLICATE: Scenario("One failure is announced 20 times at once, and again later.", events=20),
    ScenarioName.OPENSEARCH_TIMEOUT: Scenario("The fixture breaks, and OpenSearch hangs.", opensearch_hangs=True),
    ScenarioName.HERMES_TIMEOUT: Scenario("A scripted model never answers.", script=Script.SILENT),
    ScenarioName.HERMES_INVALID: Scenario("A scripted model answers in prose, twice.", script=Script.RAMBLING),
    ScenarioName.WRONG_MODEL: Scenario(
        "A commit breaks a test, and a scripted model is sure that it is the fixture.",
        Trouble.SOURCE_DEFECT,
        Script.OVERCONFIDENT,
    ),
    ScenarioName.KILL_SWITCH: Scenario("The fixture breaks while remediation is switched off.", remediation=False),
    ScenarioName.REBUILD_FAILS: Scenario(
        "The fixture is repaired, and breaks in the same way during the rebuild.", Trouble.FIXTURE_BREAKS_AGAIN
    ),
}
