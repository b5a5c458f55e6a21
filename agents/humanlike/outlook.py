"""What a seat makes of a game before it has played it.

It sees any game as one of two players: itself, and the others taken together. `Tables` holds that
game, and the kernels here say which answers it makes attractive. They read nothing but payoffs, so
the way in which a game is written, and the unit of its points, have no effect.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from agents.kernels import TIE, Floats, Record, kernel, large_kernel

# The ways in which an answer can appeal to a seat.
LEVEL_1, LEVEL_2, TEAM, EQUILIBRIUM, TURN, DOMINATED, SAFEST = range(7)
APPEALS = 7

# What `survey` notes of the game as a whole, as fields of a record.
SUMMARY: dict[str, DTypeLike] = {
    "per_point": float,  # 1 / the unit in which the seat judges its own payoffs
    "per_span": float,  # 1 / the range of its payoffs
    "margin": float,  # payoffs closer than this count as equal
    "team_low": float,  # the least that the team's answer can pay the seat
    "team_high": float,  # what it pays if the others go along
    "is_contest": bool,  # no equilibrium in pure strategies, and nothing to gain together
    "has_turns": bool,  # whether anything is gained by taking turns
    "checksum": float,  # of the tables, by which the seat knows a game again
}


class Tables(NamedTuple):
    """Payoffs at [level, cell]: for a level of the others' play, and an answer of the seat's."""

    own: Floats
    theirs: Floats  # the mean of the others
    by_level: Floats  # working space
    levels: int
    cells: int
    others: int  # seats


@large_kernel
def survey(learner: Record, tables: Tables, summary: Record, appeals: Floats) -> None:
    """Fill in the summary, and `appeals` at [way, cell]."""
    own, levels, cells = tables.own, tables.levels, tables.cells
    summary.per_span, summary.per_point = _scale(own, levels, cells)
    summary.margin, summary.checksum = TIE / summary.per_span, 0.0
    for level in range(levels):
        for cell in range(cells):
            summary.checksum += own[level, cell] / (math.pi + level * cells + cell)
    _reason(learner, tables, summary, appeals)
    _find_team_answer(learner, tables, summary, appeals[TEAM])
    _find_equilibria(tables, summary, appeals)
    _find_dominated(tables, summary, appeals)


@kernel
def sharpened(learner: Record, shortfall: float, largest: float) -> float:
    """A shortfall from the best answer, made nearer to the largest so that the best stands out."""
    if largest <= 0.0:
        return 0.0
    return shortfall * (1.0 + learner.salience) / (1.0 + learner.salience * shortfall / largest)


@large_kernel
def _scale(table: Floats, rows: int, columns: int) -> tuple[float, float]:
    """Of a table in which a player picks the column: 1 / its range, and 1 / that player's unit.

    The unit is the geometric mean of the range, and of how much the player's choice changes.
    """
    lowest, highest, stakes = np.inf, -np.inf, 0.0
    for row in range(rows):
        worst, best = np.inf, -np.inf
        for column in range(columns):
            worst, best = min(worst, table[row, column]), max(best, table[row, column])
        lowest, highest = min(lowest, worst), max(highest, best)
        stakes += (best - worst) / rows
    span = highest - lowest if highest > lowest else 1.0
    return 1.0 / span, 1.0 / math.sqrt(span * stakes) if stakes > TIE * span else 0.0


@kernel
def _team_value(tables: Tables, level: int, cell: int) -> float:
    """An outcome is as good for the team as it is for the side that earns less."""
    return min(tables.own[level, cell], tables.theirs[level, cell])


@kernel
def _reason(learner: Record, tables: Tables, summary: Record, appeals: Floats) -> None:
    """Level 1 expects every level of play alike. Level 2 expects the others to be of level 1."""
    own, chances, levels, cells = tables.own, tables.by_level, tables.levels, tables.cells
    _, per_their_point = _scale(tables.theirs.T, cells, levels)
    strongest, total = -np.inf, 0.0
    for level in range(levels):
        mean, together = 0.0, -np.inf
        for cell in range(cells):
            mean += tables.theirs[level, cell]
            together = max(together, _team_value(tables, level, cell))
        chances[level] = learner.their_response * per_their_point * mean / cells
        chances[level] += learner.team_pull * summary.per_span * together
        strongest = max(strongest, chances[level])
    for level in range(levels):
        chances[level] = math.exp(chances[level] - strongest)
        total += chances[level]
    surest = -np.inf
    for cell in range(cells):
        mean, expected, worst = 0.0, 0.0, np.inf
        for level in range(levels):
            value = own[level, cell]
            mean, expected = mean + value / levels, expected + value * chances[level] / total
            worst = min(worst, value)
        appeals[LEVEL_1, cell] = summary.per_point * (mean + learner.worst_case * worst)
        appeals[LEVEL_2, cell] = summary.per_point * (expected + learner.worst_case * worst)
        appeals[SAFEST, cell], surest = worst, max(surest, worst)
    for cell in range(cells):
        appeals[SAFEST, cell] = appeals[SAFEST, cell] >= surest - summary.margin


@kernel
def _find_team_answer(learner: Record, tables: Tables, summary: Record, team: Floats) -> None:
    """`team` is 0 for an answer that allows the most efficient and equal outcome, and else less."""
    least, most = np.inf, -np.inf
    for cell in range(tables.cells):
        team[cell] = -np.inf
        for level in range(tables.levels):
            team[cell] = max(team[cell], _team_value(tables, level, cell))
        least, most = min(least, team[cell]), max(most, team[cell])
    for cell in range(tables.cells):
        shortfall = most - team[cell] if most - team[cell] > summary.margin else 0.0
        team[cell] = -summary.per_span * sharpened(learner, shortfall, most - least)
    summary.team_low, summary.team_high = np.inf, -np.inf
    for level in range(tables.levels):
        summary.team_low = min(summary.team_low, team_payoff(tables.own[level], team, tables.cells))
        for cell in range(tables.cells):
            if _team_value(tables, level, cell) >= most - summary.margin:
                summary.team_high = max(summary.team_high, tables.own[level, cell])


@kernel
def team_payoff(payoffs: Floats, team: Floats, cells: int) -> float:
    """What the team's answer pays. If several answers are as good for the team, the most."""
    most = -np.inf
    for cell in range(cells):
        if team[cell] == 0.0:
            most = max(most, payoffs[cell])
    return most


