"""The logit equilibrium of McKelvey and Palfrey (1995), and the precision that fits choices best.

A game may have several logit equilibria. As in Gambit, the fit keeps to the principal branch, which
starts from even chances at a precision of 0. A point on it is a mix with one more entry, the
precision's inverse hyperbolic sine, so that even steps cover small and large precisions alike.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agents.kernels import Floats
from coordlab.theory.strategic_form import StrategicForm

_HIGHEST = 1e6  # precision, times the range of payoffs
_LONGEST_STEP, _SHORTEST_STEP, _MOST_STEPS = 0.5, 1e-7, 600
_LARGEST_CORRECTION = 0.1  # as a share of the step. A larger one may have jumped to another branch.
_SOLVED = 1e-10


class LogitFit(NamedTuple):
    precision: float  # for each point of payoff. It is infinite if the fit improves without end.
    mix: Floats
    log_likelihood: float


class _Point(NamedTuple):
    place: Floats
    direction: Floats  # of the branch, with length 1
    log_mix: Floats  # which stays exact where a probability is too small for a float


def fit_logit(form: StrategicForm, choices: Floats) -> LogitFit:
    """`choices` counts how often each action of each side was taken, in the order of a mix."""

    def likelihood(point: _Point) -> float:
        return float(choices @ point.log_mix)

    branch = list(_branch(form))
    fits = np.array([likelihood(point) for point in branch])
    noise = 1e-9 * choices.sum()
    place = 0 if fits[0] >= fits.max() - noise else int(fits.argmax())
    best = branch[place]
    if fits[-1] >= fits.max() - noise > fits[0]:
        return LogitFit(np.inf, np.exp(branch[-1].log_mix), float(fits[-1]))
    # The peak lies within one step of the best point. Each pass halves the distance to it.
    step = _LONGEST_STEP
    while (step := step / 2) > 1e-5:
        near = [_moved(form, best, sign * step) for sign in (-1, 1)]
        better = [p for p in near if p and p.place[-1] > 0 and likelihood(p) > likelihood(best)]
        if better and max(map(likelihood, better)) > fits[0] + noise:
            best = max(better, key=likelihood)
    return LogitFit(np.sinh(best.place[-1]) / form.span, np.exp(best.log_mix), likelihood(best))


def _branch(form: StrategicForm) -> Iterator[_Point]:
    even = np.concatenate([np.full(side.levels, 1 / side.levels) for side in form.sides])
    rising = np.eye(form.mix_size + 1)[-1]
    point, step = _moved(form, _Point(np.append(even, 0), rising, even), 0), _LONGEST_STEP / 4
    assert point, "Even chances are the logit equilibrium at a precision of 0."
    yield point
    for _ in range(_MOST_STEPS):
        if np.sinh(point.place[-1]) > _HIGHEST or step < _SHORTEST_STEP:
            return
        if further := _moved(form, point, step):
            point, step = further, min(1.5 * step, _LONGEST_STEP)
            yield point
        else:
            step /= 2


def _moved(form: StrategicForm, start: _Point, step: float) -> _Point | None:
    """Step along the tangent, and return to the branch by Newton's method. None if that fails."""
    place = guess = start.place + step * start.direction
    for _ in range(8):
        log_mix, slopes = _responses(form, place)
        system = np.vstack([np.eye(*slopes.shape) - slopes, start.direction])
        errors = np.append(place[:-1] - np.exp(log_mix), 0)
        try:
            change, tangent = np.linalg.solve(system, np.c_[errors, np.eye(len(place))[-1]]).T
        except np.linalg.LinAlgError:  # exactly where another branch crosses this one
            return None
        if abs(errors).max() < _SOLVED:
            return _Point(place, tangent / np.linalg.norm(tangent), log_mix)
        place = place - change
        if not np.linalg.norm(place - guess) <= _LARGEST_CORRECTION * abs(step):
            return None
    return None


def _responses(form: StrategicForm, place: Floats) -> tuple[Floats, Floats]:
    """The logarithms of the logit responses at a place, and the responses' derivatives."""
    (payoffs,), (slopes,) = form.expected_with_slopes(np.maximum(place[None, :-1], 0))
    precision = np.sinh(place[-1]) / form.span
    log_mix = precision * payoffs
    slopes = np.c_[precision * slopes, np.cosh(place[-1]) / form.span * payoffs]
    for part in form.in_mix:
        log_mix[part] -= np.logaddexp.reduce(log_mix[part])
        mix = np.exp(log_mix[part])
        slopes[part] = mix[:, None] * (slopes[part] - mix @ slopes[part])
    return log_mix, slopes
