"""Who comes to a simulated session and who leaves it, and what the live rules make of that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import constants, special

from agents.kernels import Floats, Ints
from coordlab.analysis.moves import Mask
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.play.board import Board
from coordlab.play.columns import AGENT, HUMAN, TAKEOVER
from coordlab.play.moves import ABSENT, LOST, Move
from coordlab.play.schedule import Period, Schedule

MAX_RATE = 0.9


@dataclass(frozen=True)
class Attendance:
    no_shows: float = 0.0  # the probability that a person who was booked does not come
    dropouts: float = 0.0  # the probability that a person who came leaves for good, in some round
    arrivals: float | None = None  # people per hour, before no-shows; None if all come at once

    def __post_init__(self) -> None:
        if self.arrivals is not None and not 0 < self.arrivals < math.inf:
            raise InputError(
                f"arrivals = {self.arrivals:g} is not possible. Give the people who come in an "
                "hour, such as 120."
            )
        for name, rate in {"no-shows": self.no_shows, "dropouts": self.dropouts}.items():
            if not 0 <= rate <= MAX_RATE:
                raise InputError(
                    f"The rate of {name} is {rate:g}, but it is a share from 0 to {MAX_RATE}. "
                    "For one in ten, write 0.1."
                )

    @property
    def full(self) -> bool:
        return not (self.no_shows or self.dropouts or self.arrivals)

    def __str__(self) -> str:
        said = [f"{self.arrivals:g} arrivals an hour"] if self.arrivals else []
        if self.no_shows or self.dropouts:
            said.append(f"{100 * self.no_shows:g}% no-shows, {100 * self.dropouts:g}% dropouts")
        return ", ".join(said) or "full attendance"

    def needs_lobby(self, design: Design) -> bool:
        """Whether the rules of the lobby decide how many people each cohort has."""
        return bool(self.arrivals or (self.no_shows and design.start == "when_full"))

    def comers(self, design: Design, run: int) -> int:
        """How many of the people who were booked for one session come."""
        # Multiples of the golden ratio fill the range from 0 to 1 evenly. So even a hundred
        # sessions have each number of no-shows about as often as they should.
        booked, quantile = design.participants - design.agent_seats, run * constants.golden % 1
        at_most = special.bdtr(np.arange(booked), booked, 1 - self.no_shows)
        return int(np.searchsorted(at_most, quantile))

    def draw(self, design: Design, seed: int, run: int, came: int | None = None) -> Floats:
        """For each person who comes to one session, the share of its rounds that they stay for."""
        came = self.comers(design, run) if came is None else came
        generator = np.random.default_rng([seed, 1, run])
        return np.where(generator.random(came) < self.dropouts, generator.random(came), 1.0)


class Turnout(NamedTuple):
    """What follows from who comes to a session and who leaves it, whatever they choose.

    A place counts through a round's groups and their seats, from 0. The people who came are the
    first participants. Periods go by the blocks as they are listed, as the decisions table does,
    whatever the order in which a matching group played them.
    """

    run: int  # the run whose seed gave the lengths, costs and groups
    seating: Ints  # [period, place]: the participant there, counted from 0
    unplayed: Mask  # [period, place]: true if the place is empty or its group has ended
    stays: Ints  # [person]: the number of rounds before they leave
    present: Mask  # [person, period]: whether they had not yet left
    finished: Mask  # [person]
    paid: Mask  # [person, period]: whether the points of their seat are theirs, and count for money
    compensation: Floats  # [person]: their paid points for rounds that they lost


def turnout(design: Design, seed: int, run: int, shares: Floats) -> Turnout:
    """Go through a session by the live rules. `shares` is a result of `Attendance.draw`."""
    schedule, everyone = Schedule(design, seed, run), range(1, design.participants + 1)
    stays = {n: int(share * len(schedule.periods)) for n, share in enumerate(shares, 1)}
    if design.absent == "agent":
        agents, starters = list(everyone[len(stays) :]), list(everyone)
    else:
        agents = list(everyone[design.participants - design.agent_seats :])
        starters = schedule.starters([*stays, *agents], agents)
    board = Board(design, schedule, [n for n in agents if n in starters], starters, shuffled=True)
    for seats in board.matching_groups:
        while (period := board.period(seats[0])) < len(schedule.periods):
            _go_through(board, board.schedule_of(seats[0]).stretch(period), seats, stays)

    stayed, periods = np.array(list(stays.values()), np.int64), len(schedule.periods)
    present, paid = np.zeros((2, len(stays), periods), bool)
    compensation = np.zeros(len(stays))
    for seats in board.matching_groups:
        listed = _as_listed(board.periods_of(seats[0]))
        for person in stays.keys() & seats:  # those in no matching group go home with the fee
            own = np.array([move.source == HUMAN for move in board.moves[person]])
            if not own[-1]:
                board.pay_draws.draw_apart(person)
            present[person - 1, listed] = np.arange(periods) < stays[person]
            paid[person - 1, listed] = own & board.pay_draws.paid(person)
            compensation[person - 1] = board.paid_points(person)  # played rounds have 0 so far
    finished = np.isin(list(stays), starters) & (stayed == periods)
    return Turnout(run, *_places(board, periods), stayed, present, finished, paid, compensation)


@lru_cache(maxsize=4096)
def drawn_turnout(
    design: Design, seed: int, run: int, attendance: Attendance, came: int | None = None
) -> Turnout:
    """It is kept, because the pilots of a plan's other learners need the same one."""
    return turnout(design, seed, run, attendance.draw(design, seed, run, came))


