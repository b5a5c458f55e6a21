"""The three families of game, and what each pays. `Game.form` says which family a game is in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.kernels import TIE, Floats, kernel

ORDER_STATISTIC, BATTLE, MATRIX = range(3)
MINIMUM, MEDIAN, MAXIMUM = range(3)
SHOW_ALL, SHOW_STATISTIC, SHOW_NOTHING = range(3)
NO_MESSAGES, INTENT, LEADER, CHAT = range(4)

STATISTICS = ("minimum", "median", "maximum")
MESSAGES = ("none", "intent", "leader", "chat")

_NO_MATRIX = np.zeros((2, 0, 0))
_NO_MATRIX.setflags(write=False)


class Game(NamedTuple):
    """All that the instructions and the screen tell one seat about one round."""

    # `as_basic` replaces these four by position, so they must come first.
    form: int
    statistic: int = MINIMUM
    penalty: float = 0.0
    roles: int = 1  # 2 if a participant may get either role of an asymmetric matrix

    lowest: float = 0.0
    highest: float = 1.0
    levels: int = 0  # how many whole-number actions there are; 0 where any number in range will do
    # An order statistic.
    benefit: float = 0.0
    constant: float = 0.0
    # The battle of the sexes.
    high: float = 0.0
    low: float = 0.0
    miss: float = 0.0
    # A matrix.
    matrix: Floats = _NO_MATRIX  # [seat, own action, the other's action], all from 0
    largest_entry: float = 0.0  # in absolute value

    players: int = 2
    rounds: int = 1  # the block's rounds that are certain to be played
    rematched: bool = False  # whether groups are drawn again every round
    feedback: int = SHOW_ALL
    messages: int = NO_MESSAGES
    beliefs: bool = False
    belief_prize: float = 0.0
    afresh: bool = True  # whether learners start again in this block
    changed: bool = False  # whether payoffs, group size or feedback differ from the block before

    # `placed` replaces these four by position, so they must come last.
    cost: float = 0.0
    seat: int = 1
    block: int = 1
    round: int = 1

    @property
    def actions(self) -> list[int]:
        """The legal actions of a discrete game."""
        return [int(self.lowest) + level for level in range(self.levels)]

    @property
    def statistic_name(self) -> str:
        return STATISTICS[self.statistic]

    @property
    def minimum_only(self) -> bool:
        return self.feedback == SHOW_STATISTIC and self.statistic == MINIMUM

    @property
    def symmetric(self) -> bool:
        """Whether all seats have one payoff table."""
        return self.high == self.low and np.array_equal(*self.matrix)

    def allows(self, action: float) -> bool:
        return self.lowest <= action <= self.highest and (not self.levels or action == int(action))

    def payoff(self, own: float, others: Floats | Sequence[float]) -> float:
        """What this seat earns with `own` when the feedback on the others is `others`."""
        if not len(others):
            raise ValueError("A payoff depends on the others' actions, and `others` is empty.")
        return float(payoff_against(self, own, decisive(self, others)))

    # An array cannot be hashed or compared as a whole, so the matrix is compared as bytes.
    def _comparable(self) -> tuple[object, ...]:
        return tuple(field.tobytes() if field is self.matrix else field for field in self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self._comparable() == other._comparable()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._comparable())


@kernel
def placed(game: Game, cost: float, seat: int, block: int, round: int) -> Game:
    """The same game as one seat meets it in one round."""
    return Game(*game[:-4], cost, seat, block, round)


def is_basic(game: Game) -> bool:
    """Whether it is plain minimum effort or the battle of the sexes, with actions only."""
    staged = game.beliefs or game.messages in (INTENT, LEADER)
    return not staged and game.form != MATRIX and game.statistic == MINIMUM and not game.penalty


@kernel
def as_basic(game: Game) -> Game:
    """A game that `is_basic`, with constants that let the compiler drop other games' code."""
    form = BATTLE if game.form == BATTLE else ORDER_STATISTIC
    return Game(form, MINIMUM, 0.0, 1, *game[4:])


@kernel
def role(game: Game) -> int:
    """The seat's role, counted from 0. A learner keeps a separate memory for each role."""
    return game.seat - 1 if game.roles == 2 else 0


@kernel
def favourite(game: Game, seat: int) -> float:
    """The meeting point that pays `seat` most in the battle of the sexes.

    The papers differ: seat 1 prefers the upper action in Andalman and Kemp's discrete game and the
    lower one in Myung and Romero's continuous game.
    """
    return game.highest if (seat == 1) == (game.levels > 0) else game.lowest


