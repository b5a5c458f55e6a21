"""A pilot's sessions against the live engine: the same groups, choices and pay."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab import load_design
from coordlab.engine import commands
from coordlab.loading.learners import new_agent, resolve_learner
from coordlab.planning import planner
from coordlab.planning.attendance import Attendance, turnout
from coordlab.planning.sessions import play_turnouts, play_with_everyone
from coordlab.simulation import prepare
from tests.support.offline_session import OfflineSession

PRACTICE = [{"rounds": 1, "paid": False}, {"rounds": 2}, {"rounds": 3, "benefit": 1500}]
KEPT = [{"rounds": 2}, {"rounds": 2, "regroup": False}, {"group_size": 4, "regroup": False}]
SHUFFLED = {
    "participants": 12,
    "matching_group": 4,
    "block_order": "random",
    "blocks": [{"rounds": 1}, {"rounds": 2, "benefit": 1500}, {"rounds": 3, "benefit": 2000}],
}
OFFERS = {
    "seats": ["Manager", "Worker", "Worker"],
    "actions": [0, 1, 2],
    "payoff": {"Manager": "(9 - bonus) * sum(Worker)", "Worker": "6 + bonus * own - luck"},
    "draws": {"luck": {"value": "uniform(0, 5)", "each": "seat"}},
    "stages": [
        {"name": "bonus", "who": "Manager", "actions": [1, 4]},
        {"name": "action", "who": "Worker", "in_turn": True},
    ],
    "preset": "formula",
    "blocks": 2,
    "rounds": 2,
    "points_per_unit": 1,
}
PERSON = "fictitious"  # its choices show which rounds it has learnt from
COLUMNS = ["block", "round", "group", "seat", "participant", "source", "action", "payoff"]


def is_asked(play, seat, period):
    return play.period(seat) == period and play.asked(seat) is not None


def played_live(session, came, stays, person=PERSON):
    """The first `came` people come, and leave after `stays` rounds. Returns rows and amounts."""
    people = range(1, came + 1)
    session.arrive(*people)
    if not session.play.started:
        commands.start(session.live)
    play, board = session.play, session.play.board
    minds = {n: new_agent(person, session.design, session.design.seed, n) for n in people}
    for period in range(len(play.schedule.periods)):
        staying = [n for n in people if period < stays.get(n, 99) and not session.seats[n].left]
        for number in set(people) - set(staying):
            if not session.seats[number].left:
                session.live.withdraw(session.seats[number])
        for number in staying:
            seat = session.seats[number]
            play.brief(seat, play.periods_of(seat)[period].position)
        session.wait(0)
        while asked := [n for n in staying if is_asked(play, session.seats[n], period)]:
            number, question = asked[0], play.question(session.seats[asked[0]])
            minds[number].replay(seen.game for seen in board.past(number))
            session.choose(number, stage=question.stage, action=minds[number].answer(question))
    rows = [
        (g.period.block.number, g.period.round, g.number, seat, n, m.source, action, m.points)
        for g in board.groups_as_listed()
        for seat, n in enumerate(g.members, 1)
        if (m := board.move(n, g.period.index)) and m.played
        for action in [m.answers.get("action", -1)]
    ]
    return rows, [float(session.account(number).amount) for number in people]


def assert_as_live(changes, came, stays, learner=PERSON):
    session = OfflineSession(**{"participants": 6, "points_per_unit": 1000} | changes)
    design, (rows, amounts) = session.design, played_live(session, came, stays, learner)
    periods, runs = len(session.play.schedule.periods), np.array([1])
    shares = np.array([min((stays.get(n, 99) + 0.5) / periods, 1) for n in range(1, came + 1)])
    person, seated = resolve_learner(learner, design), turnout(design, design.seed, 1, shares)
    ours = play_turnouts(prepare(design, person), runs, [seated])
    assert (
        list(ours.decisions[COLUMNS].fillna({"action": -1}).itertuples(index=False, name=None))
        == rows
    )
    assert ours.people["amount"].tolist() == amounts


@pytest.mark.parametrize(
    ("changes", "came", "stays"),
    [
        ({"agent": "ewa"}, 5, {2: 3}),
        ({"agent": "constant:action=1; constant:action=5", "agent_seats": 2}, 4, {1: 2, 2: 3}),
        ({"agent_seats": 1, "agent_placement": "spread"}, 4, {1: 0}),
        ({"blocks": PRACTICE, "pay": "random_round"}, 5, {3: 4}),
        ({"blocks": PRACTICE, "pay": "random_block"}, 6, {3: 2}),
        ({"beliefs": True, "belief_prize": 700, "pay": "random_round"}, 5, {}),
        ({"beliefs": True, "messages": "intent", "blocks": PRACTICE}, 6, {}),
        ({"continuation": 0.5}, 5, {1: 3}),
        ({"absent": "wait", "agent_seats": 5}, 1, {}),
        ({"absent": "end_group", "continuation": 0.5}, 6, {1: 1}),
        ({"absent": "end_group", "participants": 8, "blocks": KEPT}, 8, {3: 1}),
        ({"absent": "end_group", "participants": 8, "matching_group": 4}, 7, {}),
        ({"absent": "end_group", "matching": "perfect_stranger"}, 6, {2: 1}),
        ({"absent": "end_group", "blocks": [{"matching": "round"}, {}]}, 6, {2: 1, 5: 3}),
        (SHUFFLED | {"pay": "random_block"}, 11, {1: 1, 2: 3, 7: 2}),
        (SHUFFLED | {"absent": "end_group"}, 12, {1: 1, 2: 3, 7: 2}),
        (SHUFFLED | {"absent": "end_group", "pay": "random_round"}, 9, {3: 2}),
    ],
)
def test_people_play_and_are_paid_as_in_a_live_session(changes, came, stays):
    assert_as_live(changes, came, stays)


@pytest.mark.parametrize(("absent", "came"), [("agent", 5), ("end_group", 6)])
def test_roles_draws_and_stages_are_played_and_paid_as_in_a_live_session(absent, came):
    assert_as_live(OFFERS | {"absent": absent}, came, {2: 1}, "humanlike")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.fixed_dictionaries(
        {
            "participants": st.just(8),
            "seed": st.integers(0, 99),
            "absent": st.sampled_from(["end_group", "wait"]),
            "blocks": st.sampled_from([3, PRACTICE]),
            "matching": st.sampled_from(["block", "round"]),
            "matching_group": st.sampled_from([None, 4]),
            "roles": st.sampled_from(["random", "fixed"]),
            "pay": st.sampled_from(["all", "random_round", "random_block"]),
            "agent_seats": st.sampled_from([0, 1]),
        }
    ),
    st.integers(5, 7),
    st.dictionaries(st.integers(1, 5), st.integers(1, 5), max_size=3),
)
def test_leavers_end_groups_as_in_a_live_session(changes, came, stays):
    assert_as_live(changes, came, stays)


@pytest.mark.parametrize("pay", ["all", "random_round", "random_block"])
def test_with_full_attendance_people_are_paid_as_in_a_live_session(pay):
    agents = {"agent_seats": 1, "agent": "constant:action=2"}
    session = OfflineSession(
        blocks=PRACTICE, costs=500, beliefs=True, pay=pay, points_per_unit=100, **agents
    )
    design, (_, amounts) = session.design, played_live(session, 3, {}, "constant:action=2")
    person = resolve_learner("constant:action=2", design)
    ours = play_with_everyone(prepare(design, person), np.array([1]))
    assert ours.people["amount"].tolist() == amounts
    assert ours.decisions.query("source == 'agent'")["participant"].unique() == [4]


def test_with_4_of_20_gone_the_later_blocks_have_4_groups():
    design = load_design("min_effort", absent="end_group")
    person = resolve_learner(PERSON, design)
    seated = turnout(design, 1, 1, np.array([0.0] * 4 + [1.0] * 16))
    table = play_turnouts(prepare(design, person, 1), np.array([1]), [seated]).decisions
    assert table[table["block"] > 1].groupby("block")["group"].nunique().tolist() == [4] * 4
    assert table["participant"].min() == 5


def test_runs_that_share_a_turnout_make_their_own_choices():
    design = load_design("van_huyck", group_size=4, participants=8, absent="end_group")
    seated = [turnout(design, 1, 1, np.array([0.5] + [1.0] * 7))] * 2
    played = play_turnouts(prepare(design, "random", 1), np.array([1, 9]), seated)
    one, other = (own.reset_index(drop=True) for _, own in played.decisions.groupby("session"))
    assert one["participant"].equals(other["participant"])
    assert not one["action"].equals(other["action"])
    assert played.people.groupby("session")["amount"].sum().nunique() == 2


def test_a_session_to_which_too_few_come_costs_only_their_fees():
    design = load_design("van_huyck", group_size=4, participants=4, absent="wait")
    result = planner.plan(design, ["random"] * 2, no_shows=0.3, runs=60)
    assert result.budget["low"][1] <= 2 * design.participation_fee


@pytest.mark.parametrize(("no_shows", "dropouts", "agent_seats"), [(0.1, 0.5, 0), (0.7, 0, 6)])
def test_people_stay_away_and_leave_at_the_given_rates(no_shows, dropouts, agent_seats):
    design = load_design("min_effort", agent_seats=agent_seats)
    drawn = [Attendance(no_shows, dropouts).draw(design, 1, run) for run in range(1, 101)]
    variance = (20 - agent_seats) * no_shows * (1 - no_shows)
    assert np.var(list(map(len, drawn))) == pytest.approx(variance, rel=0.15)
    shares = np.concatenate(drawn)
    assert len(shares) / 100 / (20 - agent_seats) == pytest.approx(1 - no_shows, abs=0.005)
    assert (shares < 1).mean() == pytest.approx(dropouts, abs=0.03)
