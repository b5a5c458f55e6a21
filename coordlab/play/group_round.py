"""One group's round, by participant. A formula that fails in it stops this group alone."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from agents import Game
from agents.rounds import Round, RoundError
from coordlab.play.moves import Move
from coordlab.play.seating import Group

_Result = TypeVar("_Result")
_Progress = tuple[str | None, bool]  # what a seat can answer now, and whether it has finished
_STOPPED: _Progress = None, False


class GroupRound:
    def __init__(self, group: Group, moves: Sequence[Move | None], seed: int, run: int) -> None:
        """`moves` hold the answers so far, by seat. Their draws replace those of the seed."""
        self.group, self.round = group, Round(group.game(group.members[0]))
        self.failure = ""  # if not empty, why the round cannot go on
        self._seats = {number: seat for seat, number in enumerate(group.members, 1)}
        self._progress: dict[int, _Progress] = {}  # kept until the next answer
        if not all(move and move.draws for move in moves):
            drawn = group.as_drawn
            place = seed, run, drawn.matching_group, drawn.number, drawn.members
            self._unless_failed(lambda: self.round.make_draws(*place), None)
        for seat, move in enumerate(moves, 1):
            for name, value in (move.draws | move.answers).items() if move else ():
                self.round.put(name, seat, value)
        if moves[0] and moves[0].played:
            self.settle()

    def next_stage(self, number: int) -> str | None:
        """The stage that the participant can answer now."""
        return self._progress_of(number)[0]

    def has_finished(self, number: int) -> bool:
        """Whether it is sure that the participant will be asked nothing more."""
        return self._progress_of(number)[1]

    def question(self, number: int) -> Game | None:
        return self._unless_failed(lambda: self.round.question(self._seats[number]), None)

    def seen_by(self, number: int) -> Game:
        seen = self._unless_failed(lambda: self.round.seen_by(self._seats[number]), None)
        return self.group.game(number) if seen is None else seen

    @property
    def open_steps(self) -> list[int]:
        """The steps that opened last. They can all be answered without waiting for another seat."""
        needs = self.round.structure.prerequisites
        complete = self._unless_failed(lambda: self.round.complete_steps, 0)
        latest = max(count for count in needs if count <= complete)
        return [step for step, count in enumerate(needs) if count == latest]

    def open_stages(self, number: int) -> list[str]:
        """The stages of the open steps that may ask this participant, answered or not."""
        steps = (self.round.structure.steps[index] for index in self.open_steps)
        return [step.stage.name for step in steps if self._seats[number] in step.seats]

    def get(self, name: str, number: int) -> float | None:
        """The participant's true answer, draw or result, whoever may see it."""
        return self.round.get(name, self._seats[number])

    def draws(self, number: int) -> dict[str, float]:
        values = ((draw.name, self.get(draw.name, number)) for draw in self.round.structure.draws)
        return {name: value for name, value in values if value is not None}

    def put(self, stage: str, number: int, value: float) -> None:
        self.round.put(stage, self._seats[number], value)
        self._progress.clear()

    def settle(self) -> bool:
        """Work out the payoffs of a round that has all its answers. False if a formula fails."""
        self._unless_failed(self.round.settle, None)
        return not self.failure

    def _progress_of(self, number: int) -> _Progress:
        if number not in self._progress:
            round, seat = self.round, self._seats[number]
            self._progress[number] = self._unless_failed(
                lambda: (round.asked(seat), round.has_finished(seat)), _STOPPED
            )
        return self._progress[number]

    def _unless_failed(self, work: Callable[[], _Result], otherwise: _Result) -> _Result:
        if self.failure:
            return otherwise
        try:
            return work()
        except RoundError as error:
            self.failure = str(error)
            self._progress.clear()
            return otherwise
