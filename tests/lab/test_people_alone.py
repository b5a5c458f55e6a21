"""Stages, and sessions in which no agent stands in, on a clock that the test turns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab.engine import commands
from coordlab.engine.positions import Activity, Phase
from tests.support.offline_session import OfflineSession

ALONE = {"absent": "end_group", "lost_round_points": 1000, "costs": [500]}


def test_whole_groups_are_formed_and_the_spares_get_the_fee():
    spares = set()
    for seed in range(12):
        session = OfflineSession(participants=6, seed=seed, **ALONE)
        session.arrive(1, 2, 3, 4, 5)
        commands.start(session.live)
        (spare,) = (number for number in range(1, 6) if session.seats[number].left)
        assert (session.account(spare).attendance, session.account(spare).amount) == ("spare", 5)
        assert sorted(session.play.board.moves) == sorted({1, 2, 3, 4, 5} - {spare})
        spares.add(spare)
    assert len(spares) > 2


def test_only_whole_matching_groups_start():
    session = OfflineSession(participants=8, matching_group=4, **ALONE)
    session.arrive(*range(1, 8))
    commands.start(session.live)
    assert len(session.play.board.moves) == 4


def test_a_missed_deadline_ends_the_groups_block_and_the_others_go_on_where_they_can():
    session = OfflineSession(rounds=3, **ALONE)
    session.arrive(1, 2, 3, 4)
    partner = session.partner(1)
    others = sorted({2, 3, 4} - {partner})
    session.choose(1, 2, 3, 4, partner)
    session.close(1)
    session.wait(100)
    session.choose(*others, *others)
    session.wait(20)
    assert [session.sources(n)[:3] for n in (1, partner, others[0])] == ["haa", "hll", "hhh"]
    session.wait(124)  # for seat 1 to come back
    playing = session.play.board.groups(3)[0].members
    for _ in range(3):
        session.choose(*playing)
    assert session.play.finished and session.sources(1) == "haaaaa"
    assert sorted(session.sources(n)[3:] for n in (2, 3, 4)) == ["hhh", "hhh", "lll"]
    assert session.account(1).points == {0: 6950}
    assert session.account(partner).points[0] == 6950 + 2000 + 3 * (
        6950 if partner in playing else 1000
    )


def test_under_wait_there_is_no_clock_until_the_experimenter_ends_the_group():
    session = OfflineSession(participants=2, blocks=1, **ALONE | {"absent": "wait"})
    session.arrive(1, 2)
    session.choose(1)
    session.wait(2000)
    assert session.sources(2) == "" and session.status(2)["deadline"] is None
    commands.end_group(session.live, session.seats[1])
    assert (session.sources(1), session.sources(2)) == ("ll", "aa")


@pytest.mark.parametrize("stage", ["message", "belief", "action"])
def test_each_stage_has_its_own_deadline_and_a_takeover_finishes_the_round(stage):
    session = OfflineSession(participants=2, messages="intent", beliefs=True)
    session.arrive(1, 2)
    stages = ["message", "belief", "action"]
    for earlier in stages[: stages.index(stage)]:
        session.wait(100)
        session.choose(1, 2, stage=earlier, action=7)
    session.restart()
    session.choose(1, stage=stage)
    session.wait(118)
    assert "t" not in session.sources(2)
    session.wait(4)
    for later in stages[stages.index(stage) + 1 :]:
        session.choose(1, stage=later)
    move = session.play.board.moves[2][0]
    assert move.source == "takeover" and move.played and session.account(2).points == {0: 0}
    assert all(getattr(move, earlier) == 7 for earlier in stages[: stages.index(stage)])


def test_a_chat_begins_when_all_have_come_and_its_clock_stops_in_an_outage():
    session = OfflineSession(participants=2, messages="chat", chat_seconds=60)
    session.arrive(1, 2)
    session.wait(60)
    session.choose(1, 2)
    session.load(1, past=Phase.OUTCOME)
    session.wait(50)
    assert session.seats[1].position.phase is Phase.TURN_WAIT
    session.load(2, past=Phase.OUTCOME)
    session.cut_off = {1, 2}
    session.wait(500)
    session.cut_off = set()
    session.wait(30)
    assert {session.seats[number].position.phase for number in (1, 2)} == {Phase.CHAT}
    session.wait(30)
    session.restart()
    assert session.play.asked(session.seats[1]) == "action"


@pytest.mark.parametrize("seed", range(8))
def test_ending_early_pays_a_round_that_was_played(seed):
    session = OfflineSession(participants=2, rounds=10, pay="random_round", seed=seed, costs=[500])
    session.arrive(1, 2)
    session.choose(1, 2, 1, 2)
    commands.end(session.live)
    session.restart()
    assert (
        session.account(1).points == {0: 6950}
        and sum(session.play.board.pay_draws.paid(1)[:2]) == 1
    )


EVENTS = st.tuples(
    st.sampled_from(["stop", "close", "answer", "answer", "wait", "restart"]), st.integers(2, 6)
)
DESIGNS = st.fixed_dictionaries(
    {
        "absent": st.sampled_from(["agent", "end_group"]),
        "matching": st.sampled_from(["block", "round"]),
        "messages": st.sampled_from(["none", "intent", "leader", "chat"]),
        "beliefs": st.booleans(),
        "agent_seats": st.sampled_from([0, 1]),
        "blocks": st.sampled_from([2, [{}, {"regroup": False}], [{}, {"group_size": 3}]]),
    }
)


@settings(max_examples=80)
@given(st.lists(EVENTS, max_size=50), DESIGNS)
def test_whatever_the_others_do_someone_who_stays_reaches_the_end_and_misses_nothing(
    events, design
):
    session = OfflineSession(participants=6, decision_seconds=10, chat_seconds=4, **design)
    people = range(1, 7 - design["agent_seats"])
    session.arrive(*people)

    def answer(number):
        if number in people and not session.seats[number].left:
            session.load(number, past=Phase.OUTCOME)
            if (stage := session.play.asked(session.seats[number])) not in (None, "chat"):
                session.choose(number, stage=stage)

    def wait(seconds):
        for _ in range(seconds // 2):
            answer(1)
            session.wait(2)

    for event, number in events:
        if event == "wait":
            wait(2 * number)
        elif event == "close":
            session.open_pages.discard(number)
        elif event == "restart":
            session.restart()
        elif event == "stop" and number in people:
            session.live.withdraw(session.seats[number])
        else:
            answer(number)
    wait(260)
    assert session.seats[1].activity is Activity.FINISHED
    assert len(session.sources(1)) == 4 and set(session.sources(1)) <= set("hl")
    if design["absent"] != "agent":
        assert not any("t" in session.sources(number) for number in people)
