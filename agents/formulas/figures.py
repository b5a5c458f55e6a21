"""The numbers about the others on which a seat's payoff depends, such as their minimum.

Where there is just one, a table can state the payoff, and `beliefs` can ask for a guess of it.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import filterfalse

import numpy as np

from agents.definitions import ACTION, Actions, Definition
from agents.formulas.cases import Cases, Cell, first_alike, members_of, without_talk
from agents.formulas.chances import chances_of, range_of
from agents.formulas.outcomes import evaluate
from agents.formulas.samples import Profile, points_between, profiles_for
from agents.formulas.terms import MEMBER, Aggregate, Term
from agents.formulas.writing import Summary, figure_among
from agents.games import Game, new_space
from agents.payoffs import as_points, earned, gather
from agents.stages import ACTIONS

_MOST_VALUES = 2000
_MOST_GUESSES = 1001
_DECIMALS_OF_A_GUESS = 4

_FUNCTIONS: dict[str, Callable[[list[float]], float]] = {
    "min": min, "max": max, "answer": max, "sum": math.fsum, "count": len,
    "mean": statistics.fmean, "median": statistics.median,
}  # fmt: skip
# A situation's summary of a set in which nobody was asked.
_OF_NOBODY = {
    "min": (math.inf, 0), "max": (-math.inf, 0), "mean": (0, 0), "median": (0, -math.inf, math.inf),
}  # fmt: skip
# Each comparison's sign, and its sign when the two sides change places.
_SIGNS = {
    "equal": ("==", "=="), "unequal": ("!=", "!="), "less": ("<", ">"), "greater": (">", "<"),
    "at_most": ("<=", ">="), "at_least": (">=", "<="),
}  # fmt: skip


@dataclass(frozen=True)
class Figure:
    function: str  # min, max, median, mean, sum or count; or answer, for one seat's answer
    column: str  # the stage or draw that it is about
    among: str  # others, neighbours, team, rivals or a role; or group, if `with_own`
    seats: tuple[int, ...]  # the other seats that it is taken over, if they are asked
    with_own: bool  # whether the seat's own answer is in it too
    body: Term  # what is taken of each answer
    game: Game = field(compare=False, repr=False)  # the seat's, as `without_talk` gives it
    # What it fills in the seat's situation. If there is none, its profile is put in the table.
    summary: Summary | None = field(default=None, compare=False, repr=False)
    sure: bool = field(default=True, compare=False)  # whether each of those seats is asked

    @property
    def term(self) -> str:
        """The body as the design has it. It is empty if the answers count as they are."""
        return "" if self.body == MEMBER else self.body.text or self.body.operation

    @property
    def test(self) -> tuple[str, float] | None:
        """If the body compares each answer with a number: the sign, and that number."""
        if self.body.operation not in _SIGNS or MEMBER not in (sides := self.body.arguments):
            return None
        other = sides[1 - sides.index(MEMBER)]
        sign = _SIGNS[self.body.operation][sides.index(MEMBER)]
        return None if other.varies_by_member else (sign, evaluate(other, self.game, {}))

    @property
    def values(self) -> tuple[float, ...]:
        """All that it can be, rising. It is empty if those are too many."""
        found, complete = self._reachable
        return tuple(sorted(found)) if complete else ()

    @property
    def lowest(self) -> float:
        return min(self._reachable[0], default=-math.inf)

    @property
    def highest(self) -> float:
        return max(self._reachable[0], default=math.inf)

    @cached_property
    def answers(self) -> list[Actions]:
        """What each seat that counts can answer, with the seat's own last."""
        seats = (*self.seats, *([self.game.seat] if self.with_own else []))
        return [_answers(self.game, self.column, seat) for seat in seats]

    def of(self, answers: Iterable[float]) -> float:
        """The figure of some answers. NaN stands for no answer, and for a figure of nobody."""
        worths = self.worths(answers)
        if not worths and self.function not in ("sum", "count"):
            return math.nan
        return float(as_points(_FUNCTIONS[self.function](worths)))

    def profile(self, value: float) -> Profile | None:
        """Answers that give this value, in the order of `answers`. None if none was found."""
        if (known := self._reachable[0].get(float(as_points(value)))) is not None:
            return known
        each = value / len(self.answers) if self.function == "sum" else value
        is_possible = self.body == MEMBER and all(own.allows(each) for own in self.answers)
        return (each,) * len(self.answers) if is_possible and self.function != "count" else None

    def worths(self, answers: Iterable[float]) -> list[float]:
        """What is taken of each answer that was given."""
        given = [answer for answer in answers if not math.isnan(answer)]
        worth = {answer: evaluate(self.body, self.game, {MEMBER: answer}) for answer in set(given)}
        return [worth[answer] for answer in given]

    @cached_property
    def _reachable(self) -> tuple[dict[float, Profile], bool]:
        """A profile for each value that was found, and whether every value was."""
        places: dict[Actions, list[int]] = {}
        for place, actions in enumerate(self.answers):
            places.setdefault(actions, []).append(place)
        if not all(math.isfinite(actions.highest - actions.lowest) for actions in places):
            return {}, False
        samples, complete = [], all(actions.values for actions in places)
        for actions, own in places.items():
            sample, whole = self._profiles(actions, len(own), len(places) > 1)
            samples.append(sample)
            complete &= whole
        most = 5 * _MOST_VALUES
        order = np.argsort([place for own in places.values() for place in own]).tolist()
        found: dict[float, Profile] = {}
        for joined in Cases(self.game, most, exact=False).combined(samples, most):
            if not math.isnan(value := self.of(joined)):
                found.setdefault(value, tuple(joined[place] for place in order))
        complete &= math.prod(map(len, samples)) <= most and len(found) <= _MOST_VALUES
        return found, complete

    def _profiles(self, actions: Actions, seats: int, mixed: bool) -> tuple[list[Profile], bool]:
        options = actions.values or points_between(actions.lowest, actions.highest)
        kind = {"answer": "max", "mean": "sum", "count": "max"}.get(self.function, self.function)
        kind = "list" if mixed and kind == "median" else kind
        worths, found, complete = self.worths(options), [], True
        for count in [seats] if self.sure else range(seats + 1):
            # An odd number of answers has one of them as its median.
            own_kind = "max" if kind == "median" and count % 2 else kind
            most = _MOST_VALUES if self.sure else max(_MOST_VALUES // seats, 4)
            sample = profiles_for(own_kind, options, worths, count, most)
            found += [(*profile, *[math.nan] * (seats - count)) for profile in sample.items]
            complete &= sample.complete
        return found, complete


def figures_of(game: Game, by_round: bool = True) -> tuple[Figure, ...]:
    """All that the seat's payoff uses of the others: in the game's round, or else in any round."""
    return tuple(filterfalse(_is_constant, _figures(without_talk(game), by_round)))


def only_figure(game: Game) -> Figure | None:
    """The one figure that is hidden when the seat chooses. None if there are none, or several."""
    hidden = _hidden(figures_of(game))
    return hidden[0] if len(hidden) == 1 else None


def scalars_of(game: Game) -> tuple[str, ...]:
    """The draws that the seat's payoff uses, and its own answers other than its action."""
    formula = game.payoffs.payoff_formula(game.role)
    names = [str(each.value) for each in formula.scalars if each.seat in (None, game.seat)]
    holding_own = {figure.summary for figure in figures_of(game) if figure.with_own}
    for term in formula.aggregates:
        is_member = term.column != ACTION and game.seat in members_of(game, term.set, game.seat)
        if is_member and Summary.behind(term) not in holding_own:
            names += [term.column] if _cell(without_talk(game), term.column, game.seat) else []
    return tuple(dict.fromkeys(names))


def payoff_given(
    game: Game, own: float, figures: Mapping[Figure, float],
    scalars: Mapping[str, float] | None = None,
) -> float:  # fmt: skip
    """What the seat earns with `own`, which is NaN if it takes no action. NaN if that fails.

    A figure of NaN means that nobody was asked. Whatever `figures` and `scalars` leave out is
    taken from what the seat is shown.
    """
    plain, shown = without_talk(game), game.blanked().table
    table, structure = plain.table, plain.structure
    table[:] = shown[: len(table)]
    for name, value in (scalars or {}).items():
        is_draw = name in (draw.name for draw in structure.draws)
        table[structure.column(name), slice(None) if is_draw else game.seat - 1] = value
    for figure, value in figures.items():
        if figure.summary is None:
            profile = [value] if figure.function == "answer" else figure.profile(value)
            table[structure.column(figure.column), np.array(figure.seats) - 1] = profile or math.nan
    table[ACTIONS, game.seat - 1], situation = own, new_space(structure).situation
    with np.errstate(all="ignore"):
        gather(plain, situation)
        constants = filter(_is_constant, _figures(without_talk(game), by_round=True))
        figures = {figure: len(figure.answers) for figure in constants} | dict(figures)
        # A sum comes before a count, which corrects the number of answers that the sum supposed.
        for figure in sorted(figures, key=lambda figure: figure.function == "count"):
            if figure.summary is not None:
                start = game.payoffs.program.start_of(figure.summary)
                _suppose(figure, figures[figure], situation[start:])
        return float(as_points(earned(plain, float(own), situation)))


def _suppose(figure: Figure, value: float, summary: np.ndarray) -> None:
    """Write a figure into a situation, as `agents.formulas.writing` lays it out."""
    count = len(figure.answers)
    if math.isnan(value) and figure.function in _OF_NOBODY:
        summary[: len(_OF_NOBODY[figure.function])] = _OF_NOBODY[figure.function]
    elif figure.function == "median":  # between two equal answers, one's own cannot move it
        summary[:3] = 2, value, value
    elif figure.function == "count":
        summary[1] = value
    elif figure.function == "mean":  # from its answers, since a mean of a third was rounded
        worths = figure.worths(figure.profile(value) or ())
        summary[:2] = (statistics.fmean(worths) if worths else value) * count, count
    else:
        summary[:2] = value, count


@lru_cache(maxsize=256)
def with_guesses(definition: Definition, players: int) -> Definition:
    """The definition with each seat's possible beliefs, if every seat has one figure to guess."""
    game = without_talk(Game.of(definition, players))
    acting = [seat for seat in range(1, players + 1) if _cell(game, ACTION, seat)]
    kinds, by_kind = first_alike(game.structure), {}
    for seat in {kinds[seat] for seat in acting}:
        own = game._replace(seat=seat)
        hidden = _hidden(_figures(own, by_round=False))
        scored = figure_among(game.payoffs.payoff_formula(own.role).aggregates)
        if scored is None or [figure.column for figure in hidden] != [ACTION]:
            return definition
        by_kind[seat] = _guesses(hidden[0], scored)
    by_seat = {seat: by_kind[kinds[seat]] for seat in acting}
    return replace(definition, guesses=by_seat[acting[0]], guesses_by_seat=by_seat)


def _guesses(figure: Figure, scored: Aggregate) -> Actions:
    """A belief is about the others alone. Where their median has two middle values, both count."""
    function = "max" if scored.function == "median" else scored.function
    figure = replace(figure, function=function, body=scored.body, with_own=False)
    if figure.body == MEMBER and function in ("min", "max") and len(set(figure.answers)) == 1:
        return figure.answers[0]  # with their labels
    # Nobody can type a mean of a third exactly, so such a guess is paid if it is close.
    can_be_typed = all(value == round(value, _DECIMALS_OF_A_GUESS) for value in figure.values)
    if can_be_typed and 1 < len(figure.values) <= _MOST_GUESSES:
        return Actions.among(figure.values)
    return Actions(figure.lowest, figure.highest)


def _hidden(figures: Iterable[Figure]) -> list[Figure]:
    def is_hidden(figure: Figure) -> bool:
        structure, viewer = figure.game.structure, figure.game.seat
        choosing = int(structure.place_at[viewer - 1].home)
        return not all(structure.sees(viewer, s, figure.column, choosing) for s in figure.seats)

    return [figure for figure in figures if is_hidden(figure) and not _is_constant(figure)]


@lru_cache(maxsize=1024)
def _figures(game: Game, by_round: bool) -> tuple[Figure, ...]:
    """Unless `by_round`, any seat that has a `when` may or may not be asked."""
    formula = game.payoffs.payoff_formula(game.role)
    behind: dict[Summary, list[Aggregate]] = {}
    for term in formula.aggregates:
        behind.setdefault(Summary.behind(term), []).append(term)
    figures = [
        figure
        for summary, terms in behind.items()
        for figure in _of_summary(game, summary, terms, by_round)
    ]
    for scalar in formula.scalars:
        if scalar.seat is not None and scalar.seat != game.seat:
            figures.append(_answer(game, str(scalar.value), scalar.seat))
    by_column: dict[str, list[Figure]] = {}
    for figure in dict.fromkeys(filterfalse(_is_constant, figures)):
        by_column.setdefault(figure.column, []).append(figure)
    simplified = (figure for own in by_column.values() for figure in _simplified(own))
    return (*simplified, *filter(_is_constant, figures))


def _is_constant(figure: Figure) -> bool:
    return figure.function == "count" and figure.sure


def _of_summary(
    game: Game, summary: Summary, terms: list[Aggregate], by_round: bool
) -> Iterator[Figure]:
    members = members_of(game, terms[0].set, game.seat)
    asked = {seat: _is_asked(game, summary.column, seat, by_round) for seat in members}
    seats = tuple(seat for seat in members if seat != game.seat and asked[seat] is not False)
    sure = all(asked[seat] for seat in seats)
    is_own_asked = _is_asked(game, summary.column, game.seat, by_round) is not False
    joins = {is_own_asked and game.seat in members_of(game, term.set, game.seat) for term in terms}
    with_own = True in joins and (summary.kind == "median" or summary.column != ACTION)
    among = "group" if with_own and summary.set == "others" else summary.set
    figure = Figure(
        summary.kind, summary.column, among, seats, with_own, summary.body, game, summary, sure
    )
    functions = {term.function for term in terms}
    if not seats:
        return
    if summary.kind == "list" or (with_own and len(joins) > 1):
        yield replace(figure, function="list", with_own=False, summary=None)
    elif summary.kind != "sum":
        yield figure
    elif not sure and (len(functions) > 1 or (functions == {"mean"} and True in joins)):
        yield from (replace(figure, function=function) for function in ("sum", "count"))
    else:
        preferred = next(each for each in ("sum", "mean", "count") if each in functions)
        yield replace(figure, function=preferred)


def _simplified(figures: list[Figure]) -> list[Figure]:
    """One column's figures, or fewer and plainer ones that tell as much."""
    first, seats = figures[0], sorted({seat for figure in figures for seat in figure.seats})
    game, column = first.game, first.column
    is_one_set = all(figure.seats == first.seats and figure.sure for figure in figures)
    is_listed = any(figure.function == "list" for figure in figures)
    # A sum or a count also has a value when its one seat is not asked.
    if len(seats) == 1 and (first.sure or not {f.function for f in figures} & {"sum", "count"}):
        return [_answer(game, column, seats[0], first.among)]
    choices = {_answers(game, column, seat).values for seat in seats}
    has_two_answers = is_one_set and list(map(len, choices)) == [2]
    if has_two_answers and (is_listed or len(figures) > 1 or (first.term and not first.test)):
        # How many gave the second answer then tells everything about the set.
        second = Term("equal", (MEMBER, Term("number", (), choices.pop()[1])))
        among = "others" if first.among == "group" else first.among
        return [Figure("sum", column, among, first.seats, False, second, game)]
    if is_listed:
        return [_answer(game, column, seat) for seat in seats]
    return figures


def _answer(game: Game, column: str, seat: int, among: str = "") -> Figure:
    roles = game.structure.definition.seats
    among = "others" if among == "group" else among or (roles[seat - 1] if roles else "others")
    return Figure("answer", column, among, (seat,), False, MEMBER, game)


def _cell(game: Game, column: str, seat: int) -> Cell | None:
    return Cases(game, 0, exact=False).cell(game.structure.column(column), seat)


def _is_asked(game: Game, column: str, seat: int, by_round: bool) -> bool | None:
    """None if that depends on a draw or an answer."""
    cases, cell = Cases(game, 0, exact=False), _cell(game, column, seat)
    if cell is None or cell.step < 0 or not cases.formula_of(cell):
        return cell is not None
    if not by_round or cases.causes_of([cell]):
        return None
    return not math.isnan(cases.options(cell, game.table)[0])


def _answers(game: Game, column: str, seat: int) -> Actions:
    cell = _cell(game, column, seat)
    assert cell, "A figure is taken over seats that can be asked."
    if cell.step >= 0:
        return game.structure.steps[cell.step].stage.actions
    if chances := chances_of(game._replace(seat=seat), column):
        return Actions.among(tuple(chances))
    return Actions(*range_of(game._replace(seat=seat), column) or (-math.inf, math.inf))