@kernel
def payoff(game: Game, seat: int, own: float, other: float) -> float:
    """What `seat` earns with `own`, when `other` is the partner's action or the group's statistic.

    For a minimum or a maximum, `other` may leave out the seat's own action. A learner may ask about
    a point between two actions. A matrix then pays as for the nearer action. The battle of the
    sexes is bilinear between its corners, which is also how the continuous game is defined.
    """
    if game.form == ORDER_STATISTIC:
        if game.statistic == MINIMUM:
            other = min(own, other)
        elif game.statistic == MAXIMUM:
            other = max(own, other)
        earned = game.benefit * other - game.cost * own + game.constant
        return earned - game.penalty * (own - other) * (own - other) if game.penalty else earned
    if game.form == MATRIX:
        return game.matrix[seat - 1, int(own - 0.5), int(other - 0.5)]
    liked = favourite(game, seat)
    own_away, other_away = abs(own - liked), abs(other - liked)
    mine, theirs = (1.0 - own_away) * (1.0 - other_away), own_away * other_away
    return game.high * mine + game.low * theirs + game.miss * (1.0 - mine - theirs)


@kernel
def payoff_against(game: Game, own: float, others: tuple[float, float]) -> float:
    """What this seat earns with `own`, given the `decisive` actions of the others."""
    low, high = others
    return payoff(game, game.seat, own, low if low == high else min(max(own, low), high))


@kernel
def decisive(
    game: Game, actions: Floats | Sequence[float], without: int = -1
) -> tuple[float, float]:
    """The statistic of `actions`, leaving out the one at index `without`.

    It is a pair, because the median of an even count lies anywhere between the middle two.
    In a game for pairs, it is the partner's action.
    """
    if game.statistic == MINIMUM:
        lowest = lowest_of(actions, without)
        return lowest, lowest
    count = len(actions) - int(without >= 0)
    if game.statistic == MAXIMUM:
        highest = ranked(actions, count - 1, without)
        return highest, highest
    return ranked(actions, (count - 1) // 2, without), ranked(actions, count // 2, without)


@kernel
def lowest_of(actions: Floats | Sequence[float], without: int = -1) -> float:
    lowest = np.inf
    for index in range(len(actions)):
        if index != without:
            lowest = min(lowest, actions[index])
    return lowest


@kernel
def ranked(actions: Floats | Sequence[float], rank: int, without: int) -> float:
    """The action at `rank`, where 0 is the lowest. It does not sort, so it needs no new array."""
    above, below = -np.inf, np.inf
    for index in range(len(actions)):
        pivot = actions[index]
        if index == without or not above < pivot < below:
            continue
        smaller = equal = 0
        for other in range(len(actions)):
            if other != without:
                smaller += int(actions[other] < pivot)
                equal += int(actions[other] == pivot)
        if rank < smaller:
            below = pivot
        elif rank >= smaller + equal:
            above = pivot
        else:
            return pivot
    return np.nan


def payoff_range(game: Game) -> tuple[float, float]:
    """The lowest and the highest payoff that this seat can get in one round."""
    earned = list(payoff_scale(game))
    if game.penalty:
        # The payoff is then a parabola in the seat's own action and in the statistic, and it is
        # linear when both rise together. So its peak has one of the two at an end of the range.
        for end in (game.lowest, game.highest):
            statistic = _nearest_legal(game, end + game.benefit / (2 * game.penalty))
            own = _nearest_legal(game, end - game.cost / (2 * game.penalty))
            earned += payoff(game, game.seat, end, statistic), payoff(game, game.seat, own, end)
    return float(min(earned)), float(max(earned))


def _nearest_legal(game: Game, number: float) -> float:
    in_range = min(max(number, game.lowest), game.highest)
    return round(in_range) if game.levels else in_range


@kernel
def payoff_scale(game: Game) -> tuple[float, float]:
    """The two payoffs that learners rescale to 0 and 1. Their parameters are in this unit.

    They are the lowest and highest entry of a matrix. In other games, they are the lowest and
    highest payoff when each seat chooses one end of the range. Only a penalty can put a
    payoff above that: see `payoff_range`.
    """
    worst, best = np.inf, -np.inf
    count = game.levels if game.form == MATRIX else 2
    for row in range(count):
        own = game.highest if row == count - 1 else game.lowest + row
        for column in range(count):
            other = game.highest if column == count - 1 else game.lowest + column
            earned = payoff(game, game.seat, own, other)
            worst, best = min(worst, earned), max(best, earned)
    return worst, best


def security_level(game: Game) -> float:
    """The best payoff that this seat can make sure of."""

    def worst_case(own: float) -> float:
        others = game.actions or (game.lowest, game.highest)
        return min(float(payoff(game, game.seat, own, other)) for other in others)

    if game.levels:
        return max(map(worst_case, game.actions))
    # The worst case is concave in a continuous action, so a ternary search finds its peak.
    left, right = game.lowest, game.highest
    for _ in range(100):
        first, second = (2 * left + right) / 3, (left + 2 * right) / 3
        left, right = (first, right) if worst_case(first) < worst_case(second) else (left, second)
    return worst_case(left)


@kernel
def tie_margin(game: Game) -> float:
    """Payoffs closer than this count as equal, whatever the game's unit."""
    span = game.highest - game.lowest
    slope = (abs(game.benefit) + abs(game.cost) + game.penalty * span) * span
    return TIE * (slope + abs(game.high) + abs(game.low) + abs(game.miss) + game.largest_entry)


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
