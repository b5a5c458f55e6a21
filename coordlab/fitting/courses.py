"""The course of real play, beside what the fitted learners do when they play each other."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from coordlab.analysis.samples import GROUP
from coordlab.design import Design
from coordlab.fitting.fit import Fit
from coordlab.fitting.observed import Part
from coordlab.simulation import simulate

OBSERVED = "(observed)"
MOST_DESIGNS, MOST_SERIES = 4, 6

_MOVES, _FEWEST_RUNS = 30_000, 4  # simulated for each learner and design
_MET = 0.1  # continuous moves this close have met


class Courses(NamedTuple):
    design: Design
    by_round: pd.DataFrame  # learner, series, round, mean, low, high
    summary: pd.DataFrame  # learner, error, spread
    among_agents: bool  # every observed group held an agent


def courses(fit: Fit) -> list[Courses]:
    """For the designs with the most moves."""
    parts = sorted(fit.observed.parts, key=lambda part: -part.counts.sum())
    return [_courses(fit, part) for part in parts[:MOST_DESIGNS]]


def _courses(fit: Fit, part: Part) -> Courses:
    design, table = part.design, part.table
    alone = table["counts"] & ((table["agent_in_group"] == 0) | fit.observed.simulated)
    real = _series(table, design, alone if alone.any() else table["counts"])
    shown = real["series"].value_counts().index[:MOST_SERIES]
    played = {OBSERVED: real[real["series"].isin(shown)]}
    runs = max(_FEWEST_RUNS, _MOVES // (design.periods * design.participants))
    for name, estimate in fit.estimates.items():
        decisions = simulate(design, estimate.learner, runs=runs, seed=fit.seed)
        played[name] = _series(decisions, design, decisions["round"] > 0)
    people = (
        played[OBSERVED].groupby(["series", "round"], sort=False)["value"].agg(["mean", "size"])
    )
    by_round, summary = [], []
    for name, values in played.items():
        ours = (
            values.groupby(["series", "round"])["value"].agg(["mean", "std"]).reindex(people.index)
        )
        # Where a study of the observed size would fall 95 times in 100, if the learner were true.
        reach = 1.96 * ours["std"] / np.sqrt(people["size"]) if name != OBSERVED else np.nan
        band = {"low": ours["mean"] - reach, "high": ours["mean"] + reach}
        by_round.append(ours[["mean"]].assign(**band).reset_index().assign(learner=name))
        error = (ours["mean"] - people["mean"]).abs().mean() if name != OBSERVED else np.nan
        summary.append((name, error, _spread(values[values["series"].isin(shown)], real)))
    return Courses(
        design,
        pd.concat(by_round)[["learner", "series", "round", "mean", "low", "high"]],
        pd.DataFrame(summary, columns=["learner", "error", "spread"]),
        not alone.any(),
    )


def _series(table: pd.DataFrame, design: Design, kept: pd.Series) -> pd.DataFrame:
    """Each group's value in each series and round. Rematched seats make one group."""
    group = table.groupby(GROUP[: 2 if design.matching == "round" else 3], observed=True).ngroup()
    action = table["action"].astype(float)
    if design.game == "min_effort":
        series = {
            f"mean effort at cost {cost:g}": action[table["cost"] == cost]
            for cost in sorted(table["cost"].unique())
        }
    else:
        pair = action.groupby([table[key] for key in [*GROUP, "round"]], observed=True)
        met = pair.transform("max") - pair.transform("min") <= _MET
        series = {"share of pairs that meet": met}
        if design.matching == "block":
            before = action.where(met).groupby([group, table["seat"]]).shift()
            series["share that take turns"] = met & ((action - before).abs() > 0.5)
    means = {
        name: values.astype(float)[kept].groupby([group, table["round"]]).mean()
        for name, values in series.items()
    }
    return pd.concat(means, names=["series", "group", "round"]).rename("value").reset_index()


def _spread(values: pd.DataFrame, real: pd.DataFrame) -> float:
    """The standard deviation between groups of their mean over the later half of the rounds."""
    last = real["round"].max()
    late = values[values["round"].between(last // 2 + 1, last)]
    variances = late.groupby(["series", "group"])["value"].mean().groupby("series").var()
    return float(np.sqrt(variances.mean()))
