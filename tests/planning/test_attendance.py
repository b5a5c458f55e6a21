"""A pilot's sessions against the live apps' own rules of play and payment."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordlab import load_design
from coordlab.engine import commands
from coordlab.loading.learners import resolve_learner
from coordlab.planning.attendance import Attendance, Turnout, amounts
from coordlab.play import money
from tests.support.room import Room

PRACTICE = [{"rounds": 1, "paid": False}, {"rounds": 2}, {"rounds": 3, "benefit": 1500}]


def live_amounts(room, came, stays):
    """The first `came` people come, answer 2 to everything, and leave after `stays` periods."""
    people = range(1, came + 1)
    room.arrive(*people)
    if not room.play.started:
        commands.start(room.live)
    play = room.play
    for period in play.periods:
        staying = [n for n in people if period.index < stays.get(n, 99) and not room.seats[n].left]
        for number in set(people) - set(staying):
            if not room.seats[number].left:
                room.live.withdraw(room.seats[number])
        for number in staying:
            play.brief(room.seats[number], period.block.number)
        room.wait(0)
        for stage in period.stages:
            for number in staying:
                if play.period(room.seats[number]) == period.index:
                    room.choose(number, stage=stage)
    return sorted(float(room.account(number).amount) for number in people)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("settings", "came", "stays"),
    [
        ({"agent": "ewa"}, 5, {2: 3}),
        ({"agent": "constant:action=1; constant:action=5", "agent_seats": 2}, 4, {1: 2, 2: 3}),
        ({"agent_seats": 1, "agent_placement": "spread"}, 4, {1: 0}),
        ({"blocks": PRACTICE}, 5, {}),
        ({"blocks": PRACTICE, "pay": "random_round"}, 5, {3: 4}),
        ({"blocks": PRACTICE, "pay": "random_block"}, 6, {3: 2}),
        ({"beliefs": True, "belief_prize": 700, "pay": "random_round"}, 5, {}),
        ({"beliefs": True, "messages": "intent", "blocks": PRACTICE}, 6, {}),
        ({"continuation": 0.5}, 5, {1: 3}),
        ({"absent": "wait", "costs": [500]}, 5, {}),
        ({"absent": "wait", "costs": [500], "agent_seats": 5}, 1, {}),
        (
            {"absent": "end_group", "costs": [500], "agent_seats": 2, "agent": "constant:action=1"},
            3,
            {},
        ),
        ({"absent": "end_group", "costs": [500], "lost_round_points": 900}, 6, {4: 1}),
        ({"absent": "end_group", "costs": [500], "participants": 8, "matching_group": 4}, 7, {}),
    ],
)
def test_people_are_paid_as_in_a_live_session(settings, came, stays, seed):
    room = Room(**{"participants": 6, "points_per_unit": 1000, "seed": seed} | settings)
    design, live = room.design, live_amounts(room, came, stays)
    shares = np.ones((1, design.participants))
    for number, periods in stays.items():
        shares[0, number - 1] = (periods + 0.5) / len(room.play.periods)
    person = resolve_learner("constant:action=2", design)
    people = Turnout(design, person, seed, came).play(np.array([1]), shares).people
    ours = sorted(amounts(design, people["points"]))
    assert sum(ours) == pytest.approx(sum(live))
    # Among people alone, the lot decides live who sits out a later block for a leaver.
    assert ours == live or (design.absent != "agent" and stays)
    assert max(live) > design.participation_fee


@given(st.lists(st.floats(-5, 50), max_size=60), st.sampled_from([0.01, 0.1, 5]))
def test_amounts_are_those_of_the_exact_rule(points, cash_unit):
    design = load_design("van_huyck", cash_unit=cash_unit)
    exact = [float(money.amount(design, one)) for one in points]
    assert amounts(design, np.array(points)).tolist() == exact


@given(st.floats(0, 0.9), st.floats(0, 0.9), st.integers(0, 10))
def test_people_stay_away_and_leave_at_the_given_rates(no_shows, dropouts, agent_seats):
    design = load_design("min_effort", agent_seats=agent_seats)
    came, shares = Attendance(no_shows, dropouts).draw(design, 2000, np.random.default_rng(1))
    assert came.mean() / (20 - agent_seats) == pytest.approx(1 - no_shows, abs=0.02)
    assert (shares < 1).mean() == pytest.approx(dropouts, abs=0.02)
