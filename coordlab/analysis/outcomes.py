"""A measure's values for each group, each independent unit, each session and each round."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from agents.kernels import Floats, Ints
from coordlab.analysis.effects import Effect
from coordlab.analysis.measure import Measure
from coordlab.analysis.rounds import Rounds, Values, pooled
from coordlab.analysis.series import SeatMean, Series
from coordlab.analysis.units import combined


def group_outcomes(rounds: Rounds, measure: Measure, variance: bool = False) -> pd.DataFrame:
    """A row for each group that has the outcome: its `mean`, and `n` observations behind that.

    The other columns are session, block, group, cost and unit. With `variance`, the sample variance
    of the observations is added, which only Myung and Romero's own test needs.
    """
    outcome, entries = measure.by_group(rounds), rounds.first_entries
    table = rounds.places(
        entries,
        cost=rounds.cost[entries],
        unit=rounds.unit[entries],
        mean=outcome.mean,
        n=outcome.weight.astype(np.int64),
        **({"variance": _variance(rounds, measure, outcome)} if variance else {}),
    )
    return table if outcome.weight.all() else table[outcome.weight > 0].reset_index(drop=True)


def unit_means(groups: pd.DataFrame) -> pd.DataFrame:
    """From `group_outcomes`: the `mean` of each unit's groups. A treatment's mean is their mean."""
    keys = [key for key in ("treatment", "session", "unit") if key in groups]
    return groups.groupby(keys, observed=True, sort=False, as_index=False)[["mean"]].mean()


def unit_outcomes(rounds: Rounds, measure: Measure, *apart: Ints) -> tuple[Ints, Values]:
    """`unit_means` as arrays: the first entry of each unit, and the mean of its groups.

    A unit gets a separate mean for each value of the arrays in `apart`, such as each block.
    """
    entries = rounds.first_entries
    key = combined(rounds.unit[entries], *(labels[entries] for labels in apart))
    _, first, unit = np.unique(key, return_index=True, return_inverse=True)
    return entries[first], pooled(_counted_once(measure.by_group(rounds)), unit)


def session_outcomes(rounds: Rounds, measure: Measure) -> Floats:
    """The mean of each session's `unit_means`, in the order of sessions, or NaN if it has none."""
    entries, units = unit_outcomes(rounds, measure)
    mean, count = pooled(_counted_once(units), rounds.session[entries])
    return np.where(count > 0, mean, np.nan)


def round_means(designs: Sequence[Rounds], series: Series, by: Sequence[str] = ()) -> pd.DataFrame:
    """The `mean` of a series in each round, and `n` observations behind it.

    `by` may name "block" and "cost", which then get rows of their own.
    """
    keys = [*by, "round"]
    labels = {key: np.concatenate([getattr(each, key) for each in designs]) for key in keys}
    values = Values(*map(np.concatenate, zip(*map(series, designs), strict=True)))
    code = combined(*(pd.factorize(label, sort=True)[0] for label in labels.values()))
    _, entries, codes = np.unique(code, return_index=True, return_inverse=True)
    mean, weight = pooled(values, codes)
    table = pd.DataFrame({key: label[entries] for key, label in labels.items()})
    return table.assign(mean=mean, n=weight.astype(np.int64))[weight > 0].reset_index(drop=True)


def round_intervals(
    designs: Sequence[Rounds], series: Series, cost: float | None = None
) -> pd.DataFrame:
    """In each round: the `mean` of the `units`' means, and its 95% interval from `low` to `high`.

    With a `cost`, only the groups that had it count.
    """
    by_unit = pd.DataFrame({"round": np.empty(0, int), "mean": np.empty(0)})
    if designs:
        round, unit, costs = (
            np.concatenate([getattr(each, key) for each in designs])
            for key in ("round", "unit", "cost")
        )
        values = Values(*map(np.concatenate, zip(*map(series, designs), strict=True)))
        codes, keys = pd.factorize(combined(unit, round))
        mean, weight = pooled(_counted_once(values), codes, cost is None or costs == cost)
        by_unit = pd.DataFrame({"round": keys % (round.max() + 1), "mean": mean})[weight > 0]
    table = by_unit.groupby("round")["mean"].agg(units="size", mean="mean", se="sem")
    margin = Effect(table["mean"], table.pop("se"), table["units"] - 1).margin
    return table.assign(low=table["mean"] - margin, high=table["mean"] + margin).reset_index()


def _counted_once(values: Values) -> Values:
    return Values(values.mean, (values.weight > 0).astype(float))


def _variance(rounds: Rounds, measure: Measure, outcome: Values) -> Floats:
    """An observation is a decision where the measure has one for each seat, and else a round."""
    if measure.of_groups or not measure.series:
        return np.zeros(len(outcome.mean))
    centre = outcome.mean[rounds.lasting]
    if isinstance(measure.series, SeatMean):
        squares = rounds.own((measure.series.of_seats(rounds) - centre.repeat(rounds.sizes)) ** 2)
    else:
        values = measure.series(rounds)
        squares = Values((values.mean - centre) ** 2, values.weight)
    mean_square, n = rounds.by_group(squares, measure.within(rounds))
    return mean_square * n / np.maximum(n - 1, 1)
