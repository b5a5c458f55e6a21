"""One game of a live session: where each seat stands in it, and what its group needs from it.

`stepping`, `absence` and `chat_clocks` move the game on. The store writes what `unsaved` lists.
"""

from typing import Any, Self

from agents.rounds import speaks
from coordlab.design import Design
from coordlab.engine.positions import Phase
from coordlab.engine.seats import Seat
from coordlab.engine.stand_ins import StandIns
from coordlab.loading.designs import from_stored, stored
from coordlab.loading.learners import dealt_to
from coordlab.play.board import Board, Move
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.play.schedule import Period, Schedule
from coordlab.play.seating import GroupKey
from coordlab.policies.language_model import Prompt
from coordlab.policies.policy import Question
from coordlab.texts.prompts import prompt
from coordlab.texts.study import current_study
from coordlab.texts.wording import current_wording, worded

_TALK_PHASES = (Phase.TALK_WAIT, Phase.CHAT)
# In `Seat.briefed`, block 1 stands for the quiz. This stands for the page that announces block 1,
# which a random order of blocks needs too.
_FIRST_BLOCK_ANNOUNCED = 0


class Play:
    board: Board
    stand_ins: StandIns

    def __init__(
        self, design: Design, part: int, seats: dict[int, Seat], session_seed: int | None
    ) -> None:
        """People's numbers follow their arrival, so `session_seed` draws their matching groups.

        Where it is None, matching groups and roles go by participant number.
        """
        assert design.seed is not None
        self.design, self.seed, self.part, self.seats = design, design.seed, part, seats
        self.schedule = Schedule(design, design.seed, session_seed=session_seed)
        self._session_seed = session_seed
        self.periods, self.app = self.schedule.periods, design.app
        self.length = len(self.schedule.periods)  # the oTree rounds that the session uses
        self.wording = current_wording()  # the store replaces it with the session's own
        # The seats that were placed as agents, and all that play. It is None before the start.
        self.line_up: tuple[list[int], list[int]] | None = None
        # Where no agent stands in: each draw's period, its matching group, and who sat out.
        self.draws: list[tuple[int, int, list[int]]] = []
        self.ended = False  # by the experimenter
        self.unsaved: set[tuple[int, int]] = set()  # participants and periods
        self._last_stored: tuple[Design, dict[str, Any]] | None = None

        # The rest is not stored, so each of these clocks starts afresh after a restart.
        self.chat_seconds_left: dict[GroupKey, float] = {}  # of chats that have begun
        self.chat_turns: dict[GroupKey, int] = {}  # that a group's language models have had
        self.stage_began_at: dict[GroupKey, tuple[str, float]] = {}  # each group's current stage
        self.return_seconds_left: dict[int, float] = {}  # by matching group, before its next draw
        self.missed_last_draw: set[int] = set()

    def stored(self) -> dict[str, Any]:
        """All but the moves, as plain values. A chat that is running starts again in full."""
        return {
            "design": self._stored_design(),
            "part": self.part,
            "line_up": self.line_up,
            "session_seed": self._session_seed,
            "draws": list(self.draws),
            "chats_over": sorted(key for key, left in self.chat_seconds_left.items() if left <= 0),
            "own_pay_draws": dict(self.board.pay_draws.own) if self.started else {},
            "ended": self.ended,
        }

    def _stored_design(self) -> dict[str, Any]:
        """It is kept between calls, because every request saves and a design seldom changes."""
        if self._last_stored is None or self._last_stored[0] is not self.design:
            self._last_stored = self.design, stored(self.design)
        return self._last_stored[1]

    @classmethod
    def restore(cls, values: dict[str, Any], seats: dict[int, Seat]) -> Self:
        play = cls(from_stored(values["design"]), values["part"], seats, values["session_seed"])
        play.chat_seconds_left = dict.fromkeys(values["chats_over"], 0.0)
        play.draws, play.ended = list(values["draws"]), values["ended"]
        if values["line_up"] is not None:
            play.start(*values["line_up"])
            board = play.board
            for period, index, left_out in play.draws:
                members = board.matching_groups[index]
                board.draw(board.schedule_of(members[0]).stretch(period), members, left_out)
            board.unsaved_groups.clear()
            board.pay_draws.own = dict(values["own_pay_draws"])
        return play

    # Where things stand.

    @property
    def started(self) -> bool:
        return self.line_up is not None

    @property
    def finished(self) -> bool:
        return all(self.done(seat) for seat in self.seats.values())

    @property
    def agents_stand_in(self) -> bool:
        return self.design.absent == "agent"

    def moves(self, seat: Seat) -> list[Move]:
        return self.board.moves.get(seat.number, []) if self.started else []

    def periods_of(self, seat: Seat) -> tuple[Period, ...]:
        """Those of the seat's matching group or, while it has none, of the first."""
        has_place = self.started and seat.number in self.board.moves
        return self.board.periods_of(seat.number) if has_place else self.schedule.periods

    def now(self, seat: Seat) -> Period:
        """The period that the seat plays next."""
        return self.periods_of(seat)[self.period(seat)]

    def period(self, seat: Seat) -> int:
        """The seat's first period that is not settled."""
        return self.board.period(seat.number) if self.moves(seat) else 0

    def done(self, seat: Seat) -> bool:
        is_spare = self.started and seat.number not in self.board.moves
        return self.ended or is_spare or self.period(seat) == len(self.periods_of(seat))

    def group_of(self, seat: Seat) -> GroupKey | None:
        """The group that the seat plays its next round in, once that is drawn."""
        if self.ended or not self.started or seat.number not in self.board.moves:
            return None
        group = self.board.group(seat.number, self.board.period(seat.number))
        return group.key if group else None

    def group_mates(self, seat: Seat) -> list[Seat]:
        """The members of the seat's group, itself included."""
        return [self.seats[n] for n in self.board.members(seat.number, self.period(seat))]

    def current_move(self, seat: Seat) -> Move | None:
        moves = self.moves(seat)
        return moves[-1] if moves and moves[-1].points is None else None

    def awaits_result(self, seat: Seat) -> bool:
        """Whether the seat has chosen in a round that its group has yet to finish."""
        move = self.current_move(seat)
        chose = move is not None and move.action is not None and move.source != TAKEOVER
        return chose and not self.ended

    def is_ready(self, seat: Seat) -> bool:
        """Whether the person has passed this game's quiz."""
        return (self.part, 1) in seat.briefed

    def knows_rules(self, seat: Seat) -> bool:
        """Whether the person has read the page that announces the block that they play next."""
        return (self.part, self._announcement(seat)) in seat.briefed

    def _announcement(self, seat: Seat) -> int:
        number = self.now(seat).block.number
        return _FIRST_BLOCK_ANNOUNCED if number == 1 else number

    def has_quit(self, seat: Seat) -> bool:
        """Whether nobody will come back to this seat for this game."""
        return not seat.came or bool(seat.left) or seat.position.part > self.part

    def group_waits_for(self, seat: Seat) -> bool:
        """Someone who is still reading the instructions is waited for in the first round only."""
        in_time = self.is_ready(seat) or not self.moves(seat)
        return in_time and not seat.away and not self.has_quit(seat)

    def learner_of(self, seat: Seat) -> str:
        return dealt_to(seat.number, self.design.bot if seat.bot else self.design.agent)

    # What a group needs from a seat.

    def is_yet_to_choose(self, seat: Seat) -> bool:
        """Whether the seat is in a round that it has neither finished nor given to an agent."""
        move = self.current_move(seat)
        in_progress = move is None or (move.action is None and move.source != TAKEOVER)
        return in_progress and self.group_of(seat) is not None

    def asked(self, seat: Seat) -> str | None:
        """The stage that the seat's group needs from it now. For "chat", that is to come to it."""
        if not self.is_yet_to_choose(seat):
            return None
        move = self.current_move(seat) or Move("")
        for stage in self.now(seat).stages:
            if stage in ("message", "chat") and not self.talk_is_over(seat):
                return stage if self._holds_up_talk(seat, stage) else None
            if stage in ("belief", "action") and getattr(move, stage) is None:
                return stage
        return None

    def chat_has_begun(self, seat: Seat) -> bool:
        return self.group_of(seat) in self.chat_seconds_left

    def talk_is_over(self, seat: Seat) -> bool:
        period, key = self.period(seat), self.group_of(seat)
        if "chat" in self.now(seat).stages:
            left = self.chat_seconds_left.get(key) if key else None
            return left is not None and (left <= 0 or seat.bot)  # bots wait for no clock
        speakers = (mate for mate in self.group_mates(seat) if self.speaks(mate, period))
        moves = (self.board.move(speaker.number, period) for speaker in speakers)
        return all(move and move.message is not None for move in moves)

    def speaks(self, seat: Seat, period: int) -> bool:
        """Whether the seat sends a message in this period."""
        return speaks(self.board.game(seat.number, period))

    def _holds_up_talk(self, seat: Seat, stage: str) -> bool:
        period, move = self.period(seat), self.current_move(seat)
        if stage == "message":
            return self.speaks(seat, period) and (move is None or move.message is None)
        page = seat.position
        in_this_round = (page.part, page.round_number) == (self.part, period + 1)
        return not (in_this_round and page.phase in _TALK_PHASES) and not self.chat_has_begun(seat)

    # What people and the experimenter do.

    def start(self, agents: list[int], starters: list[int]) -> None:
        self.line_up = agents, starters
        among_people = any(seat.person for seat in self.seats.values())
        shuffled = among_people and self._session_seed is not None
        self.board = Board(self.design, self.schedule, agents, starters, shuffled)
        self.stand_ins = StandIns(self.board, among_people, self._prompt)
        if self.agents_stand_in:  # nobody is ever missing, so no group need wait for a draw
            self.board.draw_all()

    def end(self) -> None:
        """Play no further round. Whoever may have seen their earnings keeps their pay draw."""
        for seat in self.seats.values():
            if self.moves(seat) and not seat.left and not self.done(seat):
                self.board.pay_draws.draw_among_first(seat.number, self.period(seat))
        self.ended = True

    def _prompt(self, question: Question) -> Prompt:
        with worded(self.wording):
            return prompt(current_study().module(f"{self.app}.texts").Texts, question)

    def brief(self, seat: Seat, block: int) -> None:
        """Note that the person knows a block's rules. For the first, they have passed the quiz."""
        seat.briefed, seat.extra_seconds = (*seat.briefed, (self.part, block)), 0

    def note_rules_read(self, seat: Seat) -> None:
        """The person has read the page that announces the block that they play next."""
        self.brief(seat, self._announcement(seat))

    def answer(self, seat: Seat, stage: str, value: float, seconds: float | None = None) -> None:
        """Record a person's answer. Bots use the same pages, and their rows say so."""
        if self.asked(seat) == stage:
            source, agent = (AGENT, self.learner_of(seat)) if seat.bot else (HUMAN, "")
            move = self.move_to_change(seat, source, agent)
            setattr(move, stage, value)
            move.seconds = seconds if stage == "action" and not seat.bot else None
            seat.extra_seconds = 0

    def say(self, seat: Seat, text: str, once: bool = False) -> None:
        self.board.say(seat.number, text, once)
        for mate in self.group_mates(seat):
            mate.lines_heard += 1

    def move_to_change(self, seat: Seat, source: str, agent: str) -> Move:
        """The seat's current move, marked as unsaved. If there is none, `source` begins one."""
        moves = self.board.moves[seat.number]
        if self.current_move(seat) is None:
            moves.append(Move(source, agent))
        self.unsaved.add((seat.number, len(moves) - 1))
        return moves[-1]

    def note_closed(self, seat: Seat, first: int) -> None:
        """Call this when the seat's rounds from `first` on have been settled or lost."""
        moves = self.moves(seat)
        self.unsaved.update((seat.number, period) for period in range(first, len(moves)))
        played_to_the_end = moves[-1].played and moves[-1].source == HUMAN
        if seat.person and not seat.left and self.done(seat) and not played_to_the_end:
            self.board.pay_draws.draw_apart(seat.number)
