"""The answers to a game's questions: by round, and against what the seat had been shown."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.kernels import Floats
from coordlab.analysis import series
from coordlab.analysis.factors import level_means
from coordlab.analysis.measures import MOST_SHARES
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.seats import Question
from coordlab.analysis.shown import Cue

MOST_LEVELS = 15  # something that was shown with more values than this is cut into intervals
_INTERVALS = 12  # at most


class Summary(NamedTuple):
    """The mean of a question's answers, or the share of one of them."""

    answer: str  # empty for the mean
    title: str
    series: series.SeatMean
    is_main: bool  # whether a figure shows it


def summaries(question: Question) -> Iterator[Summary]:
    name, actions, labels = question.name, question.actions, question.labels
    seats, whose = (question.seats, f", {question.role}") if question.role else ((), "")
    is_binary = len(actions.labels) == 2
    if actions.ordered:
        yield Summary(
            "", f"{question.title}{whose}: mean", series.mean_of(name, seats), not is_binary
        )
    if not actions.ordered or len(labels) <= MOST_SHARES:
        # Of two shares, one says all.
        telling = actions.highest if question.mean_says_most else actions.lowest
        for value, word in labels.items():
            is_main = value == telling if is_binary else not actions.ordered
            title = f"{question.title}{whose}: share of {word}"
            yield Summary(word, title, series.share(name, value, seats), is_main)


def interval_width(shown: Sequence[Floats]) -> float:
    """A round width that cuts the values into a few intervals, or 0 if they are few already."""
    values = np.unique(
        np.concatenate([pd.unique(each[~np.isnan(each)]) for each in shown]).round(9)
    )
    if len(values) <= MOST_LEVELS:
        return 0.0
    least = (values[-1] - values[0]) / _INTERVALS
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * step for step in (1, 2, 2.5, 5, 10) if power * step >= least)


def against(
    designs: Sequence[Rounds], summary: Summary, shown: Sequence[Floats], width: float
) -> pd.DataFrame:
    """A row for each value or interval of `shown`, which has an array by row for each design.

    `value` is the mean over decisions, and `se` is clustered by independent unit.
    """
    tables = []
    for rounds, values in zip(designs, shown, strict=True):
        answers = summary.series.of_seats(rounds)
        known = rounds.counts & ~np.isnan(answers) & ~np.isnan(values)
        level = np.floor((values[known] / width).round(9)) * width if width else values[known]
        unit = rounds.unit.repeat(rounds.sizes)[known]
        tables.append(pd.DataFrame({"from": level.round(9), "unit": unit, "value": answers[known]}))
    units = pd.concat(tables).groupby(["from", "unit"], as_index=False)["value"]
    means = level_means(units.agg(mean="mean", n="size").assign(variance=0.0), "from")
    means = means.rename(columns={"mean": "value", "groups": "units"})
    return means.assign(to=(means["from"] + width).round(9)).drop(columns="se_paper")


def of_parameter(name: str, value: float) -> Cue:
    return Cue(name, name, lambda rounds: np.full(len(rounds.table_rows), value))
