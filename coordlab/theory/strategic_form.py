"""A round's game as tables of payoffs. Interchangeable seats form a side, and share one table.

A *profile* has an action for each player, as its place in that player's list. A *mix* has a
probability for each action of each side, with the sides end to end. Players are the seats that are
asked for an action, in the order of their sides.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from agents.definitions import ACTION, Actions
from agents.games import Game, refereed, seated
from agents.kernels import Floats, Ints
from agents.payoffs import LARGEST_NUMBER, earned, gather
from agents.stages import ACTIONS, REFEREE
from coordlab.theory.lineups import Extremes, Lineups

MOST_ACTIONS = 32  # of one seat
MOST_PLAYERS = 200
MOST_PAYOFFS = 60_000  # in all tables together. At this limit, filling them takes about a second.
_TIE = 1e-9  # as a share of the range of payoffs
_STEP = 1e-7  # of a probability, for a derivative


class NoTheoryError(Exception):
    """The game is too large, or has no strategic form. The message completes "because ..."."""


class Side(NamedTuple):
    seats: tuple[int, ...]
    actions: Actions

    @property
    def levels(self) -> int:
        return len(self.actions.values)


class StrategicForm:
    def __init__(self, game: Game) -> None:
        self.game, self.sides = game, _sides(game)
        self._fill_tables()
        if self.players == 2 and len(self.sides) == 2:
            first, second = self.sides
            if first.actions == second.actions and np.array_equal(self.tables[0], self.tables[1]):
                self.sides = [Side(first.seats + second.seats, first.actions)]
                self._fill_tables()
        self.span = max(float(np.ptp(table)) for table in self.tables) or 1.0
        self.tie = _TIE * self.span

    def _fill_tables(self) -> None:
        self.seats = [seat for side in self.sides for seat in side.seats]
        self.players = len(self.seats)
        self.side_of = [number for number, side in enumerate(self.sides) for _ in side.seats]
        self.in_profile = _slices([len(side.seats) for side in self.sides])
        self.in_mix = _slices([side.levels for side in self.sides])
        self.mix_size = self.in_mix[-1].stop
        self.leaders = [players.start for players in self.in_profile]  # one player of each side
        self._others = [self.lineups_without(leader) for leader in self.leaders]
        self.table_rows = sum(prod(each.count for each in others) for others in self._others)
        if self.table_rows * max(side.levels for side in self.sides) > MOST_PAYOFFS:
            raise NoTheoryError("the game is too large")
        # For each side, at [the others' lineups, own action].
        self.tables = [self._table(leader) for leader in self.leaders]

    def lineups_without(self, *players: int) -> list[Lineups]:
        """For each side, the lineups of its other players that a payoff can tell apart."""
        found = []
        for number, side in enumerate(self.sides):
            seats = len(side.seats) - sum(self.side_of[player] == number for player in players)
            by_extremes = seats > 2 and self.game.payoffs.reads_only_extremes
            found.append((Extremes if by_extremes else Lineups)(seats, side.levels))
        return found

    def payoffs(self, player: int, profiles: Ints) -> Floats:
        """What each of the player's actions earns against the others' in each profile."""
        side, others = self.side_of[player], np.delete(profiles, player, axis=-1)
        row, start = np.zeros(profiles.shape[:-1], np.int64), 0
        for lineups in self._others[side]:
            row = row * lineups.count + lineups.place_of(others[..., start : start + lineups.seats])
            start += lineups.seats
        return self.tables[side][row]

    def expected(self, mixes: Floats) -> Floats:
        """What each action of each side earns on average, if the others draw from a mix."""
        found = []
        for others, table in zip(self._others, self.tables, strict=True):
            each = [
                lineups.chances(mixes[..., part])
                for lineups, part in zip(others, self.in_mix, strict=True)
                if lineups.seats
            ]
            found.append(joint_chances(each or [np.ones_like(mixes[..., :1])]) @ table)
        return np.concatenate(found, axis=-1)

    def expected_with_slopes(self, mixes: Floats) -> tuple[Floats, Floats]:
        """`expected`, and its derivatives at [mix, action that earns, probability that rises].

        They are left at 0 for an action that the mix does not use.
        """
        rows, rising = np.nonzero(mixes > 0)
        nudged = mixes[rows] + _STEP * np.eye(self.mix_size)[rising]
        payoffs, changed = np.split(self.expected(np.vstack([mixes, nudged])), [len(mixes)])
        slopes = np.zeros((*mixes.shape, self.mix_size))
        slopes[rows, :, rising] = (changed - payoffs[rows]) / _STEP
        return payoffs, slopes

    def by_player(self, mix: Floats) -> list[Floats]:
        return [mix[self.in_mix[side]] for side in self.side_of]

    def _table(self, player: int) -> Floats:
        game, seat = refereed(self.game), self.seats[player]
        game = seated(game._replace(table=game.structure.blank_table()), seat, REFEREE)
        values = [np.array(self.sides[side].actions.values) for side in self.side_of]
        profiles = np.insert(every_profile(self._others[self.side_of[player]]), player, 0, axis=1)
        answers = np.full((len(profiles), game.players), np.nan)
        for other, choices in enumerate(profiles.T):
            answers[:, self.seats[other] - 1] = values[other][choices]
        situation, rows = np.zeros(len(game.space.situation)), []
        known: dict[bytes, list[float]] = {}
        with np.errstate(all="ignore"):
            for actions in answers:
                game.table[ACTIONS] = actions
                gather(game, situation)
                if (key := situation.tobytes()) not in known:
                    known[key] = [earned(game, own, situation) for own in values[player].tolist()]
                rows.append(known[key])
        table = np.array(rows, float)
        if not (abs(table) <= LARGEST_NUMBER).all():
            raise NoTheoryError("the payoff formula has no value for some actions")
        return table


def every_profile(lineups: Sequence[Lineups]) -> Ints:
    """Each way to take one lineup from every side, at [profile, player]."""
    counts = [each.count for each in lineups]
    rows, found = np.arange(prod(counts)), []
    for place, each in enumerate(lineups):
        found.append(each.listed[rows // prod(counts[place + 1 :]) % each.count])
    return np.hstack(found)


def joint_chances(by_side: Sequence[Floats]) -> Floats:
    """From the chances of each side's lineups to those of `every_profile`."""
    chances, *others = by_side
    for own in others:
        chances = (chances[..., :, None] * own[..., None, :]).reshape(*own.shape[:-1], -1)
    return chances


