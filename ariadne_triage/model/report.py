"""An incident with its evidence, as the command line shows it. The JSON form is a public contract."""

from typing import Self

from ariadne_triage.model.basis import Basis, Usage
from ariadne_triage.model.diagnosis import Diagnosis
from ariadne_triage.model.evidence import Bundle, Evidence
from ariadne_triage.model.incident import Event, Incident, State
from ariadne_triage.model.reasons import Reason
from ariadne_triage.model.recollection import Recollection
from ariadne_triage.model.record import Record
from ariadne_triage.model.verdict import Verdict


class IncidentReport(Record):
    incident_id: str
    name: str
    state: State
    reason: Reason | None
    evidence: Bundle | None
    diagnosis: Diagnosis | None
    basis: Basis | None
    memory: Recollection | None
    usage: tuple[Usage, ...]
    verdict: Verdict | None
    events: tuple[Event, ...]

    @classmethod
    def of(cls, incident: Incident, evidence: Evidence | None) -> Self:
        return cls(
            incident_id=incident.ref.id,
            name=incident.name,
            state=incident.state,
            reason=incident.last_move.reason,
            evidence=evidence.bundle if evidence else None,
            diagnosis=incident.diagnosis,
            basis=incident.basis,
            memory=incident.memory,
            usage=incident.usage,
            verdict=incident.verdict,
            events=incident.events,
        )
