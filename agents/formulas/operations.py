"""The operations of the formula language, as kernels.

Every value is a float. NaN stands for a failure, and passes through every operation that uses it.
Comparisons allow for binary noise, so that 0.1 + 0.2 == 0.3 holds as it does on paper.
"""

import math

import numpy as np

from agents.games import Game
from agents.kernels import TIE, Floats, kernel, ranked, unsigned
from agents.randomness import Stream, integer, normal, uniform

_RELATIVE_NOISE = 1e-14
_LARGEST_EXPONENT = 700.0


@kernel
def _truth(holds: bool, left: float, right: float) -> float:
    return np.nan if math.isnan(left - right) else (1.0 if holds else 0.0)


@kernel
def _noise(number: float) -> float:
    return TIE + _RELATIVE_NOISE * abs(number)


@kernel
def equal(left: float, right: float) -> float:
    return _truth(abs(left - right) <= _noise(left), left, right)


@kernel
def unequal(left: float, right: float) -> float:
    return 1.0 - equal(left, right)


@kernel
def less(left: float, right: float) -> float:
    return _truth(right - left > _noise(left), left, right)


@kernel
def greater(left: float, right: float) -> float:
    return _truth(left - right > _noise(left), left, right)


@kernel
def at_least(left: float, right: float) -> float:
    return 1.0 - less(left, right)


@kernel
def at_most(left: float, right: float) -> float:
    return 1.0 - greater(left, right)


@kernel
def either(test: float, if_true: float, if_false: float) -> float:
    """A failure in the branch that is not taken does not count."""
    if math.isnan(test):
        return np.nan
    return if_true if abs(test) > TIE else if_false


@kernel
def lesser(left: float, right: float) -> float:
    return left if left <= right or math.isnan(left) else right


@kernel
def larger(left: float, right: float) -> float:
    return left if left >= right or math.isnan(left) else right


@kernel
def finite(number: float) -> float:
    """The minimum of nobody is infinite, and a failure."""
    return number if abs(number) < np.inf else np.nan


@kernel
def quotient(left: float, right: float) -> float:
    return left / right if abs(right) > _RELATIVE_NOISE else np.nan


@kernel
def floor(number: float) -> float:
    return float(np.floor(number + _noise(number)))


@kernel
def whole_quotient(left: float, right: float) -> float:
    return floor(quotient(left, right))


@kernel
def remainder(left: float, right: float) -> float:
    return left - right * whole_quotient(left, right)


@kernel
def power(base: float, exponent: float) -> float:
    if math.isnan(base - exponent) or (base < 0.0 and exponent != np.floor(exponent)):
        return np.nan
    if base == 0.0:
        return np.nan if exponent < 0.0 else (0.0 if exponent else 1.0)
    overflows = exponent * math.log(abs(base)) > _LARGEST_EXPONENT
    return np.nan if overflows else math.pow(base, exponent)


@kernel
def sqrt(number: float) -> float:
    return math.sqrt(max(number, 0.0)) if number >= -TIE else np.nan


@kernel
def exp(number: float) -> float:
    return math.exp(number) if number <= _LARGEST_EXPONENT else np.nan


@kernel
def log(number: float) -> float:
    return math.log(number) if number > _RELATIVE_NOISE else np.nan


@kernel
def item(lists: Floats, start: float, index: float) -> float:
    """An item of the list that starts at `start` with its length. A list's item may be a start."""
    if math.isnan(start):
        return np.nan
    place = np.rint(index)
    if not (abs(index - place) <= TIE and 1.0 <= place <= lists[unsigned(int(start))]):
        return np.nan
    return float(lists[unsigned(int(start + place))])


# Sets.


@kernel
def role_of(game: Game, index: int) -> int:
    return game.structure.place_at[unsigned(index)].role


@kernel
def note_middle(numbers: Floats, count: int, situation: Floats, start: int) -> None:
    """Note all that a median needs of `count` numbers, whether or not one more joins them.

    That is their count, their one or two middle numbers, and the next number on each side.
    """
    listed, low, high = numbers[:count], (count - 1) // 2, count // 2
    for number in listed:
        if math.isnan(number):
            situation[start] = np.nan
            return
    situation[start] = count
    situation[start + 1] = ranked(listed, low, -1) if count else -np.inf
    situation[start + 2] = ranked(listed, high, -1) if count % 2 == 0 and count else np.inf
    situation[start + 3], situation[start + 4] = -np.inf, np.inf
    if count % 2:
        situation[start + 2] = situation[start + 1]
        if count > 1:
            situation[start + 3] = ranked(listed, low - 1, -1)
            situation[start + 4] = ranked(listed, high + 1, -1)


@kernel
def median_with(situation: Floats, start: int, joins: bool, number: float) -> float:
    """The median of the numbers of `note_middle`, and of `number` if it `joins` them."""
    count, low, high = situation[start], situation[start + 1], situation[start + 2]
    if math.isnan(count) or (joins and math.isnan(number)):
        return np.nan
    if not joins:
        return (low + high) / 2 if count else np.nan
    if int(count) % 2 == 0:
        return min(max(number, low), high)
    return (low + min(max(number, situation[start + 3]), situation[start + 4])) / 2


@kernel
def median_of(numbers: Floats, count: int) -> float:
    listed = numbers[:count]
    for number in listed:
        if math.isnan(number):
            return np.nan
    return (ranked(listed, (count - 1) // 2, -1) + ranked(listed, count // 2, -1)) / 2


@kernel
def now_or(shown_now: float, remembered: float) -> float:
    """A learner values a past situation by this round's draws, as far as it is shown them."""
    return remembered if math.isnan(shown_now) else shown_now


# Chance.


@kernel
def draw_uniform(stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * uniform(stream) if low <= high else np.nan


@kernel
def draw_normal(stream: Stream, mean: float, deviation: float) -> float:
    return mean + deviation * normal(stream) if deviation >= 0.0 else np.nan


@kernel
def draw_item(stream: Stream, lists: Floats, start: float) -> float:
    if math.isnan(start):
        return np.nan
    return item(lists, start, 1.0 + integer(stream, int(lists[int(start)])))


@kernel
def rounded(number: float, scale: float) -> float:
    return float(np.rint(number * scale)) / scale + 0.0  # adding 0 turns -0 into 0
