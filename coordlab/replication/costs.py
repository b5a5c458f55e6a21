"""Myung and Romero, Figs. 6 and 7 and the three hypotheses: what the cost of effort changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage

from agents.kernels import Floats
from coordlab.analysis import published
from coordlab.analysis.measures import LATE_EFFORT
from coordlab.replication.bench import RUNS, Bench, Runs
from coordlab.replication.claims import PROBE, Claim, Findings
from coordlab.replication.estimates import joint_intervals, largest, mean, slope

COSTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
HIGH_COSTS = (0.9, 0.95, 0.99)
LAB_COSTS = tuple(map(int, published.COSTS))
SEARCH_RUNS = 10 * RUNS  # so that a small effect is not missed
SHORT = 4  # rounds: the horizon at which the paper finds hypothesis 3 strongest

_PEOPLE = {
    "late effort": published.MEANS["effort"],
    "payoff, 4 rounds": published.MEANS["early_payoff"],
    "payoff, 15 rounds": published.MEANS["payoff"],
}


def simulated(
    bench: Bench, costs: Sequence[float], learner: str = "pattern", **options: Any
) -> Iterator[Runs]:
    """The paper's simulated design at each cost."""
    for cost in costs:
        yield bench.play("min_effort_continuous", learner, costs=cost, rounds=50, **options)


def laboratory(bench: Bench, **options: Any) -> Iterator[Runs]:
    """The laboratory design at each cost. Learners start afresh in each block, so one will do."""
    for cost in LAB_COSTS:
        yield bench.play(
            "min_effort", "pattern", runs=SEARCH_RUNS, costs=cost, participants=4, blocks=1,
            **options,
        )  # fmt: skip


def by_cost(measure: Callable[[Runs], np.ndarray], sweep: Iterable[Runs]) -> Floats:
    """A measure of each run, as [run, cost, ...]."""
    return np.stack([measure(runs) for runs in sweep], axis=1)


def payoff_by_horizon(runs: Runs) -> Floats:
    """The mean payoff over the first round, the first two, and so on."""
    totals = runs["payoff"].mean(axis=2).cumsum(axis=1)
    return totals / np.arange(1, totals.shape[1] + 1)


def rises(payoffs: Floats) -> Floats:
    """The payoff at each cost less that at the cost below, as [run, step, horizon - 1]."""
    return np.diff(payoffs, axis=1)


def study(bench: Bench) -> Findings:
    sweep = list(simulated(bench, COSTS, inner_state=True))
    points = by_cost(Runs.convergence_point, sweep)
    speeds = by_cost(Runs.converged_in_confidence, sweep)
    payoffs = by_cost(payoff_by_horizon, sweep)
    claims = [
        Claim(
            "Fig. 6a, hypothesis 1: higher costs converge lower (slope)",
            "< 0",
            slope(COSTS, points),
        ),
        Claim(
            "Fig. 6b, hypothesis 2: higher costs converge sooner (slope, in rounds)",
            "< 0",
            slope(COSTS, speeds),
        ),
        Claim(
            "Fig. 7, hypothesis 3: some higher cost from 0.1 to 0.9 pays more (largest rise)",
            "> 0",
            largest(rises(payoffs)),
        ),
        Claim(
            "Fig. 7: the gap in payoff between costs 0.8 and 0.9 shrinks from 4 rounds to 50",
            "< 0",
            mean(_gap(payoffs, 50) - _gap(payoffs, SHORT)),
        ),
    ]
    convergence = [
        (measure, cost, *mean(sample))
        for measure, samples in {"convergence point": points, "convergence round": speeds}.items()
        for cost, sample in zip(COSTS, samples.T, strict=True)
    ]
    by_horizon = pd.DataFrame(payoffs.mean(axis=0).T, columns=COSTS)
    tables = {
        "cost_sweep": pd.DataFrame(convergence, columns=["measure", "cost", "mean", "low", "high"]),
        "payoff_by_horizon": by_horizon.assign(rounds=by_horizon.index + 1).melt(
            "rounds", var_name="cost", value_name="payoff"
        ),
    }
    return Findings(claims, tables)


