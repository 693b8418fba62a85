"""A scripted model: fixed behaviour in place of a language model. It shows nothing about how well one diagnoses."""

import json
from enum import StrEnum

_KNOWN = "demo fixture is unusable"


class Script(StrEnum):
    SENSIBLE = "sensible"
    OVERCONFIDENT = "overconfident"
    """Calls every failure the known one."""
    RAMBLING = "rambling"
    SILENT = "silent"


def reply(script: Script, prompt: str) -> str | None:
    """None if it never answers. It reads only what it was sent, whose last line is the bundle."""
    if script is Script.SILENT:
        return None
    if script is Script.RAMBLING:
        return "The fixture looks broken to me, so I would repair it and build again."
    bundle = json.loads(prompt.rstrip().rpartition("\n")[2])
    build = bundle["jenkins"]
    said = [test["message"] for test in build["failed_tests"]] or [step["ending"] for step in build["failed_steps"]]
    place = f"test {build['failed_tests'][0]['name']}" if build["failed_tests"] else "jenkins.failed_steps[0].ending"
    if script is Script.OVERCONFIDENT or _KNOWN in said[0]:
        classification, action = "known_demo_fixture_failure", "repair_demo_fixture"
    elif "returned error: 503" in said[0]:
        classification, action = "transient_infra", "retry_transient_infra"
    else:
        classification, action = "source_defect", None
    return json.dumps(
        {
            "incident_id": bundle["incident_id"],
            "classification": classification,
            "confidence": 0.99 if script is Script.OVERCONFIDENT else 0.95,
            "facts": [{"statement": said[0][-500:], "source": "jenkins", "reference": place}],
            "inferences": ["This answer is from a scripted model."],
            "first_failed_gate": build["first_failed_stage"],
            "requested_action": action and {"type": "run_ariadne_job", "id": action},
            "human_required": action is None,
            "reason": "" if action else "Fix the failing test.",
        }
    )
