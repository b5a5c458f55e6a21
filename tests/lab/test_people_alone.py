"""Stages, and sessions in which no agent stands in, on a clock that the test turns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab.engine import commands
from coordlab.engine.positions import Activity, Phase
from tests.support.room import Room

ALONE = {"absent": "end_group", "lost_round_points": 1000, "costs": [500]}


def test_whole_groups_are_formed_and_the_spares_get_the_fee():
    spares = set()
    for seed in range(12):
        room = Room(participants=6, seed=seed, **ALONE)
        room.arrive(1, 2, 3, 4, 5)
        commands.start(room.live)
        (spare,) = (number for number in range(1, 6) if room.seats[number].left)
        assert (room.account(spare).attendance, room.account(spare).amount) == ("spare", 5)
        assert sorted(room.play.board.moves) == sorted({1, 2, 3, 4, 5} - {spare})
        spares.add(spare)
    assert len(spares) > 2


def test_only_whole_matching_groups_start():
    room = Room(participants=8, matching_group=4, **ALONE)
    room.arrive(*range(1, 8))
    commands.start(room.live)
    assert len(room.play.board.moves) == 4


def test_a_missed_deadline_ends_the_groups_block_and_the_others_go_on_where_they_can():
    room = Room(rounds=3, **ALONE)
    room.arrive(1, 2, 3, 4)
    partner = room.partner(1)
    others = sorted({2, 3, 4} - {partner})
    room.choose(1, 2, 3, 4, partner)
    room.close(1)
    room.wait(100)
    room.choose(*others, *others)
    room.wait(20)
    assert [room.sources(n)[:3] for n in (1, partner, others[0])] == ["haa", "hll", "hhh"]
    room.wait(124)  # for seat 1 to come back
    playing = room.play.board.groups(3)[0].members
    for _ in range(3):
        room.choose(*playing)
    assert room.play.finished and room.sources(1) == "haaaaa"
    assert sorted(room.sources(n)[3:] for n in (2, 3, 4)) == ["hhh", "hhh", "lll"]
    assert room.account(1).points == {0: 6950}
    assert room.account(partner).points[0] == 6950 + 2000 + 3 * (
        6950 if partner in playing else 1000
    )


def test_under_wait_there_is_no_clock_until_the_experimenter_ends_the_group():
    room = Room(participants=2, blocks=1, **ALONE | {"absent": "wait"})
    room.arrive(1, 2)
    room.choose(1)
    room.wait(2000)
    assert room.sources(2) == "" and room.status(2)["deadline"] is None
    commands.end_group(room.live, room.seats[1])
    assert (room.sources(1), room.sources(2)) == ("ll", "aa")


@pytest.mark.parametrize("stage", ["message", "belief", "action"])
def test_each_stage_has_its_own_deadline_and_a_takeover_finishes_the_round(stage):
    room = Room(participants=2, messages="intent", beliefs=True)
    room.arrive(1, 2)
    stages = ["message", "belief", "action"]
    for earlier in stages[: stages.index(stage)]:
        room.wait(100)
        room.choose(1, 2, stage=earlier, action=7)
    room.restart()
    room.choose(1, stage=stage)
    room.wait(118)
    assert "t" not in room.sources(2)
    room.wait(4)
    for later in stages[stages.index(stage) + 1 :]:
        room.choose(1, stage=later)
    move = room.play.board.moves[2][0]
    assert move.source == "takeover" and move.played and room.account(2).points == {0: 0}
    assert all(getattr(move, earlier) == 7 for earlier in stages[: stages.index(stage)])


def test_a_chat_begins_when_all_have_come_and_its_clock_stops_in_an_outage():
    room = Room(participants=2, messages="chat", chat_seconds=60)
    room.arrive(1, 2)
    room.wait(60)
    room.choose(1, 2)
    room.load(1, past=Phase.OUTCOME)
    room.wait(50)
    assert room.seats[1].position.phase is Phase.TALK_WAIT
    room.load(2, past=Phase.OUTCOME)
    room.cut_off = {1, 2}
    room.wait(500)
    room.cut_off = set()
    room.wait(30)
    assert {room.seats[number].position.phase for number in (1, 2)} == {Phase.CHAT}
    room.wait(30)
    room.restart()
    assert room.play.asked(room.seats[1]) == "action"


@pytest.mark.parametrize("seed", range(8))
def test_ending_early_pays_a_round_that_was_played(seed):
    room = Room(participants=2, rounds=10, pay="random_round", seed=seed, costs=[500])
    room.arrive(1, 2)
    room.choose(1, 2, 1, 2)
    commands.end(room.live)
    room.restart()
    assert room.account(1).points == {0: 6950} and sum(room.play.board.pay_draws.paid(1)[:2]) == 1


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
    room = Room(participants=6, decision_seconds=10, chat_seconds=4, **design)
    people = range(1, 7 - design["agent_seats"])
    room.arrive(*people)

    def answer(number):
        if number in people and not room.seats[number].left:
            room.load(number, past=Phase.OUTCOME)
            if (stage := room.play.asked(room.seats[number])) not in (None, "chat"):
                room.choose(number, stage=stage)

    def wait(seconds):
        for _ in range(seconds // 2):
            answer(1)
            room.wait(2)

    for event, number in events:
        if event == "wait":
            wait(2 * number)
        elif event == "close":
            room.open_pages.discard(number)
        elif event == "restart":
            room.restart()
        elif event == "stop" and number in people:
            room.live.withdraw(room.seats[number])
        else:
            answer(number)
    wait(260)
    assert room.seats[1].activity is Activity.FINISHED
    assert len(room.sources(1)) == 4 and set(room.sources(1)) <= set("hl")
    if design["absent"] != "agent":
        assert not any("t" in room.sources(number) for number in people)
