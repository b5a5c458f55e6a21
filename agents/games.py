"""One seat's knowledge of one round, and the kernels that read it or move it to another place."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.definitions import ACTION, MESSAGE, Actions, Definition, Payoffs
from agents.kernels import Floats, kernel, unsigned
from agents.randomness import Stream, new_stream
from agents.stages import ACTIONS, REFEREE
from agents.structure import Structure, structure_of

BEFORE_THE_ROUND = -1  # a step at which nothing is shown yet


class Terms(NamedTuple):
    """What a block's instructions say, besides the game itself."""

    rounds: int = 1  # the block's rounds that are certain to be played
    rematched: bool = False  # whether groups are drawn again every round
    roles: int = 1  # for how many roles a learner keeps a separate memory
    afresh: bool = True  # whether learners start again in this block
    changed: bool = False  # whether payoffs, group size or feedback differ from the block before
    belief_prize: float = 0.0
    position: int = 0  # when it is played, if the blocks are in random order
    continuation: float = 0.0  # the chance of another round, once the certain ones are played


class Options(NamedTuple):
    """The possible answers to the present question."""

    lowest: float
    highest: float
    levels: int  # how many there are; 0 where any number in range will do
    cells: Floats  # all of them, or even steps through their range
    evenly: bool  # whether they are evenly spaced
    ordered: bool


class Space(NamedTuple):
    """Working space for kernels, which create no arrays. It holds nothing that lasts."""

    stream: Stream
    situation: Floats  # the one that a learner is handed
    spare: Floats  # another situation
    row: Floats  # a number for each seat
    imagined: Floats  # a group's table


