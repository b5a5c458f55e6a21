"""One group's round in plain Python, for live play: what each seat is asked next, and is shown."""

import math
from collections.abc import Sequence

import numpy as np

from agents.games import Game, at_step, new_space, placed, refereed, seated
from agents.kernels import Floats
from agents.payoffs import LARGEST_NUMBER, gather
from agents.randomness import DRAWS, derive
from agents.referee import ASKED, FAILED, asks, make_draws, settle
from agents.stages import PAYOFFS, REFEREE

_MOST_SEATS_IN_A_CASE = 12


class RoundError(ValueError):
    """A formula of the game has no value in some round. The message gives the case."""


class Round:
    def __init__(self, game: Game, table: Floats | None = None) -> None:
        """`game` has the group's cost, block and round. `table` holds what is known already."""
        self.structure = game.structure
        self.table = self.structure.blank_table() if table is None else table
        own = game._replace(space=new_space(self.structure))
        self._game = placed(own, self.table, 0, game.cost, game.round)
        self._complete_steps = 0  # it only rises, since an answer is never taken back
        self.settled = False

    def make_draws(
        self, seed: int, run: int, matching_group: int, group: int, participants: Sequence[int]
    ) -> None:
        """`participants` are the members by seat. All of these count from 1."""
        if not self.structure.draws:
            return
        key, members = derive(seed, run, DRAWS), np.array(participants) - 1
        with np.errstate(all="ignore"):
            make_draws(self._game, key, matching_group, group, members)
        self.check_draws()

    def check_draws(self) -> None:
        for draw in self.structure.draws:
            self._check(self.structure.column(draw.name), f"draws.{draw.name}.value")

    def put(self, name: str, seat: int, value: float) -> None:
        self.table[self.structure.column(name), seat - 1] = value

    def get(self, name: str, seat: int) -> float | None:
        """The true number, whoever may see it. None if there is none."""
        if name not in self.structure.columns and f"={name}" not in self.structure.columns:
            return None
        value = float(self.table[self.structure.column(name), seat - 1])
        return None if math.isnan(value) else value

    def question(self, seat: int) -> Game | None:
        """What the seat can answer now, with all that it is shown. None if it waits, or is done."""
        step = self.open_step(seat)
        return None if step is None else seated(at_step(self._game, step), seat, seat).blanked()

    def asked(self, seat: int) -> str | None:
        """The name of what the seat can answer now. It is quicker than `question`."""
        step = self.open_step(seat)
        return None if step is None else self.structure.steps[step].stage.name

    def open_step(self, seat: int) -> int | None:
        step = self._next_step(seat)
        is_open = step is not None and self.structure.prerequisites[step] <= self.complete_steps
        return step if is_open else None

    def has_finished(self, seat: int) -> bool:
        """Whether it is sure that the seat will be asked nothing more."""
        return self._next_step(seat) is None

    @property
    def complete_steps(self) -> int:
        """How many of the first steps have all their answers."""
        steps = self.structure.steps
        while (index := self._complete_steps) < len(steps):
            if any(self._lacks(index, seat) for seat in steps[index].seats):
                break
            self._complete_steps += 1
        return self._complete_steps

    @property
    def complete(self) -> bool:
        return self.complete_steps == self.structure.end

    def settle(self) -> None:
        """Work out the payoffs and results of a round that is complete."""
        with np.errstate(all="ignore"):
            settle(self._game, True)
        self._check(PAYOFFS, "payoff")
        for name in self.structure.definition.results:
            self._check(self.structure.column(f"={name}"), f"feedback.{name}")
        self.settled = True

    def seen_by(self, seat: int) -> Game:
        """What the seat is shown: as far as play has come, or all of a round that is settled."""
        end = self.structure.end
        step = end if self.settled else min(self.complete_steps, end - 1)
        seen = self._game._replace(step=step).for_seat(seat).blanked()
        for stage in self.structure.stages:  # its own answers may be ahead of the others'
            column = self.structure.column(stage.name)
            seen.table[column, seat - 1] = self.table[column, seat - 1]
        return seen

    def figure(self, seat: int) -> tuple[float, float]:
        """The bounds of the others' figure, which is what the seat's belief is about."""
        situation = self._game.space.spare
        gather(seated(refereed(self._game), seat, REFEREE), situation)
        return float(situation[0]), float(situation[1])

    def _next_step(self, seat: int) -> int | None:
        """The first step that has yet to ask the seat, or that may yet do so."""
        complete = self.complete_steps
        for index, step in enumerate(self.structure.steps[complete:], complete):
            if seat not in step.seats or self.get(step.stage.name, seat) is not None:
                continue
            if self.structure.prerequisites[index] > complete or self._lacks(index, seat):
                return index
        return None

    def _lacks(self, index: int, seat: int) -> bool:
        """Whether a step that is open still needs the answer of one of its seats."""
        step = self.structure.steps[index]
        if self.get(step.stage.name, seat) is not None:
            return False
        if step.condition < 0:
            return True
        game = seated(at_step(self._game, index), seat, REFEREE)
        with np.errstate(all="ignore"):
            verdict = asks(game)
        if verdict == FAILED:
            raise self.failure(game, f"stages.{step.condition + 1}.when")
        return verdict == ASKED

    def _check(self, column: int, key: str) -> None:
        for index in np.flatnonzero(~(abs(self.table[column]) <= LARGEST_NUMBER))[:1].tolist():
            raise self.failure(seated(refereed(self._game), index + 1, REFEREE), key)

    def failure(self, game: Game, key: str, reason: str = "") -> RoundError:
        with np.errstate(all="ignore"):
            reason = reason or game.payoffs.why_failed(game, key)
        seat = f"seat {game.seat}" + (f" ({game.role})" if game.role else "")
        where = f"{seat} in round {game.round} of block {game.block}"
        return RoundError(f"{reason} The case: {'; '.join([where, *self._case(game)])}.")

    def _case(self, game: Game) -> list[str]:
        """The draws and answers by seat, with a dash where there is none."""
        structure, lines = self.structure, []
        for name in structure.definition.names:
            values = [game.value(name, seat) for seat in range(1, game.players + 1)]
            if any(value is not None for value in values):
                words = ["-" if value is None else f"{value:g}" for value in values]
                rest = ", ..." if len(words) > _MOST_SEATS_IN_A_CASE else ""
                lines.append(f"{name} = {', '.join(words[:_MOST_SEATS_IN_A_CASE])}{rest}")
        return lines


def raise_failure(game: Game, table: Floats) -> None:
    """Go through a round in which a kernel found that a formula failed, and raise its error."""
    round = Round(game, table[: len(game.structure.columns)].copy())
    round.check_draws()
    if round.complete:
        round.settle()
    raise RoundError(f"An answer is missing in round {game.round} of block {game.block}.")
