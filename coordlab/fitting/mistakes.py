"""Predicts with a rule that would give some human moves a probability of zero.

The rule is allowed two kinds of mistake, at fitted rates: a nearby answer, where the answers have
an order, and an answer at random.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from agents import Learner
from agents.games import Options
from agents.kernels import Floats
from coordlab.fitting.estimators import Chosen, Fitted, Parameter, Scores, joined, scores_of
from coordlab.fitting.histories import Condition
from coordlab.fitting.observed import Observed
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

    def fitted(self, learner: Learner, parameters: list[Parameter], units: Chosen) -> Fitted:
        """The learner, with its likelihood at the best rates of the two kinds of mistake."""
        best = float(self.log_likelihoods[:, units].sum(axis=1).max())
        return Fitted(learner, parameters, True, best, len(parameters) + len(_RATES[0]))

    def predict(self, training: Chosen) -> Scores:
        rates = _RATES[self.log_likelihoods[:, training].sum(axis=1).argmax()]
        return joined(
            [
                scores_of(_played(meant, each, *rates)[each.counts], each.cells[each.counts])
                for meant, each in self._meant
            ]
        )

    def _log_probabilities(self, blur: float, lapse: float) -> Floats:
        given = [
            _played(meant, each, blur, lapse)[each.counts, each.cells[each.counts]]
            for meant, each in self._meant
        ]
        return np.log(np.concatenate(given))


def replayed(learner: Learner, observed: Observed, seed: int, times: int = 1) -> WithMistakes:
    """For a learner with no formula: its probabilities are its frequencies in some replays."""
    frequencies = []
    for condition in observed.conditions:
        chosen = choices(learner, condition, seed, REPLAYS, times)
        shares = [(chosen == cell).mean(axis=0) for cell in range(condition.widths.max())]
        frequencies.append(np.column_stack(shares))
    return WithMistakes(frequencies, observed)


def repetition(observed: Observed) -> WithMistakes:
    """The simple rule of repeating one's last answer to the same question."""
    meant = []
    for condition in observed.conditions:
        meant.append(own := np.zeros((len(condition.cells), condition.widths.max())))
        for _, options, moves in condition.questions:
            width, spells = len(options.cells), condition.spells[moves]
            last = np.eye(width)[np.roll(condition.cells[moves], 1)]
            last[np.diff(spells, prepend=-1) != 0] = 1 / width
            own[moves, :width] = last
    return WithMistakes(meant, observed)


def _played(meant: Floats, condition: Condition, blur: float, lapse: float) -> Floats:
    """The probability of each [move, cell], with the mistakes."""
    played = np.zeros_like(meant)
    for _, options, moves in condition.questions:
        width = len(options.cells)
        played[moves, :width] = meant[moves, :width] @ _confusion(options, blur, lapse)
    return played


def _confusion(options: Options, blur: float, lapse: float) -> Floats:
    """The probability of each [cell meant, cell played]."""
    points = (options.cells - options.lowest) / (options.highest - options.lowest)
    near = np.exp(-(((points[:, None] - points) / blur) ** 2) / 2)
    near = near if options.ordered else np.eye(len(points))
    return (1 - lapse) * near / near.sum(axis=1, keepdims=True) + lapse / len(points)
