"""Matching groups that start as people arrive, and treatments that are dealt within a session."""

import random
from collections import Counter
from decimal import Decimal

import pytest

from coordlab.engine import commands, ledger
from coordlab.engine.flow import flow
from coordlab.engine.positions import Phase
from coordlab.engine.roster import CONSENT, Caller
from tests.support.offline_session import OfflineSession

ONLINE = {
    "start": "when_full",
    "blocks": 1,
    "participants": 8,
    "lobby_seconds": 60,
    "reading_seconds": 300,
}
ARMS = {"assign": "matching_group", "treatments": {"a": {}, "b": {"rounds": 3}}}


def online(**changes):
    return OfflineSession(**ONLINE | changes)


def come(session, label, ready=True):
    """The seat's number, or why this person gets none."""
    roster, caller = session.live.roster, Caller(label, browser=label)
    greeting = roster.greet(caller, session.now)
    if greeting != CONSENT:
        return getattr(greeting, "number", greeting)
    number = roster.admit(caller, session.now).number
    session.arrive(number, ready=ready)
    return number


def arm(session, number):
    return session.play_of(number).design.treatment


def test_a_group_starts_when_its_people_have_passed_the_quiz_and_others_wait_on():
    session = online()
    reader, first = come(session, "reader", ready=False), come(session, "first")
    session.wait(10)
    assert (session.status(first)["missing"], session.status(first)["deadline"]) == (1, 50)
    second = come(session, "second")
    assert session.partner(first) == second
    assert not session.play_of(reader).started and not session.live.roster.closed


def test_each_matching_group_has_its_own_length_and_paid_block():
    session = online(
        participants=24, continuation=0.7, blocks=2, matching_group=2, pay="random_block"
    )
    plays = {session.play_of(n) for n in [come(session, f"p{n}") for n in range(24)]}
    assert len(plays) == 12 and session.live.roster.closed
    assert len({play.length for play in plays}) > 3
    assert {play.schedule.drawn for play in plays} == {(1, None), (2, None)}


@pytest.mark.parametrize("how", ["closes the page", "loses the connection", "stops"])
def test_someone_who_has_just_left_is_not_put_in_a_group(how):
    session = online()
    leaver, reader = come(session, "leaver"), come(session, "reader", ready=False)
    if how == "closes the page":
        session.open_pages.remove(leaver)
    elif how == "loses the connection":
        session.cut_off.add(leaver)
    else:
        session.live.withdraw(session.seats[leaver])
    session.wait(3)
    session.arrive(reader)
    session.wait(20)
    assert not session.play_of(reader).started
    assert session.partner(come(session, "third")) == reader


def test_agents_fill_the_group_when_the_first_wait_is_over():
    session = online(group_size=4)
    first = come(session, "first")
    session.wait(40)
    second = come(session, "second")
    session.wait(18)
    assert not session.play_of(first).started
    session.wait(2)
    assert sorted(session.play_of(second).seats) == [first, second, 7, 8]
    session.choose(first, second)
    assert (session.sources(first), session.sources(8)) == ("h", "a")
    assert flow(session.live)[0]["groups_with_agents"] == 1


def test_without_a_free_seat_an_agent_starts_in_a_slow_readers_place():
    session = online(participants=2)
    reader, ready = come(session, "reader", ready=False), come(session, "ready")
    session.wait(60)
    session.choose(ready)
    assert (session.sources(ready), session.sources(reader)) == ("h", "t")


def test_each_person_waits_their_own_time_and_then_has_the_fee_and_the_pay_for_waiting():
    session = online(group_size=4, absent="end_group", waiting_pay="0.25", cash_unit="0.01")
    first = come(session, "first")
    session.wait(30)
    second = come(session, "second")
    session.wait(30)
    assert (session.account(first).attendance, session.account(second).attendance) == (
        "spare",
        "in progress",
    )
    assert session.account(first).amount == Decimal("5.25")
    session.close(second)
    session.wait(600)
    assert session.account(second).amount == Decimal("5.13")  # 30 seconds
    assert come(session, "second") == second
    session.load(second)
    assert session.status(second)["deadline"] == 30


def test_a_restart_does_not_lengthen_a_wait():
    session = online(absent="end_group")
    alone = come(session, "alone")
    session.wait(40)
    session.restart()
    session.now += 10
    session.wait(8)
    assert session.status(alone)["deadline"] == 2
    session.wait(2)
    assert session.account(alone).attendance == "spare"


