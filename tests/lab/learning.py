"""What two repaired incidents leave in the cluster, and what a person with the operator's role can do with it."""

import json
import os
import re
import subprocess
import sys

from ariadne_triage.model.memory import MemoryCell
from lab.places import KUBECONFIG
from lab.processes import apply, kubectl, manifest
from tests.lab.driver import get


def as_operator(lab, folder):
    binding = ("person", "--role=ariadne-operator", "--serviceaccount=ariadne:person", "--dry-run=client", "-o=json")
    apply(manifest("v1", "ServiceAccount", "person"), json.loads(kubectl("create", "rolebinding", *binding)))
    lab.cleanup.callback(kubectl, "delete", "serviceaccount,rolebinding", "person")
    token, config = kubectl("create", "token", "person").strip(), folder / "kubeconfig"
    config.write_text(re.sub(r"token: \S+", f"token: {token}", KUBECONFIG.read_text()))

    def ariadne(*words):
        command = [sys.executable, "-m", "ariadne_triage", *words, "--namespace", "ariadne", "--json"]
        return json.loads(subprocess.check_output(command, env={**os.environ, "KUBECONFIG": str(config)}))

    return ariadne


def check_what_was_learnt(lab, second, folder):
    cell = MemoryCell.model_validate(get("memorycell", second.memory.fingerprint)["spec"])
    assert (cell.seen, cell.reopenings, cell.green_rebuilds, cell.promoted.proof) == (2, 1, 2, "green_rebuild")
    assert second.memory.reopens == cell.occurrences[0].incident_id
    budget = get("budget", "models")
    assert (budget["status"]["requests"], budget["spec"]["leases"]) == ("2", [])

    ariadne = as_operator(lab, folder)
    receipt = ariadne("feedback", second.ref.id, "--confirm", "--by", "ops")
    assert [known["proof"] for known in receipt["conclusions"]] == ["green_rebuild", "confirmed"]
    stats = ariadne("stats")
    counts = stats["windows"][0]["actions"]["repair_demo_fixture"]
    assert (counts["succeeded"], counts["agreed"], stats["problems"]) == (2, 1, [])
    assert ariadne("flaky") == {"tests": [], "problems": []}
