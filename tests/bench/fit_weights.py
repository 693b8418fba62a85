"""Fits the excerpt's weights and cross-validates them by project: `make weights DATA=FOLDER`.

The held-out projects (see labelled.py) take no part. The model is that of ranking.py, in arrays. The loss is
minus the log of each decisive line's chance of being shown, which grows with its share of the log's score per byte.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.linalg import solve_banded
from scipy.optimize import minimize
from scipy.special import expit

from ariadne_triage.evidence.excerpt import ranking
from ariadne_triage.evidence.excerpt.choosing import BUDGET, candidates, excerpt
from ariadne_triage.evidence.excerpt.layout import NARROW
from ariadne_triage.evidence.redaction import Redactor
from tests.bench.labelled import cases_in, console_of, in_fixed_order, is_kept

PARTS = {"opens": "source", "closes": "source", "down": "link", "up": "link", "shown": "own"}
PENALTY, FOLDS, JENKINS_WEIGHT = 0.05, 5, 2


class Problem:
    def __init__(self, cases, consoles):
        logs = [candidates(console).lines for console in consoles]
        lines = [line for log in logs for line in log]
        self.names = sorted({(part, name) for part, of in PARTS.items() for x in lines for name in getattr(x, of)})
        columns = {name: column for column, name in enumerate(self.names)}
        self.terms = {
            part: matrix([{columns[part, n]: v for n, v in getattr(x, of).items()} for x in lines], len(columns))
            for part, of in PARTS.items()
        }
        self.log = np.repeat(range(len(logs)), list(map(len, logs)))
        self.follows = np.array([x.follows for x in lines])
        self.cost = np.array([min(len(x.line.text), NARROW) + 7 for x in lines])
        starts = np.cumsum([0, *map(len, logs)])
        wanted = [
            (index, rows)
            for index, (case, log) in enumerate(zip(cases, logs, strict=True))
            for text in case["must_keep"]
            if (rows := {starts[index] + row: 1 for row, x in enumerate(log) if text in x.line.text})
        ]
        self.wanted_in = np.array([index for index, _ in wanted])
        self.wanted = matrix([rows for _, rows in wanted], len(lines))

    def fit(self, case_weights):
        start = np.zeros(len(self.names))
        found = minimize(self.loss, start, (case_weights,), method="L-BFGS-B", jac=True, options={"maxiter": 100}).x
        weights = {part: {} for part in PARTS}
        for (part, name), value in zip(self.names, found, strict=True):
            weights[part][name] = round(float(value), 2) + 0
        return weights

    def loss(self, weights, case_weights):
        sums = {part: terms @ weights for part, terms in self.terms.items()}
        opens, closes, shown = (np.exp(sums[part]) for part in ("opens", "closes", "shown"))
        down, up = (expit(sums[part] + ranking.LINK_BIAS) * self.follows for part in ("down", "up"))
        above, below = carry_down(down, opens), carry_up(up, closes)
        score = shown * (above + below)
        total = np.bincount(self.log, score * self.cost)
        odds = BUDGET * (self.wanted @ score) / total[self.wanted_in]
        counts = case_weights[self.wanted_in]

        by_odds = -counts / (odds * (odds + 1))
        by_total = -np.bincount(self.wanted_in, by_odds * odds, len(total)) / total
        by_score = self.wanted.T @ (by_odds * BUDGET / total[self.wanted_in]) + by_total[self.log] * self.cost
        by_above, by_below = carry_up(down, by_score * shown), carry_down(up, by_score * shown)
        by_sum = {
            "shown": by_score * score,
            "opens": by_above * opens,
            "closes": by_below * closes,
            "down": by_above * np.roll(above, 1) * down * (1 - down),
            "up": np.roll(by_below, 1) * below * up * (1 - up),
        }
        gradient = sum(self.terms[part].T @ by_sum[part] for part in PARTS)
        return counts @ np.log1p(1 / odds) + PENALTY * weights @ weights, gradient + 2 * PENALTY * weights


def matrix(rows, width):
    values, columns = [float(v) for row in rows for v in row.values()], [column for row in rows for column in row]
    return sparse.csr_matrix((values, columns, np.cumsum([0, *map(len, rows)])), shape=(len(rows), width))


def carry_down(shares, sources):
    return solve_banded((1, 0), [np.ones(len(sources)), np.roll(-shares, -1)], sources)


def carry_up(shares, sources):
    return solve_banded((0, 1), [-shares, np.ones(len(sources))], sources)


def main(folder):
    cases = [case for case in cases_in(folder) if not case["held_out"]]
    consoles = list(map(console_of, cases))
    problem = Problem(cases, consoles)
    counts = np.array([(JENKINS_WEIGHT if c["ci"] == "jenkins" else 1) / len(c["must_keep"]) for c in cases])
    groups = in_fixed_order(case["group"] for case in cases)
    folds = np.array([groups.index(case["group"]) % FOLDS for case in cases])
    without = [problem.fit(counts * (folds != fold)) for fold in range(FOLDS)]
    missed = [
        case
        for case, console, fold in zip(cases, consoles, folds, strict=True)
        if not is_kept(case, excerpt(console, Redactor(), weights=without[fold]))
    ]
    print(f"kept, cross-validated by project in {FOLDS} folds: {len(cases) - len(missed)} of {len(cases)}")
    print("missed:", dict(Counter(case["group"] for case in missed)))
    Path(ranking.__file__).with_name("weights.json").write_text(json.dumps(problem.fit(counts), indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
