"""One cohort's game: where each seat stands in it, and what its group needs from it.

`stepping`, `absence` and `chat_clocks` move the game on. The store writes what `unsaved` lists.
"""

from dataclasses import replace
from typing import Any

from agents import Game
from agents.definitions import ACTION, CHAT
from coordlab.design import Design
from coordlab.engine.positions import WATCH, Phase, Position
from coordlab.engine.seats import Seat
from coordlab.engine.setups import Setup
from coordlab.engine.stand_ins import StandIns
from coordlab.loading.learners import dealt_to
from coordlab.play.board import Board
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.play.dealing import Cohort
from coordlab.play.group_round import GroupRound
from coordlab.play.moves import Move
from coordlab.play.schedule import Period, Schedule
from coordlab.play.seating import Group, GroupKey
from coordlab.policies.language_model import Prompt
from coordlab.policies.policy import Question
from coordlab.texts.game_texts import GameTexts
from coordlab.texts.outline import announces, blocks_are_marked
from coordlab.texts.prompts import prompt
from coordlab.texts.study import current_study
from coordlab.texts.wording import Wording, worded
from coordlab.texts.wording_variables import role_of

# In `Seat.briefed`, block 1 stands for the quiz. This stands for the page that announces block 1,
# which a random order of blocks needs too.
_FIRST_BLOCK_ANNOUNCED = 0