class Game(NamedTuple):
    """Kernels read the fields. The properties are for plain Python, a researcher's class included.

    The simulator gives all seats the true table, so kernels must read it through `known`.
    Everything else gets a copy in which the hidden numbers are blank: see `blanked`.
    """

    payoffs: Payoffs
    structure: Structure
    terms: Terms
    space: Space
    options: Options
    step: int
    table: Floats  # at [column, row]
    first: int  # the row of seat 1
    viewer: int  # the seat, or `REFEREE`
    cost: float  # that was dealt to the group
    seat: int
    block: int
    round: int

    @classmethod
    def of(
        cls,
        definition: Definition,
        players: int = 2,
        feedback: str = "",
        messages: str = "none",
        beliefs: bool = False,
        terms: Terms | None = None,
        block: int = 1,
    ) -> Game:
        """As seat 1 meets it before round 1. The feedback is by default the game's first."""
        word = feedback or next(iter(definition.feedbacks))
        structure = structure_of(definition, players, word, messages, beliefs)
        return cls(
            payoffs=definition.payoffs,
            structure=structure,
            terms=terms or Terms(),
            space=new_space(structure),
            options=options_at(structure, structure.place_at[0].home),
            step=BEFORE_THE_ROUND,
            table=structure.blank_table(),
            first=0,
            viewer=1,
            cost=definition.cost,
            seat=1,
            block=block,
            round=1,
        )

    # The present question.

    @property
    def question(self) -> Actions:
        return self.structure.steps[self._asking].stage.actions

    @property
    def stage(self) -> str:
        return self.structure.steps[self._asking].stage.name

    @property
    def lowest(self) -> float:
        return self.options.lowest

    @property
    def highest(self) -> float:
        return self.options.highest

    @property
    def levels(self) -> int:
        return self.options.levels

    @property
    def ordered(self) -> bool:
        return self.options.ordered

    @property
    def labels(self) -> tuple[str, ...]:
        return self.question.labels

    @property
    def actions(self) -> list[float]:
        """The possible answers. It is empty if any number in range will do."""
        return list(map(self.plain, self.question.values))

    def allows(self, answer: float) -> bool:
        return self.question.allows(answer)

    # The seat and its block.

    @property
    def players(self) -> int:
        return self.structure.players

    @property
    def role(self) -> str:
        return (self.structure.definition.seats or [""] * self.seat)[self.seat - 1]

    @property
    def neighbours(self) -> tuple[int, ...]:
        return (self.structure.definition.neighbours or [()] * self.seat)[self.seat - 1]

    @property
    def beliefs(self) -> bool:
        return self.structure.beliefs

    @property
    def parameters(self) -> Mapping[str, object]:
        return self.payoffs.parameters

    @property
    def minimum_only(self) -> bool:
        return self.structure.feedback_word == "minimum" and bool(self.results_shown)

    @property
    def rounds(self) -> int:
        return self.terms.rounds

    @property
    def rematched(self) -> bool:
        return self.terms.rematched

    @property
    def afresh(self) -> bool:
        return self.terms.afresh

    @property
    def changed(self) -> bool:
        return self.terms.changed

    @property
    def belief_prize(self) -> float:
        return self.terms.belief_prize

    @property
    def position(self) -> int:
        """When the block is played, counted from 1."""
        return self.terms.position or self.block

    # What the seat is shown.

    def value(self, name: str, seat: int | None = None) -> float | None:
        """An answer, a draw or a result of some seat, by default this one. None if not shown."""
        if name not in self.structure.columns and f"={name}" not in self.structure.columns:
            return None
        column, index = self.structure.column(name), (seat or self.seat) - 1
        number = known(self, column, index)
        if index == self.seat - 1 and any(name == each.name for each in self.structure.stages):
            number = float(self.table[column, self.first + index])  # it may be ahead of its group
        return None if math.isnan(number) else number

    @property
    def results_shown(self) -> tuple[str, ...]:
        return self.structure.feedback.results

    @property
    def shown(self) -> dict[str, float | dict[int, float]]:
        """By name, each draw and result that is shown, and each stage's answers by seat."""
        structure = self.structure
        names = [*(draw.name for draw in structure.draws), *self.results_shown, "payoff"]
        numbers = {name: value for name in names if (value := self.value(name)) is not None}
        answers = {stage.name: self._answers(stage.name) for stage in structure.stages}
        return numbers | {name: by_seat for name, by_seat in answers.items() if by_seat}

    @property
    def heard(self) -> list[float]:
        """The others' messages, in seat order."""
        return self._of_others(MESSAGE)

    @property
    def others(self) -> list[float]:
        """The feedback as a list: the results that are shown, or else the others' actions."""
        results = (self.value(f"={name}") for name in self.results_shown)
        shown = [self.plain(result) for result in results if result is not None]
        return shown or self._of_others(ACTION)

    def payoff(self, own: float, others: Floats | Sequence[float]) -> float:
        """What this seat earns with `own` when the feedback on the others is `others`."""
        if not len(others):
            raise ValueError("A payoff depends on the others' actions, and `others` is empty.")
        return float(self.payoffs.against(self, own, np.array(others, float)))

    # The same game elsewhere.

    def for_seat(self, seat: int) -> Game:
        """As another seat meets it, with the actions of that seat."""
        return as_seat(self, seat, seat)

    def with_terms(self, **changes: Any) -> Game:
        return self._replace(terms=self.terms._replace(**changes))

    def at_position(self, position: int) -> Game:
        return self.with_terms(position=position)

    def resized(self, players: int) -> Game:
        """The same game in a group of another size."""
        own = self.structure
        talk = own.feedback_word, own.messages, own.beliefs
        game = Game.of(own.definition, players, *talk, self.terms, self.block)
        return game._replace(cost=self.cost, round=self.round).for_seat(self.seat)

    def blanked(self, space: Space | None = None) -> Game:
        """A copy that holds only what the seat is shown. By default, any thread may use it."""
        group = self.table[: len(self.structure.columns), self.first : self.first + self.players]
        shown = self.structure.shown_at[:, self.viewer] <= self.step
        table = np.where(shown, group, np.nan)
        return self._replace(table=table, first=0, space=space or new_space(self.structure))

    @property
    def _asking(self) -> int:
        asks = 0 <= self.step < self.structure.end
        return self.step if asks else int(self.structure.place_at[self.seat - 1].home)

    def plain(self, number: float) -> float:
        """An `int`, if it is a whole number in a game of listed actions."""
        return int(number) if self.levels and number == int(number) else float(number)

    def _answers(self, name: str) -> dict[int, float]:
        values = ((seat, self.value(name, seat)) for seat in range(1, self.players + 1))
        return {seat: self.plain(value) for seat, value in values if value is not None}

    def _of_others(self, name: str) -> list[float]:
        return [value for seat, value in self._answers(name).items() if seat != self.seat]

    # An array cannot be hashed or compared as a whole, so the table is compared as bytes.
    def _comparable(self) -> tuple[object, ...]:
        table = self.table[:, self.first : self.first + self.players].tobytes()
        place = self.step, self.viewer, self.cost, self.seat, self.block, self.round
        return self.structure, self.terms, table, place

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self._comparable() == other._comparable()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._comparable())


def _setting(game: Game, name: str) -> object:
    """A researcher's class may read these in any game. One that lacks them has the default."""
    defaults = dict.fromkeys(("benefit", "penalty", "constant", "high", "low", "miss"), 0.0)
    if name not in (*defaults, "statistic_name"):
        raise AttributeError(f"The game has no attribute {name!r}.")
    return getattr(game.payoffs, name, defaults.get(name, "minimum"))


