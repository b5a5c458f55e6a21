"""The record of play: who sat with whom, what they answered, and what that paid.

Participants count from 1. Periods count through all blocks from 0.
"""

import random
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from string import ascii_uppercase
from typing import NamedTuple

from agents import Game
from agents.definitions import ACTION, CHAT
from agents.payoffs import PAYOFF_DECIMALS
from agents.rounds import Round
from agents.stages import BELIEF_PAYOFF, PAYOFF
from coordlab.design import Design
from coordlab.play import money
from coordlab.play.chat import Line, clean_line
from coordlab.play.columns import TAKEOVER
from coordlab.play.dealing import Cohort
from coordlab.play.group_round import GroupRound
from coordlab.play.moves import ABSENT, LOST, Move
from coordlab.play.pay_draws import PayDraws
from coordlab.play.schedule import Period, Schedule
from coordlab.play.seating import Group, GroupKey, MatchingGroup, Seating


class Seen(NamedTuple):
    """All that a participant, or an agent in their seat, may know of one round."""

    game: Game  # with everything blanked that is hidden from the seat
    group: int
    label: str  # in the chat
    chat: tuple[tuple[str, str], ...]  # each line's label and text
    taken_over: bool = False


class Board:
    def __init__(
        self,
        design: Design,
        schedule: Schedule,
        agents: Collection[int],
        starters: list[int],
        shuffled: bool = False,
        cohort: Cohort | None = None,
    ) -> None:
        """`agents` are the cohort's seats to pack or spread, and `starters` all that play.

        `shuffled` draws matching groups and roles, which otherwise go by participant number.
        By default, the cohort is the whole session.
        """
        cohort = cohort or Cohort(range(1, design.participants + 1))
        self.design, self.seed, self.cohort = design, schedule.seed, cohort
        # Groups and learners draw by these, so that play does not depend on the seats' numbers.
        self.in_cohort = {number: own for own, number in enumerate(cohort.members, 1)}
        seating = Seating(schedule, self._own(agents), self._own(starters), shuffled)
        self.matching_groups: list[list[int]] = []
        self._pools: dict[int, MatchingGroup] = {}
        for pool in seating.matching_groups:
            self.matching_groups.append([cohort.members[own - 1] for own in pool.members])
            self._pools |= dict.fromkeys(self.matching_groups[-1], pool)
        self.pay_draws = PayDraws({number: self.schedule_of(number) for number in starters})
        self.moves: dict[int, list[Move]] = {number: [] for number in starters}
        self._groups: dict[int, dict[int, Group]] = defaultdict(dict)  # by period and participant
        self._met: dict[int, set[frozenset[int]]] = defaultdict(set)  # by matching group
        self.unsaved_groups: list[tuple[int, list[Group], list[int]]] = []  # with those left out
        self.chats: dict[GroupKey, list[Line]] = {}
        self.unsaved_lines: list[tuple[int, int, Line]] = []
        self._rounds: dict[GroupKey, GroupRound] = {}
        self._seen: dict[tuple[int, int], Seen] = {}  # of settled rounds

    def _own(self, numbers: Iterable[int]) -> set[int]:
        return {self.in_cohort[number] for number in numbers}

    def learner_key(self, number: int) -> tuple[int, int, int]:
        """The seed, participant and run from which a learner in this seat draws."""
        return self.seed, self.in_cohort[number], self.cohort.run

    def schedule_of(self, number: int) -> Schedule:
        """That of the participant's matching group."""
        return self._pools[number].schedule

    def periods_of(self, number: int) -> tuple[Period, ...]:
        return self._pools[number].schedule.periods

    def draw_all(self) -> None:
        """Draw the groups of every period, for a session in which nobody is ever missing."""
        for seats in self.matching_groups:
            self.draw(range(len(self.periods_of(seats[0]))), seats)

    def draw(self, periods: range, seats: list[int], missing: Collection[int] = ()) -> list[int]:
        """Group the seats of one matching group for some periods. Returns those that sit out."""
        pool, in_play, left_out = self._pools[seats[0]], set(seats).difference(missing), []
        rounds_lost = {
            self.in_cohort[n]: sum(move.source == LOST for move in self.moves[n]) for n in in_play
        }
        met = self._met[pool.number]
        for period in periods:
            before = [group.as_drawn for group in self._groups_before(pool, period)]
            drawn = pool.groups(period, self._own(in_play), before, rounds_lost, met)
            groups = [group.in_session(self.cohort) for group in drawn]
            self._groups[period] |= {n: group for group in groups for n in group.members}
            met |= {frozenset(g.members) for g in drawn if g.period.block.perfect_strangers}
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
        return self.groups(before, self.matching_groups[pool.number - 1])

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

    def group_round(self, number: int, period: int) -> GroupRound:
        group = self._groups[period][number]
        if group.key not in self._rounds:
            moves = [self.move(member, period) for member in group.members]
            self._rounds[group.key] = GroupRound(group, moves, self.seed, self.cohort.run)
        return self._rounds[group.key]

    def round(self, number: int, period: int) -> Round:
        """The round of the participant's group, with nothing hidden."""
        return self.group_round(number, period).round

    def begin_move(self, number: int, source: str, agent: str = "") -> Move:
        """Begin the participant's move in their next round, for which they must have a group."""
        draws = self.group_round(number, self.period(number)).draws(number)
        self.moves[number].append(Move(source, agent, draws=draws))
        return self.moves[number][-1]

    def record(self, number: int, stage: str, value: float) -> None:
        """Add an answer to the move that the participant has begun."""
        self.group_round(number, self.period(number)).put(stage, number, value)
        self.moves[number][-1].answers[stage] = value

    def seen(self, number: int, period: int) -> Seen:
        if known := self._seen.get((number, period)):
            return known
        round, move = self.group_round(number, period), self.move(number, period)
        seen = Seen(
            round.seen_by(number),
            round.group.number,
            self.label(number, period) if CHAT in round.group.period.stages else "",
            tuple((line.label, line.text) for line in self.lines(number, period)),
            taken_over=bool(move and move.played and move.source == TAKEOVER),
        )
        if move and move.played:
            self._seen[number, period] = seen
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

    def pay(self, round: GroupRound) -> None:
        """Copy the points of a round that has been settled into its members' moves."""
        for member in round.group.members:
            move = self.moves[member][round.group.period.index]
            move.points = round.get(PAYOFF, member)
            move.belief_points = round.get(BELIEF_PAYOFF, member)

    def facts(self, group: Group) -> dict[str, float | None]:
        """The numbers of a settled round that are the same for the whole group, by column."""
        round = self.group_round(group.members[0], group.period.index)
        actions = (round.get(ACTION, member) for member in group.members)
        return {
            "matching_group": group.matching_group,
            "cost": group.cost,
            "minimum": min((action for action in actions if action is not None), default=None),
            "statistic": round.get("statistic", group.members[0]),
        }

    def was_skipped(self, number: int, period: int) -> bool:
        """Whether the round was lost although no member was absent, because a formula failed."""
        group = self.group(number, period)
        moves = [self.move(member, period) for member in group.members] if group else [None]
        return all(move and move.source == LOST for move in moves)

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
                move.points = round(points, PAYOFF_DECIMALS)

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
            move.by_agent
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
        return block.game._replace(cost=cost).for_seat(seat)
