"""Works out a draw's formula for every way in which chance can decide, or else for some ways."""

from __future__ import annotations

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from agents.definitions import Draw
from agents.formulas import operations
from agents.formulas.samples import Sample, points_between, spread
from agents.formulas.terms import Scalar, Term
from agents.games import Game
from agents.stages import REFEREE

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_CHANCES = ("draw_uniform", "draw_normal", "draw_pick", "draw_item")
_COMPARISONS = ("less", "greater", "at_least", "at_most")
_DEVIATIONS = (-5.0, -1.5, 0.25, 1.5, 5.0)  # at which a normal draw is tried
_JUST_INSIDE = 1e-6  # a uniform draw never reaches its upper bound

Values = dict[Term, float]


class Outcomes(NamedTuple):
    chances: dict[float, float]  # by value, rising. They mean nothing unless it is `complete`.
    complete: bool  # whether every possible value is there
    failing: Term | None  # the formula with numbers for its draws, at which it has no value


def evaluate(term: Term, game: Game, given: Mapping[Term, float]) -> float:
    """A term that holds no set and no chance, unless `given` has the value of those."""
    values = dict(given)
    for part in term.parts:
        if part not in values:
            values[part] = _operate(part, game, values)
    return values[term]


def outcomes(game: Game, draw: Draw, most: int) -> Outcomes:
    """For the game's seat and round, after the earlier draws in its table."""
    root = game.payoffs.formulas[f"draws.{draw.name}.value"].root
    branches: list[tuple[Values, float]] = [({}, 1.0)]
    complete, scale = True, 10.0**draw.decimals
    for term in (part for part in root.parts if part.operation in _CHANCES):
        grown = []
        for given, chance in branches:
            possible = _possible(term, root, game, given, scale, most)
            complete &= possible.complete
            grown += [(given | {term: value}, chance * share) for value, share in possible.items]
        complete &= len(grown) <= most
        branches = spread(grown, most)
    chances: dict[float, float] = defaultdict(float)
    failing = None
    for given, chance in branches:
        if math.isfinite(value := evaluate(root, game, given)):
            chances[operations.rounded(value, scale)] += chance
        else:
            failing = _with_numbers(root, given)
    return Outcomes(dict(sorted(chances.items())), complete, failing)


def has_ends(term: Term) -> bool:
    """Whether a draw is lowest and highest where its uniform parts are, which are always tried."""
    random = [each for each in term.arguments if each.uses("scalar", *_CHANCES)]
    if term.operation == "draw_normal" or (term.operation == "*" and len(random) > 1):
        return False
    is_linear = term.operation in ("+", "-", "*", "draw_uniform", "draw_pick")
    return not random or (is_linear and all(map(has_ends, random)))


def is_linear_in(term: Term, name: str) -> bool:
    """Whether a formula is a straight line in one draw, when all else stays the same."""

    def reads(part: Term) -> bool:
        return (
            part.value == name if isinstance(part, Scalar) else getattr(part, "column", "") == name
        )

    def is_linear(part: Term) -> bool:
        varying = [n for n, each in enumerate(part.arguments) if any(map(reads, each.parts))]
        if not varying:
            return isinstance(part, Scalar) or not reads(part)
        allowed = {"*": len(varying) == 1, "quotient": varying == [0], "either": 0 not in varying}
        is_linear_step = allowed.get(part.operation, part.operation in ("+", "-"))
        return is_linear_step and all(is_linear(part.arguments[n]) for n in varying)

    return is_linear(term)


def _possible(
    term: Term, root: Term, game: Game, given: Values, scale: float, most: int
) -> Sample[tuple[float, float]]:
    """The values of one call of pick, uniform or normal, each with its chance."""
    numbers = [evaluate(argument, game, given) for argument in term.arguments]
    if term.operation == "draw_item" and not math.isnan(start := numbers[0]):
        lists = game.payoffs.lists
        numbers = lists[int(start) + 1 :][: int(lists[int(start)])].tolist()
    if term.operation in ("draw_pick", "draw_item"):
        return _equally_likely(numbers, True)
    first, second = numbers
    if term.operation == "draw_normal" and second >= 0:
        return _equally_likely([first + second * each for each in _DEVIATIONS], not second)
    if term.operation == "draw_normal" or not first < second:
        is_sure = term.operation == "draw_uniform" and first == second
        return _equally_likely([first if is_sure else math.nan], True)
    if (edges := _edges(term, root, game, (first, second), scale, most)) is not None:
        stretches = pairwise([first, *(edge for edge in edges if first < edge < second), second])
        return Sample([((a + b) / 2, (b - a) / (second - first)) for a, b in stretches], True)
    # Rounding gives a whole number a real chance, but only if it is the last thing that is done.
    points = points_between(first, second) if term == root else []
    shares = (_JUST_INSIDE, 0.137, 0.371, 0.613, 0.859, 1 - _JUST_INSIDE)
    points += [first + share * (second - first) for share in shares]
    return _equally_likely(sorted(points), False)


def _edges(
    term: Term, root: Term, game: Game, bounds: tuple[float, float], scale: float, most: int
) -> list[float] | None:
    """Where the formula's value changes as a uniform draw rises, if that is at few places."""
    users = [part for part in root.parts if term in part.arguments]
    if len(users) == 1 and users[0].operation in _COMPARISONS:
        sides = [side for side in users[0].arguments if not side.uses(*_CHANCES)]
        return [evaluate(sides[0], game, {})] if sides else None
    if users and [user.operation for user in users] != ["floor"]:
        return None
    per_unit, offset = (1.0, 0.0) if users else (scale, 0.5)
    low, high = (bound * per_unit for bound in bounds)
    if high - low >= most:
        return None
    return [(n + offset) / per_unit for n in range(math.floor(low), math.ceil(high))]


def _equally_likely(values: Iterable[float], complete: bool) -> Sample[tuple[float, float]]:
    counts = Counter(values)
    return Sample([(value, n / counts.total()) for value, n in counts.items()], complete)


def _operate(term: Term, game: Game, values: Values) -> float:
    rules, operation = game.payoffs, term.operation
    if isinstance(term, Scalar):
        return _in_table(game, str(term.value), term.seat or game.seat)
    if operation == "number":
        return float(term.value)
    if operation == "parameter":
        return float(rules.numbers[rules.scope.parameters[term.value][0]])
    if operation in ("seat", "round", "block", "size"):
        return float(game.players if operation == "size" else getattr(game, operation))
    numbers = [values[argument] for argument in term.arguments]
    if operation in _ARITHMETIC:
        return float(_ARITHMETIC[operation](*numbers))
    if operation == "item":
        return operations.item(rules.lists, *numbers)
    return float(
        abs(numbers[0]) if operation == "abs" else getattr(operations, operation)(*numbers)
    )


def _in_table(game: Game, name: str, seat: int) -> float:
    assert game.viewer == REFEREE, "A draw may depend on draws that are hidden."
    return float(game.table[game.structure.column(name), game.first + seat - 1])


def _with_numbers(term: Term, given: Values) -> Term:
    """A call that itself went wrong stays, so that it can be named."""
    if not math.isnan(value := given.get(term, math.nan)):
        return Term("number", (), value, term.text)
    if not term.uses(*_CHANCES):
        return term
    return replace(term, arguments=tuple(_with_numbers(each, given) for each in term.arguments))
