"""Fits `humanlike` and `ewa`, whose chance of each move has a formula, by likelihood.

A weak normal prior around the starting values keeps in place whatever the data cannot tell, such
as the effect of cost in a study with one cost.
"""

from collections.abc import Callable, Collection
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear

from agents import Learner, ewa, humanlike_battle, humanlike_effort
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
from coordlab.fitting.replay import Kernel, chances
from coordlab.fitting.space import Space, slopes

FORMULAS: dict[type[Learner], Kernel] = {
    ewa.Ewa: ewa.chance,
    humanlike_effort.HumanlikeEffort: humanlike_effort.chance,
    humanlike_battle.HumanlikeBattle: humanlike_battle.chance,
}

_PRIOR = 1 / 3  # its standard deviation, as a share of each parameter's range
_SLIP = 1e-3  # every learner is allowed this chance of a slip, so that no move is impossible
_STEP = 1e-6
_MOST_STEPS = 60
_SMALL_GAIN = 0.02  # in log likelihood

LogChances = Callable[[Floats], Floats]


class _Place(NamedTuple):
    height: float  # the log posterior
    point: Floats
    logs: Floats


def estimate(start: Learner, held: Collection[str], observed: Observed, folds: Ints) -> Estimate:
    """`folds` has the fold of each move that counts."""
    space = Space(start, held)
    if not space.names:
        return Estimate(start, {}, _scores(start, observed))
    by_fold = []
    for fold in range(folds.max() + 1):
        # Starting from the fit to all moves would be quicker, but that has seen this fold.
        point, _ = _climb(partial(_log_chances, space, observed, folds != fold), space)
        by_fold.append(_scores(space.learner(point), observed))
    learner, intervals, converged = fit_all(space, observed)
    return Estimate(learner, intervals, held_out(by_fold, folds), converged)


def fit_all(space: Space, observed: Observed) -> tuple[Learner, dict[str, Interval], bool]:
    """The fit to every move, its intervals, and whether the search converged."""
    everything = partial(_log_chances, space, observed, slice(None))
    best, converged = _climb(everything, space)
    return space.learner(best, decimals=4), _intervals(everything, space, best, observed), converged


@cache
def _types(traits: int) -> tuple[Floats, Floats]:
    """A grid that stands for the normal distribution of traits, with each point's log weight."""
    grid = np.array(list(product(np.linspace(-3, 3, 13 if traits == 1 else 9), repeat=traits)))
    distance = (grid**2).sum(axis=1)
    return grid[distance <= 9], -distance[distance <= 9] / 2


def _by_type(learner: Learner, part: Part, cells: Ints) -> Floats:
    types, _ = _types(_trait_count(learner, part))
    found = chances(learner, FORMULAS[type(learner)], part, cells, types)
    return (1 - _SLIP) * found + _SLIP / cell_count(part.game)


def _trait_count(learner: Learner, part: Part) -> int:
    return len(getattr(learner.blank_mind(part.game), "traits", ()))


def _beliefs(learner: Learner, part: Part, of_moves: Floats) -> Floats:
    """How likely the person is to be of each type, given their own earlier moves alone."""
    starts = part.histories.starts
    evidence = np.log(of_moves) * part.counts
    earlier = evidence.cumsum(axis=1) - evidence
    earlier -= np.repeat(earlier[:, starts[:-1]], np.diff(starts), axis=1)
    earlier += _types(_trait_count(learner, part))[1][:, None]
    weights = np.exp(earlier - earlier.max(axis=0))
    return weights / weights.sum(axis=0)


def _log_chances(space: Space, observed: Observed, among: Ints | slice, point: Floats) -> Floats:
    learner, found = space.learner(point), []
    for part in observed.parts:
        of_moves = _by_type(learner, part, part.cells)
        found.append((_beliefs(learner, part, of_moves) * of_moves).sum(axis=0)[part.counts])
    return np.log(np.concatenate(found)[among])


def _scores(learner: Learner, observed: Observed) -> Scores:
    found = []
    for part in observed.parts:
        beliefs = _beliefs(learner, part, _by_type(learner, part, part.cells))
        by_cell = [
            (beliefs * _by_type(learner, part, np.full_like(part.cells, cell))).sum(axis=0)
            for cell in range(cell_count(part.game))
        ]
        found.append(scores_of(np.array(by_cell).T[part.counts], part.cells[part.counts]))
    return joined(found)


def _information(scores: Floats) -> Floats:
    return scores.T @ scores + np.eye(scores.shape[1]) / _PRIOR**2


def _climb(log_chances: LogChances, space: Space) -> tuple[Floats, bool]:
    """The posterior's peak, by Berndt, Hall, Hall and Hausman's steps, and whether it was found."""

    def at(point: Floats) -> _Place:
        logs = log_chances(point)
        return _Place(logs.sum() - (((point - space.origin) / _PRIOR) ** 2).sum() / 2, point, logs)

    here = at(space.origin)
    for _ in range(_MOST_STEPS):
        _, point, logs = here
        scores = slopes(log_chances, point, logs, _STEP)
        gradient = scores.sum(axis=0) - (point - space.origin) / _PRIOR**2
        root = cholesky(_information(scores))
        pull = solve_triangular(root, gradient, trans="T")
        # One step never reaches the end of a range, where other parameters may lose all effect.
        room = -0.9 * point, 0.9 * (1 - point)
        step = lsq_linear(root, pull, room, method="bvls").x
        # Where the learner is not the truth, the step's length can be wrong either way.
        best = at(point + step)
        factor = 2.0 if best.height > here.height else 0.5
        for times in range(1, 10):
            trial = at(point + np.clip(step * factor**times, *room))
            if best.height > here.height and trial.height <= best.height:
                break
            best = trial
        if best.height < here.height + _SMALL_GAIN:
            return (best.point if best.height > here.height else point), True
        here = best
    return here.point, False


def _intervals(
    log_chances: LogChances, space: Space, best: Floats, observed: Observed
) -> dict[str, Interval]:
    """The wider of the posterior's own interval and one that is clustered by unit."""
    scores = slopes(log_chances, best, log_chances(best), _STEP)
    covariance = np.linalg.inv(_information(scores))
    influence = np.array([observed.by_unit(score) for score in scores.T]).T @ covariance
    units, own = observed.unit_count, np.sqrt(np.diag(covariance))
    clustered = influence.std(axis=0, ddof=1) * np.sqrt(units)
    reach = np.maximum(stats.norm.ppf(0.975) * own, stats.t.ppf(0.975, units - 1) * clustered)
    ends = space.values(best - reach), space.values(best + reach)
    return {
        name: Interval(float(low), float(high), LITTLE if width > _PRIOR / 2 else "")
        for name, low, high, width in zip(space.names, *ends, own, strict=True)
    }
