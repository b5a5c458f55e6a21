"""How often the intervals and tests of `coordlab fit` are right about simulated studies.

Usage: python benchmarks/fit_recovery.py [coverage|treatments]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import coordlab
from coordlab.fitting import treatments
from coordlab.fitting.fit import estimator_for
from coordlab.fitting.observed import observe
from coordlab.loading.learners import resolve_learner


class Follower:
    """Repeats its move, or else plays the lowest that it saw and now and then one step higher."""

    def __init__(self, game, daring=0.1, inertia=0.1):
        self.daring, self.inertia, self.own = daring, inertia, None

    def choose(self, game, rng):
        if self.own is None:
            return rng.choice(game.actions)
        repeats, dares = rng.random(2) < (self.inertia, self.daring)
        return self.own if repeats else min(self.lowest + int(dares), game.highest)

    def learn(self, game, own, others):
        self.own, self.lowest = own, min(others)


STUDIES, PAIRS_OF_TREATMENTS = 40, 200
EWA = {"delta": 0.8, "phi": 0.6, "rho": 0.3, "sensitivity": 12, "optimism": 0.4}
PEOPLE = {"team_pull": 1, "later_response": 3, "stickiness": 1.2, "recency": 0.6, "turns": 3}
MANAGER = Path(__file__).parents[1] / "examples" / "manager.toml"
FOURS = coordlab.load_design("van_huyck", group_size=4)
CASES = [
    ("ewa", EWA, FOURS, 30),
    ("humanlike", PEOPLE, coordlab.load_design("min_effort"), 3),
    ("humanlike", PEOPLE, coordlab.load_design("battle_of_sexes"), 30),
    ("humanlike", PEOPLE, coordlab.load_design("stag_hunt"), 4),
    ("humanlike", PEOPLE, coordlab.load_design(MANAGER, treatment="neutral"), 20),
    (f"{__name__}:Follower", {"daring": 0.6, "inertia": 0.35}, FOURS, 8),
]


def estimated(name, truth, design, sessions, seed):
    agent = f"{name}:" + ",".join(f"{key}={value}" for key, value in truth.items())
    table = coordlab.simulate(design, agent, runs=sessions, seed=seed)
    observed = observe(table, len(table), np.random.default_rng(0))
    estimator = estimator_for(resolve_learner(name, design), set(), observed, 10**6 + 3 * seed)
    return estimator.estimate(np.ones(observed.unit_count, bool))


def coverage():
    for name, truth, design, sessions in CASES:
        held = [
            (each.parameter, each.low <= truth.get(each.parameter, each.default) <= each.high)
            for seed in range(STUDIES)
            for each in estimated(name, truth, design, sessions, seed).parameters
        ]
        shares = pd.DataFrame(held).groupby(0)[1].mean()
        print(
            f"{name}, {sessions} sessions of {design.game}: {shares.mean():.0%} of intervals hold "
            f"the truth; the fewest, {shares.min():.0%}, for {shares.idxmin()}",
            flush=True,
        )


def false_positives():
    for groups in (4, 8, 30):
        found = []
        for pair in range(PAIRS_OF_TREATMENTS):
            arms = {arm: estimated("ewa", EWA, FOURS, groups, 2 * pair + arm) for arm in (0, 1)}
            found.append((treatments.differences({"ewa": arms})["p_holm"] < 0.05).any())
        print(f"ewa, {groups} groups an arm: {np.mean(found):.1%} find a difference", flush=True)


if __name__ == "__main__":
    parts = {"coverage": coverage, "treatments": false_positives}
    for part in sys.argv[1:] or parts:
        parts[part]()
