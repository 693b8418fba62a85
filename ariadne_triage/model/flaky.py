"""The tests of a job that both failed and passed on one commit."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import ClassVar, Self

from ariadne_triage.model.identity import job_label
from ariadne_triage.model.record import Record, Stored

MAX_TESTS, MAX_PROOFS, MAX_COUNTED = 100, 3, 30
# A test that has been steady for this long may well have been mended.
MARKED_FOR = timedelta(days=30)


class Proof(Record):
    at: datetime
    """When the failed build ended."""
    commit: str | None
    failed_build: int
    passed_build: int
    """The same build, for a rerun within it. Only then can the commit be unknown."""

    @property
    def recovered(self) -> bool:
        return self.passed_build >= self.failed_build


class Flake(Record):
    name: str
    count: int = 0
    """In how many builds it failed, and passed on the same commit."""
    failed_builds: tuple[int, ...] = ()
    """The newest of those, by which none is counted twice."""
    proofs: tuple[Proof, ...] = ()

    def with_proof(self, proof: Proof) -> Self:
        counted = tuple(sorted({*self.failed_builds, proof.failed_build}, reverse=True)[:MAX_COUNTED])
        if counted == self.failed_builds:  # Known, or too old to tell.
            better = (
                proof if old.failed_build == proof.failed_build and proof.recovered else old for old in self.proofs
            )
            return self.model_copy(update={"proofs": tuple(better)})
        # One old pass and then nothing but failures, as with an expired certificate, is one change and not many.
        if not proof.recovered and proof.passed_build in (old.passed_build for old in self.proofs if not old.recovered):
            return self
        proofs = tuple(sorted((*self.proofs, proof), key=lambda one: one.at, reverse=True)[:MAX_PROOFS])
        return self.model_copy(update={"count": self.count + 1, "failed_builds": counted, "proofs": proofs})

    def last_seen(self) -> float:
        return max((proof.at.timestamp() for proof in self.proofs), default=0)


class FlakyTests(Stored):
    kind: ClassVar[str] = "FlakyTests"
    plural: ClassVar[str] = "flakytests"

    tests: tuple[Flake, ...] = ()
    examined: tuple[int, ...] = ()
    """The recent builds that a look through the job has dealt with."""

    @classmethod
    def blank(cls, job: str) -> Self:
        return cls(name=job_label(job), job=job)

    def with_proofs(self, found: Iterable[tuple[str, Proof]]) -> Self:
        """Adding the same again changes nothing. Past the limit, those that have been steady longest go."""
        tests = {test.name: test for test in self.tests}
        for name, proof in sorted(found, key=lambda pair: pair[1].failed_build):
            tests[name] = tests.get(name, Flake(name=name)).with_proof(proof)
        kept = sorted(tests.values(), key=lambda test: (-test.last_seen(), test.name))[:MAX_TESTS]
        return self.model_copy(update={"tests": tuple(kept)})

    def lately(self, now: datetime) -> set[str]:
        """A test that passed and then failed may just be broken, so these are the ones that came right again."""
        return {t.name for t in self.tests if any(p.recovered and p.at >= now - MARKED_FOR for p in t.proofs)}

    def summary(self) -> dict[str, str]:
        return {"job": self.job, "tests": str(len(self.tests))}


class Listed(Record):
    job: str
    name: str
    count: int
    proofs: tuple[Proof, ...]


class FlakyReport(Record):
    """What `ariadne flaky` prints."""

    tests: tuple[Listed, ...]
    problems: tuple[str, ...]
