import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from coordlab import load_design
from coordlab.simulation.seating import seat_runs

LAB = load_design("min_effort")
RUNS = np.arange(1, 401)


def seated(design, seed, runs, agents=()):
    """The participant at each [run, block, place], and the cost at each [run, block, group]."""
    blocks = seat_runs(design, seed, runs, 0 * runs, None, agents).blocks
    return np.hstack([b.seating for b in blocks]), np.stack([b.costs for b in blocks], axis=1)


def agents_by_group(placement, agents, seed):
    design = load_design(LAB, agent_placement=placement)
    seating = seated(design, seed, RUNS[:1], agents)[0][0]
    assert (np.sort(seating) == np.arange(20)).all()
    return np.isin(seating, list(agents)).reshape(5, 5, 4).sum(axis=2)


@given(st.sets(st.integers(0, 19)), st.integers(0, 10**9))
def test_agents_are_packed_into_the_fewest_groups_or_spread_evenly(agents, seed):
    packed, spread = (agents_by_group(way, agents, seed) for way in ("pack", "spread"))
    assert ((packed > 0).sum(axis=1) == math.ceil(len(agents) / 4)).all()
    assert (np.ptp(spread, axis=1) <= 1).all()


def test_every_person_is_equally_likely_to_sit_with_the_agents():
    groups = seated(LAB, 1, RUNS, [17, 18, 19])[0].reshape(-1, 4)
    with_agents = groups[(groups == 19).any(axis=1)][:, 0]
    assert chisquare(np.bincount(with_agents, minlength=17)).pvalue > 0.01


def test_every_two_participants_meet_equally_often():
    groups = seated(LAB, 2, RUNS)[0].reshape(-1, 4)
    partners = groups[groups[:, 0] == 0][:, 1:]
    assert chisquare(np.bincount(partners.ravel())[1:]).pvalue > 0.01


def test_each_block_has_one_group_at_each_cost_in_a_new_order():
    costs = seated(LAB, 3, RUNS)[1].reshape(-1, 5)
    assert (np.sort(costs) == LAB.costs).all()
    assert len(np.unique(costs, axis=0)) == math.factorial(5)
