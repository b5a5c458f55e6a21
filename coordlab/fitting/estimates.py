"""What fitting one learner gives, whichever way it was fitted."""

from typing import NamedTuple

import numpy as np

from agents import Learner
from agents.kernels import TIE, Floats, Ints

LITTLE = "the data say little"


class Interval(NamedTuple):
    """A fitted parameter's 95% interval."""

    low: float
    high: float
    note: str


class Scores(NamedTuple):
    """For each move that counts, from a fit that left its group out."""

    log_chance: Floats
    hit: Floats  # 1 if it was the likeliest move; a tie shares that


class Estimate(NamedTuple):
    learner: Learner
    intervals: dict[str, Interval]
    scores: Scores
    converged: bool = True


def scores_of(chances: Floats, cells: Ints) -> Scores:
    """`chances` is [move, cell], and `cells` are the moves that were made."""
    given = chances[np.arange(len(cells)), cells]
    likeliest = chances >= chances.max(axis=1, keepdims=True) - TIE
    return Scores(np.log(given), likeliest[np.arange(len(cells)), cells] / likeliest.sum(axis=1))


def joined(parts: list[Scores]) -> Scores:
    return Scores(*map(np.concatenate, zip(*parts, strict=True)))


def held_out(by_fold: list[Scores], folds: Ints) -> Scores:
    """Each move's scores from the fit that left out its fold."""
    return Scores(*np.array(by_fold)[folds, :, np.arange(len(folds))].T)
