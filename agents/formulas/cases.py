"""Lists the rounds that a formula can tell apart.

A cell is one number of a round's table. The cells that other cells depend on are tried in every
combination. The rest are answers that reach the formula only through a set, so a few profiles
stand for all of them.
"""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from agents.definitions import ACTION, Actions
from agents.formulas.outcomes import evaluate, has_ends, is_linear_in, outcomes
from agents.formulas.samples import (
    Profile,
    Sample,
    points_between,
    profiles,
    profiles_for,
    spread,
)
from agents.formulas.terms import MEMBER, Formula
from agents.formulas.writing import Summary
from agents.games import Game
from agents.kernels import Floats
from agents.referee import ASKED, asks
from agents.stages import ACTIONS, NEVER, REFEREE
from agents.structure import Structure

Item = TypeVar("Item")

_SEATS_THAT_DOUBLE_THE_TIME = 20
_MOST_TABLES = 3000  # each takes far longer than another case within a table
_VALUES_FOR_THE_ENDS = 200
_MOST_NUMBERS = 5_000_000  # in all the tables that are held at one time


class TooManyCasesError(Exception):
    """Not every case can be listed."""


class Cell(NamedTuple):
    """Cells sort in the order in which a round fills them."""

    step: int  # that asks for it, or -1 for a draw
    column: int
    seat: int  # 0 for a draw that the seats share


def without_talk(game: Game) -> Game:
    """The game's round and block for a referee, with a blank table and no messages or beliefs."""
    plain = Game.of(game.structure.definition, game.players, block=game.block)
    end = plain.structure.end
    return plain._replace(step=end, viewer=REFEREE, seat=game.seat, round=game.round)


def members_of(game: Game, among: str, seat: int) -> list[int]:
    """The seats of a set, whether or not they answer."""
    definition, everyone = game.structure.definition, range(1, game.players + 1)
    roles = definition.seats
    if among in ("group", "others"):
        return [each for each in everyone if among == "group" or each != seat]
    if among == "neighbours":
        return list(definition.neighbours[seat - 1])
    role = roles[seat - 1] if among in ("team", "rivals") else among
    return [each for each in everyone if (roles[each - 1] == role) != (among == "rivals")]


