"""Scores the calibrated learners, and checks the ranges that a plan draws from their errors."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from agents import Learner
from agents.ewa import Ewa
from agents.scripted import Random
from coordlab.fitting import trust
from coordlab.fitting.calibration.corpus import Case
from coordlab.fitting.calibration.trials import Trial
from coordlab.fitting.evidence import FIRST_MOVE, LATE_PLAY, MATCHING_MOVES, PAYOFF

_MOVES = 60_000  # for each case
_DRAWS = 0  # no search uses these


def judged(
    cases: Sequence[Case], fitted: Learner, left_out: Mapping[str, Learner]
) -> dict[str, Any]:
    """The evidence: distances by study, errors by case, and how well the ranges hold."""
    scores, errors = [], []
    for case in cases:
        trial, unseen = Trial(case, _MOVES), left_out[case.study]
        learners = {"left out": unseen, "fitted": fitted, "ewa": Ewa(), "random": Random()}
        row = {"study": case.study, "noise": case.noise}
        for name, learner in learners.items():
            figures = trial.figures(trial.played(learner, _DRAWS))
            row[name] = trial.distance(figures)
            if "action" in case.people:
                row[f"effort, {name}"] = trial.action_error(figures)
        scores.append(row)
        levels = trial.levels(trial.played(unseen, _DRAWS))
        about = {"study": case.study, "name": case.name, "levels": levels}
        # A design of repeated play is kept, so that `fit` can tell whose data it may have.
        about |= {"settings": case.settings} if LATE_PLAY in levels else {}
        errors.append(about | trust.described(trial.design.each_block[0]))
    by_study = pd.DataFrame(scores).groupby("study", sort=False).mean()
    studies = {
        name: own.dropna().to_dict() | {"parameters": asdict(left_out[str(name)])}
        for name, own in by_study.iterrows()
    }
    kinds = FIRST_MOVE, LATE_PLAY, MATCHING_MOVES, PAYOFF
    ranges = {kind: check_ranges(errors, kind) for kind in kinds}
    return {"studies": studies, "ranges": ranges, "cases": errors}


def check_ranges(cases: Sequence[trust.Case], kind: str) -> dict[str, float]:
    """For each pair of treatments, a range is drawn from the errors of the other studies alone."""
    rows = []
    for weight, one, other in trust.pairs_of_treatments(cases, kind):
        rest = [case for case in cases if case["study"] != one["study"]]
        half = trust.half_range(rest, kind, {*one["features"], *other["features"]})
        people, agents = np.subtract(one["levels"][kind], other["levels"][kind])
        rows.append((weight, abs(people - agents) <= half, people * agents > 0, half))
    weights, *columns = np.array(rows, float).T
    held, signs, half_width = (np.average(column, weights=weights) for column in columns)
    counts = {"pairs": len(rows), "studies": round(weights.sum())}
    return counts | {"held": held, "sign right": signs, "half width": half_width}
