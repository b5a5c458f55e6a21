from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from coordlab import InputError, load_design
from coordlab.play.schedule import Schedule, draw_lengths, draw_payment
from coordlab.play.seating import Seating
from tests.support.generated_designs import designs

RUNS = np.arange(1, 4001)
MERGING = load_design(
    "min_effort", participants=8, group_size=2, rounds=2,
    blocks=[{}, {"regroup": False}, {"regroup": False, "group_size": 4}, {"group_size": 2}],
)  # fmt: skip


def members(groups):
    return [set(group.members) for group in groups]


def test_further_rounds_are_geometric_and_independent():
    lengths = draw_lengths(
        load_design("battle_of_sexes", rounds=3, blocks=2, continuation=0.7), 1, RUNS
    )
    counts = np.bincount(np.minimum(lengths.ravel() - 3, 12))
    expected = [*stats.geom.pmf(range(1, 13), 0.3), stats.geom.sf(12, 0.3)]
    assert stats.chisquare(counts, lengths.size * np.array(expected)).pvalue > 0.01
    assert abs(np.corrcoef(lengths.T)[0, 1]) < 0.05


def test_the_ceiling_ends_play_but_takes_no_sure_round():
    lengths = draw_lengths(
        load_design("battle_of_sexes", rounds=45, blocks=2, continuation=0.5), 1, RUNS
    )
    assert (lengths.min(), lengths.sum(axis=1).max()) == (45, 100)


@pytest.mark.parametrize(("blocks", "rounds"), [(1, 1), (1, 57), (4, 10)])
def test_a_design_is_refused_exactly_when_it_reaches_the_ceiling_too_often(blocks, rounds):
    for chance in np.arange(0.7, 0.99, 0.02):
        try:
            refused = not load_design("chicken", blocks=blocks, rounds=rounds, continuation=chance)
        except InputError:
            refused = True
        assert refused == (stats.nbinom.sf(99 - blocks * rounds, blocks, 1 - chance) > 0.01)


@pytest.mark.parametrize(("pay", "choices"), [("random_round", 7), ("random_block", 2)])
def test_every_paid_round_or_block_is_equally_likely_to_be_drawn(pay, choices):
    blocks = [{"paid": False}, {"rounds": 2}, {"rounds": 5}]
    design = load_design("chicken", blocks=blocks, pay=pay)
    counts = Counter(map(tuple, draw_payment(design, 1, RUNS).tolist()))
    assert ({block for block, _ in counts}, len(counts)) == ({2, 3}, choices)
    assert stats.chisquare(list(counts.values())).pvalue > 0.01
    schedule = Schedule(design, 1)
    paid = [(period.block.number, period.round) for period in schedule.periods if period.paid]
    block, round = schedule.drawn
    assert paid == [
        (block, n) for n in ([round] if round else range(1, blocks[block - 1]["rounds"] + 1))
    ]


def test_groups_stay_with_their_cost_then_merge_whole_and_are_then_drawn_again():
    seating = Seating(Schedule(MERGING, 3))
    pairs, kept, merged, drawn = (seating.groups(period) for period in (0, 2, 4, 6))
    assert [(g.members, g.cost) for g in kept] == [(g.members, g.cost) for g in pairs]
    assert all(any(pair <= four for four in members(merged)) for pair in members(pairs))
    assert members(drawn) != members(pairs)
    assert [groups[0].unchanged for groups in (pairs, kept, merged)] == [False, True, False]
    assert [period.since for period in Schedule(MERGING, 3).periods] == [0] * 6 + [6, 6]


def test_after_a_loss_only_whole_groups_go_on_until_groups_are_drawn_again():
    seating, left, sizes = Seating(Schedule(MERGING, 3)), set(range(2, 9)), []
    groups = first = seating.groups(0)
    for period in range(1, 8):
        groups = seating.matching_groups[0].groups(period, left, groups)
        sizes.append([len(group.members) for group in groups])
        if period == 3:
            assert [g.number for g in groups] == [g.number for g in first if 1 not in g.members]
    assert sizes == [[2, 2, 2]] * 3 + [[4]] * 2 + [[2, 2, 2]] * 2


@settings(max_examples=40)
@given(designs(), st.integers(0, 99), st.sets(st.integers(1, 12), max_size=3), st.data())
def test_groups_keep_every_promise_whoever_comes_or_is_lost(design, seed, missing, data):
    schedule, ready = Schedule(design, seed), set(range(1, design.participants + 1)) - missing
    agents = data.draw(st.sets(st.sampled_from(sorted(ready)), max_size=3))
    playing = set(schedule.starters(ready, agents))
    assert playing <= ready
    assert ready - playing <= agents or not playing & agents
    seating, groups, pools, seats = Seating(schedule, agents, playing), [], {}, {}
    for period in schedule.periods:
        before, groups = groups, []
        for pool in seating.matching_groups:
            own = [group for group in before if group.matching_group == pool.number]
            groups += pool.groups(period.index, playing.intersection(pool.members), own)
        seated = [member for group in groups for member in group.members]
        assert len(seated) == len(set(seated)) == len(groups) * period.block.game.players
        assert set(seated) == playing if period.index == 0 else set(seated) <= playing
        assert len({group.number for group in groups}) == len(groups)
        for group in groups:
            assert period.regrouped or set(group.members) in members(before)
            for seat, member in enumerate(group.members):
                assert pools.setdefault(member, group.matching_group) == group.matching_group
                assert seats.setdefault(member, seat) == seat or design.roles == "random"
        playing -= {data.draw(st.integers(1, 30))}


def test_spares_are_drawn_at_random():
    design = load_design("stag_hunt")
    starters = [Schedule(design, seed).starters(range(1, 12)) for seed in range(300)]
    assert {len(seats) for seats in starters} == {8}
    assert stats.chisquare(11 * [300] - np.bincount(np.ravel(starters))[1:]).pvalue > 0.01


@pytest.mark.parametrize(
    "preset, changes", [("chicken", {}), ("min_effort", {"messages": "leader"})]
)
def test_nobody_is_likelier_than_another_to_get_seat_1(preset, changes):
    design = load_design(preset, participants=8, matching="round", blocks=1, rounds=400, **changes)
    seating = Seating(Schedule(design, 1), agents=[7, 8])
    firsts = [group.members[0] for period in range(400) for group in seating.groups(period)]
    assert stats.chisquare(np.bincount(firsts, minlength=9)[1:]).pvalue > 0.01


@pytest.mark.parametrize("roles", ["random", "fixed"])
@pytest.mark.parametrize(("placement", "mixed"), [("pack", 0), ("spread", 4)])
def test_agents_are_placed_across_matching_groups_and_roles(roles, placement, mixed):
    design = load_design("stag_hunt", roles=roles, agent_placement=placement)
    agents = {2, 7, 8, 13}
    seating = Seating(Schedule(design, 1), agents)
    for period in range(10):
        assert sum(len(pair & agents) == 1 for pair in members(seating.groups(period))) == mixed