def _gap(payoffs: Floats, horizon: int) -> Floats:
    """Each run's difference between the two highest costs, signed so that the mean is its size."""
    difference = rises(payoffs)[:, -1, horizon - 1]
    return difference * np.sign(difference.mean())


def search(bench: Bench) -> Findings:
    """Hypothesis 3 with ten times the runs, at higher costs, and in the laboratory design."""
    lab = list(laboratory(bench))
    lab_payoffs = by_cost(payoff_by_horizon, lab)
    costs = COSTS + HIGH_COSTS[1:]
    steps = rises(by_cost(payoff_by_horizon, simulated(bench, costs, runs=SEARCH_RUNS)))
    searched = {
        "simulated design": (costs, steps),
        "laboratory design": (LAB_COSTS, rises(lab_payoffs)),
        "laboratory design, all efforts shown": (
            LAB_COSTS,
            rises(by_cost(payoff_by_horizon, laboratory(bench, feedback="all"))),
        ),
    }
    late = by_cost(lambda runs: runs.outcome(LATE_EFFORT, published.LATE_ROUNDS), lab)
    unanimous = by_cost(lambda runs: runs.coordination(runs.rounds.game.rounds), lab)
    top = rises(lab_payoffs)[:, -1]
    claims = [
        Claim(
            "Hypothesis 3, ten times the runs: some higher cost up to 0.9 pays more (largest rise)",
            "> 0",
            largest(steps[:, : len(COSTS) - 1]),
        ),
        Claim(
            "Hypothesis 3, past the paper's costs: some cost up to 0.99 pays more (largest rise)",
            "> 0",
            largest(steps),
        ),
        Claim(
            "Hypothesis 1, laboratory design: late effort is lower at cost 990 than at 50",
            "< 0",
            mean(late[:, -1] - late[:, 0]),
        ),
        Claim(
            "Hypothesis 2, laboratory design: more rounds are unanimous at cost 990 than at 50",
            "> 0",
            mean(unanimous[:, -1] - unanimous[:, 0]),
        ),
        *(
            Claim(
                f"Hypothesis 3, laboratory design: 990 pays more than 950 over {rounds} rounds",
                "> 0",
                mean(top[:, rounds - 1]),
            )
            for rounds in (SHORT, 15)
        ),
        Claim(
            "Hypothesis 3, laboratory design: that lead is larger over 4 rounds than over 15",
            "> 0",
            mean(top[:, SHORT - 1] - top[:, -1]),
        ),
    ]
    ours = [late, lab_payoffs[..., SHORT - 1], lab_payoffs[..., -1]]
    compared: dict[str, object] = {"cost": LAB_COSTS}
    for (measure, people), sample in zip(_PEOPLE.items(), ours, strict=True):
        compared |= {f"{measure}: pattern": sample.mean(axis=0), f"{measure}: people": people}
    tables = {
        "rises": pd.concat([_rise_table(name, *found) for name, found in searched.items()]),
        "clear_rises": pd.DataFrame(
            [row for name, found in searched.items() for row in clear_rises(name, *found)],
            columns=["design", "costs", "horizons", "largest rise", "at horizon"],
        ),
        "laboratory": pd.DataFrame(compared, dtype=float),
    }
    return Findings([replace(claim, kind=PROBE) for claim in claims], tables)


def clear_rises(design: str, costs: Sequence[float], steps: Floats) -> Iterator[tuple[object, ...]]:
    """Each unbroken stretch of horizons over which the next cost pays significantly more."""
    means, low, _ = joint_intervals(steps)
    for step, (lower, higher) in enumerate(pairwise(costs)):
        for (span,) in ndimage.find_objects(ndimage.label(low[step] > 0)[0]):
            best = span.start + means[step, span].argmax()
            horizons = f"{span.start + 1} to {span.stop}"
            yield design, f"{lower} to {higher}", horizons, means[step, best], best + 1


def _rise_table(design: str, costs: Sequence[float], steps: Floats) -> pd.DataFrame:
    rows = [
        (design, f"{lower} to {higher}", horizon + 1, *mean(steps[:, step, horizon]))
        for step, (lower, higher) in enumerate(pairwise(costs))
        for horizon in range(steps.shape[2])
    ]
    return pd.DataFrame(rows, columns=["design", "costs", "rounds", "rise", "low", "high"])