def test_nobody_waits_in_a_lobby_that_cannot_fill():
    session = online(absent="end_group")
    session.wait(20)
    waiting = come(session, "waiting")
    commands.close_door(session.live)
    session.wait(1)
    assert session.account(waiting).attendance == "spare" and session.live.finished
    assert come(session, "late") == "late"


def test_after_the_door_closes_the_last_people_share_one_group_with_agents():
    session = online(group_size=4, costs=[500])
    first, reader = come(session, "first"), come(session, "reader", ready=False)
    session.live.roster.close()
    session.wait(10)
    assert not session.play_of(first).started
    session.arrive(reader)
    session.wait(3)
    assert session.play_of(first) is session.play_of(reader) and session.play_of(first).started


def test_a_group_that_has_gone_when_the_session_is_ended_has_not_finished():
    session = online()
    gone, _ = [[come(session, f"{pair}{n}") for n in (1, 2)] for pair in ("gone", "here")]
    session.close(*gone)
    session.wait(15)
    commands.end(session.live)
    (row,) = flow(session.live)
    assert (row["left_playing"], row["finished"], row["groups_finished"]) == (2, 2, 1)


def test_a_short_loss_of_connection_sends_nobody_home():
    session = online(participants=2, absent="end_group")
    shaky, reader = come(session, "shaky"), come(session, "reader", ready=False)
    session.cut_off.add(shaky)
    session.wait(14)
    session.arrive(reader)
    session.wait(10)
    session.cut_off.clear()
    session.wait(2)
    assert session.partner(reader) == shaky


def test_groups_are_filled_one_at_a_time_in_permuted_blocks():
    orders = set()
    for seed in range(12):
        session = online(**ARMS, seed=seed)
        arms = "".join(arm(session, come(session, f"p{n}", ready=False)) for n in range(8))
        assert {arms[:4], arms[4:]} <= {"aabb", "bbaa"}
        orders.add(arms)
    assert len(orders) == 4


def test_a_dropout_is_replaced_and_keeps_the_arm_if_they_come_back():
    session = online(**ARMS, participants=4)
    leaver, *_ = [come(session, f"p{n}", ready=False) for n in range(4)]
    own = arm(session, leaver)
    session.close(leaver)
    newcomer = come(session, "newcomer", ready=False)
    assert (newcomer, arm(session, newcomer)) == (leaver, own)
    session.close(4)  # a place in the other arm is not for someone who has read these instructions
    assert come(session, "p0") == "left"
    session.close(2)
    assert arm(session, come(session, "p0")) == own


def test_under_together_individuals_are_dealt_and_groups_are_drawn_within_arms():
    sizes = {"treatments": {"pairs": {}, "fours": {"group_size": 4}}}
    session = online(**ARMS | sizes, start="together", participants=12)
    people = [come(session, f"p{n}") for n in range(9)]
    for block in (people[:3], people[3:6], people[6:]):
        assert Counter(arm(session, number) for number in block) == {"pairs": 1, "fours": 2}
    assert not any(play.started for play in session.live.plays)
    session.wait(60)
    assert sorted(len(play.seats) for play in session.live.plays) == [4, 8]
    for number in people:
        mates = session.play_of(number).board.members(number, 0)
        assert {arm(session, mate) for mate in mates} == {arm(session, number)}


@pytest.mark.parametrize("absent", ["agent", "end_group"])
@pytest.mark.parametrize("seed", range(3))
def test_a_random_crowd_is_all_accounted_for(absent, seed):
    chance = random.Random(seed)
    sizes = {"treatments": {"a": {}, "b": {"group_size": 3}}}
    session = online(**ARMS | sizes, participants=30, absent=absent, seed=seed, lobby_seconds=20)
    live, came = session.live, 0
    for step in range(150):
        if step < 80 and chance.random() < 0.4:
            came += isinstance(come(session, f"p{step}", ready=False), int)
        for number in sorted(session.open_pages):
            seat = session.seats[number]
            if not seat.came or seat.left or chance.random() < 0.02:
                session.open_pages.discard(number)
            elif seat.position.phase is Phase.BRIEFING and chance.random() < 0.3:
                session.arrive(number)
            elif seat.position.phase in (Phase.CHOICE, Phase.OUTCOME):
                session.choose(number)
        if step in (30, 60):
            session.restart()
            live = session.live
        session.wait(2)
        assert all(seat.seconds_waited(session.now) <= 22 for seat in live.roster.people)
    commands.close_door(live)
    session.wait(400)
    rows = flow(live)
    assert sum(row["arrived"] for row in rows) == came
    assert sum(owed.fee > 0 for owed in ledger.accounts(live, {})) == came
    assert not any(row["not_started"] for row in rows)
