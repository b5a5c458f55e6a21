"""What a measure is: a named outcome of a group, over some of a block's rounds."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from agents.games import Game
from coordlab.analysis.moves import Mask
from coordlab.analysis.rounds import Rounds, Values
from coordlab.analysis.series import Series
from coordlab.design import Block

FIRST, LAST, ALL = "first", "last", "all"


def _zero_to_one(block: Block) -> tuple[float, float]:
    return 0.0, 1.0


@dataclass(frozen=True)
class Measure:
    """A group's outcome: the mean of `series` over a window of rounds, or else `of_groups`."""

    name: str
    label: str  # for a table's heading
    meaning: str  # for a sentence
    series: Series | None = None
    of_groups: Callable[[Rounds, Mask], Values] | None = None
    end: str = ALL  # the end of the block at which the window lies; ALL allows no window
    window: int | None = None  # in rounds; None is the whole block
    limits: Callable[[Block], tuple[float, float]] = _zero_to_one  # the least and most possible
    # What else the numbers depend on, such as the payoffs that an efficiency of 0 and 1 stand for.
    # Two blocks have the same scale only if they agree in this and in the limits.
    depends_on: Callable[[Block], Hashable] = lambda block: None
    why_scales_differ: str = "the actions have different ranges"
    # False where the rules alone fix its value. A report then leaves it out, and a sweep keeps it.
    applies: Callable[[Block], bool] = lambda block: True
    only_if_named: bool = False  # for what means little, as the mean of labels without an order
    may_lead: bool = True  # whether the report may open with it, beside the main outcome

    @property
    def noun(self) -> str:
        """The label inside a sentence. The name of an action keeps its capitals."""
        return self.label[0].lower() + self.label[1:]

    @property
    def takes_window(self) -> bool:
        return self.end != ALL

    def over(self, window: int | None) -> "Measure":
        """The same measure over another number of rounds. None keeps its own window."""
        return replace(self, window=window) if window and self.takes_window else self

    def scale(self, block: Block) -> Hashable:
        return self.limits(block), self.depends_on(block)

    def within(self, rounds: Rounds) -> Mask:
        """By entry: whether the round is in the window."""
        if self.window is None:
            return np.ones(len(rounds), bool)
        return rounds.first(self.window) if self.end == FIRST else rounds.last(self.window)

    def by_group(self, rounds: Rounds) -> Values:
        if self.of_groups:
            return self.of_groups(rounds, self.within(rounds))
        assert self.series
        return rounds.by_group(self.series(rounds), self.within(rounds))


def late(measure: Measure, game: Game) -> Measure:
    """The measure over the late rounds that are usual for this game."""
    return replace(measure, end=LAST, window=game.payoffs.late_rounds)
