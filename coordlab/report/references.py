"""The value that an outcome has in equilibrium, for a figure's reference lines.

The outcome's own series is run on made-up rounds: one for each way in which the equilibrium can
turn out. So any outcome has such values, a researcher's own measure too.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from math import prod

import numpy as np
import pandas as pd

from agents.definitions import ACTION
from agents.kernels import Floats, Ints
from agents.recorded import settle_rounds
from agents.stages import ACTIONS
from coordlab.analysis.moves import Moves
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.series import Series
from coordlab.play.columns import HUMAN
from coordlab.report.predictions import Prediction
from coordlab.theory import Equilibrium, Solution
from coordlab.theory.lineups import Lineups
from coordlab.theory.strategic_form import every_profile, joint_chances

PAYOFF_DOMINANT, RISK_DOMINANT = "Payoff-dominant", "Risk-dominant"
POTENTIAL, MIXED, ONLY = "Highest potential", "Mixed equilibrium", "Only equilibrium found"
DASHES: dict[str, tuple[float, ...]] = {
    PAYOFF_DOMINANT: (6, 3),
    RISK_DOMINANT: (1.2, 2),
    POTENTIAL: (3, 2),
    MIXED: (5, 2, 1.2, 2),
    ONLY: (9, 2, 1.2, 2, 1.2, 2),
}
_MOST_MOVES = 5000  # in the made-up rounds of one equilibrium


def references(prediction: Prediction, series: Series) -> dict[str, float]:
    """By the name of each principle that selects equilibria with one value of the series."""
    found = {}
    for name, equilibria in _selected(prediction.solution) if prediction.solution else ():
        values = np.concatenate([_values(prediction, each, series) for each in equilibria])
        if np.allclose(values, values[0]):
            found[name] = round(float(values[0]), 9)
    return found


def _selected(solution: Solution) -> Iterator[tuple[str, list[Equilibrium]]]:
    if sum(each.orders for each in solution.equilibria) == 1:
        yield ONLY, solution.equilibria
        return
    if solution.payoff_dominant:
        yield PAYOFF_DOMINANT, [solution.payoff_dominant]
    if solution.risk_dominant:
        yield RISK_DOMINANT, [solution.risk_dominant]
    if solution.potential_maxima and solution.potential_maxima != [solution.risk_dominant]:
        yield POTENTIAL, solution.potential_maxima[:10]
    mixed = [each for each in solution.equilibria if not each.is_pure and each.orders == 1]
    if len(mixed) == 1:
        yield MIXED, mixed


def _values(prediction: Prediction, equilibrium: Equilibrium, series: Series) -> Floats:
    """The series' mean in the block's first round and in its last, or NaN where it has none."""
    if not (played := _played(prediction, equilibrium)):
        return np.array([np.nan])
    rounds, chances = played
    means, weights = (each.reshape(2, -1) for each in series(rounds))
    totals = weights @ chances
    return (means * weights) @ chances / np.where(totals > 0, totals, np.nan)


@lru_cache(maxsize=16)
def _played(prediction: Prediction, equilibrium: Equilibrium) -> tuple[Rounds, Floats] | None:
    """Each outcome of the equilibrium as a group, in two rounds; and the chance of each group."""
    assert prediction.solution
    form, block = prediction.solution.form, prediction.blocks[0]
    if not (outcomes := _outcomes(equilibrium)):
        return None
    profiles, chances = outcomes
    game, size, groups = form.game, form.game.players, len(profiles)
    table: Floats = np.full((len(game.structure.columns), 2, groups, size), np.nan)
    for seat, side, choices in zip(form.seats, form.side_of, profiles.T, strict=True):
        table[ACTIONS, :, :, seat - 1] = np.array(form.sides[side].actions.values)[choices]
    numbers = np.array([1, max(block.game.rounds, 2)]).repeat(groups)
    table = table.reshape(len(table), -1)
    settle_rounds(game, table, numbers, np.full(len(numbers), game.cost))
    columns = dict(zip(game.structure.columns, table, strict=True))
    columns |= {name: columns[column] for name, column in game.payoffs.exported.items()}
    _, group, seats = np.indices((2, groups, size)).reshape(3, -1) + 1
    decisions = pd.DataFrame(columns).assign(
        session=1,
        block=block.number,
        round=numbers.repeat(size),
        group=group,
        seat=seats,
        participant=group * size + seats,
        source=HUMAN,
        cost=game.cost,
        minimum=np.fmin.reduce(columns[ACTION].reshape(-1, size), axis=1).repeat(size),
    )
    return Rounds(Moves(decisions, prediction.arm.design, units=group), [block]), chances


def _outcomes(equilibrium: Equilibrium) -> tuple[Ints, Floats] | None:
    """The profiles that can occur, with their chances. None if they are too many."""
    # Like seats that have one strategy stand side by side.
    teams = [team for side in equilibrium.sides for team in Counter(side).items()]
    used = [np.flatnonzero(strategy) for strategy, _ in teams]
    lineups = [Lineups(seats, len(own)) for (_, seats), own in zip(teams, used, strict=True)]
    if prod(each.count for each in lineups) * len(equilibrium.strategies) > _MOST_MOVES:
        return None
    by_player = [own for (_, seats), own in zip(teams, used, strict=True) for _ in range(seats)]
    places = every_profile(lineups).T
    profiles = np.column_stack([own[place] for own, place in zip(by_player, places, strict=True)])
    mixes = (np.array(strategy)[own] for (strategy, _), own in zip(teams, used, strict=True))
    return profiles, joint_chances([e.chances(m) for e, m in zip(lineups, mixes, strict=True)])
