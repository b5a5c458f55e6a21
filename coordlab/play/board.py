"""The record of play: who sat with whom, what they answered, and what that paid.

Participants count from 1. Periods count through all blocks from 0.
"""

import random
import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple

from agents import Game, rounds
from agents.agent import Turn
from coordlab.design import Design
from coordlab.play import money
from coordlab.play.chat import Line, clean_line
from coordlab.play.columns import AGENT, TAKEOVER
from coordlab.play.pay_draws import PayDraws
from coordlab.play.schedule import Period, Schedule
from coordlab.play.seating import Group, GroupKey, MatchingGroup, Seating

# The source of a round that a seat did not play: through another's absence, or through its own.
LOST, ABSENT = "lost", "absent"


@dataclass
class Move:
    """One seat's round. Each answer is None until it is given."""

    source: str
    agent: str = ""
    agent_error: str = ""  # why the default agent answered in place of the chosen one
    message: float | None = None
    belief: float | None = None
    action: float | None = None
    seconds: float | None = None  # that a person took to choose the action
    points: float | None = None  # None until the round is settled
    belief_points: float | None = None

    @property
    def played(self) -> bool:
        return self.points is not None and self.source not in (LOST, ABSENT)

    @property
    def own_points(self) -> float:
        """What the seat's person has earned by it, if its round is one that is paid."""
        return (
            0.0 if self.source == TAKEOVER else (self.points or 0.0) + (self.belief_points or 0.0)
        )


class Seen(NamedTuple):
    """All that a participant, or an agent in their seat, may know of one round."""

    game: Game
    group: int
    said: float | None
    heard: tuple[float, ...]
    label: str  # in the chat
    chat: tuple[tuple[str, str], ...]  # each line's label and text
    # Once the round is settled.
    own: float = 0.0
    others: tuple[float, ...] = ()
    points: float = 0.0
    taken_over: bool = False

    @property
    def turn(self) -> Turn:
        return Turn(self.game, self.own, self.others, self.heard)


