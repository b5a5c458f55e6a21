"""How often the 95% intervals of `coordlab fit` hold the true parameters of simulated studies.

Usage: python benchmarks/fit_recovery.py
"""

import numpy as np
import pandas as pd

import coordlab
from coordlab.fitting.likelihood import Likelihood
from coordlab.fitting.observed import observe
from coordlab.learners import resolve_learner

STUDIES = 40
EWA = "ewa:delta=0.8,phi=0.6,rho=0.3,sensitivity=12,optimism=0.4"
EFFORT = "humanlike:opening=0.7,learning=0.5,inertia=0.3,teaching=0.5,noise=0.25,lapse=0.05"
BATTLE = "humanlike:opening=0.3,stubbornness=0.8,learning=0.3,response=1.2,inertia=3"
CASES = [
    (EWA, coordlab.load_design("van_huyck", group_size=4), 30),
    (EFFORT, coordlab.load_design("min_effort"), 3),
    (BATTLE, coordlab.load_design("battle_of_sexes"), 30),
]


def intervals(agent, design, sessions):
    truth = resolve_learner(agent, design)
    start = resolve_learner(truth.name, design)
    for seed in range(STUDIES):
        table = coordlab.simulate(design, truth, runs=sessions, seed=seed)
        observed = observe(table, len(table), np.random.default_rng(0))
        fitted = Likelihood(start, (), observed).estimate(np.ones(observed.unit_count, bool))
        for name, _, low, high, *_ in fitted.parameters:
            yield name, low <= getattr(truth, name) <= high


if __name__ == "__main__":
    for agent, design, sessions in CASES:
        held = pd.DataFrame(intervals(agent, design, sessions)).groupby(0)[1].mean()
        print(
            f"{agent.partition(':')[0]}, {sessions} sessions of {design.game}: {held.mean():.0%} "
            f"of intervals hold the truth; the fewest, {held.min():.0%}, for {held.idxmin()}"
        )