class Play:
    board: Board
    stand_ins: StandIns

    def __init__(self, setup: Setup, key: int, cohort: Cohort, session_seed: int | None) -> None:
        """People's numbers follow their arrival, so `session_seed` draws their matching groups.

        Where it is None, matching groups and roles go by participant number.
        """
        design = setup.design
        assert design.seed is not None
        self.setup, self.seed, self.part = setup, design.seed, setup.part
        self.key, self._cohort = key, cohort  # its members are fixed at the start
        self.seats: dict[int, Seat] = {}
        self.schedule = Schedule(design, design.seed, cohort.run, session_seed)
        self._session_seed = session_seed
        self.length = len(self.schedule.periods)  # the oTree rounds that the cohort uses
        self.lobby_extra_seconds = 0
        # The seats that were placed as agents, and all that play. It is None before the start.
        self.line_up: tuple[list[int], list[int]] | None = None
        # Where no agent stands in: each draw's period, its matching group, and who sat out.
        self.draws: list[tuple[int, int, list[int]]] = []
        self.ended = False  # by the experimenter
        self.unsaved: set[tuple[int, int]] = set()  # participants and periods

        # The rest is not stored, so each of these clocks starts afresh after a restart.
        self.chat_seconds_left: dict[GroupKey, float] = {}  # of chats that have begun
        self.chat_turns: dict[GroupKey, int] = {}  # that a group's language models have had
        self.stage_began_at: dict[GroupKey, tuple[str, float]] = {}  # each group's current stage
        self.return_seconds_left: dict[int, float] = {}  # by matching group, before its next draw
        self.missed_last_draw: set[int] = set()
        self.lobby_waited = 0.0
        self._finished = False

    def stored(self) -> dict[str, Any]:
        """All but the moves, as plain values. A chat that is running starts again in full."""
        return {
            "line_up": self.line_up,
            "lobby_extra_seconds": self.lobby_extra_seconds,
            "draws": list(self.draws),
            "chats_over": sorted(key for key, left in self.chat_seconds_left.items() if left <= 0),
            "own_pay_draws": dict(self.board.pay_draws.own) if self.started else {},
            "ended": self.ended,
        }

    def restore(self, values: dict[str, Any], members: list[Seat]) -> None:
        self.chat_seconds_left = dict.fromkeys(values["chats_over"], 0.0)
        self.draws, self.ended = list(values["draws"]), values["ended"]
        self.lobby_extra_seconds = values["lobby_extra_seconds"]
        if values["line_up"] is not None:
            self.start(members, *values["line_up"])
            board = self.board
            for period, index, left_out in self.draws:
                seats = board.matching_groups[index]
                board.draw(board.schedule_of(seats[0]).stretch(period), seats, left_out)
            board.unsaved_groups.clear()
            board.pay_draws.own = dict(values["own_pay_draws"])

    # Where things stand.

    @property
    def design(self) -> Design:
        return self.setup.design

    @property
    def wording(self) -> Wording:
        return self.setup.wording

    @property
    def started(self) -> bool:
        return self.line_up is not None

    @property
    def finished(self) -> bool:
        if not self._finished and self.started:
            self._finished = all(map(self.done, self.seats.values()))
        return self._finished or self.ended

    @property
    def has_unsaved(self) -> bool:
        """Whether there are moves, groups, lines of chat or agents' answers to write."""
        if not self.started:
            return False
        board, agents = self.board, self.stand_ins
        of_agents = agents.calls.unsaved or agents.unsaved_memories
        return bool(self.unsaved or board.unsaved_groups or board.unsaved_lines or of_agents)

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

    def round_of(self, seat: Seat) -> GroupRound:
        """The round that the seat plays next. It must have a group."""
        return self.board.group_round(seat.number, self.board.period(seat.number))

    def current_move(self, seat: Seat) -> Move | None:
        moves = self.moves(seat)
        return moves[-1] if moves and moves[-1].points is None else None

    def awaits_result(self, seat: Seat) -> bool:
        """Whether the seat has given all its answers in a round that is not settled yet."""
        move = self.current_move(seat)
        own = move is not None and move.source != TAKEOVER
        return own and not self.ended and not self.is_still_needed(seat)

    def is_ready(self, seat: Seat) -> bool:
        """Whether the person has passed this game's quiz."""
        return (self.part, 1) in seat.briefed

    def has_rules_to_read(self, seat: Seat) -> bool:
        """Whether the person must read the page of new rules before their next round."""
        return self.block_is_unread(seat) or self.role_is_unread(seat)

    def block_is_unread(self, seat: Seat) -> bool:
        known = (self.part, self._announcement(seat)) in seat.briefed
        return not known and announces(self.design, self.now(seat).block)

    def role_is_unread(self, seat: Seat) -> bool:
        """Whether the instructions differ by role, and the person has yet to read theirs."""
        reading = self._role_reading(seat)
        return reading is not None and reading not in seat.roles_read

    def seconds_for_rules(self, seat: Seat, page: Position) -> int:
        """The time for the page of new rules. A role's instructions get the time for reading."""
        design, block = self.design, self.periods_of(seat)[page.round_number - 1].block
        seconds = design.new_rules_seconds if block.has_new_rules else design.decision_seconds
        if not self.role_is_unread(seat):
            return seconds
        return max(design.reading_seconds, seconds * self.block_is_unread(seat))

    def _role_reading(self, seat: Seat) -> tuple[int, int, str] | None:
        """An entry for `Seat.roles_read`. A role is read again in each block that is announced."""
        if not self.wording.by_role or not self.group_of(seat):
            return None
        game = self.board.game(seat.number, self.period(seat))
        role = role_of(self._texts(self.design, game))
        return (self.part, game.block * blocks_are_marked(self.design), role) if role else None

    def _announcement(self, seat: Seat) -> int:
        number = self.now(seat).block.number
        return _FIRST_BLOCK_ANNOUNCED if number == 1 else number

    def has_quit(self, seat: Seat) -> bool:
        """Whether nobody will come back to this seat for this game."""
        return not seat.came or bool(seat.left) or seat.position.part > self.part

    def group_waits_for(self, seat: Seat) -> bool:
        """Someone who is still reading the instructions is waited for in the first round only.

        Not even then if the group started because its people's wait was over.
        """
        is_awaited = not self.moves(seat) and self.design.start == "together"
        in_time = self.is_ready(seat) or is_awaited
        return in_time and not seat.away and not self.has_quit(seat)

    def learner_of(self, seat: Seat) -> str:
        return self.dealt(seat, self.design.bot if seat.bot else self.design.agent)

    def dealt(self, seat: Seat, learners: str) -> str:
        """The one of these learners that goes to the seat."""
        return dealt_to(self.board.in_cohort[seat.number], learners)

    # What a group needs from a seat.

    def is_still_needed(self, seat: Seat) -> bool:
        """Whether the seat's round may yet need its holder, to answer or only to be there."""
        move = self.current_move(seat)
        if self.group_of(seat) is None or (move and move.source == TAKEOVER):
            return False
        return not (move and move.answers and self.round_of(seat).has_finished(seat.number))

    def asked(self, seat: Seat) -> str | None:
        """What the seat's group needs from it now: a stage's answer, or to come to a page.

        That is the chat's page for `CHAT`, and the round's wait page for `WATCH`.
        """
        if not self.is_still_needed(seat):
            return None
        round = self.round_of(seat)
        stage = round.next_stage(seat.number)
        if not self.chat_is_over(seat):
            return None if self.chat_has_begun(seat) or self._has_come(seat) else CHAT
        if round.has_finished(seat.number) and not self._has_come(seat):
            return WATCH
        return stage

    def question(self, seat: Seat) -> Game | None:
        """The game as the seat is shown it for the question that it can answer now."""
        return self.round_of(seat).question(seat.number)

    def chat_has_begun(self, seat: Seat) -> bool:
        return self.group_of(seat) in self.chat_seconds_left

    def chat_is_over(self, seat: Seat) -> bool:
        """It is also true of a round that has no chat."""
        round = self.round_of(seat)
        if CHAT not in round.group.period.stages or round.failure:
            return True
        left = self.chat_seconds_left.get(round.group.key)
        return left is not None and (left <= 0 or seat.bot)  # bots wait for no clock

    def failure(self, seat: Seat) -> str:
        """If a formula has failed in the seat's round, the message with the case."""
        return self.round_of(seat).failure if self.group_of(seat) else ""

    def _has_come(self, seat: Seat) -> bool:
        """Whether the person is waiting in their present round, with nothing left to read."""
        page = seat.position
        if (page.part, page.round_number) != (self.part, self.period(seat) + 1):
            return False
        if page.phase is Phase.LOBBY:
            return self.chat_is_over(seat) and not self.has_rules_to_read(seat)
        return page.phase in (Phase.TURN_WAIT, Phase.CHAT, Phase.SETTLING)

    # What people and the experimenter do.

    def start(self, members: list[Seat], agents: list[int], starters: list[int]) -> None:
        self.line_up, self.seats = (agents, starters), {seat.number: seat for seat in members}
        cohort = replace(self._cohort, members=list(self.seats))
        among_people = any(seat.person for seat in self.seats.values())
        shuffled = among_people and self._session_seed is not None
        self.board = Board(self.design, self.schedule, agents, starters, shuffled, cohort)
        self.stand_ins = StandIns(self.board, among_people, self._prompt)
        if self.agents_stand_in:  # nobody is ever missing, so no group need wait for a draw
            self.board.draw_all()

    def end(self) -> None:
        """Play no further round. Whoever may have seen their earnings keeps their pay draw."""
        for seat in self.seats.values():
            if self.moves(seat) and not seat.left and not self.done(seat):
                self.board.pay_draws.draw_among_first(seat.number, self.period(seat))
        self.ended = True

    @property
    def _texts(self) -> type[GameTexts]:
        return current_study().module(f"{self.setup.app}.texts").Texts

    def _prompt(self, question: Question) -> Prompt:
        with worded(self.wording):
            return prompt(self._texts, question)

    def brief(self, seat: Seat, block: int) -> None:
        """Note that the person knows a block's rules. For the first, they have passed the quiz."""
        seat.briefed, seat.extra_seconds = (*seat.briefed, (self.part, block)), 0

    def note_rules_read(self, seat: Seat) -> None:
        """The person has read the page with the rules of their block, and of their role in it."""
        if self.block_is_unread(seat):
            self.brief(seat, self._announcement(seat))
        if reading := self._role_reading(seat):
            seat.roles_read, seat.extra_seconds = (*seat.roles_read, reading), 0

    def answer(self, seat: Seat, stage: str, value: float, seconds: float | None = None) -> None:
        """Record a person's answer. Bots use the same pages, and their rows say so."""
        if self.asked(seat) == stage:
            move = self.own_move(seat)
            self.record(seat, stage, value)
            if stage == ACTION and not seat.bot:
                move.seconds = seconds
            seat.extra_seconds = 0

    def say(self, seat: Seat, text: str, once: bool = False) -> None:
        self.board.say(seat.number, text, once)
        for mate in self.group_mates(seat):
            mate.lines_heard += 1

    def own_move(self, seat: Seat) -> Move:
        """The seat's current move. If there is none, its person or bot begins one."""
        source, agent = (AGENT, self.learner_of(seat)) if seat.bot else (HUMAN, "")
        return self.move_to_change(seat, source, agent)

    def move_to_change(self, seat: Seat, source: str, agent: str) -> Move:
        """The seat's current move, marked as unsaved. If there is none, `source` begins one."""
        self.unsaved.add((seat.number, self.period(seat)))
        return self.current_move(seat) or self.board.begin_move(seat.number, source, agent)

    def record(self, seat: Seat, stage: str, value: float) -> None:
        """Add an answer to the seat's current move, whoever gave it."""
        self.unsaved.add((seat.number, self.period(seat)))
        self.board.record(seat.number, stage, value)

    def close_round(self, group: Group, seats: list[Seat]) -> None:
        """Call this when the group's round has been settled or lost, with any later ones."""
        for seat in seats:
            self.note_closed(seat, group.period.index)
        self.chat_seconds_left.pop(group.key, None)
        self.stage_began_at.pop(group.key, None)
        self.stand_ins.forget(list(group.members))

    def note_closed(self, seat: Seat, first: int) -> None:
        """Call this when the seat's rounds from `first` on have been settled or lost."""
        moves = self.moves(seat)
        self.unsaved.update((seat.number, period) for period in range(first, len(moves)))
        played_to_the_end = moves[-1].played and moves[-1].source == HUMAN
        if seat.person and not seat.left and self.done(seat) and not played_to_the_end:
            self.board.pay_draws.draw_apart(seat.number)
