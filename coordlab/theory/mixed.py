"""Searches for mixed equilibria of three or more players, in which each side's players mix alike.

For each set of actions that might be used, Newton's method makes those actions equally good. It
starts from several mixes, but may still miss an equilibrium.
"""

from collections.abc import Iterator
from itertools import chain, combinations, islice, product

import numpy as np
from numpy.typing import NDArray

from agents.kernels import Floats
from coordlab.theory.strategic_form import StrategicForm

Mask = NDArray[np.bool_]

_MOST_WORK = 5_000_000  # chances that are worked out in one of Newton's steps, over all starts
_MOST_STARTS = 1000
_LEANINGS = (0.3, 0.6, 0.85, 0.998)  # how far each start lies from an even mix, towards one action
_MOST_STEPS, _LONGEST_STEP = 40, 0.15
_LEAST_SHARE = 1e-7  # a mix that gives an action less is heading for one without that action
_SOLVED = 1e-12  # as a share of the range of payoffs
_FLAT = 1e-6  # a smaller slope than this leaves a direction in which equilibria may continue


def mixed_equilibria(form: StrategicForm) -> list[Floats]:
    most = min(_MOST_WORK // (form.table_rows * (form.mix_size + 1)), _MOST_STARTS)
    starts = list(islice(chain.from_iterable(_starts(form, s) for s in _supports(form)), most))
    if not starts:
        return []
    mixes = _newton(form, np.array(starts))
    if not len(mixes):
        return []
    payoffs, slopes = _equations(form, mixes)[1:]
    is_stable = np.ones(len(mixes), bool)
    for part in form.in_mix:
        earned = (payoffs[:, part] * mixes[:, part]).sum(axis=1)
        is_stable &= earned >= payoffs[:, part].max(axis=1) - form.tie
    is_isolated = np.linalg.svd(slopes, compute_uv=False)[:, -1] > _FLAT
    found: list[Floats] = []
    for mix, isolated in zip(mixes[is_stable], is_isolated[is_stable], strict=True):
        # Of a continuum of equilibria that use the same actions, one is enough.
        rivals = [other for other in found if np.array_equal(other > 0, mix > 0)]
        if not any(not isolated or np.allclose(mix, other, atol=1e-5) for other in rivals):
            found.append(mix)
    return found


def _supports(form: StrategicForm) -> Iterator[Mask]:
    """The sets of actions that might be used. The narrowest come first."""
    levels = [side.levels for side in form.sides]

    def mask(by_side: tuple[tuple[int, ...], ...]) -> Mask:
        pairs = zip(levels, by_side, strict=True)
        return np.array([action in used for count, used in pairs for action in range(count)])

    for widest in range(2, max(levels) + 1):
        for used in combinations(range(min(levels)), widest):  # the same for all sides
            yield mask((used,) * len(levels))
        options = [
            [used for size in range(1, widest + 1) for used in combinations(range(count), size)]
            for count in levels
        ]
        for by_side in product(*options) if len(levels) > 1 else ():
            if max(map(len, by_side)) == widest and len(set(by_side)) > 1:
                yield mask(by_side)


def _starts(form: StrategicForm, support: Mask) -> Iterator[Floats]:
    sizes = np.concatenate([[support[part].sum()] * len(support[part]) for part in form.in_mix])
    ranks = np.concatenate([support[part].cumsum() for part in form.in_mix])
    even = support / sizes
    yield even
    # Wide mixes are many, and seldom equilibria, so they get fewer starts.
    leanings = _LEANINGS if sizes.max() == 2 else _LEANINGS[2:3] if sizes.max() == 3 else ()
    for leaning, rank in product(leanings, range(1, sizes.max() + 1)):
        yield (1 - leaning) * even + leaning * (support & (ranks == np.minimum(rank, sizes)))


def _newton(form: StrategicForm, mixes: Floats) -> Floats:
    """The mixes at which the method arrives, in the order of their starts."""
    solved, moving = np.zeros(len(mixes), bool), np.arange(len(mixes))
    for _ in range(_MOST_STEPS):
        if not len(moving):
            break
        now = mixes[moving]
        errors, _, slopes = _equations(form, now)
        solved[moving] = done = abs(errors).max(axis=1) < _SOLVED
        across = slopes.swapaxes(1, 2)
        # The small ridge lets the step exist where the equations are singular.
        normal = across @ slopes
        normal += 1e-14 * normal.max(axis=(1, 2), keepdims=True) * np.eye(form.mix_size)
        steps = -np.linalg.solve(normal, across @ errors[..., None])[..., 0] * (now > 0)
        # A step is shortened so that it takes away at most 99% of any action's probability.
        room = np.where(steps < 0, np.minimum(0.99 * now, _LONGEST_STEP), _LONGEST_STEP)
        steps /= np.maximum((abs(steps) / room).max(axis=1, keepdims=True), 1)
        mixes[moving[~done]] = (now + steps)[~done]
        is_leaving = ((now > 0) & (now + steps < _LEAST_SHARE)).any(axis=1)
        moving = moving[~done & ~is_leaving & (abs(steps).max(axis=1) > _SOLVED)]
    return mixes[solved]


def _equations(form: StrategicForm, mixes: Floats) -> tuple[Floats, Floats, Floats]:
    """How far each mix is from making its actions equally good; the payoffs; and the derivatives.

    Each side's first action in use has the equation that the probabilities add up to 1. An unused
    action has the equation that it stays unused.
    """
    payoffs, slopes = form.expected_with_slopes(mixes)
    errors, slopes, rows = payoffs / form.span, slopes / form.span, np.arange(len(mixes))
    used = mixes > 0
    for part in form.in_mix:
        first = part.start + used[:, part].argmax(axis=1)
        errors[:, part] -= errors[rows, first, None]
        slopes[:, part] -= slopes[rows, first, None]
        errors[rows, first], slopes[rows, first, part] = mixes[:, part].sum(axis=1) - 1, 1
    slopes = np.where(used[:, :, None] & used[:, None, :], slopes, np.eye(form.mix_size))
    return errors * used, payoffs, slopes
