"""The arithmetic of the measures.

A *series* gives a value for each round of each group. A few measures, such as the round of
convergence, need a group's whole course and give one value for each group.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
import pandas as pd

from agents import games
from agents.games import Game, favourite, tie_margin
from agents.kernels import TIE, Floats, Ints
from agents.rounds import BELIEF_TOLERANCE
from coordlab.analysis.moves import Mask
from coordlab.analysis.rounds import Rounds, Values
from coordlab.analysis.units import combined

Series = Callable[[Rounds], Values]

CLOSE = 0.05  # continuous actions count as the same if they are within this share of the range
NEAR = 0.25  # in a continuous battle of the sexes, a move this near to a meeting point goes there
V_BOUND = 0.5  # Myung and Romero's bound on the variance of a group that has converged
_PAPER_STEPS = 6  # from effort 1 to effort 7

PATTERNS = ("alternating", "settled", "other_pattern", "uncoordinated")
# People make mistakes, so a pair keeps its pattern despite an occasional miss.
COORDINATED = 0.75  # least share of rounds in which the pair meets
REGULAR = 0.9  # least share of changes of winner (alternating), or of wins by one seat (settled)


# Any game.


@dataclass(frozen=True)
class SeatMean:
    """A series that is the mean of one value for each seat."""

    of_seats: Callable[[Rounds], Floats]

    def __call__(self, rounds: Rounds) -> Values:
        return rounds.own(self.of_seats(rounds))


def mean_of(column: str) -> SeatMean:
    return SeatMean(lambda rounds: rounds.column(column))


action, payoff, message = mean_of("action"), mean_of("payoff"), mean_of("message")


def payoff_of_seat(seat: int, rounds: Rounds) -> Values:
    return rounds.own(np.where(rounds.column("seat") == seat, rounds.column("payoff"), np.nan))


def share_of(chosen: int, rounds: Rounds, seat: int = 0) -> Values:
    """The share of moves that are the action `chosen`, for one seat or by default for all."""
    picked = rounds.column("action") == chosen
    return rounds.own(np.where(rounds.column("seat") == seat, picked, np.nan) if seat else picked)


def unanimity(rounds: Rounds) -> Values:
    """Whether all members of the group chose the same action."""
    highest, lowest = (rounds.over_seats(f, rounds.column("action")) for f in (np.fmax, np.fmin))
    return rounds.joint(highest - lowest <= _leeway(rounds.game))


def efficiency(rounds: Rounds) -> Values:
    """The group's mean payoff, from 0 at the worst that it could be to 1 at the best."""
    key = combined(pd.factorize(rounds.cost)[0], rounds.sizes)
    _, entries, codes = np.unique(key, return_index=True, return_inverse=True)
    kinds = zip(rounds.cost[entries].tolist(), rounds.sizes[entries].tolist(), strict=True)
    ranges = [joint_payoff_range(rounds.game._replace(cost=c, players=n)) for c, n in kinds]
    worst, best = np.array(ranges)[codes].T
    earned = rounds.over_seats(np.add, rounds.column("payoff")) / rounds.sizes
    return rounds.joint((earned - worst) / np.where(best > worst, best - worst, np.nan))


def truthfulness(rounds: Rounds) -> Values:
    """The share of seats that chose the action which they had announced."""
    gap = np.abs(rounds.column("message") - rounds.column("action"))
    return rounds.own(np.where(np.isnan(gap), np.nan, gap <= _leeway(rounds.game)))


def belief_accuracy(rounds: Rounds) -> Values:
    """The share of guesses that were right, whether or not a right guess earns a prize."""
    game, beliefs = rounds.game, rounds.column("belief")
    low, high = _statistic_of_others(rounds)
    leeway = 0.0 if game.levels else (BELIEF_TOLERANCE + TIE) * (game.highest - game.lowest)
    right = (low - leeway <= beliefs) & (beliefs <= high + leeway)
    return rounds.own(np.where(np.isnan(beliefs), np.nan, right))