@kernel
def _find_equilibria(tables: Tables, summary: Record, appeals: Floats) -> None:
    """Mark the answers of the equilibrium that is best for the team, and those for taking turns.

    Turns are taken between equilibria that favour different sides and beat any equal outcome. The
    appeal is the gain from that: positive for an answer that favours the seat, and else negative.
    """
    own, theirs, best_reply = tables.own, tables.theirs, tables.by_level
    turn, value = appeals[TURN], appeals[EQUILIBRIUM]
    equal, mean = -np.inf, 0.0
    for level in range(tables.levels):
        best_reply[level] = -np.inf
        for cell in range(tables.cells):
            best_reply[level] = max(best_reply[level], own[level, cell])
            each = _for_each_seat(tables, level, cell)
            equal = max(equal, each - abs(own[level, cell] - theirs[level, cell]))
            mean += each / (tables.levels * tables.cells)
    best, most, least = -np.inf, 0.0, 0.0
    for cell in range(tables.cells):
        turn[cell], value[cell], their_best = 0.0, -np.inf, -np.inf
        for level in range(tables.levels):
            their_best = max(their_best, theirs[level, cell])
        for level in range(tables.levels):
            mine, other = own[level, cell], theirs[level, cell]
            if min(mine - best_reply[level], other - their_best) >= -summary.margin:
                value[cell] = max(value[cell], _team_value(tables, level, cell))
                gain = (_for_each_seat(tables, level, cell) - equal) * summary.per_span
                if gain > abs(turn[cell]) + TIE:
                    turn[cell] = math.copysign(gain, mine - other)
        best, most, least = max(best, value[cell]), max(most, turn[cell]), min(least, turn[cell])
    summary.has_turns = least < 0.0 < most
    for cell in range(tables.cells):
        turn[cell] = turn[cell] if summary.has_turns else 0.0
        value[cell] = value[cell] >= best - summary.margin
    summary.is_contest = best == -np.inf and equal <= mean + summary.margin


@kernel
def _for_each_seat(tables: Tables, level: int, cell: int) -> float:
    total = tables.own[level, cell] + tables.others * tables.theirs[level, cell]
    return total / (tables.others + 1)


@kernel
def _find_dominated(tables: Tables, summary: Record, appeals: Floats) -> None:
    """Mark the answers that are no better for the team than one which dominates them."""
    best = 0
    for cell in range(tables.cells):
        best = cell if appeals[LEVEL_1, cell] > appeals[LEVEL_1, best] else best
    for cell in range(tables.cells):
        least, most = np.inf, -np.inf
        for level in range(tables.levels):
            loss = tables.own[level, best] - tables.own[level, cell]
            least, most = min(least, loss), max(most, loss)
        is_worse = least >= -summary.margin and most > summary.margin
        appeals[DOMINATED, cell] = is_worse and appeals[TEAM, cell] <= appeals[TEAM, best] + TIE
