"""The ways in which some interchangeable seats can choose, without regard to who chooses what.

A lineup is those seats' actions in rising order, each as its place in the list of actions.
"""

from functools import cached_property
from itertools import chain, combinations_with_replacement
from math import comb

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from agents.kernels import Floats, Ints

_NO_CHANCE = 1e-300  # in place of 0, which has no logarithm
_LEAST_LOG = -200.0


class Lineups:
    def __init__(self, seats: int, actions: int) -> None:
        self.seats, self.actions = seats, actions

    @property
    def count(self) -> int:
        return comb(self.seats + self.actions - 1, self.seats)

    @cached_property
    def listed(self) -> Ints:
        """At [lineup, seat]."""
        falling = combinations_with_replacement(reversed(range(self.actions)), self.seats)
        flat: NDArray = np.fromiter(chain.from_iterable(falling), np.int8)  # bytes, to save memory
        return flat.reshape(self.count, self.seats)[::-1, ::-1]

    def place_of(self, choices: Ints) -> Ints:
        """Where in `listed` the lineup of each row of choices is, by the combinatorial numbers."""
        return self._places[np.arange(self.seats), np.sort(choices)].sum(axis=-1)

    def chances(self, mix: Floats) -> Floats:
        """Of each lineup, if the seats draw independently from a mix. The last axis is the mix."""
        tallies, log_orders = self._tallies
        logs = np.log(np.maximum(mix, _NO_CHANCE)) @ tallies
        logs += log_orders
        # Most lineups of a narrow mix cannot occur, and need no time.
        return np.exp(logs, out=np.zeros_like(logs), where=logs > _LEAST_LOG)

    @cached_property
    def _places(self) -> Ints:
        places = [comb(a + n, n + 1) for n in range(self.seats) for a in range(self.actions)]
        return np.array(places, np.int64).reshape(self.seats, self.actions)

    @cached_property
    def _tallies(self) -> tuple[Floats, Floats]:
        tallies = np.array([(self.listed == a).sum(axis=1) for a in range(self.actions)], float)
        return tallies, gammaln(self.seats + 1) - gammaln(tallies + 1).sum(axis=0)


class Extremes(Lineups):
    """One lineup stands for all that have the same lowest and the same highest action.

    Fifteen seats with seven actions have 54,264 lineups, and only 28 of these.
    """

    def __init__(self, seats: int, actions: int) -> None:
        super().__init__(seats, actions)
        self._ends = Lineups(2, actions)

    @property
    def count(self) -> int:
        return self._ends.count

    @cached_property
    def listed(self) -> Ints:
        return self._ends.listed.repeat([1, self.seats - 1], axis=1)

    def place_of(self, choices: Ints) -> Ints:
        return self._ends.place_of(np.stack([choices.min(axis=-1), choices.max(axis=-1)], axis=-1))

    def chances(self, mix: Floats) -> Floats:
        low, high = self._ends.listed.T
        up_to = mix.cumsum(axis=-1)
        below = up_to - mix

        def all_between(lower: Floats, upper: Floats) -> Floats:
            return np.maximum(upper[..., high] - lower[..., low], 0) ** self.seats

        # All are within the two ends, less the cases in which nobody is at one of them.
        with_highest = all_between(below, up_to) - all_between(below, below)
        return with_highest - (all_between(up_to, up_to) - all_between(up_to, below))
