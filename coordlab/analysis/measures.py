"""The named outcomes of a group. Each is defined here once, for report, sweep, plan and fit."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from agents.games import (
    BATTLE,
    INTENT,
    LEADER,
    MATRIX,
    MINIMUM,
    ORDER_STATISTIC,
    Game,
    payoff_range,
)
from agents.registry import nearest
from coordlab.analysis import series
from coordlab.analysis.moves import Mask
from coordlab.analysis.rounds import Rounds, Values
from coordlab.analysis.series import Series
from coordlab.design import Block
from coordlab.errors import InputError

LATE_ROUNDS = 5  # in effort games, as in Myung and Romero
LAST_ROUNDS = 15  # in the battle of the sexes, as in Andalman and Kemp
EARLY_ROUNDS = 4  # of Myung and Romero's tables of early payoffs
_LATE_ROUNDS_BY_FAMILY = {ORDER_STATISTIC: LATE_ROUNDS, BATTLE: LAST_ROUNDS, MATRIX: 10}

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
    is_behaviour: bool = True  # as against earnings, which the rules can change by themselves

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


def measures_of(block: Block) -> dict[str, Measure]:
    """The outcomes that are reported for a block. The first is the main one.

    A kind of game may choose among those of its family, and set their order, in `measures`.
    """
    design = block.design
    usual = {measure.name: measure for measure in _BY_FAMILY[block.game.form](block)}
    if unknown := set(design.measures) - set(usual):
        raise InputError(
            f"{design.game} has no measure {min(unknown)}. {nearest(min(unknown), usual)}"
        )
    chosen = [*(usual[name] for name in design.measures or usual), *of_stages(block.game)]
    return {measure.name: measure for measure in chosen}


def late(measure: Measure, game: Game) -> Measure:
    """The measure over the late rounds that are usual for this family of game."""
    return replace(measure, end=LAST, window=_LATE_ROUNDS_BY_FAMILY[game.form])


def _actions(block: Block) -> tuple[float, float]:
    return block.game.lowest, block.game.highest


def _payoffs(block: Block) -> tuple[float, float]:
    games = [block.game._replace(cost=cost, seat=seat) for cost in block.costs for seat in (1, 2)]
    ends = [float(end) for game in games for end in payoff_range(game)]
    return min(ends), max(ends)


def _group_payoffs(block: Block) -> Hashable:
    ranges = (series.joint_payoff_range(block.game._replace(cost=cost)) for cost in block.costs)
    return frozenset((round(worst, 9), round(best, 9)) for worst, best in ranges)


# Any game.

ACTION = Measure("action", "Action", "mean action", series.action, end=FIRST, limits=_actions)
PAYOFF = Measure(
    "payoff",
    "Payoff",
    "mean payoff",
    series.payoff,
    end=FIRST,
    limits=_payoffs,
    why_scales_differ="the rules allow different payoffs",
    is_behaviour=False,
)
EFFICIENCY = Measure(
    "efficiency",
    "Efficiency",
    "efficiency",
    series.efficiency,
    depends_on=_group_payoffs,
    why_scales_differ="0 and 1 stand for different payoffs",
    is_behaviour=False,
)


def of_stages(game: Game) -> Iterator[Measure]:
    """The measures of messages and beliefs."""
    if game.messages in (INTENT, LEADER):
        kept = "share of messages that the sender then followed"
        yield Measure("truthfulness", "Truthful messages", kept, series.truthfulness, end=LAST)
        if game.form == ORDER_STATISTIC:
            announced = "mean effort announced"
            yield Measure(
                "message", "Message", announced, series.message, end=LAST, limits=_actions
            )
    if game.beliefs:
        right = "share of beliefs that were right"
        yield Measure("belief_accuracy", "Right beliefs", right, series.belief_accuracy, end=LAST)


# Games of effort.

_late_effort = partial(Measure, end=LAST, window=LATE_ROUNDS, limits=_actions)
LATE_EFFORT = _late_effort("late_effort", "Late effort", "mean effort", series.action)
LATE_MINIMUM = _late_effort("late_minimum", "Late minimum", "group minimum", series.minimum)
CONVERGENCE = Measure(
    "convergence",
    "Convergence",
    "round of convergence",
    of_groups=series.convergence,
    limits=lambda block: (1, block.most_rounds),
    why_scales_differ="the blocks have different lengths",
)
AGREEMENT = Measure(
    "agreement",
    "Agreement",
    "share of rounds in which all, or all but one, chose the same effort",
    series.agreement,
    depends_on=lambda block: block.game.players,
    why_scales_differ="“all but one” is a different share of the group",
)


def _of_efforts(block: Block) -> Iterator[Measure]:
    game = block.game
    yield LATE_EFFORT
    yield replace(LATE_EFFORT, name="first_effort", label="Opening effort", end=FIRST, window=1)
    if game.statistic != MINIMUM:
        yield _late_effort(
            "late_statistic",
            f"Late {game.statistic_name}",
            f"group {game.statistic_name}",
            series.statistic,
            depends_on=lambda block: block.game.statistic,
            why_scales_differ="the statistic or the range of efforts differs",
        )
    yield LATE_MINIMUM
    yield PAYOFF
    yield late(EFFICIENCY, game)
    if game.statistic == MINIMUM:
        yield _late_effort(
            "wasted_effort",
            "Wasted effort",
            "effort above the minimum",
            series.wasted_effort,
            limits=lambda block: (0.0, block.game.highest - block.game.lowest),
        )
    yield CONVERGENCE
    yield AGREEMENT
    yield coordination(game)


# Games of two players.

ALTERNATION = Measure(
    "alternation",
    "Alternation",
    "share of pairs that took turns",
    of_groups=series.alternation,
    end=LAST,
    window=LAST_ROUNDS,
)


def coordination(game: Game) -> Measure:
    meaning, values = {
        ORDER_STATISTIC: ("share of rounds in which all chose the same effort", series.unanimity),
        BATTLE: ("share of rounds in which the pair met", series.coordination),
        MATRIX: ("share of rounds in a pure equilibrium", series.equilibrium),
    }[game.form]
    measure = Measure(
        "coordination",
        "Coordination",
        meaning,
        values,
        depends_on=_equilibria,
        why_scales_differ="the games have different equilibria",
    )
    return late(measure, game)


def _equilibria(block: Block) -> Hashable:
    return tuple(series.pure_equilibria(block.game)) if block.game.form == MATRIX else None


def shares(block: Block) -> Iterator[Measure]:
    """The share of each action of a matrix."""
    for action, word in enumerate(block.design.labels, 1):
        measure = Measure(
            f"share_{action}",
            f"Share of {word}",
            f"share of {word}",
            partial(series.share_of, action),
            depends_on=lambda block: block.design.labels,
            why_scales_differ="the games have different actions",
        )
        yield late(measure, block.game)


def _of_battles(block: Block) -> Iterator[Measure]:
    yield coordination(block.game)
    yield late(EFFICIENCY, block.game)
    yield ALTERNATION
    even = "wins of the seat that won less, divided by the other's"
    yield late(Measure("fairness", "Fairness", even, of_groups=series.fairness), block.game)
    yield PAYOFF


def _of_matrices(block: Block) -> Iterator[Measure]:
    yield from shares(block)
    if series.pure_equilibria(block.game):
        yield coordination(block.game)
    yield late(EFFICIENCY, block.game)
    yield PAYOFF


_BY_FAMILY = {ORDER_STATISTIC: _of_efforts, BATTLE: _of_battles, MATRIX: _of_matrices}
