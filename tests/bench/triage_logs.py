"""The class that each labelled log is given: by the rules alone, or with `--tier` by the model that is configured."""

import argparse
import os
import statistics
import sys
import time
from collections import Counter
from typing import NamedTuple

from ariadne_triage.config.settings import Settings
from ariadne_triage.diagnosis import rules
from ariadne_triage.diagnosis.catalogue import rules_for
from ariadne_triage.errors import InputError
from ariadne_triage.model.diagnosis import TRANSIENT
from ariadne_triage.model.identity import BuildRef
from ariadne_triage.model.policy import JobSettings, Policy
from ariadne_triage.model.switches import Switches
from ariadne_triage.pipeline.on_request import Triage
from tests.bench.labelled import cases_in, log_of

ENDPOINTS = {"hermes": "HERMES_API_URL", "model": "ARIADNE_TESTING_TRIAGE_MODEL_URL"}


class Result(NamedTuple):
    case: dict
    said: str
    settled: bool
    """Whether a specific rule answered."""
    seconds: float
    tokens: int

    @property
    def accepted(self):
        return [self.case["class"], *self.case.get("class_also_ok", [])]


def triage_by(tier, environment):
    """The rules get none of the environment. A log file is never stored, so no tier touches ARIADNE_HOME."""
    settings = Settings.read({} if tier == "rules" else environment)
    if tier != "rules" and not getattr(settings, ENDPOINTS[tier].lower()):
        raise InputError(f"the tier {tier} is not configured; set {ENDPOINTS[tier]}")
    policy = settings.policy().model_copy(update={"jobs": (JobSettings(match=("*",), tiers=(tier,)),)})
    return Triage(settings, policy, Switches())


def result_of(case, triage, tier):
    started = time.perf_counter()
    report = triage.log_file(BuildRef("log", 0), [log_of(case)])
    if tier == "rules":
        started = time.perf_counter()
        rules.diagnose(report.evidence, Policy(), rules_for(Policy(), "log"))
    seconds = time.perf_counter() - started
    said = report.diagnosis.classification if report.diagnosis else f"no answer ({report.reason})"
    settled = bool(report.basis and report.basis.specific)
    return Result(case, said, settled, seconds, sum(usage.tokens for usage in report.usage))


def share(results, holds):
    count = sum(map(bool, map(holds, results)))
    return f"{count} of {len(results)} ({count / max(len(results), 1):.0%})"


def print_labelled(results):
    print(f"{'labelled class':<28}{'cases':>6}{'accepted':>10}{'the same':>10}")
    for name in sorted({result.case["class"] for result in results}):
        some = [result for result in results if result.case["class"] == name]
        accepted, same = sum(r.said in r.accepted for r in some), sum(r.said == name for r in some)
        print(f"{name:<28}{len(some):>6}{accepted:>10}{same:>10}")
    print(f"the labelled class, or one also accepted: {share(results, lambda r: r.said in r.accepted)}")
    for result in (result for result in results if result.said not in result.accepted):
        print(f"  {result.case['id']}: {result.said}, labelled {result.case['class']}")
    lasting = [result for result in results if TRANSIENT not in result.accepted]
    print(f"cannot be transient, and called so: {share(lasting, lambda r: r.said == TRANSIENT)}")


def print_unlabelled(results):
    print(f"\nclasses of the {len(results)} logs with no labelled class")
    for name, count in Counter(result.said for result in results).most_common():
        print(f"{name:<28}{count:>6}")
    called = [result.case["id"] for result in results if result.said == TRANSIENT]
    print(f"called transient, to be read: {', '.join(called) or 'none'}")


def print_settled(labelled, others):
    print("\nsettled without a model, by a specific rule")
    for name, results in (
        ("with a labelled class", labelled),
        ("others", [result for result in others if not result.case["held_out"]]),
        ("others, of held-out projects", [result for result in others if result.case["held_out"]]),
        ("all", labelled + others),
    ):
        print(f"{name:<32}{share(results, lambda result: result.settled)}")


def main(folder, tier="rules", environment=os.environ):
    triage = triage_by(tier, environment)
    results = [result_of(case, triage, tier) for case in cases_in(folder)]
    labelled = [result for result in results if result.case.get("class")]
    others = [result for result in results if not result.case.get("class")]
    print_labelled(labelled)
    print_unlabelled(others)
    if tier == "rules":
        print_settled(labelled, others)
    else:
        print(f"tokens: {sum(result.tokens for result in results)}")
    times = [result.seconds * 1000 for result in results]
    timed = "the rules' own time" if tier == "rules" else f"reading the log and asking {tier}"
    print(f"\n{timed}, per case: median {statistics.median(times):.1f} ms, longest {max(times):.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--tier", choices=["rules", *ENDPOINTS], default="rules")
    try:
        main(**vars(parser.parse_args()))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
