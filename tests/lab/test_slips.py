"""One person's slip costs no more than the instructions say, on a clock that the test turns."""

from collections import Counter

import pytest

from coordlab.engine import commands
from coordlab.engine.positions import Activity, Phase, Position
from coordlab.engine.session import LiveSession
from tests.support.room import Room

ALONE = {"absent": "end_group", "costs": [500], "decision_seconds": 20}
PRACTICE_FIRST = [{"paid": False}, {}, {}]


def play_on(room, people, rounds):
    """Each round, whoever of `people` has a group chooses."""
    for _ in range(rounds):
        room.choose(*[n for n in people if room.play.asked(room.seats[n]) == "action"])


@pytest.mark.parametrize("later", [{}, {"regroup": False}])
def test_being_slow_in_practice_ends_only_that_block(later):
    room = Room(participants=2, blocks=[{"paid": False}, later, later], **ALONE)
    room.arrive(1, 2)
    room.choose(1)
    room.wait(36)
    assert (room.sources(1), room.status(1)["waiting"]) == ("ll", "return")
    room.load(2)
    play_on(room, (1, 2), 4)
    assert (room.sources(1), room.sources(2)) == ("llhhhh", "aahhhh")


def test_a_kept_group_that_misses_a_whole_block_plays_the_next():
    kept = {"regroup": False}
    room = Room(participants=2, blocks=[{}, kept, kept], **ALONE)
    room.arrive(1, 2)
    room.choose(1)
    room.wait(50)
    assert room.sources(1) == "llll"
    room.load(2)
    room.restart()
    play_on(room, (1, 2), 2)
    assert room.sources(2) == "aaaahh"


@pytest.mark.parametrize(("page_is_open", "seconds"), [(True, 60), (False, 40)])
def test_someone_who_never_returns_is_waited_for_as_long_as_the_terms_say(page_is_open, seconds):
    room = Room(participants=2, blocks=PRACTICE_FIRST, **ALONE)
    room.arrive(1, 2)
    room.choose(1)
    if not page_is_open:
        room.open_pages.discard(2)
    room.wait(seconds - 2)
    assert not room.play.finished
    room.wait(4)
    assert room.play.finished


def test_the_wait_for_a_return_stands_still_during_a_pause():
    room = Room(participants=2, **ALONE)
    room.arrive(1, 2)
    room.choose(1)
    room.wait(22)
    commands.pause(room.live)
    room.wait(100)
    commands.resume(room.live)
    room.wait(10)
    assert room.sources(1) == "ll"


@pytest.mark.parametrize("roles", ["random", "fixed"])
def test_sitting_out_goes_by_turns_and_survives_a_restart(roles):
    room = Room(participants=6, blocks=1, rounds=16, matching="round", roles=roles, **ALONE)
    room.arrive(*range(1, 7))
    room.live.withdraw(room.seats[6])
    room.wait(0)
    play_on(room, range(1, 6), 8)
    drawn = [room.play.board.groups(period) for period in range(8)]
    room.restart()
    again = [room.play.board.groups(period) for period in range(8)]
    assert [[g.members for g in each] for each in again] == [
        [g.members for g in each] for each in drawn
    ]
    play_on(room, range(1, 6), 8)
    lost = Counter(room.sources(number).count("l") for number in range(1, 6))
    # With fixed roles, only the three of the leaver's partners' role can be left over.
    assert lost == ({0: 2, 5: 2, 6: 1} if roles == "fixed" else {3: 4, 4: 1})


@pytest.mark.parametrize(
    ("second", "more", "seconds"),
    [({}, {}, 20), ({"costs": [900]}, {}, 120), ({"beliefs": True}, {"block_seconds": 50}, 50)],
)
def test_a_blocks_page_has_a_limit_that_suits_it(second, more, seconds):
    room = Room(participants=2, rounds=1, blocks=[{}, second], decision_seconds=20, **more)
    room.idlers = {2}
    room.arrive(1, 2)
    room.choose(1, 2)
    room.load(1, past=Phase.OUTCOME)
    room.load(2, past=Phase.OUTCOME)
    if "beliefs" in second:
        room.choose(1, stage="belief")
    room.choose(1)
    assert room.status(2)["deadline"] == seconds
    room.wait(seconds - 2)
    assert room.sources(2) == "h"
    room.wait(4)
    assert room.sources(2) == "ht"


