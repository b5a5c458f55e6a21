"""A real live session with no server, in which made-up people give random answers."""

import math
import random
from collections.abc import Iterator
from itertools import groupby

from coordlab.design import Design
from coordlab.engine.play import Play
from coordlab.engine.positions import PAGES, QUESTIONS, Activity, Phase, Position
from coordlab.engine.roster import Roster
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.engine.stand_ins import Answer, StandIns
from coordlab.engine.view import SeatView
from coordlab.errors import InputError
from coordlab.play.board import Board
from coordlab.texts.tables import landmarks

# Up to this size, a person is played in every seat. In a larger session, agents take most seats.
_MOST_PEOPLE = 12


class _RandomAnswers(StandIns):
    """It answers for every agent, so a preview calls no model and runs no researcher's class."""

    def __init__(self, board: Board, chance: random.Random) -> None:
        self._board, self._chance = board, chance

    def answer(
        self, design: Design, number: int, learner: str, stage: str, turn: int = 0
    ) -> Answer:
        question = self._board.group_round(number, self._board.period(number)).question(number)
        assert question is not None
        return Answer(self._chance.choice(landmarks(question)))

    def chat_turns(self, number: int, learner: str) -> int:
        return 0

    def forget(self, numbers: list[int]) -> None:
        """It keeps nothing."""


class ExampleSession(LiveSession):
    """It has only as many of the design's seats as play needs, so a large design is quick too."""

    def __init__(self, design: Design, seed: int, with_agents: bool = False) -> None:
        """`with_agents` gives agents their share of the seats, as the design has it."""
        design = design.with_changes({"seed": seed})
        self._without_pauses = design.with_changes({"agent_seconds": 0})
        count = _fewest_seats(design)
        people = count - (count * design.agent_seats // design.participants if with_agents else 0)
        # Agents go through the pages here, as bots do, since a person may get any seat's role.
        seats = [Seat(n, came=True, consented=True, bot=n > people) for n in range(1, count + 1)]
        roster = Roster(seats, labels_travel=bool(design.completion_url))
        self._chance = random.Random(seed)
        self._submitted: set[int] = set()  # the seats that have pressed Next on their open page
        # The seats start together, as one cohort does. Only their pages tell of the design's start.
        together = design.with_changes({"start": "together", "assign": "session", "agent_seats": 0})
        super().__init__(roster, [[(0, together)]], 1, clock=lambda: 0.0)  # no time ever passes
        self.setups[0][0].design, self.wall_clock = design, lambda: 0.0
        (self.play,) = self.add_cohort(0)

    def begin(self, play: Play, members: list[Seat], starters: list[int]) -> None:
        super().begin(play, members, starters)
        play.stand_ins = _RandomAnswers(play.board, self._chance)
        if len(self.seats) > _MOST_PEOPLE and starters:
            for number in self.seats.keys() - self._one_of_each_kind():
                self.seats[number] = play.seats[number] = Seat(number, agent=True)

    def view(self, seat: Seat) -> SeatView:
        return SeatView(self.play, seat, seat.position.round_number)

    def is_asked(self, seat: Seat) -> bool:
        """Whether the seat's page asks for an answer."""
        return seat.position.phase in QUESTIONS

    def mates(self, seat: Seat) -> list[Seat]:
        """The other members of the seat's group, people first."""
        others = (mate for mate in self.play.group_mates(seat) if mate is not seat)
        return sorted(others, key=lambda mate: mate.agent)

    def play_on(self) -> Iterator[Seat]:
        """Play to the end. A seat is yielded whenever it has reached another page."""
        steps_without_news = 0
        while any(seat.activity is not Activity.FINISHED for seat in self._present()):
            steps_without_news += 1
            for step in (self._let_the_server_work, self._answer_open_pages):
                step()
                for seat in self._present():
                    if self.open_next_page(seat):
                        steps_without_news = 0
                        yield seat
            if steps_without_news > 1:
                failures = filter(None, map(self.play.failure, self._present()))
                raise InputError(next(failures, "The preview's example session cannot go on."))

    def open_next_page(self, seat: Seat) -> bool:
        """Go to the first page that is open for the seat, and return whether that is a new one."""
        self.visit(seat)
        index = max(seat.position.index, 1) + (seat.number in self._submitted)
        self._submitted.discard(seat.number)
        closed = set()  # a round has many pages of some phases, which are open or closed together
        while True:
            period, place = divmod(index - 1, len(PAGES))
            if (period, PAGES[place]) not in closed and self.is_open(seat, self._position(index)):
                break
            closed.add((period, PAGES[place]))
            index += 1
        if index == seat.position.index:
            return False
        self.turn_page(seat, self._position(index))
        self.visit(seat)  # this starts the new page's countdown
        if seat.position.phase is Phase.CHAT:
            self._write_example_chat(seat)
        return True

    def _let_the_server_work(self) -> None:
        """Agents would take their time, and here no time passes."""
        setup = self.play.setup
        designed, setup.design = setup.design, self._without_pauses
        self.advance()
        setup.design = designed

    def _answer_open_pages(self) -> None:
        play = self.play
        for seat in self._present():
            phase = seat.position.phase
            if seat.activity is Activity.FINISHED or not self.is_open(seat, seat.position):
                continue
            if phase is Phase.BRIEFING:
                play.brief(seat, block=1)
            elif phase is Phase.NEW_RULES:
                play.note_rules_read(seat)
            elif phase is Phase.CHAT and (group := play.group_of(seat)):
                play.chat_seconds_left[group] = 0
            elif seat.activity is Activity.WAITING:
                continue
            elif self.is_asked(seat) and (stage := play.asked(seat)):
                play.answer(seat, stage, self._chance.choice(landmarks(self.view(seat).question)))
            else:
                self._submitted.add(seat.number)

    def _write_example_chat(self, seat: Seat) -> None:
        if not self.play.board.lines(seat.number, self.play.period(seat)):
            self.play.say(seat, "(An example of a line.)")
            self.play.say(self.mates(seat)[0], "(An example of a reply.)")

    def _one_of_each_kind(self) -> set[int]:
        """Participant 1, and members of their group at both ends of each role and each stage."""
        members, game = self.play.board.members(1, 0), self.play.board.game(1, 0)
        places = range(1, len(members) + 1)
        kinds = [list(seats) for _, seats in groupby(places, lambda n: game.for_seat(n).role)]
        kinds += [list(stage.who or places) for stage in game.structure.definition.stages]
        return {1, *(members[place - 1] for kind in kinds for place in (*kind[:2], kind[-1]))}

    def _present(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.expected]

    def _position(self, index: int) -> Position:
        period, place = divmod(index - 1, len(PAGES))
        if period >= self.play.length:
            return Position(index, 1, 0, Phase.OUTSIDE, Activity.FINISHED)
        return Position(index, 0, period + 1, *PAGES[place])


def _fewest_seats(design: Design) -> int:
    step = design.seats_that_start_together
    return step * math.ceil(max(design.seats_for_perfect_strangers, 1) / step)