def _slices(lengths: list[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


def _sides(game: Game) -> list[Side]:
    structure = game.structure
    steps = [step for step in structure.steps if step.stage.name == ACTION]
    actions = {seat: step.stage.actions for step in steps for seat in step.seats}
    _check_form(game, sorted(actions))
    if not all(each.values for each in actions.values()):
        raise NoTheoryError("an action can be any number in a range")
    if len(actions) > MOST_PLAYERS or any(len(a.values) > MOST_ACTIONS for a in actions.values()):
        raise NoTheoryError("the game is too large")
    seats: dict[int, list[int]] = defaultdict(list)
    for seat in sorted(actions):
        # On a network, it matters which of two like seats takes an action.
        side = seat if structure.definition.neighbours else structure.place_at["side"][seat - 1]
        seats[int(side)].append(seat)
    return [Side(tuple(alike), actions[alike[0]]) for alike in seats.values()]


def _check_form(game: Game, acting: list[int]) -> None:
    """Only a game of one simultaneous move, which is the same in every round, is solved."""
    structure, reads = game.structure, game.payoffs.reads
    places = np.array(acting) - 1
    shown_at = structure.shown_at[ACTIONS, 1:][np.ix_(places, places)]
    sees_early = shown_at <= structure.place_at["home"][places, None]
    np.fill_diagonal(sees_early, False)
    if sees_early.any() or any(s.name in reads - {ACTION} for s in structure.stages):
        raise NoTheoryError("the players move one after another, or more than once")
    if any(draw.name in reads for draw in structure.draws):
        raise NoTheoryError("the game depends on a random draw")
    if "round" in reads:
        raise NoTheoryError("the game changes from round to round")
    if any(step.condition >= 0 for step in structure.steps):
        raise NoTheoryError("a condition decides who is asked")
