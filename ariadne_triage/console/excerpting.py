"""`ariadne excerpt`: the excerpt of a bundle, by itself and to any budget."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ariadne_triage.config.settings import Settings
from ariadne_triage.console.log_files import name_of, read_log, refuse_two_inputs
from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.errors import InputError
from ariadne_triage.evidence.excerpt.choosing import BUDGET, excerpt
from ariadne_triage.evidence.log.console import Console
from ariadne_triage.evidence.log.lines import read_pieces
from ariadne_triage.evidence.redaction import Redactor

_MAX_SCALE = 8


def excerpt_of(source: str, budget: int, baselines: Sequence[str], environment: Mapping[str, str]) -> str:
    if budget < 1:
        raise InputError(f"--budget is {budget}; give a number of bytes, such as {BUDGET}")
    refuse_two_inputs([source, *baselines])
    settings = Settings.read(environment)
    watched = replace(watched_for(settings.policy(), name_of(source)), scale=min(max(budget // BUDGET, 1), _MAX_SCALE))
    for baseline in baselines:
        watched.learn_baseline(read_log(baseline))
    text = excerpt(Console(read_pieces(read_log(source)), watched), Redactor(settings.secrets), budget)
    return text and f"{text}\n"
