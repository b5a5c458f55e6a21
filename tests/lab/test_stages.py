"""Rounds with several stages, without a server: turns, time limits, watchers and failures."""

import json
from pathlib import Path

import pytest

from coordlab.engine import commands
from coordlab.engine.positions import Phase
from coordlab.errors import InputError
from tests.support.offline_session import OfflineSession

EXAMPLES = Path(__file__).parents[2] / "examples"
LIMIT = 30
# It fails only if both choose 6.25, which the trials at loading do not try.
FAILING = """
game = "formula"
participants = 4
rounds = 4
lowest = 0
highest = 97
continuous = true
payoff = "1 / (abs(own - 6.25) + abs(other - 6.25))"
"""


def seated(example, **changes):
    """A session of one group that has begun, and its participants in seat order."""
    session = OfflineSession(EXAMPLES / f"{example}.toml", decision_seconds=LIMIT, **changes)
    session.arrive(*range(1, session.design.participants - session.design.agent_seats + 1))
    return session, session.play.board.members(1, 0)


def outside_option(**changes):
    return seated("outside_option", **{"participants": 2, "rounds": 3} | changes)


def growing(**changes):
    sizes = {"participants": 3, "group_size": 3, "rounds": 4, "parameters.joins_in": [1, 1, 4]}
    return seated("growing_groups", **sizes | changes)


def phase(session, number):
    return session.seats[number].position.phase


def test_each_seat_has_the_whole_time_from_when_its_turn_comes():
    session, members = seated("moves_in_turn", participants=4)
    for turn, number in enumerate(members):
        assert [phase(session, n) for n in members[turn:]] == [Phase.CHOICE] + [Phase.TURN_WAIT] * (
            3 - turn
        )
        assert session.status(number)["deadline"] == LIMIT
        assert session.play.question(session.seats[number]).shown.get(
            "action", {}
        ) == dict.fromkeys(range(1, turn + 1), 1)
        session.wait(LIMIT - 2)
        session.choose(number, action=1)
    assert [session.sources(number) for number in members] == ["h"] * 4
    assert [session.play.board.moves[number][0].points for number in members] == [25] * 4


def test_a_takeover_says_which_stages_the_person_had_answered():
    session, (first, second) = outside_option()
    session.choose(first, stage="enters", action=1)
    session.choose(second, action=1)
    session.wait(LIMIT + 2)
    move = session.play.board.moves[first][0]
    assert (move.source, move.person_answered, set(move.answers)) == (
        "takeover",
        ("enters",),
        {"enters", "action"},
    )
    assert (move.own_points, session.sources(second)) == (0, "h")


def test_a_seat_that_was_asked_nothing_sees_the_result_and_is_paid():
    session, (first, second) = outside_option()
    session.choose(first, stage="enters", action=0)
    assert phase(session, first) is phase(session, second) is Phase.OUTCOME
    move = session.play.board.moves[second][0]
    assert (move.source, move.answers, move.own_points) == ("human", {}, 30)


@pytest.mark.parametrize(("absent", "sources"), [("agent", "ht"), ("end_group", "haaa")])
def test_a_watcher_who_does_not_come_to_the_round_is_absent_after_the_usual_time(absent, sources):
    session, (*players, watcher) = growing(absent=absent, lost_round_points=5)
    session.choose(*players)
    session.choose(*players)
    assert {phase(session, number) for number in players} == {Phase.SETTLING}
    session.wait(LIMIT + 2)
    assert session.sources(watcher) == sources
    assert session.play.board.paid_points(watcher) == 70
    assert not session.play.board.agent_in_group(watcher, 1)


def test_a_watcher_has_no_clock_while_the_others_think():
    session, (one, other, watcher) = growing()
    for _ in range(3):
        session.load(watcher, past=Phase.OUTCOME)
        session.wait(LIMIT - 2)
        assert session.live.deadline(session.seats[watcher]) is None
        session.choose(one, other)
    assert (session.sources(watcher), session.play.board.paid_points(watcher)) == ("hhh", 210)


def test_a_restart_in_mid_round_keeps_the_draws_and_the_answers():
    stages = [{"name": "action", "in_turn": True}]
    sizes = {"participants": 3, "group_size": 3, "wording": ""}
    session, members = seated("global_game", stages=stages, **sizes)
    session.choose(members[0], action=1)
    before = session.play.question(session.seats[members[1]]).shown
    session.restart()
    assert session.play.question(session.seats[members[1]]).shown == before
    assert set(before) == {"signal", "action"}


def test_a_waiting_seat_cannot_tell_from_its_status_who_is_asked():
    stages = [
        {"name": "secret", "who": 1, "shown": "never"},
        {"name": "extra", "who": 2, "when": "secret == 1", "shown": "never"},
        {"name": "action", "who": [1, 2]},
    ]
    received = []
    for secret in (0, 1):
        sizes = {"participants": 3, "group_size": 3, "payoff": "sum(group)"}
        session, members = seated("moves_in_turn", stages=stages, absent="end_group", **sizes)
        session.choose(members[0], stage="secret", action=secret)
        session.wait(4)
        seen = session.play.board.seen(members[2], 0).game
        received.append(json.dumps([session.status(members[2]), seen.shown]))
    assert received[0] == received[1]


def test_an_agent_takes_time_for_its_turn_where_people_cannot_know_it_is_one():
    for seed in range(9):
        session, members = seated(
            "moves_in_turn", participants=4, agent_seats=1, agent_seconds=3, seed=seed
        )
        if members[1] == 4:
            break
    session.wait(20)
    session.choose(members[0], action=1)
    assert phase(session, members[2]) is Phase.TURN_WAIT
    session.wait(LIMIT - 4)
    assert phase(session, members[2]) is Phase.CHOICE


def test_the_chat_comes_before_the_first_stage_and_includes_those_who_wait():
    session, (first, second) = outside_option(messages="chat", chat_seconds=10)
    assert phase(session, first) is phase(session, second) is Phase.CHAT
    session.wait(10)
    assert (phase(session, first), phase(session, second)) == (Phase.STAGE, Phase.TURN_WAIT)


def test_a_formula_that_fails_pauses_one_group_until_its_round_is_skipped(tmp_path):
    (tmp_path / "failing.toml").write_text(FAILING)
    session = OfflineSession(tmp_path / "failing.toml", decision_seconds=LIMIT)
    session.arrive(1, 2, 3, 4)
    stuck = session.play.board.members(1, 0)
    others = [number for number in range(1, 5) if number not in stuck]
    with pytest.raises(InputError, match="No group is paused"):
        commands.points_for_skipped_round(session.live, "3")
    session.choose(*stuck, action=6.25)
    session.choose(*others, action=1)
    session.restart()
    for _ in range(2):
        session.wait(LIMIT - 2)
        session.choose(*others, action=1)
    ((play, seats),) = commands.paused_groups(session.live)
    assert "action = 6.25, 6.25" in play.failure(seats[0])
    assert (session.status(1)["waiting"], session.sources(others[0])) == ("fault", "hhh")
    assert not any(seat.away for seat in seats)

    commands.skip_failed_rounds(session.live, 3)
    session.choose(*stuck, action=1)
    skipped, played = session.play.board.moves[1]
    assert (skipped.source, skipped.action, skipped.own_points) == ("lost", 6.25, 3)
    assert played.played and session.play.board.was_skipped(1, 0)
