"""Perfect strangers never meet twice, and each matching group has its own order of blocks."""

from collections import Counter
from itertools import permutations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from coordlab import load_design
from coordlab.engine import commands
from coordlab.play.board import Board
from coordlab.play.matching import draw_order
from coordlab.play.moves import LOST, Move
from coordlab.play.schedule import Schedule, draw_seatings
from coordlab.play.seating import Seating
from tests.support.offline_session import OfflineSession

SERIES = {
    "participants": 8,
    "matching_group": 4,
    "block_order": "random",
    "blocks": [{"rounds": 1, "paid": False}, {"rounds": 1, "group_size": 4}, {"rounds": 2}],
}


@st.composite
def strangers(draw):
    """Designs that use up every possible partner, around a block with other matching."""
    pool, roles = draw(st.sampled_from([4, 6, 8])), draw(st.sampled_from(["random", "fixed"]))
    partners = pool // 2 if roles == "fixed" else pool - 1
    first = draw(st.integers(1, partners - 1))
    return load_design(
        "chicken",
        participants=2 * pool,
        matching_group=pool,
        roles=roles,
        matching="perfect_stranger",
        blocks=[
            {"rounds": first},
            {"rounds": 2, "matching": "round"},
            {"rounds": partners - first},
        ],
        block_order=draw(st.sampled_from(["listed", "random"])),
        absent="end_group",
    )


def meetings(groups):
    return Counter(frozenset(g.members) for g in groups if g.period.block.perfect_strangers)


@settings(max_examples=15)
@given(strangers(), st.integers(0, 99))
def test_everyone_meets_each_possible_partner_once_live_and_in_the_simulator(design, seed):
    seating = Seating(Schedule(design, seed, run=2))
    groups = [group for period in range(design.periods) for group in seating.groups(period)]
    assert set(meetings(groups).values()) == {1}
    assert len(meetings(groups)) == design.perfect_stranger_rounds * design.participants // 2
    simulated = list(draw_seatings(design, seed, np.array([1, 2])))
    for group in groups:
        seats = simulated[group.period.block.number - 1][1, group.period.round - 1]
        assert tuple(seats[group.number - 1] + 1) == group.members


@settings(max_examples=25)
@given(strangers(), st.integers(0, 99), st.data())
def test_nobody_meets_twice_or_waits_beside_a_new_partner_whoever_is_missing(design, seed, data):
    everyone = list(range(1, design.participants + 1))
    board, again = (Board(design, Schedule(design, seed), [], everyone, True) for _ in range(2))
    seats, roles = board.matching_groups[1], {}
    while (period := board.period(seats[0])) < design.periods:
        missing = data.draw(st.sets(st.sampled_from(seats), max_size=3))
        left_out = board.regroup(period, seats, missing)
        again.draw(range(period, period + 1), seats, left_out)  # as after a restart
        assert [g.members for g in again.groups(period)] == [
            g.members for g in board.groups(period)
        ]
        for group in board.groups(period):
            for seat, member in enumerate(group.members):
                board.moves[member].append(Move("human", points=0.0))
                assert design.roles == "random" or roles.setdefault(member, seat) == seat
        met = meetings(board.groups_as_listed())
        assert set(met.values()) <= {1}
        if board.periods_of(seats[0])[period].block.perfect_strangers:
            for one, other in permutations(set(left_out) - missing, 2):
                same_side = (seats.index(one) - seats.index(other)) % 2 == 0
                assert {one, other} in map(set, met) or (design.roles == "fixed" and same_side)


def test_a_first_partner_is_drawn_at_random():
    design = load_design("stag_hunt", participants=6, rounds=2, matching="perfect_stranger")
    (groups,) = draw_seatings(design, 1, np.arange(1, 1001))
    partners = groups[:, 0][(groups[:, 0] == 0).any(axis=-1)].sum(axis=-1)
    assert stats.chisquare(np.bincount(partners)[1:]).pvalue > 0.01


def test_with_too_few_people_the_rounds_without_a_new_partner_are_paid_as_lost():
    changes = {"participants": 6, "rounds": 5, "absent": "end_group", "lost_round_points": 7}
    session = OfflineSession("stag_hunt", matching="perfect_stranger", **changes)
    session.arrive(1, 2, 3, 4)
    commands.start(session.live)
    for _ in range(3):
        session.choose(1, 2, 3, 4, action=1)
    assert {session.partner(1, period) for period in range(3)} == {2, 3, 4}
    assert [(m.source, m.points) for m in session.play.board.moves[1][3:]] == [(LOST, 7)] * 2


def test_every_order_is_equally_likely_for_each_matching_group_after_practice():
    design = load_design("stag_hunt", block_order="random", blocks=[{"paid": False}, {}, {}, {}])
    orders = draw_order(design, 1, np.arange(1, 1001), pools=2)
    assert (orders[..., 0] == 0).all()
    counts = Counter(tuple(both.ravel()) for both in orders)
    assert len(counts) == 36 and stats.chisquare(list(counts.values())).pvalue > 0.01


def test_matching_groups_play_different_blocks_in_one_period():
    def first_paid(seed):
        design = load_design("min_effort", group_size=2, **SERIES)
        return draw_order(design, seed, np.array([1]), 2)[0, :, 1].tolist()

    seed = next(seed for seed in range(99) if first_paid(seed) == [2, 1])
    session = OfflineSession(**SERIES, seed=seed)
    session.arrive(*range(1, 9))
    for _ in range(4):
        session.choose(*range(1, 9))
        session.restart()
    board = session.play.board
    assert [(g.number, len(g.members)) for g in board.groups(1)] == [(1, 2), (2, 2), (2, 4)]
    assert all(session.sources(number) == "hhhh" for number in range(1, 9))
    assert all(len(seat.briefed) == 3 for seat in session.seats.values())
    assert [p.position for p in board.periods_of(board.matching_groups[0][0])] == [1, 2, 2, 3]
