"""One group's round: who hears which messages, what it pays, and what each seat is then shown.

The simulator compiles the kernels. Live play calls them through the functions on lists.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.games import (
    INTENT,
    LEADER,
    ORDER_STATISTIC,
    SHOW_ALL,
    SHOW_STATISTIC,
    Game,
    decisive,
    payoff,
)
from agents.kernels import TIE, Floats, kernel

BELIEF_TOLERANCE = 0.05  # of the range of a continuous action

# Payoffs are kept to this many decimals, which hides the binary noise in 0.6 + 0.2 - 0.1.
PAYOFF_DECIMALS = 9
_SCALE = 10.0**PAYOFF_DECIMALS


class Settled(NamedTuple):
    """By seat. The statistic and the minimum are None in the games for pairs."""

    payoffs: list[float]
    belief_payoffs: list[float]
    statistic: float | None
    minimum: float | None


def settle(game: Game, actions: Sequence[float], beliefs: Sequence[float | None] = ()) -> Settled:
    played, (payoffs, prizes) = np.array(actions, float), np.zeros((2, len(actions)))
    statistic = float(pay(game, played, payoffs))
    if beliefs:
        score_beliefs(game, played, np.array(beliefs, float), prizes)
    if game.form == ORDER_STATISTIC:
        return Settled(payoffs.tolist(), prizes.tolist(), statistic, float(played.min()))
    return Settled(payoffs.tolist(), prizes.tolist(), None, None)


def feedback(game: Game, actions: Sequence[float]) -> list[float]:
    others = np.empty(feedback_size(game))
    give_feedback(game, np.array(actions, float), others)
    return others.tolist()


def heard(game: Game, messages: Sequence[float | None]) -> list[float]:
    """The others' messages that this seat sees. None stands for a seat that sent none."""
    inbox = np.empty(game.players)
    return inbox[: deliver(game, np.array(messages, float), inbox)].tolist()


@kernel
def pay(game: Game, actions: Floats, payoffs: Floats) -> float:
    """Fill `payoffs` by seat, and return the group's statistic."""
    statistic, _ = decisive(game, actions)
    for index in range(game.players):
        other = statistic if game.form == ORDER_STATISTIC else actions[1 - index]
        payoffs[index] = np.rint(payoff(game, index + 1, actions[index], other) * _SCALE) / _SCALE
    return statistic


@kernel
def score_beliefs(game: Game, actions: Floats, beliefs: Floats, prizes: Floats) -> None:
    for index in range(game.players):
        low, high = decisive(game, actions, index)
        prizes[index] = game.belief_prize if is_right(game, beliefs[index], low, high) else 0.0


@kernel
def is_right(game: Game, belief: float, low: float, high: float) -> bool:
    """Whether a guess earns the prize, given the `decisive` actions of the others."""
    leeway = 0.0 if game.levels else (BELIEF_TOLERANCE + TIE) * (game.highest - game.lowest)
    return low - leeway <= belief <= high + leeway


@kernel
def feedback_size(game: Game) -> int:
    if game.feedback == SHOW_ALL:
        return game.players - 1
    return 1 if game.feedback == SHOW_STATISTIC else 0


@kernel
def give_feedback(game: Game, actions: Floats, others: Floats) -> None:
    """Fill `others` with what this seat is shown of its group's `actions`.

    That is the group's statistic, own action included, or the other seats' actions in seat order.
    """
    if game.feedback == SHOW_STATISTIC:
        others[0] = decisive(game, actions)[0]
        return
    for index in range(len(others)):
        others[index] = actions[index + (index >= game.seat - 1)]


@kernel
def speaks(game: Game) -> bool:
    """Whether this seat names an action before it chooses."""
    return game.messages == INTENT or (game.messages == LEADER and game.seat == 1)


@kernel
def deliver(game: Game, messages: Floats, heard: Floats) -> int:
    """Put the others' messages at the start of `heard`, in seat order, and count them."""
    count = 0
    for index in range(len(messages)):
        if index != game.seat - 1 and not np.isnan(messages[index]):
            heard[count] = messages[index]
            count += 1
    return count