def _go_through(board: Board, stretch: range, seats: list[int], stays: dict[int, int]) -> None:
    """Draw one matching group's groups, and follow them up to the next draw.

    A person who leaves in a round was still there when its groups were drawn.
    """
    # Someone's absence stops their group only if no agent takes their seat.
    leaves_in = {} if board.design.absent == "agent" else stays
    missing = [n for n in seats if leaves_in.get(n, stretch.stop) < stretch.start]
    board.regroup(stretch.start, seats, missing)
    for number in seats:
        if group := board.group(number, stretch.start):
            end = min(stretch.stop, *(leaves_in.get(n, stretch.stop) for n in group.members))
            sources = (_source(stays.get(number), period) for period in range(stretch.start, end))
            board.moves[number] += [Move(source, points=0.0) for source in sources]
            if end < stretch.stop:
                source = ABSENT if leaves_in.get(number) == end else LOST
                board.sit_out(number, range(end, stretch.stop), source)


def _source(stay: int | None, period: int) -> str:
    if stay is None:
        return AGENT
    return HUMAN if period < stay else TAKEOVER


def _as_listed(periods: Sequence[Period]) -> Ints:
    """For each period in the order of play, its place if the blocks were played as listed."""
    return np.argsort([period.block.number for period in periods], kind="stable").argsort()


def _places(board: Board, periods: int) -> tuple[Ints, Mask]:
    """A turnout's `seating` and `unplayed`.

    The simulator needs a place for everyone, so those without a group fill the empty places. They
    fill those of their own matching group, which has their order of blocks.
    """
    count = board.design.participants
    seating, unplayed = np.full((periods, count), -1), np.ones((periods, count), bool)
    for seats in board.matching_groups:
        for period, row in enumerate(_as_listed(board.periods_of(seats[0]))):
            for group in board.groups(period, seats):
                size = len(group.members)
                own = row, slice((group.number - 1) * size, group.number * size)
                seating[own] = group.members
                unplayed[own] = not board.moves[group.members[0]][period].played
    queue = [number for seats in board.matching_groups for number in seats]
    queue += sorted(set(range(1, count + 1)) - set(queue))
    for row in seating if (seating < 0).any() else ():
        seated = set(row.tolist())
        row[row < 0] = [number for number in queue if number not in seated]
    return seating - 1, unplayed
