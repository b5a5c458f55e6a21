"""Myung and Romero, Figs. 4 and 5: where three learners converge in groups of different sizes."""

import numpy as np
import pandas as pd

from agents.kernels import Floats
from coordlab.replication.bench import LEARNERS, Bench
from coordlab.replication.claims import FIT, Claim, Findings
from coordlab.replication.estimates import mean, slope, smallest

SIZES = (2, 3, 4, 5, 6)
PAIRS = {"fictitious": "0.51", "evolutionary": "0.49", "pattern": "0.94"}
_AGREEMENT = {"fictitious": ">= 0.99", "evolutionary": ">= 0.98", "pattern": ">= 0.99"}


def study(bench: Bench) -> Findings:
    claims, means, samples, pairs = [], [], [], {}
    for learner in LEARNERS:
        played = [bench.play("min_effort_continuous", learner, group_size=size) for size in SIZES]
        points = np.stack([runs.convergence_point() for runs in played], axis=1)
        agreement = np.stack([runs.coordination() for runs in played], axis=1)
        claims += _claims(learner, points, agreement)
        pairs[learner] = points[:, 0]
        for size, point, agreed in zip(SIZES, points.T, agreement.T, strict=True):
            means.append((learner, size, *mean(point), agreed.mean()))
            samples.append(pd.DataFrame({"learner": learner, "group size": size, "point": point}))
    lead = np.stack([pairs["pattern"] - pairs[other] for other in LEARNERS[:2]], axis=1)
    claims.append(
        Claim(
            "Fig. 5: pattern pairs end above both other learners' (lead)",
            "> 0",
            smallest(lead),
            FIT,
        )
    )
    columns = ["learner", "group size", "convergence point", "low", "high", "agreement"]
    tables = {
        "group_size": pd.DataFrame(means, columns=columns),
        "convergence_points": pd.concat(samples),
    }
    return Findings(claims, tables)


def _claims(learner: str, points: Floats, agreement: Floats) -> list[Claim]:
    drops = -np.diff(points, axis=1)
    return [
        Claim(
            f"Fig. 5, {learner}: convergence point of pairs",
            PAIRS[learner],
            mean(points[:, 0]),
            FIT,
        ),
        Claim(
            f"Fig. 4, {learner}: larger groups converge lower (slope per player)",
            "< 0",
            slope(SIZES, points),
        ),
        Claim(
            f"Fig. 5, {learner}: the largest drop is from 2 players to 3 (lead over the next)",
            "> 0",
            smallest(drops[:, :1] - drops[:, 1:]),
        ),
        Claim(
            f"Fig. 4, {learner}: all play within 0.05 of each other (share of the last 10 rounds)",
            _AGREEMENT[learner],
            mean(agreement),
        ),
    ]
