"""What the ways of fitting a learner have in common."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from agents import Learner
from agents.kernels import TIE, Floats, Ints

WEAKLY_IDENTIFIED = "the data say little"

Chosen = NDArray[np.bool_]  # for each independent unit, whether a fit may use it


class Parameter(NamedTuple):
    """A fitted parameter with its 95% interval."""

    parameter: str
    estimate: float
    low: float
    high: float
    default: float
    meaning: str
    note: str


class Fitted(NamedTuple):
    learner: Learner
    parameters: list[Parameter]
    converged: bool = True
    log_likelihood: float = np.nan  # of the moves that it was fitted to
    degrees_of_freedom: int = 0  # the fitted numbers that have an effect on that likelihood


class Scores(NamedTuple):
    """How well each fitted move was predicted."""

    log_probability: Floats
    hit: Floats  # 1 if it was the likeliest move, 1/2 if it was one of two, and so on


class Estimator(Protocol):
    def estimate(self, units: Chosen) -> Fitted: ...

    def predict(self, training: Chosen) -> Scores:
        """Every move's scores, from a fit to the training units alone."""


def scores_of(probabilities: Floats, cells: Ints) -> Scores:
    """`probabilities` is [move, cell], and `cells` are the moves that were made."""
    made = np.arange(len(cells)), cells
    likeliest = probabilities >= probabilities.max(axis=1, keepdims=True) - TIE
    return Scores(np.log(probabilities[made]), likeliest[made] / likeliest.sum(axis=1))


def joined(scores: list[Scores]) -> Scores:
    return Scores(*map(np.concatenate, zip(*scores, strict=True)))
