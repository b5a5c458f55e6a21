"""Observed play round by round, beside what the fitted learners do when they play each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.games import Game
from coordlab.analysis import series
from coordlab.analysis.scope import Scope
from coordlab.analysis.seats import Question, questions
from coordlab.design import Design
from coordlab.fitting.fit import Fit
from coordlab.fitting.histories import own_stages
from coordlab.fitting.workload import simulated_runs
from coordlab.simulation import simulate

OBSERVED = "(observed)"
MOST_DESIGNS, MOST_SERIES = 4, 6


def _series_of(game: Game) -> dict[str, series.Series]:
    """What is drawn for a game: its answers, unless it has measures that say more."""
    if "alternation" in game.payoffs.measures:
        return {
            "share of pairs that meet": series.coordination,
            "share that take turns": series.turns,
        }
    if "late_effort" in game.payoffs.measures:
        return {"mean effort": series.action}
    asked = (question for question in questions(game) if question.name in own_stages(game))
    return {name: values for question in asked for name, values in _summaries(question)}


def _summaries(question: Question) -> Iterator[tuple[str, series.Series]]:
    """The mean, or else the share of each answer but the first, since the shares add up to 1."""
    name, actions, seats = question.name, question.actions, question.seats
    whose = f"{question.role.replace('Seat', 'seat')}'s " if question.role else ""
    if actions.ordered:
        yield f"{whose}mean {name}", series.mean_of(name, seats)
        return
    for answer in actions.values[1:]:
        yield f"{whose}share of {name} {answer:g}", series.share(name, answer, seats)


class Courses(NamedTuple):
    design: Design
    treatment: str
    by_round: pd.DataFrame  # learner, series, round, mean, low, high
    summary: pd.DataFrame  # learner, error, spread
    among_agents: bool  # every observed group held an agent


def courses(fit: Fit) -> list[Courses]:
    """The course of play in the designs and treatments with the most moves."""
    arms = [
        (condition.design, str(treatment), table)
        for condition in fit.observed.conditions
        for treatment, table in condition.table.groupby("treatment", sort=False)
        if table["counts"].any()
    ]
    largest = np.argsort([-table["counts"].sum() for *_, table in arms], kind="stable")
    shown = sorted((arms[at] for at in largest[:MOST_DESIGNS]), key=lambda arm: arm[2].index[0])
    return [_courses(fit, *arm) for arm in shown]


def _courses(fit: Fit, design: Design, treatment: str, table: pd.DataFrame) -> Courses:
    alone = (table["counts"] == table["answers"]) & (
        (table["agent_in_group"] == 0) | fit.observed.simulated
    )
    real = _series(table[alone] if alone.any() else table, design)
    shown = real["series"].value_counts().index[:MOST_SERIES]
    played = {OBSERVED: real[real["series"].isin(shown)]}
    runs = simulated_runs(design, len(table))
    for name, fitted in fit.fitted.items():
        decisions = simulate(design, fitted.learner, runs=runs, seed=fit.seed)
        played[name] = _series(decisions, design)
    people = (
        played[OBSERVED].groupby(["series", "round"], sort=False)["value"].agg(["mean", "size"])
    )
    by_round, summary = [], []
    for name, values in played.items():
        ours = (
            values.groupby(["series", "round"])["value"].agg(["mean", "std"]).reindex(people.index)
        )
        # Where a study of the observed size would fall 95 times in 100, if the learner were true.
        half_width = 1.96 * ours["std"] / np.sqrt(people["size"]) if name != OBSERVED else np.nan
        band = {"low": ours["mean"] - half_width, "high": ours["mean"] + half_width}
        by_round.append(ours[["mean"]].assign(**band).reset_index().assign(learner=name))
        error = (ours["mean"] - people["mean"]).abs().mean() if name != OBSERVED else np.nan
        summary.append((name, error, _spread(values[values["series"].isin(shown)], real)))
    return Courses(
        design,
        treatment,
        pd.concat(by_round)[["learner", "series", "round", "mean", "low", "high"]],
        pd.DataFrame(summary, columns=["learner", "error", "spread"]),
        not alone.any(),
    )


def _series(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each group's value in each series and round. A unit's redrawn groups count as one group."""
    listed, tables = isinstance(design.blocks, tuple), []
    # Blocks that are listed may differ, so each has series of its own.
    for block in [each.number for each in design.each_block if each.paid] if listed else [None]:
        rounds = Scope.of([design], block).rounds(table, design)
        if not len(rounds):
            continue
        costs = {cost: f" at cost {cost:g}" if "cost" in table else "" for cost in set(rounds.cost)}
        suffix = pd.Series(rounds.cost).map(costs) + (f", block {block}" if listed else "")
        for name, of_rounds in _series_of(rounds.game).items():
            mean, weight = of_rounds(rounds)
            columns = {"group": rounds.lasting, "round": rounds.round, "value": mean}
            tables.append(pd.DataFrame({"series": name + suffix} | columns)[weight > 0])
    return pd.concat(tables).groupby(["series", "group", "round"], as_index=False).mean()


def _spread(values: pd.DataFrame, real: pd.DataFrame) -> float:
    """The standard deviation between groups of their mean over the later half of the rounds."""
    last = real["round"].max()
    late = values[values["round"].between(last // 2 + 1, last)]
    variances = late.groupby(["series", "group"])["value"].mean().groupby("series").var()
    return float(np.sqrt(variances.mean()))
