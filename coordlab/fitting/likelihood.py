"""Fits `humanlike` and `ewa`, whose probability of each move has a formula, by likelihood.

A weak normal prior around the starting values fixes the parameters that the data do not identify,
such as the effect of cost in a study with one cost.
"""

from collections.abc import Callable, Collection
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear

from agents import Learner
from agents.kernels import Floats, Ints
from coordlab.fitting.estimators import (
    WEAKLY_IDENTIFIED,
    Chosen,
    Fitted,
    Parameter,
    Scores,
    joined,
    scores_of,
)
from coordlab.fitting.histories import Condition
from coordlab.fitting.observed import Observed
from coordlab.fitting.replay import probabilities, trait_count
from coordlab.fitting.space import Space, jacobian

_PRIOR_SD = 1 / 3  # as a share of each parameter's range
_SLIP = 1e-3  # every learner is allowed this probability of a slip, so that no move is impossible
_STEP = 1e-6
_MOST_STEPS = 60
_SMALL_GAIN = 0.02  # in log likelihood
_SMALL_GAIN_FOR_A_MOVE = 1e-4  # enough for a log loss, which is shown to three decimals
_REPLAYS_FOR_A_PARAMETER = 60  # roughly, over all the folds

LogLikelihoods = Callable[[Floats], Floats]  # of each move, at a point of the parameters' space


class _Trial(NamedTuple):
    log_posterior: float
    point: Floats
    log_likelihoods: Floats


class Likelihood:
    def __init__(self, start: Learner, held: Collection[str], observed: Observed) -> None:
        self._space, self._observed = Space(start, held), observed

    def estimate(self, units: Chosen) -> Fitted:
        space, log_likelihoods = self._space, partial(self._log_likelihoods, units)
        best, converged = _bhhh(log_likelihoods, space, _SMALL_GAIN)
        learner = space.learner(best, decimals=4)
        logs = log_likelihoods(best)
        if not space.names:
            return Fitted(learner, [], log_likelihood=logs.sum())
        scores = jacobian(log_likelihoods, best, logs, _STEP)
        clusters = self._observed.units[units[self._observed.units]]
        half_widths, posterior_sds = _half_widths(scores, clusters)
        lows, highs = space.values(best - half_widths), space.values(best + half_widths)
        parameters = [
            Parameter(
                spec.name, getattr(learner, spec.name), low, high, spec.default,  # type: ignore[arg-type]
                spec.metadata["meaning"], WEAKLY_IDENTIFIED if sd > _PRIOR_SD / 2 else "",
            )
            for spec, low, high, sd in zip(space.specs, lows, highs, posterior_sds, strict=True)
        ]  # fmt: skip
        return Fitted(learner, parameters, converged, logs.sum(), int(scores.any(axis=0).sum()))

    def predict(self, training: Chosen) -> Scores:
        # Starting from the fit to all moves would be quicker, but would use the held-out units.
        small_gain = max(_SMALL_GAIN, _SMALL_GAIN_FOR_A_MOVE * len(self._observed.units))
        best, _ = _bhhh(partial(self._log_likelihoods, training), self._space, small_gain)
        learner = self._space.learner(best)
        return joined([_scores(learner, condition) for condition in self._observed.conditions])

    def _log_likelihoods(self, units: Chosen, point: Floats) -> Floats:
        learner, conditions, found = self._space.learner(point), self._observed.conditions, []
        ends = np.cumsum([condition.counts.sum() for condition in conditions])
        chosen = np.split(units[self._observed.units], ends[:-1])
        for condition, kept in zip(conditions, chosen, strict=True):
            if kept.any():
                of_moves = _by_type(learner, condition, condition.cells)
                mixed = (_type_posterior(learner, condition, of_moves) * of_moves).sum(axis=0)
                found.append(mixed[condition.counts][kept])
        return np.log(np.concatenate(found))


def rehearse(learner: Learner, condition: Condition) -> None:
    """One pass through the moves, with the code that a whole fit needs."""
    _by_type(learner, condition, condition.cells)


