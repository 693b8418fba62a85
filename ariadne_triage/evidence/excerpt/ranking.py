"""How likely each line is to be part of the failure's story.

A line can open a story, which then runs down the log, or close one, which runs up. Each link between two lines passes
on a share of it, so a block stays together and fades where other output resumes. `make weights` fits the weights.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from math import exp

from ariadne_triage.evidence.excerpt.features import Features, Terms

Weights = Mapping[str, Mapping[str, float]]

LINK_BIAS = 2.0
# For a line that a green build printed too. These are not fitted, because the labelled logs come with no green builds.
_USUAL_AS_A_SOURCE, _USUAL_SHOWN = 0.02, 0.3


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return weights


def scores(lines: Sequence[Features], weights: Weights) -> list[float]:
    discounts = [_USUAL_AS_A_SOURCE if line.is_usual else 1 for line in lines]
    opens, closes = (
        [exp(_sum(line.source, weights[part])) * discount for line, discount in zip(lines, discounts, strict=True)]
        for part in ("opens", "closes")
    )
    down, up = (
        [line.follows / (1 + exp(-LINK_BIAS - _sum(line.link, weights[part]))) for line in lines]
        for part in ("down", "up")
    )
    from_above = _carried(opens, down)
    from_below = _carried(reversed(closes), [0, *reversed(up[1:])])[::-1]
    return [
        (above + below) * exp(_sum(line.own, weights["shown"])) * (_USUAL_SHOWN if line.is_usual else 1)
        for line, above, below in zip(lines, from_above, from_below, strict=True)
    ]


def _sum(terms: Terms, weights: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0) * value for name, value in terms.items()])


def _carried(sources: Iterable[float], shares: Iterable[float]) -> list[float]:
    total = 0.0
    return [total := total * share + source for source, share in zip(sources, shares, strict=True)]
