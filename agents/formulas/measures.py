"""A researcher's own measure: a formula that is worked out for many recorded rounds at once.

Any game can have one, since it reads nothing but the columns of the decisions table.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np

from agents.definitions import ACTION
from agents.formulas import operations
from agents.formulas.building import packed
from agents.formulas.reading import COMPARISONS, read_formula
from agents.formulas.rules import Recipe
from agents.formulas.scopes import scope_of
from agents.formulas.terms import Aggregate, Formula, Scalar, Term
from agents.games import Game
from agents.kernels import Floats
from agents.stages import PAYOFF

# Gives a column of the decisions table, or `round` or `block`, at [round of a group, seat].
Columns = Callable[[str], Floats]

_COST = "cost"
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply}
_OF_SETS: dict[str, Callable[..., Floats]] = {
    "min": np.nanmin,
    "max": np.nanmax,
    "median": np.nanmedian,
    "mean": np.nanmean,
    "sum": np.nansum,
}


@lru_cache(maxsize=1024)
def read_measure(game: Game, name: str, text: str) -> Formula:
    """Raises `GameError` if the formula cannot be read, or uses a name that this game lacks."""
    structure, definition = game.structure, game.structure.definition
    recipe = Recipe(
        players=game.players,
        payoff="",
        stages=structure.stages,
        parameters=tuple(_parameters(game).items()),
        draws=structure.draws,
        seats=definition.seats,
        neighbours=definition.neighbours,
        feedback="",
    )
    names = [PAYOFF, *definition.names, *(stage.name for stage in structure.stages)]
    names += [_COST] if _COST in game.payoffs.columns else []
    scope = scope_of(recipe, dict.fromkeys(names, 0))
    # What is the same for all seats is read from seat 1, so that it counts as the group's.
    shared = [_COST, *(draw.name for draw in structure.draws if draw.each != "seat")]
    scope = replace(
        scope, only_seat=dict.fromkeys(set(shared) & set(names), 1) | {**scope.only_seat}
    )
    return read_formula(f"analysis.measures.{name}", text, scope)


def is_of_group(formula: Formula) -> bool:
    """Whether it has one value for a whole group. Otherwise it has one for each seat."""
    return Aggregate("aggregate", (formula.root,), set="group").is_shared


def measured(formula: Formula, game: Game, columns: Columns, seat: int = 1) -> Floats:
    """The formula's value for one seat in each round. It is NaN where the formula fails."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):  # of empty sets
        values = _Seat(game, columns, seat).value(formula.root)
    values = np.broadcast_to(values, (len(columns(ACTION)), 1))[:, 0]
    return np.where(np.isfinite(values), values, np.nan)


def limits(
    term: Term, game: Game, members: tuple[float, float] | None = None
) -> tuple[float, float]:
    """The least and the most that a share, or a figure of the answers, can be.

    Any other formula has infinite limits. `members` are the limits of the x in `for x in SET`.
    """
    if term.operation in COMPARISONS.values():
        return 0.0, 1.0
    if term.operation == "member" and members:
        return members
    if not isinstance(term, Aggregate) or term.function == "count":
        return -math.inf, math.inf
    lists = [stage.actions for stage in game.structure.stages if stage.name == term.column]
    ends = [end for actions in lists for end in (actions.lowest, actions.highest)]
    low, high = limits(term.body, game, (min(ends), max(ends)) if ends else None)
    if term.function == "sum":
        return game.players * min(low, 0), game.players * max(high, 0)
    return low, high


def _parameters(game: Game) -> dict[str, object]:
    """A built-in game also has settings that are words, which no formula can use."""
    settings = game.parameters.items()
    return {name: value for name, value in settings if isinstance(value, int | float | tuple)}


class _Seat:
    """Works out terms as one seat meets them.

    Each value is an array with a row for each round. Inside `for x in SET`, it has a column for
    each member of the set.
    """

    def __init__(self, game: Game, columns: Columns, seat: int) -> None:
        self._game, self._columns, self._index = game, columns, seat - 1
        lists = [0.0]
        self._numbers = {name: packed(value, lists) for name, value in _parameters(game).items()}
        self._lists = np.array(lists)

    def value(self, root: Term, members: Floats | None = None) -> Floats:
        @cache  # a part may occur many times in one formula
        def of(term: Term) -> Floats:
            if isinstance(term, Aggregate):
                return self._aggregate(term)
            if term.operation == "member":
                assert members is not None
                return members
            if not term.arguments:
                return np.atleast_2d(self._leaf(term)).astype(float)
            return self._operation(term.operation, list(map(of, term.arguments)))

        return of(root)

    def _leaf(self, term: Term) -> Floats | float:
        if isinstance(term, Scalar):
            index = self._index if term.seat is None else term.seat - 1
            return self._columns(str(term.value))[:, [index]]
        own = self._columns(ACTION)[:, [self._index]]
        match term.operation:
            case "number":
                return float(term.value)
            case "parameter":
                return self._numbers[str(term.value)]
            case "own":
                return own
            case "plays":
                return np.isfinite(own).astype(float)
            case "seat":
                return self._index + 1
            case "size":
                return self._columns(ACTION).shape[1]
        return self._columns(term.operation)[:, :1]

    def _operation(self, name: str, arguments: list[Floats]) -> Floats:
        if name in _ARITHMETIC:
            return _ARITHMETIC[name](*arguments)
        function = abs if name == "abs" else getattr(operations, name)
        function = partial(function, self._lists) if name == "item" else function
        # The payoffs' own operations take one case at a time, so each distinct case is done once.
        shaped = np.broadcast_arrays(*arguments)
        case = np.zeros(shaped[0].size, np.int64)
        for each in shaped:
            values, codes = np.unique(each.ravel(), return_inverse=True)
            _, first, case = np.unique(case * len(values) + codes, True, True)
        results = list(map(function, *(each.ravel()[first].tolist() for each in shaped)))
        return np.array(results, float)[case].reshape(shaped[0].shape)

    def _aggregate(self, term: Aggregate) -> Floats:
        answers = self._columns(term.column)
        answers = answers[:, self._members(term.set, answers.shape[1])]
        if not answers.shape[1]:
            answers = np.full((len(answers), 1), np.nan)
        answered = ~np.isnan(answers)
        if term.function == "count":
            return answered.sum(axis=1, keepdims=True).astype(float)
        values = np.where(answered, self.value(term.body, answers), np.nan)
        failed = (answered & np.isnan(values)).any(axis=1, keepdims=True)
        return np.where(failed, np.nan, _OF_SETS[term.function](values, axis=1, keepdims=True))

    def _members(self, name: str, size: int) -> list[int]:
        """The indexes of a set's seats."""
        definition, own = self._game.structure.definition, self._index
        roles = definition.seats
        if name == "neighbours":
            return [seat - 1 for seat in definition.neighbours[own]]
        if name in ("group", "others"):
            return [index for index in range(size) if name == "group" or index != own]
        role = roles[own] if name in ("team", "rivals") else name
        return [index for index in range(size) if (roles[index] == role) != (name == "rivals")]
