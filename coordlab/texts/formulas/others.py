"""Restates what a payoff uses of the other seats, in figures that participants can be told."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

from agents import Game
from agents.definitions import ACTION
from agents.formulas.figures import Figure
from agents.formulas.terms import MEMBER, Term

ONE_ANSWER = "answer"
# Two further kinds of figure, which stand for the single actions of like members.
MATCHES = "matches"  # how many chose the seat's own action
COMBINATION = "combination"  # which actions were chosen, in any order; the value is an index

_MOST_COMBINATIONS = 21


@dataclass(frozen=True)
class Bundle:
    """Like members' single actions, taken as one figure."""

    figure: Figure  # its function is MATCHES or COMBINATION
    singles: tuple[Figure, ...]

    @property
    def options(self) -> tuple[float, ...]:
        return self.singles[0].values

    @property
    def combinations(self) -> list[tuple[float, ...]]:
        return list(combinations_with_replacement(self.options, len(self.singles)))

    @property
    def values(self) -> tuple[float, ...]:
        is_count = self.figure.function == MATCHES
        return tuple(
            map(float, range(len(self.singles) + 1 if is_count else len(self.combinations)))
        )

    def actions(self, value: float, own: float) -> dict[Figure, float]:
        """An action for each member, so that together they give this value."""
        if self.figure.function == COMBINATION:
            return dict(zip(self.singles, self.combinations[int(value)], strict=True))
        another = next(option for option in self.options if option != own)
        return {each: own if place < value else another for place, each in enumerate(self.singles)}


def has_words(figure: Figure) -> bool:
    """We have no name for, say, the sum of the others' squared answers."""
    return not figure.term or bool(figure.test and figure.function in ("sum", "mean"))


def with_words(figures: tuple[Figure, ...]) -> Iterator[Figure]:
    """Where a figure has no name, each member's answer takes the place of its stage's figures."""
    unnamed = {figure.column: figure for figure in figures if not has_words(figure)}
    yield from (figure for figure in figures if figure.column not in unnamed)
    for column, figure in unnamed.items():
        for seat in sorted({s for each in figures if each.column == column for s in each.seats}):
            yield Figure(ONE_ANSWER, column, figure.among, (seat,), False, MEMBER, figure.game)


def bundled(game: Game, singles: list[Figure]) -> Bundle | None:
    """One figure for these actions, if the members are alike and the seat sees none in time."""
    formula, structure = game.payoffs.payoff_formula(game.role), game.structure
    terms = [term for term in formula.aggregates if term.column == ACTION]
    sets = {"others" if term.set == "group" else term.set for term in terms}
    seats, choosing = (
        tuple(f.seats[0] for f in singles),
        int(structure.place_at[game.seat - 1].home),
    )
    if (
        len(singles) < 2
        or len(sets) > 1
        or len({figure.values for figure in singles}) > 1
        or len(options := singles[0].values) < 2
        or any(stage.when for stage in structure.stages if stage.name == ACTION)
        or any(structure.sees(game.seat, seat, ACTION, choosing) for seat in seats)
    ):
        return None
    figure = replace(singles[0], function=MATCHES, among=sets.pop(), seats=seats)
    if all(_compares_with_own(term.body) for term in terms) and game.question.values == options:
        return Bundle(figure, tuple(singles))
    if math.comb(len(options) + len(seats) - 1, len(seats)) <= _MOST_COMBINATIONS:
        return Bundle(replace(figure, function=COMBINATION), tuple(singles))
    return None


def _compares_with_own(body: Term) -> bool:
    """Whether a member's action enters only through `x == own` or `x != own`."""
    if body.operation in ("equal", "unequal") and set(body.arguments) == {MEMBER, Term("own")}:
        return True
    inner = (each for each in body.arguments if each.varies_by_member)
    return body != MEMBER and all(map(_compares_with_own, inner))