def _statistic_of_others(rounds: Rounds) -> tuple[Floats, Floats]:
    """By row: `agents.games.decisive` of the other seats' actions, for all rows at once."""
    actions = rounds.column("action")
    starts, others = rounds.starts.repeat(rounds.sizes), rounds.sizes.repeat(rounds.sizes) - 1
    order = np.lexsort((actions, starts))
    own_rank = np.argsort(order) - starts
    ranks = {
        games.MINIMUM: (0, 0),
        games.MEDIAN: ((others - 1) // 2, others // 2),
        games.MAXIMUM: (others - 1, others - 1),
    }[rounds.game.statistic]
    low, high = (actions[order][starts + rank + (rank >= own_rank)] for rank in ranks)
    return low, high


def _leeway(game: Game) -> float:
    return 0.0 if game.levels else (CLOSE + TIE) * (game.highest - game.lowest)


@lru_cache(maxsize=1024)
def joint_payoff_range(game: Game) -> tuple[float, float]:
    """The lowest and highest mean payoff that a group can have."""
    # Only a penalty can put the best actions between the ends of the range.
    size, coarse = game.players, np.linspace(game.lowest, game.highest, 201 if game.penalty else 21)
    actions = game.actions if 0 < game.levels <= len(coarse) else coarse.tolist()
    if game.form != games.ORDER_STATISTIC:
        means = [
            (games.payoff(game, 1, one, other) + games.payoff(game, 2, other, one)) / 2
            for one, other in product(actions, repeat=2)
        ]
        return min(means), max(means)
    # One seat sets the statistic. Given that, each other seat's payoff depends on its own action.
    below = {games.MINIMUM: 0, games.MEDIAN: size // 2, games.MAXIMUM: size - 1}[game.statistic]
    means = []
    for (place, level), end in product(enumerate(actions), (min, max)):
        earned = [games.payoff(game, 1, own, level) for own in actions]
        others = below * end(earned[: place + 1]) + (size - 1 - below) * end(earned[place:])
        means.append((earned[place] + others) / size)
    return min(means), max(means)


# Order statistics.


def paying(game: Game) -> str:
    """The column of the decisions table that holds the statistic on which payoffs depend."""
    return "minimum" if game.statistic == games.MINIMUM else "statistic"


def minimum(rounds: Rounds) -> Values:
    return rounds.joint(rounds.seat(1, "minimum"))


def statistic(rounds: Rounds) -> Values:
    return rounds.joint(rounds.seat(1, "statistic"))


def wasted_effort(rounds: Rounds) -> Values:
    return rounds.own(rounds.column("action") - rounds.column("minimum"))


def on_paper_scale(rounds: Rounds) -> Floats:
    """By row: effort counted from 0. A continuous range is rescaled to the paper's six steps."""
    game = rounds.game
    step = 1.0 if game.levels else (game.highest - game.lowest) / _PAPER_STEPS
    return (rounds.column("action") - game.lowest) / step


def variance(rounds: Rounds) -> Values:
    """The sample variance of people's efforts, where there are two or more."""
    efforts = on_paper_scale(rounds)
    mean, people = rounds.own(efforts)
    squares = rounds.own((efforts - mean.repeat(rounds.sizes)) ** 2).mean
    return Values(squares * people / np.maximum(people - 1, 1), (people > 1).astype(float))


def most_alike(rounds: Rounds) -> tuple[Ints, Ints, Ints]:
    """By entry: the number of people, of those on the commonest effort, and of efforts chosen."""
    levels = on_paper_scale(rounds).round().astype(np.int64)
    width, entry = levels.max() + 1, np.arange(len(rounds)).repeat(rounds.sizes)
    tally = np.bincount((entry * width + levels)[rounds.counts], minlength=len(rounds) * width)
    tally = tally.reshape(-1, width)
    return tally.sum(axis=1), tally.max(axis=1), (tally > 0).sum(axis=1)


def agreement(rounds: Rounds) -> Values:
    """Whether all people, or all but one, chose the same effort."""
    people, most, _ = most_alike(rounds)
    return Values(((people - most <= 1) & (most > 1)).astype(float), (people > 1).astype(float))


def convergence(rounds: Rounds, window: Mask | bool = True, v: float = V_BOUND) -> Values:
    """For each group, the round from which its variance stays at most `v`.

    The last round is ignored because of end-game effects. A group that still disagrees in the round
    before it gets the number of the last round. A group with a missing round has no value.
    """
    spread, known = variance(rounds)
    seen = (known > 0) & (rounds.round < rounds.length)
    apart = rounds.largest_by_group(np.where(seen & (spread > v + TIE), rounds.round, 0))
    count = np.bincount(rounds.lasting, seen)
    whole = (count == rounds.largest_by_group(rounds.length) - 1) & (count > 0)
    return Values(apart.astype(float) + 1, whole * float(not rounds.redrawn))


# Pairs.


def winner(rounds: Rounds) -> Ints:
    """The seat at whose favourite the pair met, or 0."""

    def met_at(seat: int) -> Mask:
        away = np.abs(rounds.column("action") - favourite(rounds.game, seat))
        return rounds.over_seats(np.fmax, away) <= NEAR

    return met_at(1) + 2 * met_at(2)


def coordination(rounds: Rounds) -> Values:
    return rounds.joint(winner(rounds) > 0)


def turns(rounds: Rounds) -> Values:
    """Whether the pair met in this round and in the one before, with different winners."""
    now, before = winner(rounds), rounds.previous
    return rounds.joint(np.where(before < 0, np.nan, now * now[before] == 2))


def pattern_of_pairs(rounds: Rounds, window: Mask) -> pd.DataFrame:
    """A row for each pair. `whole` marks those that played every round of the window together."""
    now, before = winner(rounds), rounds.previous
    earlier = np.where((before >= 0) & window[before], now[before], 0)
    events = {
        "wins_1": now == 1,
        "wins_2": now == 2,
        "changes": now * earlier == 2,
        "stays": (now == earlier) & (now > 0),
        "rounds": np.ones(len(rounds), bool),
    }
    pairs = pd.DataFrame(
        {name: np.bincount(rounds.lasting, event & window) for name, event in events.items()}
    )
    fewer, more = (end(pairs["wins_1"], pairs["wins_2"]) for end in (np.minimum, np.maximum))
    met, changes, stays = fewer + more, pairs["changes"], pairs["stays"]
    rule = {
        "uncoordinated": met / pairs["rounds"] < COORDINATED,
        "settled": more / met >= REGULAR,
        "alternating": changes / (changes + stays) >= REGULAR,
    }
    # The window ends with the block. A block that stopped at random may be shorter than it.
    span = np.max((rounds.length - rounds.round + 1) * window, initial=0)
    wanted = np.minimum(span, rounds.largest_by_group(rounds.length))
    return pairs.assign(
        whole=(pairs["rounds"] == wanted) & (wanted > 0) & (not rounds.redrawn),
        fairness=fewer / more,
        pattern=pd.Categorical(np.select(list(rule.values()), list(rule), PATTERNS[2]), PATTERNS),
        exact=(met == pairs["rounds"]) & ((changes == 0) | (stays == 0)),
    )


def alternation(rounds: Rounds, window: Mask) -> Values:
    pairs = pattern_of_pairs(rounds, window)
    return _of_whole_pairs(rounds, pairs, pairs["pattern"] == "alternating")


def fairness(rounds: Rounds, window: Mask) -> Values:
    """The wins of the seat that won less, divided by the other's. A pair must have met once."""
    pairs = pattern_of_pairs(rounds, window)
    return _of_whole_pairs(rounds, pairs, pairs["fairness"])


def _of_whole_pairs(rounds: Rounds, pairs: pd.DataFrame, values: pd.Series) -> Values:
    counted = rounds.has_joint_outcome[rounds.first_entries]
    known = counted & pairs["whole"] & values.notna()
    return Values(values.fillna(0).to_numpy(float), known.to_numpy(float))


def pure_equilibria(game: Game) -> list[tuple[int, int]]:
    """The actions of seats 1 and 2 in each cell where neither gains by changing alone."""

    def is_best(seat: int, own: int, other: int) -> bool:
        best = max(games.payoff(game, seat, each, other) for each in game.actions)
        return games.payoff(game, seat, own, other) >= best - tie_margin(game)

    pairs = product(game.actions, repeat=2)
    return [
        (one, other) for one, other in pairs if is_best(1, one, other) and is_best(2, other, one)
    ]


def equilibrium(rounds: Rounds) -> Values:
    """Whether the pair played a pure equilibrium."""
    stable = np.zeros((rounds.game.levels + 1,) * 2, bool)
    for cell in pure_equilibria(rounds.game):
        stable[cell] = True
    return rounds.joint(stable[rounds.seat(1).astype(int), rounds.seat(2).astype(int)])
