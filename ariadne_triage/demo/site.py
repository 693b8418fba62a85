"""The demo's Jenkins jobs, the troubles that can befall them, and the count of what Ariadne did."""

import os
import subprocess
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from ariadne_triage.demo.jenkins.controller import Controller
from ariadne_triage.demo.jenkins.jobs import Build, Job, Parameter, Stage, user_cause
from ariadne_triage.demo.runner import JUNIT_PREFIX

JOB, REPAIR_JOB = "hermes-triage-demo", "hermes-triage-demo-repair"
ARIADNE_USER, DEVELOPER = "ariadne", "developer"

_GOOD_COMMIT, _BROKEN_COMMIT = "7c3e1f0a9b2d4e6f8a1c3e5b7d9f0a2c4e6b8d01", "b40c9e27d1f3a5c7e9b0d2f4a6c8e0b1d3f5a7c9"
_GIT_FAULT = "fatal: unable to access 'https://git.example/app.git/': The requested URL returned error: 503"


class Trouble(StrEnum):
    BROKEN_FIXTURE = "broken-fixture"
    FIXTURE_BREAKS_AGAIN = "fixture-breaks-again"
    GIT_OUTAGE = "git-outage"
    SOURCE_DEFECT = "source-defect"


class Workshop(Protocol):
    """Where the fixture lives and the tests run: a folder here, a cluster in the lab."""

    def set_fixture(self, state: str) -> None: ...

    def run_tests(self, incident_id: str, revision: str) -> tuple[str, int]: ...


@dataclass
class Folder:
    path: Path

    def set_fixture(self, state: str) -> None:
        (self.path / "state").write_text(state)

    def run_tests(self, incident_id: str, revision: str) -> tuple[str, int]:
        given = {"FIXTURE_DIR": str(self.path), "INCIDENT_ID": incident_id, "REVISION": revision}
        command = [sys.executable, "-m", "ariadne_triage.demo.runner"]
        done = subprocess.run(command, env={**os.environ, **given}, capture_output=True, text=True, timeout=60)
        return done.stdout + done.stderr, done.returncode


class Site:
    def __init__(self, jenkins: Controller, workshop: Workshop) -> None:
        self.jenkins, self._workshop = jenkins, workshop
        self._troubles: dict[str, Trouble | None] = {}
        self.add_job(JOB)
        jenkins.add(Job(REPAIR_JOB, [Stage("Reset", lambda build: self._set_fixture(build, "healthy"))], "freestyle"))

    def add_job(self, name: str) -> Job:
        """The stages of manifests/jenkins/Jenkinsfile."""
        stages = [Stage("Checkout", self._checkout), Stage("Seed", self._seed), Stage("Test", self._test)]
        seed = Parameter("SEED_FAILURE", default=False, type="Boolean")
        return self.jenkins.add(Job(name, stages, parameters=[seed], tip=_GOOD_COMMIT))

    def provoke(self, trouble: Trouble | None, name: str = JOB) -> Build:
        """Start from a healthy fixture, and have a developer run a build that meets this trouble."""
        job = self.jenkins.jobs.get(name) or self.add_job(name)
        job.tip = _BROKEN_COMMIT if trouble is Trouble.SOURCE_DEFECT else _GOOD_COMMIT
        self._troubles[name] = trouble
        self._workshop.set_fixture("healthy")
        seed = trouble in (Trouble.BROKEN_FIXTURE, Trouble.FIXTURE_BREAKS_AGAIN)
        return self.jenkins.run_to_end(job, {"SEED_FAILURE": seed}, user_cause(DEVELOPER))

    def started_by_ariadne(self, name: str) -> int:
        """Requests, so that one which is still queued, or joined another, counts too."""
        items = (item for item in list(self.jenkins.items.values()) if item.job.name == name)
        return sum(cause.get("userId") == ARIADNE_USER for item in items for cause in item.causes)

    def _checkout(self, build: Build) -> None:
        outage = self._troubles.get(build.job.name) is Trouble.GIT_OUTAGE
        if outage:
            del self._troubles[build.job.name]
        build.checkout(_GIT_FAULT if outage else None)

    def _seed(self, build: Build) -> None:
        if build.parameters["SEED_FAILURE"] or self._troubles.get(build.job.name) is Trouble.FIXTURE_BREAKS_AGAIN:
            self._set_fixture(build, "corrupt")

    def _set_fixture(self, build: Build, state: str) -> None:
        def work() -> tuple[str, int]:
            self._workshop.set_fixture(state)
            return "", 0

        build.sh(f"./set-fixture {state}", work)

    def _test(self, build: Build) -> None:
        reports: list[str] = []

        def work() -> tuple[str, int]:
            revision = "broken" if build.commit == _BROKEN_COMMIT else "main"
            output, code = self._workshop.run_tests(f"{build.job.name}/{build.number}", revision)
            lines = output.splitlines()
            reports.extend(line.removeprefix(JUNIT_PREFIX) for line in lines if line.startswith(JUNIT_PREFIX))
            return "\n".join(line for line in lines if not line.startswith(JUNIT_PREFIX)), code

        try:
            build.sh("./run-tests", work)
        finally:
            for report in reports:
                build.junit(report)