class Cases:
    def __init__(self, game: Game, most: int, exact: bool) -> None:
        """`game` is `without_talk`, and the draws in its table stay as they are.

        Where there are more than `most` cases, an `exact` search raises `TooManyCasesError`.
        Any other search goes on with some of them.
        """
        self.game, self.most, self.exact = game, max(most, 2), exact
        self._structure, self._formulas = game.structure, game.payoffs.formulas

    def cell(self, column: int, seat: int) -> Cell | None:
        """None if no stage can ask the seat for this column."""
        structure = self._structure
        if structure.first_draw <= column < structure.end_draw:
            is_own = structure.draws[column - structure.first_draw].each == "seat"
            return Cell(-1, column, seat if is_own else 0)
        answered = int(structure.shown_at[column, REFEREE, seat - 1])
        return None if answered == NEVER else Cell(answered - 1, column, seat)

    def formula_of(self, cell: Cell) -> Formula | None:
        """The draw's value, or the stage's `when`."""
        structure = self._structure
        if cell.step < 0:
            return self._formulas[f"draws.{structure.columns[cell.column]}.value"]
        return self._formulas.get(f"stages.{structure.steps[cell.step].condition + 1}.when")

    def read_by(self, formula: Formula, seat: int, step: int) -> set[Cell]:
        """The cells that a seat's formula uses, among those that are filled before a step."""
        places = [(str(each.value), each.seat or seat) for each in formula.scalars]
        places += [(ACTION, seat)] if formula.root.uses("own", "plays") else []
        for among, name in {(each.set, each.column) for each in formula.aggregates}:
            places += [(name, member) for member in members_of(self.game, among, seat)]
        columns = self.game.payoffs.scope.columns
        cells = (self.cell(columns[name], whose) for name, whose in places)
        return {cell for cell in cells if cell and cell.step < max(step, 0)}

    def causes_of(self, cells: Iterable[Cell]) -> set[Cell]:
        """All the cells that decide what these can hold."""
        found: set[Cell] = set()
        waiting = list(cells)
        while waiting:
            cell = waiting.pop()
            if formula := self.formula_of(cell):
                new = self.read_by(formula, cell.seat or 1, cell.step) - found
                found |= new
                waiting += new
        return found

    def options(self, cell: Cell, table: Floats) -> list[float]:
        """What a cell can hold, once its causes are in the table. NaN stands for no answer."""
        structure, seat = self._structure, cell.seat or 1
        if cell.step < 0:
            if not math.isnan(fixed := self.game.table[cell.column, seat - 1]):
                return [float(fixed)]
            draw = structure.draws[cell.column - structure.first_draw]
            found = outcomes(
                self.game._replace(table=table, seat=seat), draw, min(self.most, _MOST_TABLES)
            )
            return self.taken(Sample(list(found.chances), found.complete))
        step = structure.steps[cell.step]
        if step.condition >= 0 and asks(self.at(table, seat, cell.step)) != ASKED:
            return [math.nan]
        return self.taken(answers_to(step.stage.actions))

    def at(self, table: Floats, seat: int, step: int) -> Game:
        return self.game._replace(table=table, seat=seat, step=step)

    def tables(self, cells: set[Cell], by_ends: Container[Cell] = ()) -> list[Floats]:
        """Every way to fill these cells and their causes. The draws `by_ends` get two values."""
        found = [self.game.table.copy()]
        most = min(self.most, _MOST_TABLES, _MOST_NUMBERS // self.game.table.size)
        for cell in sorted(cells | self.causes_of(cells)):
            pairs: list[tuple[Floats, float]] = []
            for table in found:
                options = self._ends if cell in by_ends else self.options
                pairs += [(table, value) for value in options(cell, table)]
                self.check_count(len(pairs), most)
            seats = cell.seat - 1 if cell.seat else slice(None)
            found = []
            for table, value in spread(pairs, most):
                found.append(table.copy())
                found[-1][cell.column, seats] = value
        return found

    def rounds(
        self, formula: Formula, seat: int, step: int, apart: Iterable[Cell] = ()
    ) -> Iterator[tuple[Game, list[float]]]:
        """Each round that a formula can tell apart at a step, with the seat's possible actions.

        The seat's own action is not in the table yet. The cells `apart` are tried in every
        combination, even where a few profiles would do for the formula.
        """
        read, own = self.read_by(formula, seat, step), self.cell(ACTIONS, seat)
        acts = {own} if own and own.step < step else set()
        by_name = {
            self.cell(self._column(each.value), each.seat or seat) for each in formula.scalars
        }
        fixed = {cell for cell in read if cell.step < 0 or cell in by_name} | set(apart)
        fixed |= self.causes_of(read | acts | fixed)
        # A straight line is lowest and highest at its ends, but a failure may lie anywhere.
        by_ends = (
            self.linear_draws([formula], fixed | read | acts) - set(apart) if self.exact else ()
        )
        tables, loose = self.tables(fixed, by_ends), sorted(read - fixed - acts)
        sets = self._sets(formula, seat, read - acts)
        count, slower = 0, slowness(self.game, formula)
        for table in tables:
            actions = [float(table[ACTIONS, seat - 1])]
            if own and acts - fixed:
                actions = self.options(own, table)
            most = self.most if self.exact else self.most // len(tables)
            fillings = self._fillings(self.at(table, seat, step), loose, sets, most)
            count += len(fillings) * math.ceil(len(actions) / slower)  # an action costs little
            self.check_count(count, self.most)
            columns, seats = [cell.column for cell in loose], [cell.seat - 1 for cell in loose]
            for filling in fillings:
                table[columns, seats] = filling
                yield self.at(table.copy(), seat, step), actions

    def linear_draws(self, formulas: Sequence[Formula], cells: set[Cell]) -> set[Cell]:
        """The draws among the cells on which no other depends, and in which formulas are linear."""
        return {
            cell
            for cell in cells - self.causes_of(cells)
            if cell.step < 0
            and all(
                is_linear_in(each.root, self._structure.columns[cell.column]) for each in formulas
            )
        }

    def taken(self, sample: Sample[Item]) -> list[Item]:
        if self.exact and not sample.complete:
            raise TooManyCasesError
        return sample.items

    def check_count(self, count: int, most: int) -> None:
        if self.exact and count > most:
            raise TooManyCasesError

    def combined(self, samples: Sequence[list[Profile]], most: int) -> list[Profile]:
        """Every way to take one profile from each list, joined end to end."""
        found: list[Profile] = [()]
        for sample in samples:
            self.check_count(count := len(found) * len(sample), most)
            places = spread(range(count), most)
            found = [found[n // len(sample)] + sample[n % len(sample)] for n in places]
        return found

    def _ends(self, cell: Cell, table: Floats) -> list[float]:
        formula, seat = self.formula_of(cell), cell.seat or 1
        if (
            formula
            and has_ends(formula.root)
            and math.isnan(self.game.table[cell.column, seat - 1])
        ):
            draw = self._structure.draws[cell.column - self._structure.first_draw]
            found = outcomes(self.game._replace(table=table, seat=seat), draw, _VALUES_FOR_THE_ENDS)
            return spread(list(found.chances), 2)
        return spread(self.options(cell, table), 2)

    def _column(self, name: object) -> int:
        return int(self.game.payoffs.scope.columns[name])

    def _sets(self, formula: Formula, seat: int, read: set[Cell]) -> dict[Summary, set[Cell]]:
        summaries = dict.fromkeys(map(Summary.behind, formula.aggregates))
        sets = {}
        for summary in summaries:
            members, column = (
                set(members_of(self.game, summary.set, seat)),
                self._column(summary.column),
            )
            sets[summary] = {
                cell for cell in read if cell.column == column and cell.seat in members
            }
        return sets

    def _fillings(
        self, game: Game, cells: list[Cell], sets: dict[Summary, set[Cell]], most: int
    ) -> list[Profile]:
        """Values for cells that reach the formula only through `sets`."""
        alike: dict[tuple[Profile, tuple[Summary, ...]], list[int]] = {}
        by_step: dict[int, Profile] = {}
        for place, cell in enumerate(cells):
            if cell.step not in by_step or self.formula_of(cell):
                by_step[cell.step] = tuple(self.options(cell, game.table))
            summaries = tuple(summary for summary in sets if cell in sets[summary])
            alike.setdefault((by_step[cell.step], summaries), []).append(place)
        samples = []
        for (options, summaries), places in alike.items():
            summary, seats = summaries[0], len(places)
            is_part_of_a_median = summary.kind == "median" and seats < len(sets[summary])
            if len(summaries) > 1 or summary.kind == "list" or is_part_of_a_median:
                samples.append(self.taken(profiles(options, seats, most)))
            else:
                worths = [evaluate(summary.body, game, {MEMBER: x}) for x in options]
                samples.append(self.taken(profiles_for(summary.kind, options, worths, seats, most)))
        order = np.argsort([place for places in alike.values() for place in places]).tolist()
        return [tuple(map(joined.__getitem__, order)) for joined in self.combined(samples, most)]


def answers_to(actions: Actions) -> Sample[float]:
    if actions.values:
        return Sample(list(actions.values), True)
    return Sample(points_between(actions.lowest, actions.highest), False)


@lru_cache(maxsize=64)
def first_alike(structure: Structure) -> dict[int, int]:
    """For each seat, the first seat that meets the same cases."""
    sides, definition = structure.place_at["side"].tolist(), structure.definition
    # What a seat is shown, or whom a `when` asks, may depend on more than its neighbours' sides.
    audiences = [draw.to for draw in definition.draws] + [each.to for each in definition.stages]
    listed = [to for to in audiences if isinstance(to, tuple)]
    reaches_far = bool(definition.neighbours) and any(stage.when for stage in definition.stages)
    firsts: dict[object, int] = {}
    found = {}
    for seat, neighbours in enumerate(definition.neighbours or [()] * len(sides), 1):
        beside, told = sorted(sides[each - 1] for each in neighbours), [seat in to for to in listed]
        kind = seat if reaches_far else (sides[seat - 1], *told, *beside)
        found[seat] = firsts.setdefault(kind, seat)
    return found


def slowness(game: Game, formula: Formula) -> int:
    """Roughly how many times as long a case takes as it does in a small group."""
    sets, neighbours = (
        {each.set for each in formula.aggregates},
        game.structure.definition.neighbours,
    )
    seats = max(map(len, neighbours)) if sets == {"neighbours"} else game.players * bool(sets)
    return 1 + seats // _SEATS_THAT_DOUBLE_THE_TIME


def game_uses(game: Game, name: str) -> bool:
    """Whether any of the game's formulas uses `round`, `block` or another such name."""
    return any(formula.root.uses(name) for formula in game.payoffs.formulas.values())
