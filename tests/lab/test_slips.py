"""One person's slip costs no more than the instructions say, on a clock that the test turns."""

from collections import Counter

import pytest

from coordlab.engine import commands
from coordlab.engine.positions import Activity, Phase, Position
from coordlab.engine.session import LiveSession
from tests.support.offline_session import OfflineSession

ALONE = {"absent": "end_group", "costs": [500], "decision_seconds": 20}
PRACTICE_FIRST = [{"paid": False}, {}, {}]


def play_on(session, people, rounds):
    """Each round, whoever of `people` has a group chooses."""
    for _ in range(rounds):
        session.choose(*[n for n in people if session.play.asked(session.seats[n]) == "action"])


@pytest.mark.parametrize("later", [{}, {"regroup": False}])
def test_being_slow_in_practice_ends_only_that_block(later):
    session = OfflineSession(participants=2, blocks=[{"paid": False}, later, later], **ALONE)
    session.arrive(1, 2)
    session.choose(1)
    session.wait(36)
    assert (session.sources(1), session.status(1)["waiting"]) == ("ll", "return")
    session.load(2)
    play_on(session, (1, 2), 4)
    assert (session.sources(1), session.sources(2)) == ("llhhhh", "aahhhh")


def test_a_kept_group_that_misses_a_whole_block_plays_the_next():
    kept = {"regroup": False}
    session = OfflineSession(participants=2, blocks=[{}, kept, kept], **ALONE)
    session.arrive(1, 2)
    session.choose(1)
    session.wait(50)
    assert session.sources(1) == "llll"
    session.load(2)
    session.restart()
    play_on(session, (1, 2), 2)
    assert session.sources(2) == "aaaahh"


@pytest.mark.parametrize(("page_is_open", "seconds"), [(True, 60), (False, 40)])
def test_someone_who_never_returns_is_waited_for_as_long_as_the_terms_say(page_is_open, seconds):
    session = OfflineSession(participants=2, blocks=PRACTICE_FIRST, **ALONE)
    session.arrive(1, 2)
    session.choose(1)
    if not page_is_open:
        session.open_pages.discard(2)
    session.wait(seconds - 2)
    assert not session.play.finished
    session.wait(4)
    assert session.play.finished


def test_the_wait_for_a_return_stands_still_during_a_pause():
    session = OfflineSession(participants=2, **ALONE)
    session.arrive(1, 2)
    session.choose(1)
    session.wait(22)
    commands.pause(session.live)
    session.wait(100)
    commands.resume(session.live)
    session.wait(10)
    assert session.sources(1) == "ll"


@pytest.mark.parametrize("roles", ["random", "fixed"])
def test_sitting_out_goes_by_turns_and_survives_a_restart(roles):
    session = OfflineSession(
        participants=6, blocks=1, rounds=16, matching="round", roles=roles, **ALONE
    )
    session.arrive(*range(1, 7))
    session.live.withdraw(session.seats[6])
    session.wait(0)
    play_on(session, range(1, 6), 8)
    drawn = [session.play.board.groups(period) for period in range(8)]
    session.restart()
    again = [session.play.board.groups(period) for period in range(8)]
    assert [[g.members for g in each] for each in again] == [
        [g.members for g in each] for each in drawn
    ]
    play_on(session, range(1, 6), 8)
    lost = Counter(session.sources(number).count("l") for number in range(1, 6))
    # With fixed roles, only the three of the leaver's partners' role can be left over.
    assert lost == ({0: 2, 5: 2, 6: 1} if roles == "fixed" else {3: 4, 4: 1})


@pytest.mark.parametrize(
    ("second", "more", "seconds"),
    [({}, {}, 20), ({"costs": [900]}, {}, 120), ({"beliefs": True}, {"block_seconds": 50}, 50)],
)
def test_a_blocks_page_has_a_limit_that_suits_it(second, more, seconds):
    session = OfflineSession(
        participants=2, rounds=1, blocks=[{}, second], decision_seconds=20, **more
    )
    session.idlers = {2}
    session.arrive(1, 2)
    session.choose(1, 2)
    session.load(1, past=Phase.OUTCOME)
    session.load(2, past=Phase.OUTCOME)
    if "beliefs" in second:
        session.choose(1, stage="belief")
    session.choose(1)
    assert session.status(2)["deadline"] == seconds
    session.wait(seconds - 2)
    assert session.sources(2) == "h"
    session.wait(4)
    assert session.sources(2) == "ht"


