"""One game of a live session: what each seat is asked, and how a group gets through a round.

Nothing here knows of oTree or a database. The store writes what `unsaved` lists.
"""

import logging
from collections.abc import Iterator
from typing import Any, Self

from agents.rounds import speaks
from coordlab.design import Design
from coordlab.engine.positions import Phase
from coordlab.engine.seats import NEVER, SILENCE_SECONDS, Seat
from coordlab.engine.stand_ins import Answer, StandIns
from coordlab.loading.designs import from_stored, stored
from coordlab.loading.learners import dealt_to, is_model, is_slow
from coordlab.play.board import ABSENT, LOST, Board, Move
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.play.schedule import Schedule

logger = logging.getLogger("coordlab")

GroupKey = tuple[int, int]  # a period, and a group's number in it


class Play:
    board: Board
    stand_ins: StandIns

    def __init__(self, design: Design, part: int, seats: dict[int, Seat]) -> None:
        assert design.seed is not None
        self.design, self.seed, self.part, self.seats = design, design.seed, part, seats
        self.schedule = Schedule(design, design.seed)
        self.periods, self.app = self.schedule.periods, design.app
        # The seats that were placed as agents, and all that play. None before the start.
        self.line_up: tuple[list[int], list[int]] | None = None
        # Where no agent stands in: each draw's period, its matching group, and who was missing.
        self.draws: list[tuple[int, int, list[int]]] = []
        self.chat_seconds_left: dict[GroupKey, float] = {}  # of chats that have begun
        self._chat_turns: dict[GroupKey, int] = {}  # that its language models have had
        self.ended_after: int | None = None  # once ended early: the rounds that a pay draw is from
        self.unsaved: set[tuple[int, int]] = set()  # participants and periods
        self._last_stored: tuple[Design, dict[str, Any]] | None = None

    def stored(self) -> dict[str, Any]:
        """All but the moves, as plain values. A chat that is running starts again in full."""
        return {
            "design": self._stored_design(),
            "part": self.part,
            "line_up": self.line_up,
            "draws": list(self.draws),
            "chats_over": sorted(key for key, left in self.chat_seconds_left.items() if left <= 0),
            "ended_after": self.ended_after,
        }

    def _stored_design(self) -> dict[str, Any]:
        """Each request asks, and a design seldom changes."""
        if self._last_stored is None or self._last_stored[0] is not self.design:
            self._last_stored = self.design, stored(self.design)
        return self._last_stored[1]

    @classmethod
    def restore(cls, values: dict[str, Any], seats: dict[int, Seat]) -> Self:
        play = cls(from_stored(values["design"]), values["part"], seats)
        play.chat_seconds_left = dict.fromkeys(values["chats_over"], 0.0)
        play.draws = list(values["draws"])
        if values["line_up"] is not None:
            play.start(*values["line_up"])
            for period, index, missing in play.draws:
                board = play.board
                board.draw(board.stretch(period), board.matching_groups[index], missing)
            play.board.unsaved_groups.clear()
        if values["ended_after"] is not None:
            play._end_after(values["ended_after"])
        return play

    # Where things stand.

    @property
    def started(self) -> bool:
        return self.line_up is not None

    @property
    def ended(self) -> bool:
        return self.ended_after is not None

    @property
    def finished(self) -> bool:
        return all(self.done(seat) for seat in self.seats.values())

    @property
    def agents_stand_in(self) -> bool:
        return self.design.absent == "agent"

    def moves(self, seat: Seat) -> list[Move]:
        return self.board.moves.get(seat.number, []) if self.started else []

    def period(self, seat: Seat) -> int:
        """The seat's first period that is not settled."""
        return self.board.period(seat.number) if self.moves(seat) else 0

    def done(self, seat: Seat) -> bool:
        is_spare = self.started and seat.number not in self.board.moves
        return self.ended or is_spare or self.period(seat) == len(self.periods)

    def group_of(self, seat: Seat) -> GroupKey | None:
        """The group that the seat plays its next round in, once that is drawn."""
        if self.ended or not self.started or seat.number not in self.board.moves:
            return None
        period = self.board.period(seat.number)
        group = self.board.group(seat.number, period)
        return (period, group.number) if group else None

    def group_mates(self, seat: Seat) -> list[Seat]:
        """The members of the seat's group, itself included."""
        return [self.seats[n] for n in self.board.members(seat.number, self.period(seat))]

    def current_move(self, seat: Seat) -> Move | None:
        moves = self.moves(seat)
        return moves[-1] if moves and moves[-1].points is None else None

    def is_ready(self, seat: Seat) -> bool:
        return (self.part, 1) in seat.briefed

    def has_quit(self, seat: Seat) -> bool:
        """Whether nobody will come back to this seat for this game."""
        return not seat.came or bool(seat.left) or seat.position.part > self.part

    def moves_itself(self, seat: Seat) -> bool:
        """Whether the seat's group waits for it. A slow reader is waited for once."""
        in_time = self.is_ready(seat) or not self.moves(seat)
        return in_time and not seat.away and not self.has_quit(seat)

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
        for stage in self.periods[self.period(seat)].stages:
            if stage in ("message", "chat") and not self.talk_is_over(seat):
                return stage if self._holds_up_talk(seat, stage) else None
            if stage in ("belief", "action") and getattr(move, stage) is None:
                return stage
        return None

    def chat_has_begun(self, seat: Seat) -> bool:
        return self.group_of(seat) in self.chat_seconds_left

    def talk_is_over(self, seat: Seat) -> bool:
        period, key = self.period(seat), self.group_of(seat)
        if "chat" in self.periods[period].stages:
            left = self.chat_seconds_left.get(key) if key else None
            return left is not None and (left <= 0 or seat.bot)  # bots wait for no clock
        speakers = (mate for mate in self.group_mates(seat) if self._speaks(mate, period))
        moves = (self.board.move(speaker.number, period) for speaker in speakers)
        return all(move and move.message is not None for move in moves)

    def _speaks(self, seat: Seat, period: int) -> bool:
        return speaks(self.board.game(seat.number, period))

    def _holds_up_talk(self, seat: Seat, stage: str) -> bool:
        period, move = self.period(seat), self.current_move(seat)
        if stage == "message":
            return self._speaks(seat, period) and (move is None or move.message is None)
        page = seat.position
        has_come = (page.part, page.round_number) == (self.part, period + 1) and page.phase in _TALK
        return not has_come and not self.chat_has_begun(seat)

    # What happens.

    def start(self, agents: list[int], starters: list[int]) -> None:
        self.line_up = agents, starters
        self.board = Board(self.design, self.schedule, agents, starters)
        among_people = any(seat.person for seat in self.seats.values())
        self.stand_ins = StandIns(self.board, among_people, lambda: self.app)
        if self.agents_stand_in:  # nobody is ever missing, so no group need wait for a draw
            self.board.draw(range(len(self.periods)), starters)

    def end(self) -> None:
        """Play no further round."""
        if self.ended:
            return
        playing = [seat for seat in self.seats.values() if self.moves(seat) and seat.came]
        # Once someone may have been shown what a drawn round pays them, that draw stands.
        shown = (seat for seat in playing if seat.left or self.done(seat))
        if any(any(self.board.paid[: self.period(seat)]) for seat in shown):
            self._end_after(len(self.periods))
        else:
            stayers = [seat for seat in playing if seat.expected] or playing
            self._end_after(min(map(self.period, stayers), default=0))

    def _end_after(self, periods: int) -> None:
        self.ended_after = periods
        if self.started:
            self.board.draw_pay_from(periods)

    def brief(self, seat: Seat, block: int) -> None:
        """Note that the person knows a block's rules. For the first, they have passed the quiz."""
        seat.briefed, seat.extra_seconds = (*seat.briefed, (self.part, block)), 0

    def answer(self, seat: Seat, stage: str, value: float, seconds: float | None = None) -> None:
        """Record a person's answer. Bots use the same pages, and their rows say so."""
        if self.asked(seat) == stage:
            move = self._move(seat, *((AGENT, self.learner_of(seat)) if seat.bot else (HUMAN, "")))
            setattr(move, stage, value)
            move.seconds = seconds if stage == "action" and not seat.bot else None
            seat.extra_seconds = 0

    def say(self, seat: Seat, text: str, once: bool = False) -> None:
        self.board.say(seat.number, text, once)
        for mate in self.group_mates(seat):
            mate.lines_heard += 1

    def learner_of(self, seat: Seat) -> str:
        return dealt_to(seat.number, self.design.bot if seat.bot else self.design.agent)

    def agents_answer(self, seat: Seat, learner: str, stage: str) -> Answer | None:
        """None while the learner is thinking. Once it has failed, its fallback ends the round."""
        if (move := self.current_move(seat)) and move.agent_error:
            return Answer(self.stand_ins.default_answer(seat.number, stage))
        answer = self.stand_ins.answer(self.design, seat.number, learner, stage)
        if answer and answer.error:
            default = self.design.default_agent
            logger.error("%s %s moves for P%d instead.", answer.error, default, seat.number)
            move = self._move(seat, AGENT, default)
            move.agent, move.agent_error = default, answer.error
        return answer

    def go_without(self, seat: Seat) -> None:
        """An agent finishes the seat's round or, where none may, the group's rounds end."""
        if not self.is_yet_to_choose(seat):
            return
        if self.agents_stand_in or seat.agent:
            learner = dealt_to(seat.number, self.design.agent)
            move = self._move(seat, AGENT, learner)
            if not seat.agent:
                move.source, move.agent = TAKEOVER, learner
        else:
            stretch = self.board.stretch(self.period(seat))
            for mate in self.group_mates(seat):
                absent = mate is seat or (mate.came and not self.moves_itself(mate))
                self._sit_out(mate.number, stretch, ABSENT if absent else LOST)

    def watched_at(self) -> dict[GroupKey, float]:
        """For each group that is playing, when someone who depends on it was last heard from."""
        watched = dict.fromkeys(gathering := self._gathering(), NEVER)
        for key, seats in gathering.items():
            heard = (max(s.heard_at, s.awaited_at) for s in seats if self.moves_itself(s))
            watched[key] = max(heard, default=NEVER)
        # Those who wait for a draw depend on their whole matching group.
        for seats in self._matching_groups():
            idle = [s for s in seats if not self.group_of(s) and not self.done(s) and s.expected]
            for key in filter(None, map(self.group_of, seats if idle else ())):
                watched[key] = max(watched[key], *(seat.heard_at for seat in idle))
        # A group depends on the earlier groups of those members who are yet to join it.
        for key in sorted(watched, reverse=True):
            for earlier in filter(None, map(self.group_of, self.group_mates(gathering[key][0]))):
                watched[earlier] = max(watched[earlier], watched[key])
        return watched

    def run_chats(self, now: float, elapsed: float) -> Iterator[list[Seat]]:
        """Let time pass in each chat that somebody is at, and yield the groups whose chat ends."""
        running = [key for key, left in self.chat_seconds_left.items() if left > 0]
        watched, gathering = (self.watched_at(), self._gathering()) if running else ({}, {})
        for key in running:
            if now - watched.get(key, NEVER) < SILENCE_SECONDS:
                self.chat_seconds_left[key] -= elapsed
                if self.chat_seconds_left[key] <= 0:
                    yield gathering[key]

    def proceed(self, now: float, around: Seat | None = None) -> Iterator[list[Seat]]:
        """Take each step that waits for nobody, and yield the seats that can then go on.

        With `around`, only that seat's group is looked at.
        """
        while self.started and not self.ended:
            stepped = False
            for seats in self._draws_due():
                stepped = True
                yield seats
            for seats in self._groups_due(now, self._gathering(around)):
                if self._step(seats):
                    stepped = True
                    yield seats
            if not stepped:
                return

    def _gathering(self, around: Seat | None = None) -> dict[GroupKey, list[Seat]]:
        """The seats that have reached each unsettled group."""
        groups: dict[GroupKey, list[Seat]] = {}
        mates = self.group_mates(around) if around and self.group_of(around) else []
        for seat in sorted(mates, key=lambda mate: mate.number) if around else self.seats.values():
            if key := self.group_of(seat):
                groups.setdefault(key, []).append(seat)
        return groups

    def _matching_groups(self) -> list[list[Seat]]:
        """Those whose groups are drawn as play goes on."""
        if not self.started or self.agents_stand_in:
            return []
        return [[self.seats[number] for number in seats] for seats in self.board.matching_groups]

    def _draws_due(self) -> Iterator[list[Seat]]:
        """Draw groups among those still there, once a whole matching group is ready for them."""
        for index, seats in enumerate(self._matching_groups()):
            if any(self.group_of(seat) or self.done(seat) for seat in seats):
                continue
            if not any(map(self.moves_itself, seats)) and not all(map(self.has_quit, seats)):
                continue
            missing = [s.number for s in seats if s.came and not self.moves_itself(s)]
            stretch = self.board.stretch(self.period(seats[0]))
            self.draws.append((stretch.start, index, missing))
            for number in self.board.draw(stretch, [seat.number for seat in seats], missing):
                self._sit_out(number, stretch, ABSENT if number in missing else LOST)
            yield seats

    def _groups_due(self, now: float, gathering: dict[GroupKey, list[Seat]]) -> list[list[Seat]]:
        """The whole groups that may take a step, those with a person in them first.

        Agents play on for an absent person only while somebody is kept waiting by it.
        """
        urgent, idle = [], {}
        for key, seats in gathering.items():
            if len(seats) < self.periods[key[0]].block.game.players:
                continue
            if any(self.moves_itself(seat) or self.current_move(seat) for seat in seats):
                urgent.append(seats)
            else:
                idle[key] = seats
        watched = self.watched_at() if idle else {}
        return urgent + [
            seats
            for key, seats in sorted(idle.items())
            if now - watched[key] < SILENCE_SECONDS or all(map(self.has_quit, seats))
        ]

    def _step(self, seats: list[Seat]) -> bool:
        """End the group's talk, or settle its round, unless it waits for somebody."""
        key, first = self.group_of(seats[0]), seats[0]
        assert key is not None
        absent = [s for s in seats if not self.moves_itself(s) and self.is_yet_to_choose(s)]
        if not self.agents_stand_in and (leaver := next((s for s in absent if s.came), None)):
            self.go_without(leaver)
            self.chat_seconds_left.pop(key, None)
            return True
        if self._models_hold_up_chat(key, seats):
            return False
        for seat in seats:  # slow agents think while the people do
            if seat.agent and is_slow(self.learner_of(seat)):
                self._fill_in([seat], [s for s in _ANSWERS if s == self.asked(seat)])
        present = [seat for seat in seats if self.moves_itself(seat)]
        if any(map(self.asked, present)):
            return False
        stages = self.periods[key[0]].stages
        if "message" in stages and not self.talk_is_over(first):
            speakers = [seat for seat in seats if self._speaks(seat, key[0])]
            return self._fill_in(speakers, ["message"])
        if "chat" in stages and key not in self.chat_seconds_left:
            self.chat_seconds_left[key] = self.design.chat_seconds if present else 0
            return True
        if any(map(self.is_yet_to_choose, present)):
            return False
        if not self._fill_in(seats, [stage for stage in stages if stage in ("belief", "action")]):
            return False
        self.board.settle(first.number, key[0])
        self.unsaved.update((seat.number, key[0]) for seat in seats)
        self.chat_seconds_left.pop(key, None)
        self.stand_ins.forget([seat.number for seat in seats])
        return True

    def _fill_in(self, seats: list[Seat], stages: list[str]) -> bool:
        """Agents give the answers that are still missing. Returns whether all are in."""
        thinking = [seat for seat in seats if not all(self._filled(seat, s) for s in stages)]
        return not thinking

    def _filled(self, seat: Seat, stage: str) -> bool:
        if getattr(self.current_move(seat), stage, None) is not None:
            return True
        if not (seat.agent and self.current_move(seat)):
            self.go_without(seat)
        answer = self.agents_answer(seat, dealt_to(seat.number, self.design.agent), stage)
        if answer:
            setattr(self._move(seat, "", ""), stage, answer.value)
        return answer is not None

    def _models_hold_up_chat(self, key: GroupKey, seats: list[Seat]) -> bool:
        """Give language models their turns: spread over the chat's time, or at once if alone."""
        if key not in self.chat_seconds_left:
            return False
        learners = {s.number: self.learner_of(s) for s in seats if s.agent or s.bot}
        turns = {
            n: self.stand_ins.chat_turns(n, own) for n, own in learners.items() if is_model(own)
        }
        most, left = max(turns.values(), default=0), self.chat_seconds_left[key]
        alone = not any(seat.person and self.moves_itself(seat) for seat in seats)
        while (turn := self._chat_turns.get(key, 0)) < most:
            if not alone and not 0 < left <= self.design.chat_seconds * (1 - turn / most):
                return False
            answers = {
                n: self.stand_ins.answer(self.design, n, learners[n], "chat", turn)
                for n in turns
                if turn < turns[n]
            }
            if not all(answers.values()):
                return alone
            for number, answer in answers.items():
                self.say(self.seats[number], answer.value if answer else "", once=True)
            self._chat_turns[key] = turn + 1
        return False

    def _move(self, seat: Seat, source: str, agent: str) -> Move:
        """The seat's current move, about to be changed. A new one is from `source`."""
        moves = self.board.moves[seat.number]
        if self.current_move(seat) is None:
            moves.append(Move(source, agent))
        self.unsaved.add((seat.number, len(moves) - 1))
        return moves[-1]

    def _sit_out(self, number: int, periods: range, source: str) -> None:
        self.board.sit_out(number, periods, source)
        self.unsaved.update((number, period) for period in periods)


_ANSWERS = ("message", "belief", "action")
_TALK = (Phase.TALK_WAIT, Phase.CHAT)