@pytest.mark.parametrize("seed", range(6))
def test_a_lost_round_is_paid_by_the_persons_own_table(seed):
    design = ALONE | {"costs": [50, 990], "matching": "round"}
    room = Room(blocks=1, rounds=2, seed=seed, **design)
    room.arrive(1, 2, 3, 4)
    room.choose(4, 1)
    room.live.withdraw(room.seats[4])
    room.choose(2, 3)
    (spare,) = (number for number in (1, 2, 3) if room.sources(number) == "hl")
    cost = room.play.board.group(spare, 0).cost
    assert room.play.board.moves[spare][1].points == 1000 - cost + 5950


@pytest.mark.parametrize("absent", ["end_group", "agent"])
@pytest.mark.parametrize("seed", range(10))
def test_end_draws_a_played_round_and_changes_no_pay_that_was_shown(absent, seed):
    design = ALONE | {"absent": absent, "pay": "random_round", "points_per_unit": 1000}
    room = Room(blocks=1, rounds=10, seed=seed, **design)
    room.arrive(1, 2, 3, 4)
    pair = sorted({2, 3, 4} - {room.partner(1)})
    room.choose(1, 2, 3, 4)
    room.live.withdraw(room.seats[1])
    room.wait(0)
    finished = [number for number in (1, room.partner(1)) if number == 1 or absent != "agent"]
    shown = [room.account(number).amount for number in finished]
    play_on(room, pair, 6)
    commands.end(room.live)
    room.restart()
    assert [room.account(number).amount for number in finished] == shown
    assert [room.account(number).points for number in pair] == [{0: 6950}] * 2
    assert len({room.play.board.pay_draws.drawn(number) for number in pair}) == 1


@pytest.mark.parametrize("seed", range(6))
def test_a_group_that_is_stuck_at_the_end_does_not_spoil_the_others_draw(seed):
    room = Room(blocks=1, rounds=10, pay="random_round", seed=seed, **ALONE | {"absent": "wait"})
    room.arrive(1, 2, 3, 4)
    play_on(room, (1, room.partner(1)), 3)
    commands.end(room.live)
    assert room.account(1).points == {0: 6950}


def test_stopping_after_the_last_round_is_no_withdrawal():
    room = Room(participants=2, blocks=1, rounds=1)
    room.arrive(1, 2)
    room.choose(1, 2)
    assert room.status(2)["deadline"] is None
    room.live.withdraw(room.seats[1])
    assert room.account(1).attendance == "complete"


@pytest.mark.parametrize(("seconds", "started"), [(18, False), (22, True)])
def test_the_next_games_lobby_gives_someone_who_was_slow_time_to_return(seconds, started):
    room = Room(participants=2, blocks=1, **ALONE)
    room.live = LiveSession.new({0: room.design, 1: room.design}, 2, lambda: room.now)
    room.arrive(1, 2)
    room.live.time_out(room.seats[2])
    room.open_pages.clear()
    room.live.turn_page(room.seats[1], Position(99, 1, 1, Phase.LOBBY, Activity.WAITING))
    for _ in range(seconds):
        room.live.visit(room.seats[1])
        room.wait(1)
    assert room.live.plays[1].started == started


def test_time_left_over_from_a_blocks_page_is_not_added_to_the_next_choice():
    room = Room(participants=2, rounds=1, blocks=[{}, {"messages": "leader"}], **ALONE)
    room.arrive(1, 2)
    room.choose(1, 2)
    sender, listener = room.play.board.members(1, 1)
    room.load(listener, past=Phase.OUTCOME)
    assert room.seats[listener].due - room.now <= 20
    room.choose(sender, stage="message")
    assert room.status(listener)["deadline"] == 20


def test_a_longest_wait_is_shown_only_once_it_is_known():
    room = Room(participants=2, beliefs=True, **ALONE)
    room.arrive(1, 2)
    room.choose(1, stage="belief")
    room.choose(1)
    assert room.status(1)["deadline"] is None
    room.choose(2, stage="belief")
    assert room.status(1)["deadline"] == 20
