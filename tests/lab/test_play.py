"""The rules of a live session, on a clock that the test turns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab import InputError
from coordlab.engine import commands
from tests.support.room import Room


def test_play_starts_when_the_seats_are_full():
    room = Room()
    room.arrive(1, 2, 3)
    assert not room.play.started
    room.arrive(4)
    assert room.play.started


def test_a_closed_tab_does_not_fill_a_seat():
    room = Room()
    room.arrive(1, 2, 3)
    room.close(3)
    room.arrive(4)
    assert not room.play.started
    room.arrive(3)
    assert room.play.started


def test_after_the_lobbys_wait_unclaimed_seats_are_agents():
    room = Room(lobby_seconds=60)
    room.wait(500)
    room.arrive(1, 2)
    room.wait(59)
    assert not room.play.started
    room.wait(1)
    assert sorted(room.play.board.members(1, 0)) == [1, 2]
    for _ in range(4):
        room.choose(1, 2)
    assert [room.sources(n) for n in (1, 3, 4)] == ["hhhh", "aaaa", "aaaa"]
    assert [room.account(n).attendance for n in (1, 3)] == ["complete", "no-show"]
    assert room.account(3).amount == 0


def test_the_lobbys_wait_goes_on_after_its_only_person_reloads():
    room = Room(lobby_seconds=100)
    room.arrive(1)
    room.wait(60)
    room.close(1)
    room.wait(500)
    assert not room.play.started
    room.arrive(1)
    assert room.status(1)["deadline"] <= 40


def test_one_deadline_is_waited_for_and_then_no_more_until_the_person_returns():
    room = Room(participants=2, blocks=1, rounds=5)
    room.arrive(1, 2)
    room.choose(1, 2, 1)
    room.wait(119)
    assert room.sources(2) == "h"
    room.wait(1)
    room.choose(1)
    assert room.sources(2) == "htt"
    room.choose(2, 1, 1, 2)
    assert room.sources(2) == "htthh"
    moves = room.play.board.moves[2]
    assert room.account(2).points == {0: sum(moves[n].points for n in (0, 3, 4))}
    flags = [room.play.board.agent_in_group(1, period) for period in range(5)]
    assert flags == [False] + [True] * 4


def test_with_groups_redrawn_each_round_only_an_agents_own_group_is_flagged():
    room = Room(participants=6, matching="round", blocks=1, rounds=6, agent_seats=1)
    room.arrive(1, 2, 3, 4, 5)
    for _ in range(6):
        room.choose(1, 2, 3, 4, 5)
    board = room.play.board
    for period in range(6):
        flagged = [number for number in room.seats if board.agent_in_group(number, period)]
        assert flagged == sorted(board.members(6, period))


@pytest.mark.parametrize("seconds", [10, 125, 480])
@pytest.mark.parametrize("allowed", [5, 120])
def test_an_outage_of_the_whole_room_costs_nobody_a_round(seconds, allowed):
    room = Room(decision_seconds=allowed)
    room.arrive(1, 2, 3, 4)
    room.choose(1, 2, 3, 4, 1)
    room.cut_off = {1, 2, 3, 4}
    room.wait(seconds)
    for number in (1, 2, 3, 4):
        room.cut_off.remove(number)
        room.wait(0)
    room.wait(2)
    for _ in range(3):
        room.choose(2, 3, 4, 1)
    assert [room.sources(number) for number in room.seats] == ["hhhh"] * 4


def test_a_group_that_is_cut_off_is_played_out_only_when_others_need_its_members():
    room = Room(blocks=5)
    room.arrive(1, 2, 3, 4)
    stayers = [1, room.partner(1)]
    room.cut_off = {1, 2, 3, 4} - set(stayers)
    room.wait(100)
    room.choose(*stayers)
    room.wait(100)
    assert all(room.sources(number) == "" for number in room.cut_off)
    for _ in range(9):
        room.choose(*stayers)
        while any(room.status(number)["waiting"] for number in stayers):
            room.wait(2)
    assert [room.sources(number) for number in stayers] == ["h" * 10] * 2


def test_someone_alone_among_agents_loses_at_most_one_round_to_a_pause():
    room = Room(agent_seats=3)
    room.arrive(1)
    room.wait(2000)
    room.choose(1)
    room.close(1)
    room.wait(2000)
    assert room.sources(1) == "th"


def test_a_form_counts_from_when_it_arrived():
    room = Room(participants=2)
    room.arrive(1, 2)
    room.choose(1)
    room.wait(118)
    arrived, room.now = room.now, room.now + 3
    room.seats[1].hear_request(room.now)
    room.live.advance(as_of=arrived)
    room.play.answer(room.seats[2], "action", 3)
    assert room.sources(2) == "h"


def test_added_time_counts_for_everyone_once():
    room = Room(participants=2)
    room.arrive(1, 2)
    room.choose(1)
    commands.extend(room.live, "100")
    room.wait(219)
    room.choose(2)
    assert [room.status(number)["deadline"] for number in (1, 2)] == [220, 120]


def test_a_new_time_for_decisions_holds_from_the_next_one():
    room = Room(participants=2)
    room.arrive(1, 2)
    room.wait(18)
    commands.set_deadline(room.live, "15")
    room.wait(100)
    room.choose(1, 2)
    assert (room.sources(1), room.status(1)["deadline"]) == ("h", 15)


def test_a_pause_stops_every_clock_and_keeps_choices():
    room = Room(participants=2)
    room.arrive(1, 2)
    commands.pause(room.live)
    room.choose(1)
    room.wait(1000)
    room.choose(2)
    assert room.status(1)["paused"] and room.status(1)["waiting"]
    room.restart()
    commands.resume(room.live)
    room.wait(0)
    assert (room.sources(2), room.status(1)["deadline"]) == ("h", 120)


def test_ending_plays_no_further_round_and_pays_what_was_earned():
    room = Room(participants=2, costs=[500])
    room.arrive(1, 2)
    room.choose(1, 2, 1)
    commands.end(room.live)
    room.wait(500)
    assert (room.sources(1), room.sources(2)) == ("hh", "h")
    assert [room.account(n).points for n in (1, 2)] == [{0: 6950}] * 2
    assert room.account(1).attendance == "partial"


def test_a_session_with_nobody_there_cannot_be_started():
    room = Room()
    with pytest.raises(InputError, match="Nobody is here"):
        commands.start(room.live)
    room.arrive(1)
    room.close(1)
    with pytest.raises(InputError, match="Nobody is here"):
        commands.start(room.live)


def test_a_slow_reader_is_waited_for_and_can_join_later():
    room = Room(participants=2, reading_seconds=300)
    room.arrive(1)
    room.arrive(2, ready=False)
    commands.start(room.live)
    room.choose(1)
    room.wait(100)
    assert (room.status(1)["waiting"], room.status(1)["deadline"]) == ("choice", None)
    room.wait(200)
    room.choose(1)
    assert room.status(2)["away"] == "reading"
    room.arrive(2)
    room.choose(1, 2, 1, 2)
    assert room.sources(2) == "tthh"


def test_after_the_end_a_leaver_goes_straight_to_their_earnings():
    room = Room(participants=2, reading_seconds=10)
    room.arrive(1)
    room.arrive(2, ready=False)
    room.wait(10)
    room.choose(1, 1, 1, 1)
    assert room.status(2)["away"] is None
    assert room.seats[2].position.part == 1
    assert (room.account(2).attendance, room.account(2).amount) == ("did not play", 5)


def test_someone_who_stops_holds_nobody_up_and_keeps_their_points():
    room = Room(participants=2, costs=[500])
    room.arrive(1, 2)
    room.choose(1, 2)
    room.live.withdraw(room.seats[2])
    room.choose(1, 1, 1)
    assert room.sources(2) == "httt"
    assert (room.account(2).attendance, room.account(2).points) == ("withdrew", {0: 6950})


def test_a_second_move_in_one_round_is_ignored():
    room = Room()
    room.arrive(1, 2, 3, 4)
    room.choose(1, action=3)
    room.choose(1, action=7)
    assert [move.action for move in room.play.board.moves[1]] == [3]


def test_among_people_agents_move_on_the_sliders_grid():
    room = Room("goeree_holt", participants=2, agent_seats=1, blocks=1, rounds=10)
    room.arrive(1)
    room.choose(*[1] * 10, action=150)
    actions = [move.action for move in room.play.board.moves[2]]
    assert len(set(actions)) > 5 and all(action == round(action, 1) for action in actions)


EVENTS = st.tuples(
    st.sampled_from(["arrive", "look", "stop", "close", "choose", "choose", "wait", "restart"]),
    st.integers(2, 6),
)


@settings(max_examples=80)
@given(st.lists(EVENTS, max_size=60), st.sampled_from(["block", "round"]), st.sampled_from([2, 3]))
def test_whatever_the_others_do_someone_who_stays_plays_every_round(events, matching, size):
    times = {"lobby_seconds": 20, "reading_seconds": 20, "decision_seconds": 10}
    room, made = Room(participants=6, group_size=size, matching=matching, **times), {}

    def choose(number):
        seat = room.seats[number]
        if room.play.is_ready(seat) and room.play.asked(seat) and not seat.left:
            made[number, len(room.play.moves(seat))] = number
            room.choose(number, action=number)

    def wait(seconds):
        for _ in range(seconds // 4):
            choose(1)
            room.wait(4)

    room.arrive(1)
    for event, number in events:
        if event == "wait":
            wait(4 * number)
        elif event == "close":
            room.open_pages.discard(number)
        elif event == "restart":
            room.restart()
        elif event == "stop" and room.seats[number].came:
            room.live.withdraw(room.seats[number])
        elif event == "choose":
            choose(number)
        else:
            room.arrive(number, ready=event == "arrive")
    wait(200)

    assert room.sources(1) == "hhhh" and room.play.done(room.seats[1])
    people = {
        (number, period): move.action
        for number, moves in room.play.board.moves.items()
        for period, move in enumerate(moves)
        if move.source == "human"
    }
    assert people == made
