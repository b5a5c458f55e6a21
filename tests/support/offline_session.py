"""A live session with no server: people who turn its pages, on a clock that the test turns."""

import pickle

from coordlab import load_design
from coordlab.engine import ledger, positions
from coordlab.engine.positions import Activity, Phase, Position
from coordlab.engine.roster import CONSENT, Caller
from coordlab.engine.session import LiveSession
from coordlab.engine.status import statuses

# These people read neither the page of lost rounds nor the survey.
PAGES = [page for page in positions.PAGES if page[0] not in (Phase.INTERRUPTION, Phase.SURVEY)]


class OfflineSession:
    def __init__(self, preset="min_effort", **changes):
        usual = {"participants": 4, "group_size": 2, "blocks": 2, "rounds": 2, "seed": 5}
        self.now, self.open_pages, self.cut_off = 1.0, set(), set()
        self.idlers = set()  # who stay on a block's page
        usual = usual if preset == "min_effort" else {"seed": 5}
        self.design = load_design(
            preset, **usual | {"agent": "random", "agent_seconds": 0} | changes
        )
        arms = list(self.design.arms.values())
        arms = arms if self.design.assign == "matching_group" else arms[:1]
        self.live = LiveSession.new([[(0, arm)] for arm in arms], 1, lambda: self.now)
        self.live.wall_clock = self.live.clock

    @property
    def play(self):
        return self.live.plays[0]

    def play_of(self, number):
        return self.live.play_for(self.seats[number])

    @property
    def seats(self):
        return self.live.seats

    def _position(self, number, index):
        round, place = divmod(index - 1, len(PAGES))
        if round == self.play_of(number).length:
            return Position(index, 1, 0, Phase.OUTSIDE, Activity.FINISHED)
        return Position(index, 0, round + 1, *PAGES[place])

    def load(self, number, past=None):
        """Ask for the seat's page, having submitted one of the phase `past`."""
        seat = self.seats[number]
        self.live.visit(seat)
        self.open_pages.add(number)
        self.load_only(number, past)
        if seat.position.phase is Phase.NEW_RULES and number not in self.idlers:
            self.play_of(number).note_rules_read(seat)
            self.load_only(number)

    def load_only(self, number, past=None):
        seat = self.seats[number]
        index = max(seat.position.index, 1) + (seat.position.phase is past)
        while True:
            while not self.live.is_open(seat, self._position(number, index)):
                index += 1
            if index != seat.position.index:
                self.live.turn_page(seat, self._position(number, index))
            self.live.advance()
            if self.live.is_open(seat, seat.position):
                return

    def arrive(self, *numbers, ready=True):
        for number in numbers:
            caller = Caller(link=number)
            if self.live.roster.greet(caller, self.now) == CONSENT:
                self.live.roster.admit(caller, self.now)
            seat = self.seats[number]
            if seat.expected or seat.away:
                self.load(number)
                if ready and seat.position.phase is Phase.BRIEFING:
                    self.play_of(number).brief(seat, 1)
                    self.load(number)
        self.wait(0)

    def close(self, *numbers):
        self.open_pages -= set(numbers)
        self.wait(0)
        self.wait(5)

    def wait(self, seconds):
        """Open pages answer the server, and follow it, unless they are cut off."""
        for step in [2] * (seconds // 2) + [seconds % 2]:
            self.now += step
            for number, seat in self.seats.items():
                heard_at = seat.heard_at if number in self.cut_off else self.now
                seat.hear_pages(self.now, heard_at if number in self.open_pages else None)
            self.live.advance()
            while self.live.wait_for_agents():
                self.live.advance()
            for number in self.open_pages - self.cut_off:
                seat = self.seats[number]
                stale = not self.live.is_open(seat, seat.position)
                if seat.came and not seat.left and stale and not self.status(number)["away"]:
                    self.load(number)

    def choose(self, *numbers, action=2, stage="action"):
        for number in numbers:
            self.load(number)
            self.load(number, past=Phase.OUTCOME)
            self.play_of(number).answer(self.seats[number], stage, action)
            self.load(number)
            self.wait(0)

    def restart(self):
        old = self.live
        self.live = LiveSession.restore(pickle.loads(pickle.dumps(old.stored())), old.clock)
        for number, seat in self.seats.items():
            self.live.turn_page(seat, old.seats[number].position)
        self.live.wall_clock = old.clock
        for play, before in zip(self.live.plays, old.plays, strict=True):
            if play.started:
                play.board.moves = before.board.moves
                play.stand_ins.memories = before.stand_ins.unsaved_memories

    def status(self, number):
        return statuses(self.live, [self.seats[number]])[0]

    def sources(self, number):
        return "".join(move.source[0] for move in self.play_of(number).moves(self.seats[number]))

    def account(self, number):
        return ledger.account(self.live, self.seats[number], {})

    def partner(self, number, period=0):
        return sum(self.play_of(number).board.members(number, period)) - number