Game.__getattr__ = _setting  # type: ignore[attr-defined]


class Sizes(NamedTuple):
    """The most that a learner meets in a session, for which its memory is laid out."""

    rounds: int  # to remember
    roles: int = 1
    cells: int = 2
    continuous: bool = False
    situation: int = 2
    watched: int = 1  # other seats whose actions it is shown
    reach: int = 2  # seats that its payoff depends on, its own included
    columns: int = 2
    steady: bool = False  # whether every game is

    @classmethod
    def of(cls, games: Sequence[Game], rounds: int) -> Sizes:
        structures = {game.structure for game in games}
        steps = np.concatenate([structure.step_at for structure in structures])
        return cls(
            rounds=rounds,
            roles=max(game.terms.roles for game in games),
            cells=int((steps["end_cell"] - steps["first_cell"]).max()),
            continuous=not steps["levels"].all(),
            situation=max(len(game.space.situation) for game in games),
            watched=max(structure.most_watched for structure in structures),
            reach=max(map(_largest_reach, structures)),
            columns=max(len(structure.columns) for structure in structures),
            steady=all(game.payoffs.is_steady for game in games),
        )


def _largest_reach(structure: Structure) -> int:
    degrees = structure.place_at["end_link"] - structure.place_at["first_link"]
    return int(degrees.max()) + 1 if structure.local else structure.players


def new_space(structure: Structure) -> Space:
    situation, spare = np.zeros((2, structure.definition.payoffs.situation_size))
    return Space(
        new_stream(), situation, spare, np.zeros(structure.players), structure.blank_table()
    )


@kernel
def known(game: Game, column: int, index: int) -> float:
    """A number of the seat at `index`, or NaN if there is none that the viewer is shown."""
    column_at, index_at = unsigned(column), unsigned(index)
    sees_all = game.viewer == REFEREE and game.step == game.structure.end  # a shortcut
    if (
        not sees_all
        and game.structure.shown_at[column_at, unsigned(game.viewer), index_at] > game.step
    ):
        return np.nan
    return float(game.table[column_at, unsigned(game.first + index)])


@kernel
def own_action(game: Game) -> float:
    """When the round is over. It is NaN if the seat was not asked for one."""
    return float(game.table[ACTIONS, unsigned(game.first + game.seat - 1)])


@kernel
def role(game: Game) -> int:
    """Which of a learner's memories serves this seat, counted from 0."""
    return game.structure.place_at[game.seat - 1].side if game.terms.roles > 1 else 0


@kernel
def options_at(structure: Structure, step: int) -> Options:
    entry = structure.step_at[step]
    cells = structure.cells[entry.first_cell : entry.end_cell]
    lowest, highest = float(cells[0]), float(cells[len(cells) - 1])
    return Options(
        lowest, highest, int(entry.levels), cells, bool(entry.evenly), bool(entry.ordered)
    )


@kernel
def asking(game: Game, step: int, options: Options) -> Game:
    """The game at another step of its round."""
    return Game(
        payoffs=game.payoffs, structure=game.structure, terms=game.terms, space=game.space,
        options=options, step=step, table=game.table, first=game.first, viewer=game.viewer,
        cost=game.cost, seat=game.seat, block=game.block, round=game.round,
    )  # fmt: skip


@kernel
def placed(game: Game, table: Floats, first: int, cost: float, round: int) -> Game:
    """The game of the group whose round starts at row `first` of `table`."""
    return Game(
        payoffs=game.payoffs, structure=game.structure, terms=game.terms, space=game.space,
        options=game.options, step=game.step, table=table, first=first, viewer=game.viewer,
        cost=cost, seat=game.seat, block=game.block, round=round,
    )  # fmt: skip


@kernel
def seated(game: Game, seat: int, viewer: int) -> Game:
    """The same question, put to another seat."""
    return Game(
        payoffs=game.payoffs, structure=game.structure, terms=game.terms, space=game.space,
        options=game.options, step=game.step, table=game.table, first=game.first, viewer=viewer,
        cost=game.cost, seat=seat, block=game.block, round=game.round,
    )  # fmt: skip


@kernel
def at_step(game: Game, step: int) -> Game:
    return asking(game, step, options_at(game.structure, step))


@kernel
def as_seat(game: Game, seat: int, viewer: int) -> Game:
    """The game of a seat, with that seat's actions as the options."""
    options = options_at(game.structure, game.structure.place_at[seat - 1].home)
    return seated(asking(game, game.step, options), seat, viewer)


@kernel
def refereed(game: Game) -> Game:
    """The round when it is over, with nothing hidden."""
    return seated(asking(game, game.structure.end, game.options), game.seat, REFEREE)