@cache
def _types(traits: int, values: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Each type's traits, and its log weight. Without `values`, a grid stands for normal traits."""
    if values:
        return np.array(list(product(values, repeat=traits))), np.zeros(len(values) ** traits)
    grid = np.array(list(product(np.linspace(-3, 3, 13 if traits == 1 else 9), repeat=traits)))
    distance = (grid**2).sum(axis=1)
    return grid[distance <= 9], -distance[distance <= 9] / 2


def _by_type(learner: Learner, condition: Condition, cells: Ints) -> Floats:
    types, _ = _types(trait_count(learner, condition), learner.trait_values)
    times = _REPLAYS_FOR_A_PARAMETER * len(learner.parameter_names())
    found = probabilities(learner, condition, cells, types, times)
    return (1 - _SLIP) * found + _SLIP / condition.widths


def _type_posterior(learner: Learner, condition: Condition, of_moves: Floats) -> Floats:
    """How likely the person is to be of each type, given their own earlier moves alone."""
    evidence = np.log(of_moves) * condition.counts
    earlier = evidence.cumsum(axis=1) - evidence
    earlier -= earlier[:, condition.first_moves]
    earlier += _types(trait_count(learner, condition), learner.trait_values)[1][:, None]
    weights = np.exp(earlier - earlier.max(axis=0))
    return weights / weights.sum(axis=0)


def _scores(learner: Learner, condition: Condition) -> Scores:
    made, counts = condition.cells, condition.counts
    posterior = _type_posterior(learner, condition, _by_type(learner, condition, made))
    by_cell, last = [], condition.widths - 1
    for cell in range(condition.widths.max()):
        of_types = _by_type(learner, condition, np.minimum(cell, last))
        by_cell.append((posterior * of_types).sum(axis=0) * (cell <= last))
    return scores_of(np.array(by_cell).T[counts], made[counts])


def _information(scores: Floats) -> Floats:
    return scores.T @ scores + np.eye(scores.shape[1]) / _PRIOR_SD**2


def _bhhh(log_likelihoods: LogLikelihoods, space: Space, small_gain: float) -> tuple[Floats, bool]:
    """The posterior's mode by Berndt, Hall, Hall and Hausman's method, and whether it converged."""

    def at(point: Floats) -> _Trial:
        logs = log_likelihoods(point)
        log_prior = -(((point - space.origin) / _PRIOR_SD) ** 2).sum() / 2
        return _Trial(logs.sum() + log_prior, point, logs)

    if not space.names:
        return space.origin, True
    here, idle = at(space.origin), list[int]()
    for taken in range(_MOST_STEPS):
        height, point, logs = here
        scores = jacobian(log_likelihoods, point, logs, _STEP, idle)
        if taken == 1:  # at the start, one parameter at the end of its range may hide another
            idle = np.flatnonzero(~scores.any(axis=0)).tolist()
        gradient = scores.sum(axis=0) - (point - space.origin) / _PRIOR_SD**2
        root = cholesky(_information(scores))
        # No step goes to the end of a range, where other parameters may lose all effect.
        bounds = -0.9 * point, 0.9 * (1 - point)
        target = solve_triangular(root, gradient, trans="T")
        step = lsq_linear(root, target, bounds, method="bvls").x
        # A line search: where the learner is not the truth, the step can be too long or too short.
        best = at(point + step)
        factor = 2.0 if best.log_posterior > height else 0.5
        for times in range(1, 10):
            trial = at(point + np.clip(step * factor**times, *bounds))
            if best.log_posterior > height and trial.log_posterior <= best.log_posterior:
                break
            best = trial
        if best.log_posterior < height + small_gain:
            return (best.point if best.log_posterior > height else point), True
        here = best
    return here.point, False


def _half_widths(scores: Floats, clusters: Ints) -> tuple[Floats, Floats]:
    """Half the wider of the posterior's and the clustered interval, and the posterior sd."""
    covariance = np.linalg.inv(_information(scores))
    codes = np.unique(clusters, return_inverse=True)[1]
    influence = np.array([np.bincount(codes, score) for score in scores.T]).T @ covariance
    count, posterior_sds = len(influence), np.sqrt(np.diag(covariance))
    clustered = special.stdtrit(count - 1, 0.975) * influence.std(axis=0, ddof=1) * np.sqrt(count)
    return np.maximum(special.ndtri(0.975) * posterior_sds, clustered), posterior_sds
