"""Minimum effort, and its kin on the median and the maximum."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from agents.cells import nearest_to
from agents.definitions import ACTION, Actions, Definition, Feedback, GameError, Stage
from agents.forms.one_figure import OneFigure, decisive, payoff
from agents.games import Game
from agents.kernels import TIE, Floats, kernel, ranked, unsigned
from agents.payoffs import as_points, gather
from agents.stages import ACTIONS, FIRST_RESULT, PAYOFFS

MAX_LEVELS = 101
_STATISTIC = FIRST_RESULT


class _Numbers(NamedTuple):
    benefit: float
    penalty: float
    constant: float


@kernel
def _points(game: Game, own: float, statistic: float) -> float:
    numbers, gap = game.payoffs, own - statistic
    points = numbers.benefit * statistic - game.cost * own + numbers.constant
    return points - numbers.penalty * gap * gap if numbers.penalty else points


class OrderStatistic(OneFigure, _Numbers):
    """Pays benefit x statistic - cost x own - penalty x (own - statistic)^2 + constant."""

    app, late_rounds = "min_effort", 5  # as in Myung and Romero
    measures = (
        "late_effort", "first_effort", "late_statistic", "late_minimum", "payoff", "efficiency",
        "wasted_effort", "convergence", "agreement", "unanimity",
    )  # fmt: skip
    swept = ("unanimity", "late_minimum", "efficiency")
    settings = ("benefit", "penalty", "constant")
    statistic_name: ClassVar[str]
    columns: ClassVar[tuple[str, ...]] = ("cost", "minimum", "statistic")
    exported: ClassVar[Mapping[str, str]] = {"statistic": "=statistic"}
    has_kinks = True

    @staticmethod
    def pay(game: Game) -> bool:
        actions = game.table[ACTIONS, game.first : game.first + game.structure.players]
        statistic, _ = decisive(game, actions, -1)
        for index in range(len(actions)):
            row = unsigned(game.first + index)
            game.table[PAYOFFS, row] = as_points(_points(game, actions[index], statistic))
            game.table[_STATISTIC, row] = statistic
        return True

    @staticmethod
    def observe(game: Game, situation: Floats) -> None:
        """A seat that is shown only the group's statistic takes it for that of the others."""
        if game.structure.place_at[unsigned(game.seat - 1)].watched:
            gather(game, situation)
        else:
            situation[0] = situation[1] = game.table[
                _STATISTIC, unsigned(game.first + game.seat - 1)
            ]

    @staticmethod
    def tie_margin(game: Game) -> float:
        span = game.options.highest - game.options.lowest
        return TIE * (game.payoffs.benefit + game.cost + game.payoffs.penalty * span) * span

    @staticmethod
    def is_linear(game: Game) -> bool:
        return not game.payoffs.penalty

    @property
    def reads_only_extremes(self) -> bool:
        return self.statistic_name != "median"

    def range_of(self, game: Game) -> tuple[float, float]:
        points = list(super().range_of(game))
        if self.penalty:
            # The payoff is then a parabola in the seat's own action and in the statistic, and it is
            # linear when both rise together. So its peak has one of the two at an end of the range.
            for end in (game.lowest, game.highest):
                statistic = nearest_to(game, end + self.benefit / (2 * self.penalty))
                own = nearest_to(game, end - game.cost / (2 * self.penalty))
                points += payoff(game, game.seat, end, statistic), payoff(game, game.seat, own, end)
        return min(points), max(points)

    def joint_range(self, game: Game) -> tuple[float, float]:
        """One seat sets the statistic. Given that, each other seat's own action sets its pay."""
        # Only a penalty can put the best actions between the ends of the range.
        grid = np.linspace(game.lowest, game.highest, 201 if self.penalty else 21).tolist()
        size, actions = game.players, game.actions if 0 < game.levels <= len(grid) else grid
        below = {"minimum": 0, "median": size // 2, "maximum": size - 1}[self.statistic_name]
        means = []
        for place, level in enumerate(actions):
            points = [_points(game, own, level) for own in actions]
            for end in (min, max):
                others = below * end(points[: place + 1]) + (size - 1 - below) * end(points[place:])
                means.append((points[place] + others) / size)
        return min(means), max(means)


class Minimum(OrderStatistic):
    statistic_name, censoring = "minimum", 1
    columns = ("cost", "minimum")
    exported: ClassVar[Mapping[str, str]] = {"minimum": "=statistic", "statistic": "=statistic"}

    @staticmethod
    def payoff(game: Game, seat: int, own: float, other: float) -> float:
        return _points(game, own, min(own, other))


class Maximum(OrderStatistic):
    statistic_name, censoring = "maximum", -1

    @staticmethod
    def payoff(game: Game, seat: int, own: float, other: float) -> float:
        return _points(game, own, max(own, other))

    @staticmethod
    def decisive(game: Game, actions: Floats, without: int) -> tuple[float, float]:
        highest = ranked(actions, len(actions) - int(without >= 0) - 1, without)
        return highest, highest


class Median(OrderStatistic):
    statistic_name = "median"

    @staticmethod
    def payoff(game: Game, seat: int, own: float, other: float) -> float:
        return _points(game, own, other)

    @staticmethod
    def decisive(game: Game, actions: Floats, without: int) -> tuple[float, float]:
        count = len(actions) - int(without >= 0)
        return ranked(actions, (count - 1) // 2, without), ranked(actions, count // 2, without)

    @staticmethod
    def payoff_between(game: Game, own: float, low: float, high: float) -> float:
        return _points(game, own, min(max(own, low), high))

    @staticmethod
    def payoff_of_other(game: Game, own: float, other: float) -> float:
        return _points(game, other, other)

    def check_size(self, players: int, participants: int) -> None:
        if players % 2:
            return
        cure = f"group_size = {players + 1} and participants = {players + 1}"
        if odd := [size for size in range(3, participants + 1, 2) if participants % size == 0]:
            cure = f"group_size = {min(odd, key=lambda size: abs(size - players))}"
        raise GameError(
            f"group_size = {players} is even, and statistic = median needs an odd group. "
            f"Try {cure}."
        )


STATISTICS = {kind.statistic_name: kind for kind in (Minimum, Median, Maximum)}


def order_statistic(
    *, lowest: float, highest: float, benefit: float, cost: float, constant: float = 0,
    penalty: float = 0, statistic: str = "minimum", continuous: bool = False,
) -> Definition:  # fmt: skip
    if lowest >= highest:
        raise GameError(
            f"highest = {highest:g} is not above lowest = {lowest:g}. Try highest = {lowest + 6:g}."
        )
    if not continuous and (lowest % 1 or highest % 1 or highest - lowest >= MAX_LEVELS):
        raise GameError(
            f"lowest = {lowest:g} and highest = {highest:g} must be whole numbers with at most "
            f"{MAX_LEVELS} efforts from one to the other. Try continuous = true."
        )
    efforts = Actions(float(lowest), float(highest))
    if not continuous:
        efforts = Actions.among(tuple(range(int(lowest), int(highest) + 1)))
    return Definition(
        payoffs=STATISTICS[statistic](float(benefit), float(penalty), float(constant)),
        stages=(Stage(ACTION, efforts),),
        feedbacks={
            "all": Feedback(),
            statistic: Feedback("none", results=("statistic",)),
            "none": Feedback("none", points=False),
        },
        results=("statistic",),
        guesses=efforts,
        cost=float(cost),
    )
