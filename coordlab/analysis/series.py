"""The arithmetic of the measures.

A *series* gives a value for each round of each group. A few measures, such as the round of
convergence, need a group's whole course and give one value for each group.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

import numpy as np
import pandas as pd

from agents.forms.battles import favourite
from agents.games import Game
from agents.kernels import TIE, Floats, Ints
from agents.payoffs import tie_margin
from agents.recorded import settle_rounds
from coordlab.analysis.moves import Mask
from coordlab.analysis.rounds import Rounds, Values
from coordlab.analysis.seats import Seats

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
    # Where that value is a column's, or whether the column holds `chosen`: enough to say so in R.
    column: str = ""
    seats: Seats = ()
    chosen: float | None = None

    def __call__(self, rounds: Rounds) -> Values:
        return rounds.own(self.of_seats(rounds))


@cache  # so that measures of one column over different rounds are seen to share their series
def mean_of(column: str, seats: Seats = ()) -> SeatMean:
    """The mean of a column over some seats, or by default over all. Empty cells are left out."""
    return SeatMean(lambda rounds: rounds.of_seats(seats, column), column, seats)


def share(column: str, chosen: float, seats: Seats = ()) -> SeatMean:
    """The share of the answers in a column that are `chosen`."""

    def is_chosen(rounds: Rounds) -> Floats:
        answers = rounds.of_seats(seats, column)
        return np.where(np.isnan(answers), np.nan, np.isclose(answers, chosen, rtol=TIE, atol=0))

    return SeatMean(is_chosen, column, seats, chosen)


action, payoff, message = mean_of("action"), mean_of("payoff"), mean_of("message")


def unanimity(rounds: Rounds) -> Values:
    """Whether all who took an action took the same one. At least two must have taken one."""
    actions = rounds.column("action")
    highest, lowest = (rounds.over_seats(end, actions) for end in (np.fmax, np.fmin))
    several = rounds.over_seats(np.add, np.isfinite(actions).astype(float)) > 1
    return rounds.joint(np.where(several, highest - lowest <= _leeway(rounds.game), np.nan))


def truthfulness(rounds: Rounds) -> Values:
    """The share of seats that chose the action which they had announced."""
    gap = np.abs(rounds.column("message") - rounds.column("action"))
    return rounds.own(np.where(np.isnan(gap), np.nan, gap <= _leeway(rounds.game)))


def belief_accuracy(rounds: Rounds) -> Values:
    """The share of guesses that were right, whether or not a right guess earns a prize."""
    guessed, prizes = ~np.isnan(rounds.column("belief")), rounds.column("belief_payoff")
    if not rounds.game.belief_prize or np.isnan(prizes[guessed]).any():
        prizes = _prizes_of_one_point(rounds)
    return rounds.own(np.where(guessed, prizes > 0, np.nan))


def _prizes_of_one_point(rounds: Rounds) -> Floats:
    """By row: what each guess would earn if a right one earned a point."""
    prizes = np.empty(len(rounds.table_rows))
    for size in np.unique(rounds.sizes).tolist():
        game = rounds.game.resized(size).with_terms(belief_prize=1.0)
        entries = rounds.sizes == size
        rows, names = entries.repeat(rounds.sizes), game.structure.columns
        table = np.array([rounds.column(name)[rows] for name in names])
        settle_rounds(game, table, rounds.round[entries], rounds.cost[entries])
        prizes[rows] = table[names.index("belief_payoff")]
    return prizes


def _leeway(game: Game) -> float:
    return 0.0 if game.levels else (CLOSE + TIE) * (game.highest - game.lowest)


# Games of effort.


def paying(game: Game) -> str:
    """The column of the decisions table that holds the statistic on which payoffs depend."""
    return "statistic" if "statistic" in game.payoffs.columns else "minimum"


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


@lru_cache(maxsize=256)
def pure_equilibria(game: Game) -> list[tuple[int, int]]:
    """The actions of seats 1 and 2 in each cell where neither gains by changing alone."""
    first, second = game.for_seat(1), game.for_seat(2)

    def is_best(seat: Game, own: float, other: float) -> bool:
        best = max(seat.payoff(each, [other]) for each in seat.actions)
        return seat.payoff(own, [other]) >= best - tie_margin(game)

    return [
        (int(one), int(other))
        for one, other in product(first.actions, second.actions)
        if is_best(first, one, other) and is_best(second, other, one)
    ]


def equilibrium(rounds: Rounds) -> Values:
    """Whether the pair played a pure equilibrium."""
    stable = np.zeros([rounds.game.for_seat(seat).levels + 1 for seat in (1, 2)], bool)
    for cell in pure_equilibria(rounds.game):
        stable[cell] = True
    return rounds.joint(stable[rounds.seat(1).astype(int), rounds.seat(2).astype(int)])
