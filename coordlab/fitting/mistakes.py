"""Predicts with a rule that would give some human moves a probability of zero.

The rule is allowed two kinds of mistake, at fitted rates: nearby actions, and random actions.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from agents import Learner
from agents.kernels import Floats
from coordlab.fitting.estimators import Chosen, Scores, joined, scores_of
from coordlab.fitting.observed import Condition, Observed
from coordlab.fitting.replay import choices

REPLAYS = 24

_BLURS = (0.001, 0.03, 0.06, 0.1, 0.15, 0.25)  # standard deviations, as shares of the range
_LAPSES = (0.001, 0.01, 0.03, 0.06, *np.arange(1, 11) / 10)
_RATES = list(product(_BLURS, _LAPSES))


class WithMistakes:
    """`meant` holds, for each condition, the rule's own probabilities as [move, cell]."""

    def __init__(self, meant: Sequence[Floats], observed: Observed) -> None:
        self._meant = list(zip(meant, observed.conditions, strict=True))
        self.log_likelihoods = np.array(
            [observed.by_unit(self._log_probabilities(*rates)) for rates in _RATES]
        )

    def predict(self, training: Chosen) -> Scores:
        rates = _RATES[self.log_likelihoods[:, training].sum(axis=1).argmax()]
        return joined(
            [
                scores_of(meant[each.counts] @ _confusion(each, *rates), each.cells[each.counts])
                for meant, each in self._meant
            ]
        )

    def _log_probabilities(self, blur: float, lapse: float) -> Floats:
        given = [
            np.einsum("mc,mc->m", meant, _confusion(each, blur, lapse).T[each.cells])[each.counts]
            for meant, each in self._meant
        ]
        return np.log(np.concatenate(given))


def replayed(learner: Learner, observed: Observed, seed: int) -> WithMistakes:
    """For a learner with no formula: its probabilities are its frequencies in some replays."""
    frequencies = []
    for condition in observed.conditions:
        chosen = choices(learner, condition, seed, REPLAYS)
        shares = [(chosen == cell).mean(axis=0) for cell in range(condition.cell_count)]
        frequencies.append(np.column_stack(shares))
    return WithMistakes(frequencies, observed)


def repetition(observed: Observed) -> WithMistakes:
    """The simple rule of repeating one's last move."""
    meant = []
    for condition in observed.conditions:
        meant.append(np.eye(condition.cell_count)[np.roll(condition.cells, 1)])
        meant[-1][condition.afresh] = 1 / condition.cell_count
    return WithMistakes(meant, observed)


def _confusion(condition: Condition, blur: float, lapse: float) -> Floats:
    """The probability of each [cell meant, cell played]."""
    points = np.linspace(0, 1, condition.cell_count)
    near = np.exp(-(((points[:, None] - points) / blur) ** 2) / 2)
    return (1 - lapse) * near / near.sum(axis=1, keepdims=True) + lapse / len(points)
