"""The two games: their payoffs, and what a seat is shown after a round."""

from typing import NamedTuple

import numpy as np

from agents.kernels import TIE, Floats, kernel

MIN_EFFORT, BATTLE_OF_SEXES = 0, 1


class Game(NamedTuple):
    """All that the instructions and the screen tell one seat about one round."""

    kind: int
    players: int
    lowest: float
    highest: float
    levels: int  # how many whole-number actions there are; 0 where any number in range will do
    rounds: int  # in each block
    rematched: bool = False  # whether groups are drawn again every round
    minimum_only: bool = False  # whether the group's minimum is all that a seat learns of others
    benefit: float = 0.0
    constant: float = 0.0
    high: float = 0.0
    low: float = 0.0
    miss: float = 0.0
    cost: float = 0.0
    seat: int = 1
    block: int = 1
    round: int = 1

    @property
    def actions(self) -> list[int]:
        """The legal actions of a discrete game."""
        return [int(self.lowest) + level for level in range(self.levels)]

    def allows(self, action: float) -> bool:
        return self.lowest <= action <= self.highest and (not self.levels or action == int(action))

    def payoff(self, own: float, others: Floats | list[float]) -> float:
        """What this seat earns with `own` when the feedback on the others is `others`."""
        return payoff(self, self.seat, own, min(others))


@kernel
def placed(game: Game, cost: float, seat: int, block: int, round: int) -> Game:
    """The same game as one seat meets it in one round."""
    return Game(
        game.kind, game.players, game.lowest, game.highest, game.levels, game.rounds,
        game.rematched, game.minimum_only, game.benefit, game.constant,
        game.high, game.low, game.miss, cost, seat, block, round,
    )  # fmt: skip


@kernel
def favourite(game: Game, seat: int) -> float:
    """The meeting point that pays `seat` most in the battle of the sexes.

    The papers differ: seat 1 prefers the upper action in Andalman and Kemp's discrete game and the
    lower one in Myung and Romero's continuous game.
    """
    return game.highest if (seat == 1) == (game.levels > 0) else game.lowest


@kernel
def payoff(game: Game, seat: int, own: float, other: float) -> float:
    """What `seat` earns with `own` when the lowest of the other seats' actions is `other`.

    The battle of the sexes is bilinear between its four corners. That is the continuous game's
    definition, and it lets a continuous learner weigh the points between two discrete actions.
    """
    if game.kind == MIN_EFFORT:
        return game.benefit * min(own, other) - game.cost * own + game.constant
    liked = favourite(game, seat)
    own_away, other_away = abs(own - liked), abs(other - liked)
    mine, theirs = (1.0 - own_away) * (1.0 - other_away), own_away * other_away
    return game.high * mine + game.low * theirs + game.miss * (1.0 - mine - theirs)


@kernel
def lowest_of(actions: Floats, without: int = -1) -> float:
    """The lowest action, leaving out the one at index `without`."""
    lowest = np.inf
    for index in range(len(actions)):
        if index != without:
            lowest = min(lowest, actions[index])
    return lowest


@kernel
def feedback_size(game: Game) -> int:
    return 1 if game.minimum_only else game.players - 1


@kernel
def give_feedback(game: Game, actions: Floats, others: Floats) -> None:
    """Fill `others` with what this seat is shown of its group's `actions`.

    That is the group's minimum, own action included, or the other seats' actions in seat order.
    """
    if game.minimum_only:
        others[0] = lowest_of(actions)
        return
    for index in range(game.players - 1):
        others[index] = actions[index + (index >= game.seat - 1)]


def feedback(game: Game, actions: list[float]) -> Floats:
    others = np.empty(feedback_size(game))
    give_feedback(game, np.asarray(actions, float), others)
    return others


@kernel
def tie_margin(game: Game) -> float:
    """Payoffs closer than this count as equal, whatever the game's unit."""
    slope = (abs(game.benefit) + abs(game.cost)) * (game.highest - game.lowest)
    return TIE * (slope + abs(game.high) + abs(game.low) + abs(game.miss))


@kernel
def to_unit(game: Game, action: float) -> float:
    return (action - game.lowest) / (game.highest - game.lowest)


@kernel
def from_unit(game: Game, point: float) -> float:
    return game.lowest + point * (game.highest - game.lowest)


@kernel
def nearest_action(game: Game, point: float) -> float:
    """The legal action nearest to a point of [0, 1]. Halfway goes up."""
    if game.levels:
        return game.lowest + int(point * (game.levels - 1) + 0.5)
    return min(from_unit(game, point), game.highest)