class Board:
    def __init__(
        self,
        design: Design,
        schedule: Schedule,
        agents: Collection[int],
        starters: list[int],
        shuffled: bool = False,
    ) -> None:
        """`agents` are the seats to pack or spread, and `starters` all that play.

        `shuffled` draws matching groups and roles, which otherwise go by participant number.
        """
        self.design, self.seed, self.run = design, schedule.seed, schedule.run
        self.periods = schedule.periods  # of the first matching group: use `periods_of`
        pools = Seating(schedule, agents, starters, shuffled).matching_groups
        self.matching_groups = [pool.members for pool in pools]
        self._pools = {number: pool for pool in pools for number in pool.members}
        self.pay_draws = PayDraws({number: self.schedule_of(number) for number in starters})
        self.moves: dict[int, list[Move]] = {number: [] for number in starters}
        self._groups: dict[int, dict[int, Group]] = defaultdict(dict)  # by period and participant
        self._met: dict[int, set[frozenset[int]]] = defaultdict(set)  # by matching group
        self.unsaved_groups: list[tuple[int, list[Group], list[int]]] = []  # with those left out
        self.chats: dict[GroupKey, list[Line]] = {}
        self.unsaved_lines: list[tuple[int, int, Line]] = []
        self._seen: dict[tuple[int, int], Seen] = {}  # of settled rounds

    def schedule_of(self, number: int) -> Schedule:
        """That of the participant's matching group."""
        return self._pools[number].schedule

    def periods_of(self, number: int) -> tuple[Period, ...]:
        return self._pools[number].schedule.periods

    def stretch(self, first: int) -> range:
        """Of the first matching group: use `schedule_of(number).stretch`."""
        return self.schedule_of(self.matching_groups[0][0]).stretch(first)

    def draw_all(self) -> None:
        """Draw the groups of every period, for a session in which nobody is ever missing."""
        for seats in self.matching_groups:
            self.draw(range(len(self.periods_of(seats[0]))), seats)

    def draw(self, periods: range, seats: list[int], missing: Collection[int] = ()) -> list[int]:
        """Group the seats of one matching group for some periods. Returns those that sit out."""
        pool, in_play, left_out = self._pools[seats[0]], set(seats).difference(missing), []
        rounds_lost = {n: sum(move.source == LOST for move in self.moves[n]) for n in in_play}
        met = self._met[pool.number]
        for period in periods:
            before = self._groups_before(pool, period)
            groups = pool.groups(period, in_play, before, rounds_lost, met)
            self._groups[period] |= {n: group for group in groups for n in group.members}
            met |= {frozenset(g.members) for g in groups if g.period.block.perfect_strangers}
            left_out = [number for number in seats if number not in self._groups[period]]
            self.unsaved_groups.append((period, groups, left_out))
        return left_out

    def regroup(self, first: int, seats: list[int], missing: Collection[int]) -> list[int]:
        """Draw a matching group's next groups, and close those rounds for whoever is in none.

        If too few are there for any group, the rest of the block is lost.
        Returns the seats that sit out.
        """
        schedule = self.schedule_of(seats[0])
        periods = schedule.stretch(first)
        left_out = self.draw(periods, seats, missing)
        if too_few := len(left_out) == len(seats):
            last = next(period.index for period in schedule.periods[first:] if period.last)
            self.draw(range(periods.stop, last + 1), seats, missing=seats)
            periods = range(first, last + 1)
        for number in left_out:
            self.sit_out(number, periods, ABSENT if number in missing else LOST, too_few)
        return left_out

    def _groups_before(self, pool: MatchingGroup, period: int) -> list[Group]:
        """At a block's start, those last drawn: a group that missed a block can play the next."""
        if not period:
            return []
        starts_block = pool.schedule.periods[period].round == 1
        before = pool.schedule.drawn_at(period - 1) if starts_block else period - 1
        return self.groups(before, pool.members)

    def groups(self, period: int, among: Collection[int] | None = None) -> list[Group]:
        """The period's groups, of the whole session or of some participants."""
        seated = self._groups[period]
        by_key = {seated[n].key: seated[n] for n in among or seated if n in seated}
        return [by_key[key] for key in sorted(by_key)]

    def groups_as_listed(self) -> list[Group]:
        """All that have been drawn, in the order of the decisions table."""
        groups = (group for period in list(self._groups) for group in self.groups(period))
        return sorted(groups, key=lambda g: (g.period.block.number, g.period.round, g.number))

    def group(self, number: int, period: int) -> Group | None:
        """None before the draw, and for a seat that sits out."""
        return self._groups[period].get(number)

    def members(self, number: int, period: int) -> list[int]:
        return list(self._groups[period][number].members)

    def game(self, number: int, period: int) -> Game:
        return self._groups[period][number].game(number)

    def period(self, number: int) -> int:
        """The participant's first period that is not settled."""
        moves = self.moves[number]
        return len(moves) - (bool(moves) and moves[-1].points is None)

    def move(self, number: int, period: int) -> Move | None:
        moves = self.moves[number]
        return moves[period] if period < len(moves) else None

    def answers(self, number: int, period: int, stage: str) -> list:
        """The group's messages, beliefs or actions in seat order, with None where there is none."""
        moves = (self.move(member, period) for member in self.members(number, period))
        return [move and getattr(move, stage) for move in moves]

    def heard(self, number: int, period: int) -> list[float]:
        return rounds.heard(self.game(number, period), self.answers(number, period, "message"))

    def seen(self, number: int, period: int) -> Seen:
        if known := self._seen.get((number, period)):
            return known
        group, move = self._groups[period][number], self.move(number, period)
        game, chats = group.game(number), "chat" in group.period.stages
        seen = Seen(
            game,
            group.number,
            move.message if move else None,
            tuple(self.heard(number, period)) if "message" in group.period.stages else (),
            self.label(number, period) if chats else "",
            tuple((line.label, line.text) for line in self.lines(number, period)),
        )
        if move and move.played:
            actions = self.answers(number, period, "action")
            self._seen[number, period] = seen = seen._replace(
                own=actions[game.seat - 1],
                others=tuple(rounds.feedback(game, actions)),
                points=move.points or 0.0,
                taken_over=move.source == TAKEOVER,
            )
        return seen

    def past(self, number: int, periods: range | None = None) -> tuple[Seen, ...]:
        """The rounds that the seat has played, of all or of the given ones."""
        played = (period for period, move in enumerate(self.moves[number]) if move.played)
        return tuple(self.seen(number, p) for p in played if periods is None or p in periods)

    def lines(self, number: int, period: int) -> list[Line]:
        return self.chats.get(self._groups[period][number].key, [])

    def label(self, number: int, period: int) -> str:
        """A member's name in the chat. It lasts as long as the group, and is drawn at random."""
        members, formed = self.members(number, period), self.schedule_of(number).drawn_at(period)
        order = random.Random(f"chat {self.seed} {formed} {members}").sample(members, len(members))
        # Nobody is called A where A is an action.
        actions = {label.upper() for label in self.periods_of(number)[period].block.design.labels}
        letters = [letter for letter in ascii_uppercase if letter not in actions]
        laps, letter = divmod(order.index(number), len(letters))
        return letters[letter] + (str(laps + 1) if laps else "")

    def say(self, number: int, text: str, once: bool = False) -> None:
        """Add a line to the seat's current chat. With `once`, a repeated line is dropped."""
        period = self.period(number)
        key = self._groups[period][number].key
        line = Line(number, self.label(number, period), clean_line(text), time.time())
        repeated = once and any(old[:3] == line[:3] for old in self.lines(number, period))
        if line.text and not repeated:
            self.chats.setdefault(key, []).append(line)
            self.unsaved_lines.append((*key, line))

    def erase_lines(self, number: int) -> set[str]:
        """Blank what a participant wrote, and return it."""
        erased = set()
        for lines in self.chats.values():
            for index, line in enumerate(lines):
                if line.participant == number:
                    erased.add(line.text)
                    lines[index] = line._replace(text="")
        self._seen.clear()
        return erased

    def outcome(self, number: int, period: int) -> rounds.Settled:
        """Of a group in which everyone has chosen."""
        game = self.game(number, period)
        beliefs = self.answers(number, period, "belief") if game.beliefs else ()
        return rounds.settle(game, self.answers(number, period, "action"), beliefs)

    def settle(self, number: int, period: int) -> None:
        outcome, asks_beliefs = self.outcome(number, period), self.game(number, period).beliefs
        for index, member in enumerate(self.members(number, period)):
            move = self.moves[member][period]
            move.points = outcome.payoffs[index]
            move.belief_points = outcome.belief_payoffs[index] if asks_beliefs else None

    def sit_out(self, number: int, periods: range, source: str, too_few: bool = False) -> None:
        """Close rounds unplayed. What the seat had answered in the first of them is kept.

        `too_few` says that a block of strangers has ended because no group could be formed.
        """
        own = self.periods_of(number)
        block_is_lost = too_few or not own[periods.start].block.game.rematched
        for period in periods:
            if self.move(number, period) is None:
                self.moves[number].append(Move(source))
            move = self.moves[number][period]
            move.source, move.points = source, 0.0
            if source == LOST:
                count = self._counts_as(own[period], own[periods.start]) if block_is_lost else 1
                points = count * self.lost_round_points(number, period)
                move.points = round(points, rounds.PAYOFF_DECIMALS)

    def lost_round_points(self, number: int, period: int) -> float:
        """What the seat gets for one lost round, by its own table and role."""
        group = self.group(number, period)
        game = group.game(number) if group else self._game_without_group(number, period)
        return self.design.points_for_lost_round(game)

    def _counts_as(self, now: Period, first_lost: Period) -> float:
        """How many rounds are paid for this one, when a block is lost from `first_lost` on.

        Paying the rounds that were drawn would give a random length away while others still play.
        So the last sure round stands for the expected number of further ones, which pay nothing.
        """
        last_sure = max(now.block.game.rounds, first_lost.round)
        if now.round == last_sure:
            return 1 + self.design.expected_further_rounds
        return 1 if now.round < last_sure else 0

    def agent_in_group(self, number: int, period: int) -> bool:
        """Whether an agent has moved in this group since it was formed, this period included."""
        now = self.periods_of(number)[period]
        formed = period if now.block.game.rematched else now.since
        return any(
            move.source in (AGENT, TAKEOVER)
            for member in self.members(number, period)
            for move in self.moves[member][formed : period + 1]
        )

    def paid_points(self, number: int) -> float:
        earned = [move.own_points for move in self.moves[number]]
        return money.paid_points(earned, self.pay_draws.paid(number))

    def _game_without_group(self, number: int, period: int) -> Game:
        """The block's game, with the role and the table that the seat last had.

        If the block has no such table, the seat gets the table with the lowest cost.
        """
        block = self.periods_of(number)[period].block
        earlier = (self.group(number, before) for before in range(period, -1, -1))
        last = next(filter(None, earlier), None)
        if last is None:
            return block.game._replace(cost=min(block.costs))
        seat = min(last.game(number).seat, block.game.players)
        cost = last.cost if last.cost in block.costs else min(block.costs)
        return block.game._replace(seat=seat, cost=cost)