@pytest.mark.parametrize("seed", range(6))
def test_a_lost_round_is_paid_by_the_persons_own_table(seed):
    design = ALONE | {"costs": [50, 990], "matching": "round"}
    session = OfflineSession(blocks=1, rounds=2, seed=seed, **design)
    session.arrive(1, 2, 3, 4)
    session.choose(4, 1)
    session.live.withdraw(session.seats[4])
    session.choose(2, 3)
    (spare,) = (number for number in (1, 2, 3) if session.sources(number) == "hl")
    cost = session.play.board.group(spare, 0).cost
    assert session.play.board.moves[spare][1].points == 1000 - cost + 5950


@pytest.mark.parametrize("absent", ["end_group", "agent"])
@pytest.mark.parametrize("seed", range(10))
def test_end_draws_a_played_round_and_changes_no_pay_that_was_shown(absent, seed):
    design = ALONE | {"absent": absent, "pay": "random_round", "points_per_unit": 1000}
    session = OfflineSession(blocks=1, rounds=10, seed=seed, **design)
    session.arrive(1, 2, 3, 4)
    pair = sorted({2, 3, 4} - {session.partner(1)})
    session.choose(1, 2, 3, 4)
    session.live.withdraw(session.seats[1])
    session.wait(0)
    finished = [number for number in (1, session.partner(1)) if number == 1 or absent != "agent"]
    shown = [session.account(number).amount for number in finished]
    play_on(session, pair, 6)
    commands.end(session.live)
    session.restart()
    assert [session.account(number).amount for number in finished] == shown
    assert [session.account(number).points for number in pair] == [{0: 6950}] * 2
    assert len({session.play.board.pay_draws.drawn(number) for number in pair}) == 1


@pytest.mark.parametrize("seed", range(6))
def test_a_group_that_is_stuck_at_the_end_does_not_spoil_the_others_draw(seed):
    session = OfflineSession(
        blocks=1, rounds=10, pay="random_round", seed=seed, **ALONE | {"absent": "wait"}
    )
    session.arrive(1, 2, 3, 4)
    play_on(session, (1, session.partner(1)), 3)
    commands.end(session.live)
    assert session.account(1).points == {0: 6950}


def test_stopping_after_the_last_round_is_no_withdrawal():
    session = OfflineSession(participants=2, blocks=1, rounds=1)
    session.arrive(1, 2)
    session.choose(1, 2)
    assert session.status(2)["deadline"] is None
    session.live.withdraw(session.seats[1])
    assert session.account(1).attendance == "complete"


@pytest.mark.parametrize(("seconds", "started"), [(18, False), (22, True)])
def test_the_next_games_lobby_gives_someone_who_was_slow_time_to_return(seconds, started):
    session = OfflineSession(participants=2, blocks=1, **ALONE)
    games = [(0, session.design), (1, session.design)]
    session.live = LiveSession.new([games], 2, lambda: session.now)
    session.arrive(1, 2)
    session.live.time_out(session.seats[2])
    session.open_pages.clear()
    session.live.turn_page(session.seats[1], Position(99, 1, 1, Phase.LOBBY, Activity.WAITING))
    for _ in range(seconds):
        session.live.visit(session.seats[1])
        session.wait(1)
    assert session.live.plays[1].started == started


def test_time_left_over_from_a_blocks_page_is_not_added_to_the_next_choice():
    session = OfflineSession(participants=2, rounds=1, blocks=[{}, {"messages": "leader"}], **ALONE)
    session.arrive(1, 2)
    session.choose(1, 2)
    sender, listener = session.play.board.members(1, 1)
    session.load(listener, past=Phase.OUTCOME)
    assert session.seats[listener].due - session.now <= 20
    session.choose(sender, stage="message")
    assert session.status(listener)["deadline"] == 20


def test_a_longest_wait_is_shown_only_once_it_is_known():
    session = OfflineSession(participants=2, beliefs=True, **ALONE)
    session.arrive(1, 2)
    session.choose(1, stage="belief")
    session.choose(1)
    assert session.status(1)["deadline"] is None
    session.choose(2, stage="belief")
    assert session.status(1)["deadline"] == 20
