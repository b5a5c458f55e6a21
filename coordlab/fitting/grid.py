"""Fits learners that have no formula for their chances: the papers', and a researcher's own.

Each is replayed many times to see what it would choose. Most would call some human move
impossible, so each is granted errors of two fitted sizes: near misses, and moves at random.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from agents import Learner
from agents.cells import cell_count
from agents.kernels import Floats, Ints
from coordlab.fitting.estimates import (
    LITTLE,
    Estimate,
    Interval,
    Scores,
    held_out,
    joined,
    scores_of,
)
from coordlab.fitting.observed import Observed, Part
from coordlab.fitting.replay import frequencies

_MEMORY = "memory", (2, 4, 7, 11)

# The one parameter that is searched for each learner, and its values. The paper's is among them.
SEARCHED: dict[str, tuple[str, tuple[float, ...]]] = {
    "pattern": ("precision", (0.2, 0.75, 3.0, 12.0, 48.0)),
    "fictitious": ("random_ties", (True, False)),
    "evolutionary": ("experimentation", (0.01, 0.03, 0.1, 0.3, 1.0)),
    "hmm_em_max": _MEMORY,
    "hmm_em_match": _MEMORY,
    "hmm_bayes_max": _MEMORY,
    "hmm_bayes_match": _MEMORY,
}

_REPLAYS = 24
_RESAMPLES = 1000
_BLURS = (0.001, 0.03, 0.06, 0.1, 0.15, 0.25)  # standard deviations, as shares of the range
_LAPSES = (0.001, 0.01, 0.03, 0.06, *np.arange(1, 11) / 10)
_ERRORS = list(product(_BLURS, _LAPSES))

Choices = Sequence[Floats]  # for each part, [move, cell]


def estimate(
    start: Learner, held: Collection[str], observed: Observed, folds: Ints, seed: int
) -> Estimate:
    name, values = SEARCHED.get(start.name, ("", ()))
    values = () if name in held else values
    learners = [replace(start, **{name: value}) for value in values] or [start]
    choices = [
        [frequencies(learner, part, seed, _REPLAYS) for part in observed.parts]
        for learner in learners
    ]
    totals = np.array([_totals(each, observed) for each in choices])
    scores = _cross_validated(choices, totals, observed, folds)
    best = int(totals.sum(axis=2).max(axis=1).argmax())
    intervals = {name: _interval(values, best, totals, seed)} if values else {}
    return Estimate(learners[best], intervals, scores)


def repetition(observed: Observed, folds: Ints) -> Scores:
    """The yardstick of repeating one's last move, with the same errors."""
    choices = []
    for part in observed.parts:
        cells = cell_count(part.game)
        choices.append(np.eye(cells)[np.roll(part.cells, 1)])
        choices[-1][part.histories.round == 1] = 1 / cells
    return _cross_validated([choices], _totals(choices, observed)[None], observed, folds)


def _mistakes(part: Part, blur: float, lapse: float) -> Floats:
    """[cell meant, cell played]."""
    points = np.linspace(0, 1, cell_count(part.game))
    near = np.exp(-(((points[:, None] - points) / blur) ** 2) / 2)
    return (1 - lapse) * near / near.sum(axis=1, keepdims=True) + lapse / len(points)


def _totals(choices: Choices, observed: Observed) -> Floats:
    """Log likelihoods, as [size of errors, unit]."""

    def log_chances(errors: tuple[float, float]) -> Floats:
        given = [
            np.einsum("mc,mc->m", meant, _mistakes(part, *errors).T[part.cells])[part.counts]
            for meant, part in zip(choices, observed.parts, strict=True)
        ]
        return np.log(np.concatenate(given))

    return np.array([observed.by_unit(log_chances(errors)) for errors in _ERRORS])


def _cross_validated(
    choices: Sequence[Choices], totals: Floats, observed: Observed, folds: Ints
) -> Scores:
    by_fold = []
    for fold in range(folds.max() + 1):
        training = totals[..., observed.by_unit(folds == fold) == 0].sum(axis=2)
        best, errors = np.unravel_index(training.argmax(), training.shape)
        by_part = [
            scores_of(
                meant[part.counts] @ _mistakes(part, *_ERRORS[errors]), part.cells[part.counts]
            )
            for meant, part in zip(choices[best], observed.parts, strict=True)
        ]
        by_fold.append(joined(by_part))
    return held_out(by_fold, folds)


def _interval(values: Sequence[float], best: int, totals: Floats, seed: int) -> Interval:
    """The values that win, or as good as tie, in 95% of resamples of the units."""
    units = totals.shape[2]
    times = np.random.default_rng(seed).multinomial(units, [1 / units] * units, _RESAMPLES)
    fits = (totals @ times.T).max(axis=1)
    plausible = (fits >= fits.max(axis=0) - 1e-6).mean(axis=1) >= 0.025
    kept = [float(values[best]), *np.array(values, float)[plausible]]
    if (min(kept), max(kept)) == (min(values), max(values)):
        return Interval(min(kept), max(kept), LITTLE)
    return Interval(min(kept), max(kept), f"searched: {', '.join(f'{v:g}' for v in values)}")
