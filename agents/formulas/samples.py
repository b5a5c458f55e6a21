"""Short lists that stand for many cases: all that differ, or else an even choice of them."""

import math
import random
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Generic, NamedTuple, TypeVar

import numpy as np

Item = TypeVar("Item")
Profile = tuple[float, ...]  # the answers of some seats

_POINTS_OF_A_RANGE = 9


class Sample(NamedTuple, Generic[Item]):
    items: list[Item]
    complete: bool  # whether every case that is left out gives the same as one of the items


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many items, evenly spaced. The first and the last are always among them."""
    if len(items) <= (most := max(most, 2)):
        return list(items)
    return [items[place * (len(items) - 1) // (most - 1)] for place in range(most)]


def points_between(lowest: float, highest: float) -> list[float]:
    """The ends of a range, even steps through it, and whole numbers, where formulas often fail."""
    steps = np.linspace(lowest, highest, _POINTS_OF_A_RANGE).tolist()
    whole = spread(range(math.ceil(lowest), math.floor(highest) + 1), _POINTS_OF_A_RANGE + 2)
    small = (number for number in (-1, 0, 1) if lowest <= number <= highest)
    return sorted(map(float, {*steps, *whole, *small}))


def profiles(options: Sequence[float], seats: int, most: int) -> Sample[Profile]:
    """How like seats can answer, if it does not matter which of them gives which answer."""
    if math.comb(len(options) + seats - 1, seats) <= most:
        return Sample(list(combinations_with_replacement(options, seats)), True)
    # The seed is fixed, so that a design is accepted or refused in the same way every time.
    chance, share = random.Random(0), most // 4
    lowest, highest = options[0], options[-1]
    mixed = [
        *((lowest,) * n + (highest,) * (seats - n) for n in spread(range(1, seats), share)),
        *_stairs(options, seats, share).items[1:-1],
        *(tuple(chance.choices(options, k=seats)) for _ in range(share)),
    ]
    *alike, all_highest = ((option,) * seats for option in spread(options, share))
    return Sample([*alike, *mixed, all_highest], False)


def profiles_for(
    kind: str, options: Sequence[float], worths: Sequence[float], seats: int, most: int
) -> Sample[Profile]:
    """The same, where only the min, max, sum or median of the answers' `worths` matters."""
    if not all(map(math.isfinite, worths)):
        return profiles(options, seats, most)
    by_worth = dict(sorted(zip(worths, options, strict=True)))
    options, gaps = list(by_worth.values()), np.diff(list(by_worth))
    if kind in ("min", "max"):
        return Sample([(option,) * seats for option in spread(options, most)], len(options) <= most)
    if kind == "sum" and np.allclose(gaps, gaps[:1], rtol=1e-9, atol=0):
        return _stairs(options, seats, most)
    if kind == "median" and len(options) ** 2 <= most:
        # One's own action moves a median at most as far as the next answer. So two levels will do.
        splits = {seats // 2, (seats + 1) // 2}
        pairs = combinations_with_replacement(options, 2)
        two_levels = ((a,) * n + (b,) * (seats - n) for a, b in pairs for n in splits)
        return Sample(list(dict.fromkeys(two_levels)), True)
    return profiles(options, seats, most)


def _stairs(options: Sequence[float], seats: int, most: int) -> Sample[Profile]:
    """From all at the lowest option to all at the highest, one seat and one step at a time."""
    height, found = max(len(options) - 1, 1), []
    steps = range(seats * (len(options) - 1) + 1)
    for step in spread(steps, most):
        on_top, climbed = divmod(step, height)
        below = (options[climbed], *(options[0],) * (seats - on_top - 1))
        found.append(((options[-1],) * on_top + below)[:seats])
    return Sample(found, len(steps) <= most)
