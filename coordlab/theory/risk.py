"""How much doubt about the others a strict equilibrium can bear: its basin, and risk dominance.

Both set one equilibrium against one rival at a time. A player who doubts believes that each of the
others, independently, takes the rival's action with some chance.
"""

from typing import NamedTuple

import numpy as np

from agents.kernels import Floats, Ints
from coordlab.theory.strategic_form import StrategicForm

_MOST_WORK = 200_000  # rivalries, times the rows of the payoff tables
_GRID, _HALVINGS = 16, 26


class Risks(NamedTuple):
    basins: Floats  # of each equilibrium: the largest doubt that it bears, against any rival
    dominant: int | None


def risks(form: StrategicForm, equilibria: Ints) -> Risks | None:
    """`equilibria` has an action for each side. None unless there are a few to compare."""
    count = len(equilibria)
    if count < 2 or count * (count - 1) * form.table_rows > _MOST_WORK:
        return None
    own, rival = np.nonzero(~np.eye(count, dtype=bool))
    places = equilibria + [part.start for part in form.in_mix]
    pure = np.eye(form.mix_size)[places].sum(axis=1)

    def gains(doubt: Floats | float) -> Floats:
        """At [rivalry, side], what keeping to one's action earns more than the rival's action."""
        payoffs = form.expected(pure[own] + np.reshape(doubt, (-1, 1)) * (pure[rival] - pure[own]))
        kept, changed = (np.take_along_axis(payoffs, places[n], axis=1) for n in (own, rival))
        return kept - changed

    differs = places[own] != places[rival]

    def holds(doubt: Floats | float) -> Ints:
        return ((gains(doubt) > 0) | ~differs).all(axis=1)

    # The first doubt at which a player would change lies within one step of the grid.
    borne = np.argmin([holds(step / _GRID) for step in range(1, _GRID + 1)], axis=0) / _GRID
    for step in 0.5 ** np.arange(1, _HALVINGS + 1) / _GRID:
        borne += step * holds(borne + step)

    if form.players == 2:
        # Harsanyi and Selten (1988) compare the products of the two players' losses from changing.
        lost, rivals_lost = (abs(gains(end))[:, form.side_of].prod(axis=1) for end in (0, 1))
        wins = lost - rivals_lost > form.tie * form.span
    else:
        # Kim (1996): each player keeps to the action when every degree of doubt is equally likely.
        nodes, weights = np.polynomial.legendre.leggauss(form.players // 2 + 1)
        mean = np.average([gains((node + 1) / 2) for node in nodes], axis=0, weights=weights)
        wins = ((mean > form.tie) | ~differs).all(axis=1)
    winners = np.flatnonzero(wins.reshape(count, -1).all(axis=1))
    return Risks(borne.reshape(count, -1).min(axis=1), int(winners[0]) if len(winners) else None)
