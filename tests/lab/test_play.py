"""The rules of a live session, on a clock that the test turns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab import InputError
from coordlab.engine import commands
from tests.support.offline_session import OfflineSession


def test_play_starts_when_the_seats_are_full():
    session = OfflineSession()
    session.arrive(1, 2, 3)
    assert not session.play.started
    session.arrive(4)
    assert session.play.started


def test_a_closed_tab_does_not_fill_a_seat():
    session = OfflineSession()
    session.arrive(1, 2, 3)
    session.close(3)
    session.arrive(4)
    assert not session.play.started
    session.arrive(3)
    assert session.play.started


def test_after_the_lobbys_wait_unclaimed_seats_are_agents():
    session = OfflineSession(lobby_seconds=60)
    session.wait(500)
    session.arrive(1, 2)
    session.wait(59)
    assert not session.play.started
    session.wait(1)
    assert sorted(session.play.board.members(1, 0)) == [1, 2]
    for _ in range(4):
        session.choose(1, 2)
    assert [session.sources(n) for n in (1, 3, 4)] == ["hhhh", "aaaa", "aaaa"]
    assert [session.account(n).attendance for n in (1, 3)] == ["complete", "no-show"]
    assert session.account(3).amount == 0


def test_the_lobbys_wait_goes_on_after_its_only_person_reloads():
    session = OfflineSession(lobby_seconds=100)
    session.arrive(1)
    session.wait(60)
    session.close(1)
    session.wait(500)
    assert not session.play.started
    session.arrive(1)
    assert session.status(1)["deadline"] <= 40


def test_one_deadline_is_waited_for_and_then_no_more_until_the_person_returns():
    session = OfflineSession(participants=2, blocks=1, rounds=5)
    session.arrive(1, 2)
    session.choose(1, 2, 1)
    session.wait(119)
    assert session.sources(2) == "h"
    session.wait(1)
    session.choose(1)
    assert session.sources(2) == "htt"
    session.choose(2, 1, 1, 2)
    assert session.sources(2) == "htthh"
    moves = session.play.board.moves[2]
    assert session.account(2).points == {0: sum(moves[n].points for n in (0, 3, 4))}
    flags = [session.play.board.agent_in_group(1, period) for period in range(5)]
    assert flags == [False] + [True] * 4


def test_with_groups_redrawn_each_round_only_an_agents_own_group_is_flagged():
    session = OfflineSession(participants=6, matching="round", blocks=1, rounds=6, agent_seats=1)
    session.arrive(1, 2, 3, 4, 5)
    for _ in range(6):
        session.choose(1, 2, 3, 4, 5)
    board = session.play.board
    for period in range(6):
        flagged = [number for number in session.seats if board.agent_in_group(number, period)]
        assert flagged == sorted(board.members(6, period))


@pytest.mark.parametrize("seconds", [10, 125, 480])
@pytest.mark.parametrize("allowed", [5, 120])
def test_an_outage_of_the_whole_room_costs_nobody_a_round(seconds, allowed):
    session = OfflineSession(decision_seconds=allowed)
    session.arrive(1, 2, 3, 4)
    session.choose(1, 2, 3, 4, 1)
    session.cut_off = {1, 2, 3, 4}
    session.wait(seconds)
    for number in (1, 2, 3, 4):
        session.cut_off.remove(number)
        session.wait(0)
    session.wait(2)
    for _ in range(3):
        session.choose(2, 3, 4, 1)
    assert [session.sources(number) for number in session.seats] == ["hhhh"] * 4


def test_a_group_that_is_cut_off_is_played_out_only_when_others_need_its_members():
    session = OfflineSession(blocks=5)
    session.arrive(1, 2, 3, 4)
    stayers = [1, session.partner(1)]
    session.cut_off = {1, 2, 3, 4} - set(stayers)
    session.wait(100)
    session.choose(*stayers)
    session.wait(100)
    assert all(session.sources(number) == "" for number in session.cut_off)
    for _ in range(9):
        session.choose(*stayers)
        while any(session.status(number)["waiting"] for number in stayers):
            session.wait(2)
    assert [session.sources(number) for number in stayers] == ["h" * 10] * 2


def test_someone_alone_among_agents_loses_at_most_one_round_to_a_pause():
    session = OfflineSession(agent_seats=3)
    session.arrive(1)
    session.wait(2000)
    session.choose(1)
    session.close(1)
    session.wait(2000)
    assert session.sources(1) == "th"


def test_a_form_counts_from_when_it_arrived():
    session = OfflineSession(participants=2)
    session.arrive(1, 2)
    session.choose(1)
    session.wait(118)
    arrived, session.now = session.now, session.now + 3
    session.seats[1].hear_request(session.now)
    session.live.advance(as_of=arrived)
    session.play.answer(session.seats[2], "action", 3)
    assert session.sources(2) == "h"


def test_added_time_counts_for_everyone_once():
    session = OfflineSession(participants=2)
    session.arrive(1, 2)
    session.choose(1)
    commands.extend(session.live, "100")
    session.wait(219)
    session.choose(2)
    assert [session.status(number)["deadline"] for number in (1, 2)] == [220, 120]


def test_a_new_time_for_decisions_holds_from_the_next_one():
    session = OfflineSession(participants=2)
    session.arrive(1, 2)
    session.wait(18)
    commands.set_deadline(session.live, "15")
    session.wait(100)
    session.choose(1, 2)
    assert (session.sources(1), session.status(1)["deadline"]) == ("h", 15)


def test_a_pause_stops_every_clock_and_keeps_choices():
    session = OfflineSession(participants=2)
    session.arrive(1, 2)
    commands.pause(session.live)
    session.choose(1)
    session.wait(1000)
    session.choose(2)
    assert session.status(1)["paused"] and session.status(1)["waiting"]
    session.restart()
    commands.resume(session.live)
    session.wait(0)
    assert (session.sources(2), session.status(1)["deadline"]) == ("h", 120)


def test_ending_plays_no_further_round_and_pays_what_was_earned():
    session = OfflineSession(participants=2, costs=[500])
    session.arrive(1, 2)
    session.choose(1, 2, 1)
    commands.end(session.live)
    session.wait(500)
    assert (session.sources(1), session.sources(2)) == ("hh", "h")
    assert [session.account(n).points for n in (1, 2)] == [{0: 6950}] * 2
    assert session.account(1).attendance == "partial"


def test_a_session_with_nobody_there_cannot_be_started():
    session = OfflineSession()
    with pytest.raises(InputError, match="Nobody is here"):
        commands.start(session.live)
    session.arrive(1)
    session.close(1)
    with pytest.raises(InputError, match="Nobody is here"):
        commands.start(session.live)


def test_a_slow_reader_is_waited_for_and_can_join_later():
    session = OfflineSession(participants=2, reading_seconds=300)
    session.arrive(1)
    session.arrive(2, ready=False)
    commands.start(session.live)
    session.choose(1)
    session.wait(100)
    assert (session.status(1)["waiting"], session.status(1)["deadline"]) == ("choice", None)
    session.wait(200)
    session.choose(1)
    assert session.status(2)["away"] == "reading"
    session.arrive(2)
    session.choose(1, 2, 1, 2)
    assert session.sources(2) == "tthh"


def test_after_the_end_a_leaver_goes_straight_to_their_earnings():
    session = OfflineSession(participants=2, reading_seconds=10)
    session.arrive(1)
    session.arrive(2, ready=False)
    session.wait(10)
    session.choose(1, 1, 1, 1)
    assert session.status(2)["away"] is None
    assert session.seats[2].position.part == 1
    assert (session.account(2).attendance, session.account(2).amount) == ("did not play", 5)


def test_someone_who_stops_holds_nobody_up_and_keeps_their_points():
    session = OfflineSession(participants=2, costs=[500])
    session.arrive(1, 2)
    session.choose(1, 2)
    session.live.withdraw(session.seats[2])
    session.choose(1, 1, 1)
    assert session.sources(2) == "httt"
    assert (session.account(2).attendance, session.account(2).points) == ("withdrew", {0: 6950})


def test_a_second_move_in_one_round_is_ignored():
    session = OfflineSession()
    session.arrive(1, 2, 3, 4)
    session.choose(1, action=3)
    session.choose(1, action=7)
    assert [move.action for move in session.play.board.moves[1]] == [3]


def test_among_people_agents_move_on_the_sliders_grid():
    session = OfflineSession("goeree_holt", participants=2, agent_seats=1, blocks=1, rounds=10)
    session.arrive(1)
    session.choose(*[1] * 10, action=150)
    actions = [move.action for move in session.play.board.moves[2]]
    assert len(set(actions)) > 5 and all(action == round(action, 1) for action in actions)


EVENTS = st.tuples(
    st.sampled_from(["arrive", "look", "stop", "close", "choose", "choose", "wait", "restart"]),
    st.integers(2, 6),
)


@settings(max_examples=80)
@given(st.lists(EVENTS, max_size=60), st.sampled_from(["block", "round"]), st.sampled_from([2, 3]))
def test_whatever_the_others_do_someone_who_stays_plays_every_round(events, matching, size):
    times = {"lobby_seconds": 20, "reading_seconds": 20, "decision_seconds": 10}
    session, made = OfflineSession(participants=6, group_size=size, matching=matching, **times), {}

    def choose(number):
        seat = session.seats[number]
        if session.play.is_ready(seat) and session.play.asked(seat) and not seat.left:
            made[number, len(session.play.moves(seat))] = number
            session.choose(number, action=number)

    def wait(seconds):
        for _ in range(seconds // 4):
            choose(1)
            session.wait(4)

    session.arrive(1)
    for event, number in events:
        if event == "wait":
            wait(4 * number)
        elif event == "close":
            session.open_pages.discard(number)
        elif event == "restart":
            session.restart()
        elif event == "stop" and session.seats[number].came:
            session.live.withdraw(session.seats[number])
        elif event == "choose":
            choose(number)
        else:
            session.arrive(number, ready=event == "arrive")
    wait(200)

    assert session.sources(1) == "hhhh" and session.play.done(session.seats[1])
    people = {
        (number, period): move.action
        for number, moves in session.play.board.moves.items()
        for period, move in enumerate(moves)
        if move.source == "human"
    }
    assert people == made
