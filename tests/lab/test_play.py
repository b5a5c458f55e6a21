"""The rules of a live session, on a clock that the test turns."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from coordlab import load_design
from coordlab.lab import ledger
from coordlab.lab.play import HELD_DEADLINES, Play


class Room:
    def __init__(self, preset="min_effort", **changes):
        usual = {"participants": 4, "group_size": 2, "blocks": 2, "rounds": 2, "seed": 5}
        self.now, self.open_pages = 1.0, set()
        design = load_design(preset, **usual | {"agent": "random"} | changes)
        self.play = Play(design, lambda: self.now)
        self.seats = self.play.seats

    def arrive(self, *numbers, ready=True):
        for number in numbers:
            self.play.visit(self.seats[number])
            self.open_pages.add(number)
            if ready:
                self.play.answer_consent(self.seats[number], True)
                self.play.pass_quiz(self.seats[number])
        self.wait(0)

    def close(self, number):
        self.wait(1)
        self.open_pages.discard(number)
        self.wait(0)

    def wait(self, seconds):
        self.now += seconds
        self.play.watch(self.open_pages)
        self.play.advance()

    def choose(self, *numbers, action=2):
        for number in numbers:
            self.play.visit(self.seats[number])
            self.play.submit(self.seats[number], action)
            self.wait(0)

    def sources(self, number):
        return "".join(move.source[0] for move in self.play.board.moves[number])

    def account(self, number):
        return ledger.account(self.play, self.seats[number])

    def partner(self, number):
        return sum(self.play.board.members(number, 0)) - number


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


def test_after_the_lobbys_wait_unclaimed_seats_are_agents_and_latecomers_change_nothing():
    room = Room(lobby_seconds=60)
    room.wait(5000)
    room.arrive(1, 2)
    room.wait(59)
    assert not room.play.started
    room.wait(1)
    assert room.play.board.members(1, 0) == [1, 2]
    room.arrive(3, ready=False)
    for _ in range(4):
        room.choose(1, 2)
    assert [room.sources(n) for n in (1, 3, 4)] == ["hhhh", "aaaa", "aaaa"]
    assert [room.account(n).attendance for n in (1, 3, 4)] == ["complete", "late", "no-show"]
    assert room.account(3).amount == room.account(4).amount == 0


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
    assert room.account(2).points == sum(moves[n].points for n in (0, 3, 4))
    assert [move.agent_in_group for move in room.play.board.moves[1]] == [False] + [True] * 4


def test_the_experimenter_extends_a_running_deadline_alone():
    room = Room(participants=2)
    room.arrive(1, 2)
    room.play.extend(100)
    room.choose(1)
    room.wait(219)
    room.choose(2, 1)
    room.wait(120)
    assert room.sources(2) == "ht"


def test_a_deadline_starts_when_the_person_could_first_move():
    room = Room(rounds=1, blocks=2)
    room.arrive(1, 2, 3, 4)
    room.wait(100)
    room.choose(1, 2, 3, 4)
    room.wait(119)
    assert all(room.sources(number) == "h" for number in room.seats)


def test_nobody_waits_for_a_group_that_has_left_altogether():
    room = Room(blocks=5)
    room.arrive(1, 2, 3, 4)
    stayers = [1, room.partner(1)]
    room.wait(100)
    room.choose(*stayers, *stayers)
    room.wait(20)
    for _ in range(8):
        room.choose(*stayers)
    assert [room.sources(number) for number in stayers] == ["h" * 10] * 2


def test_someone_alone_among_agents_does_not_lose_every_round_to_one_pause():
    room = Room(agent_seats=3)
    room.arrive(1)
    room.wait(120)
    room.wait(120 * HELD_DEADLINES - 1)
    room.choose(1)
    assert room.sources(1) == "th"
    room.wait(120)
    room.wait(120 * HELD_DEADLINES)
    assert room.sources(1) == "thtt"


def test_declining_or_dawdling_holds_nobody_up_and_the_seat_can_be_taken_later():
    room = Room(reading_seconds=300)
    room.arrive(1, 2)
    room.arrive(3, 4, ready=False)
    room.play.answer_consent(room.seats[3], False)
    room.wait(300)
    room.wait(100)
    room.choose(1, 2)
    room.wait(20)
    room.arrive(4)
    for _ in range(4):
        room.choose(1, 2, 4)
    room.wait(1000)
    assert room.sources(3) == "tttt"
    assert room.sources(4).startswith("t") and room.sources(4).endswith("h")
    assert (room.account(3).attendance, room.account(3).amount) == ("declined", 5)


def test_a_second_move_in_one_round_is_ignored():
    room = Room()
    room.arrive(1, 2, 3, 4)
    room.choose(1, action=3)
    room.choose(1, action=7)
    assert [move.action for move in room.play.board.moves[1]] == [3]


class Flaky:
    def __init__(self, game):
        pass

    def choose(self, game, rng):
        return 1 / 0 if game.round == 2 else 99 if game.round == 3 else 7


def test_the_default_agent_moves_when_a_researchers_learner_fails():
    flaky = f"{__name__}:Flaky"
    room = Room(participants=2, blocks=1, rounds=4, agent_seats=1, agent=flaky)
    room.arrive(1)
    room.choose(1, 1, 1, 1)
    moves = room.play.board.moves[2]
    assert [move.agent for move in moves] == [flaky, "humanlike", "humanlike", flaky]
    assert "ZeroDivisionError" in moves[1].agent_error
    assert moves[3].action == 7


EVENTS = st.tuples(
    st.sampled_from(["arrive", "look", "decline", "close", "choose", "choose", "wait", "restart"]),
    st.integers(1, 6),
)


@settings(max_examples=150)
@given(st.lists(EVENTS, max_size=80), st.sampled_from(["block", "round"]), st.sampled_from([2, 3]))
def test_whatever_happens_the_session_ends_and_no_move_changes(events, matching, group_size):
    room = Room(participants=6, group_size=group_size, matching=matching, lobby_seconds=100)
    made = {}
    for event, number in events:
        seat = room.seats[number]
        if event == "wait":
            room.wait(40 * number)
        elif event == "close":
            room.close(number)
        elif event == "restart":
            restored = Play.restore(json.loads(json.dumps(room.play.stored())), room.play.clock)
            if restored.started:
                restored.board.moves = room.play.board.moves
            room.play, room.seats = restored, restored.seats
        elif event == "look" or seat.agent:
            room.arrive(number, ready=False)
        elif event == "decline" and not seat.consented:
            room.arrive(number, ready=False)
            room.play.answer_consent(seat, False)
        elif not seat.ready:
            room.arrive(number)
        elif room.play.to_move(seat):
            made[number, len(room.play.board.moves[number])] = number
            room.choose(number, action=number)

    room.play.start()
    for _ in range(12):
        room.wait(1200)
    assert room.play.finished
    people = {
        (number, period): move.action
        for number, moves in room.play.board.moves.items()
        for period, move in enumerate(moves)
        if move.source == "human"
    }
    assert people == made
