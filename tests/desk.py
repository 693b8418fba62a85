"""One incident at its diagnose step, with stand-ins for the models on loopback, and time that is only simulated."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from ariadne_triage.clients.hermes import Hermes
from ariadne_triage.clients.openai import Endpoint
from ariadne_triage.clock import Clock
from ariadne_triage.demo.endpoint import EndpointStandIn
from ariadne_triage.demo.hermes import HermesStandIn
from ariadne_triage.diagnosis.advisers import Advisers
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.model.budget import BUDGET_NAME, Budget
from ariadne_triage.model.diagnosis import Tier
from ariadne_triage.model.evidence import Bundle, Evidence
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.incident import Incident, Kind
from ariadne_triage.model.policy import Policy
from ariadne_triage.model.switches import Switches
from ariadne_triage.pipeline import consult
from ariadne_triage.pipeline.run import Run
from ariadne_triage.store.protocol import find
from ariadne_triage.store.sqlite import SqliteStore
from tests.world import NETWORK_FAULT, TOKEN

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


class Killed(BaseException):
    """The loss of a pod: nothing catches it."""


class StillClock(Clock):
    def __init__(self, start=NOON):
        self.time, self.on_sleep = start, lambda: None

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += timedelta(seconds=seconds)
        self.on_sleep()

    @property
    def elapsed(self):
        return (self.time - NOON).total_seconds()


def bundle_of(context=None, **jenkins):
    build = {"source": "jenkins", "retrieved_at": NOON, "job": "app", "build": 1, "ended_at": NOON}
    build |= {"failed_steps": [{"stage": "Test", "ending": NETWORK_FAULT}], **jenkins}
    whole = {"incident_id": "app/1", "generated_at": NOON, "jenkins": build, "log_evidence": {}}
    return Bundle.model_validate(whole | (context or {}))


class Desk:
    def __init__(self, stack, server):
        self.clock, self.replies, self.requests = StillClock(), [], []
        self.hermes, self.endpoint = HermesStandIn("key", self._reply), EndpointStandIn(self._reply)
        self.wire = lambda request, forward: forward()
        self.url, server.application = server.url, self._serve
        hermes, model = Hermes(self.url, "key"), Endpoint("the model endpoint", self.url, None, "its URL")
        self.advisers = stack.enter_context(closing(Advisers(hermes, model)))
        store = stack.enter_context(closing(SqliteStore(None)))
        self.run = Run(BuildRef("app", 1), "owner", store, Policy(), Switches, Redactor([TOKEN]), self.clock)
        detected = [self.run.event(Kind.DETECTED)]
        store.create(Incident(name=self.run.ref.name, job="app", build=1, owner="owner", events=detected))
        self.bundle = bundle_of()

    def _reply(self, _):
        return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]

    def _serve(self, request):
        self.requests.append(request)
        stand_in = self.hermes if request.path.startswith(("/v1/runs", "/api/")) else self.endpoint
        return self.wire(request, lambda: stand_in(request))

    def set_policy(self, **policy):
        self.run = replace(self.run, policy=Policy.model_validate(policy))

    def ask(self, tier, *replies, similar=()):
        """The last reply is given again and again."""
        self.replies[:] = replies or self.replies
        if self.evidence is None:
            self.run.store.create(Evidence(name=self.run.ref.name, job="app", bundle=self.bundle))
        return consult.ask(self.run, self.advisers, Tier(tier), self.bundle, similar)

    def turn_away(self, *responses):
        """Answer the next requests for a model so, in turn."""
        waiting = list(responses)
        self.wire = lambda request, forward: waiting.pop(0) if waiting and is_call(request) else forward()

    @property
    def calls(self):
        return list(filter(is_call, self.requests))

    @property
    def evidence(self):
        return find(self.run.store, Evidence, self.run.ref.name)

    @property
    def budget(self):
        return find(self.run.shared, Budget, BUDGET_NAME)

    @property
    def usage(self):
        """The incident's, which must also be the day's."""
        (usage,) = self.run.incident().usage
        assert (self.budget.usage_on(NOON.date()), self.budget.leases) == ((usage,), ())
        return usage


def is_call(request):
    return request.path in ("/v1/runs", "/v1/chat/completions", "/v1/embeddings")
